#pragma once

#include <set>

#include "minictk/base/path.hpp"
#include "minictk/detect/markers.hpp"

// What each of Python's formats says of torch's CUDA.
namespace minictk::detect {

// These give the CUDA lines of every torch that may be the one.
using TorchLines = std::set<cuda::Version>;

// For uv.lock and pylock.toml.
TorchLines torchs_cuda_in_lock(std::string_view text, const Installation& installation = {});
// It may name other files, from its `folder`.
TorchLines torchs_cuda_in_pyproject(std::string_view text, const Installation& installation = {},
                                    const Path& folder = {});
// Each is a requirement or an option, as in a requirements file.
TorchLines torchs_cuda_in_requirements(const Strings& lines, const Installation& installation = {});

// With either, no other file may speak for torch.
bool pins_torch(const Strings& requirements);
bool lock_has_torch(std::string_view text);

bool is_index_without_cuda(const std::string& option);

}  // namespace minictk::detect

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "minictk/base/error.hpp"
#include "minictk/cuda/version.hpp"

namespace minictk::cuda {

using Versions = std::vector<Version>;

std::string manifest_name(const Version& release);
// Every release that a directory listing names, whatever its markup; newest first.
Versions scan_index(std::string_view page);
// Those that this program knows of; newest first.
Versions known_cuda_releases();
// Labels to try where a mirror has no listing; newest first.
Versions guess_cuda_releases(const WantedRelease& wanted);

bool is_usable_cuda(const Version& release);
void refuse_if_too_old(const WantedRelease& wanted);
// Names the neighbours of `wanted` among `offered`.
Error no_such_release(const WantedRelease& wanted, const Versions& offered);

// The last line that builds for this GPU, as 70 for sm_70; nothing if the newest does.
std::optional<Version> last_line_for_gpu(unsigned architecture);
// The newest CUDA line that came with a Linux or Windows driver no newer than this one.
std::optional<Version> newest_line_for_driver(unsigned driver_branch);

}  // namespace minictk::cuda

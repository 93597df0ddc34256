#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "minictk/base/path.hpp"
#include "minictk/cuda/package.hpp"

namespace minictk::source::conda {

// The package files that micromamba has put into a folder, by their names.
using Downloads = std::map<std::string, Path>;

Downloads downloads_in(const Path& folder);
std::optional<Path> download_of(const cuda::Package& package, const Downloads& downloads);
std::uint64_t bytes_arrived(const cuda::Packages& packages, const Downloads& downloads);
// Moves a package's file, and the folder that it was unpacked into.
void move_with_folder(const Path& file, const cuda::Package& package, const Path& to);

// The downloads of a run that has failed or was stopped.
inline constexpr auto kept_folder = "kept";
// Removes every run's folder from `folder`, and keeps only the downloads. Never throws.
void sweep(const Path& folder);

}  // namespace minictk::source::conda

#pragma once

#include <optional>

#include "minictk/base/json.hpp"
#include "minictk/cuda/package.hpp"

namespace minictk::source::conda {

// What micromamba is told, and what is kept of its answers. Nothing here does any I/O.

// A lock file in the format of mambajs. That alone names a package's channel and not its address,
// so micromamba still applies the user's mirror and credentials, and minictk never sees them.
Json download_list(const cuda::Packages& packages, const std::string& subdir);

// micromamba reads every channel under `mirrored_channels`, whichever it is asked for. These two
// take its settings, as `config list --json` gives them.

// A value for that setting with conda-forge alone. Nothing if it has no other channel, or if
// micromamba has masked a secret that the value would need.
std::optional<std::string> own_mirrors(const Json& settings);
// Without the other channels' records, and without addresses, which may hold a secret.
Json own_records(const Json& records, const Json& settings);

}  // namespace minictk::source::conda

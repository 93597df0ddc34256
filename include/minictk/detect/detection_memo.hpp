#pragma once

#include "minictk/detect/detect.hpp"
#include "minictk/detect/source_tree.hpp"

namespace minictk::detect {

// A name for all that a scan of these files would read. Empty if a file may change unseen.
std::string state_of(const SourceTree& tree, const Given& given);

std::string memo_of(const std::string& state, const Detection& detection);
// Nothing if the memo is damaged, or of another state.
std::optional<Detection> recall(std::string_view memo, const std::string& state);

}  // namespace minictk::detect

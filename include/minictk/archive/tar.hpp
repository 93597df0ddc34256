#pragma once

#include <functional>

#include "minictk/archive/stream.hpp"
#include "minictk/archive/writer.hpp"

namespace minictk::archive {

// Reads `stream` to its very end, so that its last checks are made.
void read_tar(Stream& stream, Writer& writer);

// The members of `root` under `top_folder`, with no owner, date or end marker: the same bytes for
// the same files, and ready to be joined to more.
void write_tar_members(const Path& root, const Members& members, const std::string& top_folder,
                       const std::function<void(std::string_view)>& sink);
std::string tar_end_marker();

}  // namespace minictk::archive

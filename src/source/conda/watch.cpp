#include "minictk/source/conda/watch.hpp"

#include "minictk/base/error.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::source::conda {

bool Watch::keeps_waiting() {
  try {
    look();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it renames files meanwhile.
  }
  return !has_outgrown_the_limit() && Clock::now() - changed_ < timeout();
}

std::chrono::seconds Watch::timeout() const {
  // Its own notes and a list of downloads are smaller.
  return bytes_ < 65'536 ? timeouts_.for_an_answer : timeouts_.for_more;
}

bool Watch::has_outgrown_the_limit() const { return bytes_ > limits::unpacked_bytes; }

void Watch::look() {
  const auto now = Clock::now();
  if (show_progress_ && now - shown_ > std::chrono::milliseconds(200)) {
    shown_ = now;
    show_progress_();
  }
  if (now - measured_ < std::chrono::seconds(1)) return;
  measured_ = now;
  std::uint64_t bytes = 0;
  std::uint64_t files = 0;
  os::walk(folder_, [&](const Path&, const os::FileInfo& found) {
    bytes += found.size;
    ++files;
  });
  const auto least = limits::least_bytes_a_second * static_cast<std::uint64_t>(timeout().count());
  // The shards of an index are so small that only their number shows work.
  if (files == files_ && bytes >= bytes_ && bytes - bytes_ < least) return;
  files_ = files;
  bytes_ = bytes;
  changed_ = now;
}

}  // namespace minictk::source::conda

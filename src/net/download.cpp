#include "minictk/net/download.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"

namespace minictk::net {

void download(const Client& client, const Url& url, const Expected& expected,
              const os::File& partial, const std::function<void(std::uint64_t)>& on_growth,
              const os::Cancellation& cancellation, Reading& reading) {
  Sha256Hasher hasher;
  std::uint64_t size = 0;
  const auto accept = [&](std::string_view bytes, bool is_new) {
    cancellation.check();
    if (bytes.size() > expected.size - size) {
      throw Mismatch(
          fmt::format("size mismatch: {} is longer than the {} bytes that were stated for it",
                      url.text(), expected.size));
    }
    if (is_new) partial.write(size, bytes);
    size += bytes.size();
    on_growth(size);
    hasher.update(bytes);
  };
  const Sink append = [&](std::string_view bytes) { accept(bytes, true); };
  os::for_each_chunk(partial, [&](std::string_view bytes) { accept(bytes, false); });
  reading.offset = size;
  reading.size = expected.size;
  if (size < expected.size) client.get(url, append, cancellation, reading);
  if (size != expected.size) {
    throw Mismatch(fmt::format(
        "size mismatch: {} has {} bytes, not {}, so it cannot match its SHA-256 checksum",
        url.text(), size, expected.size));
  }
  if (const auto actual = hasher.finish(); actual != expected.sha256) {
    throw Mismatch(fmt::format("checksum mismatch: {} has the SHA-256 {}, not {}", url.text(),
                               actual.hex(), expected.sha256.hex()));
  }
}

}  // namespace minictk::net

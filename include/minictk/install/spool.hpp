#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "minictk/base/digest.hpp"
#include "minictk/net/transfer.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::install {

// The ranges of one archive that have come from one address. What a failed or killed run leaves of
// them is resumed by the next. Threads may share it.
//
// The file names the archive's version, and then holds the pieces as they arrived, each behind its
// offset, size and XXH3. The next run keeps them up to the first that is cut or damaged. An index
// in a file of its own was rejected: a kill, a power cut or a prune could part it from the bytes.
class Spool {
 public:
  struct Location {
    Path path;
    // Without the archive's lock, a name of its own is used and nothing is resumed.
    bool is_locked = false;
  };

  Spool(const Location& place, const net::FileVersion& version,
        const os::Cancellation& cancellation);

  std::vector<ByteRange> ranges() const;
  bool has(std::uint64_t offset) const;
  // From an offset that it has. Reads at least one byte.
  std::size_t read(std::uint64_t offset, std::span<char> buffer) const;
  // Bytes that it does not have yet.
  void add(std::uint64_t offset, std::string_view bytes);

 private:
  struct Piece {
    ByteRange range;
    std::uint64_t file_offset = 0;
  };

  // Takes in the piece at `end_`, if a sound one is there.
  bool resume_piece(std::uint64_t archive_size);
  std::optional<Piece> piece_at(std::uint64_t offset) const;

  os::Scratch private_name_;
  Path path_;
  os::File file_;

  // Guards the members after it, and is never held during a read or a write.
  mutable std::mutex mutex_;
  // By their ends in the archive.
  std::map<std::uint64_t, Piece> pieces_;
  std::uint64_t end_ = 0;
};

// Each address has its own, since unverified bytes may serve only the place that sent them.
Path spool_path(const Path& folder, const Sha256& archive, const net::Url& url);
// Those of every address. The caller holds the archive's lock.
void remove_spools(const Path& folder, const Sha256& archive);

}  // namespace minictk::install

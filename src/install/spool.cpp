#include "minictk/install/spool.hpp"

#include <fmt/format.h>

#include "minictk/base/limits.hpp"

namespace minictk::install {
namespace {

constexpr std::string_view spool_suffix = ".ranges";
constexpr std::uint64_t largest_piece = limits::mebibyte;
// A piece's label is three numbers of this many hex digits.
constexpr std::size_t label_digits = 16;
constexpr std::size_t label_bytes = 3 * label_digits;

std::string heading_for(const net::FileVersion& version) {
  return fmt::format("minictk ranges 1\n{}\n{}\n{}\n", version.size, version.tag, version.date);
}

std::string label_for(std::uint64_t offset, std::string_view bytes) {
  const auto place = fmt::format("{:016x}{:016x}", offset, bytes.size());
  return fmt::format("{}{:016x}", place, content_hash(place) ^ content_hash(bytes));
}

std::string read_at_most(const os::File& file, ByteRange range) {
  std::string bytes(range.size, '\0');
  bytes.resize(file.read(range.offset, bytes));
  return bytes;
}

// What cannot be opened, such as another user's spool, is no reason to fail.
bool may_resume(const Spool::Location& place) {
  if (!place.is_locked) return false;
  try {
    os::File::open_or_create(place.path).close();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Spool::Spool(const Location& place, const net::FileVersion& version,
             const os::Cancellation& cancellation)
    : private_name_(place.path),
      path_(may_resume(place) ? place.path : private_name_.path()),
      file_(os::File::open_or_create(path_)) {
  const auto heading = heading_for(version);
  end_ = heading.size();
  if (read_at_most(file_, {0, heading.size()}) == heading) {
    while (resume_piece(version.size)) cancellation.check();
    file_.resize(end_);
    return;
  }
  // In this order, so that a kill cannot leave old pieces under the new heading.
  if (file_.size() > 0) file_.resize(0);
  file_.write(0, heading);
}

bool Spool::resume_piece(std::uint64_t archive_size) {
  const auto label = read_at_most(file_, {end_, label_bytes});
  if (label.size() < label_bytes) return false;
  const auto offset = parse_number(label.substr(0, label_digits), 16);
  const auto size = parse_number(label.substr(label_digits, label_digits), 16);
  if (!offset || !size || *offset >= archive_size || *size > largest_piece) return false;
  const Piece piece{{*offset, *size}, end_ + label_bytes};
  if (label != label_for(*offset, read_at_most(file_, {piece.file_offset, *size}))) return false;
  pieces_[piece.range.end()] = piece;
  end_ = piece.file_offset + *size;
  return true;
}

std::vector<ByteRange> Spool::ranges() const {
  const std::scoped_lock lock(mutex_);
  std::vector<ByteRange> joined;
  for (const auto& [end, piece] : pieces_) {
    if (!joined.empty() && joined.back().end() == piece.range.offset)
      joined.back().size += piece.range.size;
    else
      joined.push_back(piece.range);
  }
  return joined;
}

std::optional<Spool::Piece> Spool::piece_at(std::uint64_t offset) const {
  const std::scoped_lock lock(mutex_);
  const auto next = pieces_.upper_bound(offset);
  if (next == pieces_.end() || next->second.range.offset > offset) return std::nullopt;
  return next->second;
}

bool Spool::has(std::uint64_t offset) const { return piece_at(offset).has_value(); }

std::size_t Spool::read(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t got = 0;
  if (const auto piece = piece_at(offset)) {
    const auto wanted = std::min<std::uint64_t>(buffer.size(), piece->range.end() - offset);
    got = file_.read(piece->file_offset + (offset - piece->range.offset), buffer.first(wanted));
  }
  if (got == 0) throw Error(ErrorKind::machine, os::native(path_) + " was cut while it was in use");
  return got;
}

void Spool::add(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto head = bytes.substr(0, largest_piece);
    const auto record = label_for(offset, head).append(head);
    std::unique_lock lock(mutex_);
    const auto start = end_;
    end_ += record.size();
    lock.unlock();
    file_.write(start, record);
    lock.lock();
    pieces_[offset + head.size()] = {{offset, head.size()}, start + label_bytes};
    offset += head.size();
    bytes.remove_prefix(head.size());
  }
}

Path spool_path(const Path& folder, const Sha256& archive, const net::Url& url) {
  const auto address = Sha256::of(url.identity()).hex().substr(0, 32);
  return folder / fmt::format("{}-{}{}", archive.hex(), address, spool_suffix);
}

void remove_spools(const Path& folder, const Sha256& archive) {
  for (const auto& name : os::list_folder(folder)) {
    if (name.starts_with(archive.hex()) && name.ends_with(spool_suffix))
      os::remove_tree(folder / name);
  }
}

}  // namespace minictk::install

#include "minictk/archive/zip_directory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/archive/little_endian.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk::archive {
namespace {

constexpr std::uint64_t in_zip64_field = 0xffffffff;
constexpr std::uint64_t stored = 0;
constexpr std::uint64_t deflated = 8;

struct Field {
  std::size_t offset;
  std::size_t size;

  std::uint64_t in(std::string_view record) const { return little_endian(record, offset, size); }
};

// The records of PKWARE's APPNOTE.TXT, section 4.3.
struct EndRecord {
  std::string_view signature;
  std::size_t length;
  Field count, size, offset;
};
constexpr EndRecord end_32{"PK\5\6", 22, {10, 2}, {12, 4}, {16, 4}};
constexpr EndRecord end_64{"PK\6\6", 56, {32, 8}, {40, 8}, {48, 8}};

namespace locator {
constexpr std::size_t length = 20;
constexpr Field end_offset{8, 8};
}  // namespace locator

namespace central {
constexpr std::size_t length = 46;
constexpr Field system{5, 1}, flags{8, 2}, method{10, 2}, crc{16, 4}, stored_size{20, 4},
    size{24, 4}, name_size{28, 2}, extra_size{30, 2}, comment_size{32, 2}, unix_mode{40, 2},
    header_offset{42, 4};
}  // namespace central

namespace local {
constexpr std::size_t length = 30;
constexpr Field name_size{26, 2}, extra_size{28, 2};
}  // namespace local

Error corrupt() { return malformed("its zip directory is corrupt or cut short"); }

std::string read_exactly(Input& zip, std::uint64_t offset, std::size_t size) {
  auto bytes = zip.read({offset, size});
  if (bytes.size() != size) throw corrupt();
  return bytes;
}

struct Directory {
  std::uint64_t count;
  std::uint64_t size;
  std::uint64_t offset;
};

Directory read_end(std::string_view record, const EndRecord& end) {
  if (!record.starts_with(end.signature)) throw corrupt();
  return {
      .count = end.count.in(record), .size = end.size.in(record), .offset = end.offset.in(record)};
}

Directory find_directory(Input& zip) {
  constexpr std::uint64_t longest_ending = locator::length + end_32.length + 0xffff;
  const auto tail_size = std::min(zip.size(), longest_ending);
  const auto tail = read_exactly(zip, zip.size() - tail_size, tail_size);
  const auto end = tail.rfind(end_32.signature);
  if (end == std::string::npos) throw corrupt();
  const auto before = end < locator::length ? "" : tail.substr(end - locator::length);
  if (!before.starts_with("PK\6\7")) return read_end(tail.substr(end), end_32);
  return read_end(read_exactly(zip, locator::end_offset.in(before), end_64.length), end_64);
}

void apply_zip64(std::string_view extra, ZipMember& member) {
  for (std::size_t at = 0; at + 4 <= extra.size(); at += 4 + little_endian(extra, at + 2, 2)) {
    if (little_endian(extra, at, 2) != 1) continue;
    auto field = at + 4;
    for (auto* value : {&member.header.size, &member.stored_size, &member.header_offset}) {
      if (*value != in_zip64_field) continue;
      *value = little_endian(extra, field, 8);
      field += 8;
    }
  }
}

Header::Type type_of(const std::string& name, unsigned mode) {
  switch (mode & 0170000U) {
    case 0:
    case 0100000: return name.ends_with('/') ? Header::Type::folder : Header::Type::file;
    case 0040000: return Header::Type::folder;
    case 0120000: return Header::Type::symlink;
    default: return Header::Type::special;
  }
}

}  // namespace

std::vector<ZipMember> read_zip_directory(Input& zip) {
  const auto directory = find_directory(zip);
  if (directory.count > limits::members || directory.size > 4 * limits::document_bytes) {
    throw malformed(fmt::format("its zip directory is past the limit of {} members or 64 MiB",
                                limits::members));
  }
  const auto bytes = read_exactly(zip, directory.offset, directory.size);
  std::vector<ZipMember> members;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto name_size = central::name_size.in(rest);
    const auto extra_size = central::extra_size.in(rest);
    const auto record_size =
        central::length + name_size + extra_size + central::comment_size.in(rest);
    if (!rest.starts_with("PK\1\2") || record_size > rest.size()) throw corrupt();
    const std::string name(rest.substr(central::length, name_size));
    const auto method = central::method.in(rest);
    if ((central::flags.in(rest) & 1U) != 0 || (method != stored && method != deflated)) {
      throw malformed("the member " + in_quotes(name) +
                      " is encrypted, or compressed otherwise than by deflate");
    }
    const bool is_from_unix = central::system.in(rest) == 3;
    const auto mode = is_from_unix ? static_cast<unsigned>(central::unix_mode.in(rest)) : 0;
    ZipMember member{.header = {name, type_of(name, mode), mode, central::size.in(rest)},
                     .is_deflated = method == deflated,
                     .crc = static_cast<std::uint32_t>(central::crc.in(rest)),
                     .stored_size = central::stored_size.in(rest),
                     .header_offset = central::header_offset.in(rest)};
    apply_zip64(rest.substr(central::length + name_size, extra_size), member);
    if (member.header_offset > zip.size() || member.stored_size > zip.size()) throw corrupt();
    members.push_back(std::move(member));
    rest.remove_prefix(record_size);
  }
  if (members.size() != directory.count) throw corrupt();
  return members;
}

std::uint64_t find_zip_data(Input& zip, const ZipMember& member) {
  const auto header = read_exactly(zip, member.header_offset, local::length);
  if (!header.starts_with("PK\3\4")) throw corrupt();
  const auto data = member.header_offset + local::length + local::name_size.in(header) +
                    local::extra_size.in(header);
  if (data > zip.size() || member.stored_size > zip.size() - data) throw corrupt();
  return data;
}

}  // namespace minictk::archive

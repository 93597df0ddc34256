#include "minictk/archive/zip_directory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/archive/little_endian.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"

namespace minictk::archive {
namespace {

constexpr std::uint64_t in_zip64_field = 0xffffffff;

Error corrupt() { return malformed("its zip directory is corrupt or cut short"); }

std::string read_exactly(const os::File& zip, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  if (offset > zip.size() || zip.read(offset, bytes) != size) throw corrupt();
  return bytes;
}

struct Directory {
  std::uint64_t count;
  std::uint64_t size;
  std::uint64_t offset;
};

Directory find_directory(const os::File& zip) {
  constexpr std::uint64_t longest_ending = 20 + 22 + 0xffff;
  const auto tail_size = std::min(zip.size(), longest_ending);
  const auto tail = read_exactly(zip, zip.size() - tail_size, tail_size);
  const auto end = tail.rfind("PK\5\6");
  if (end == std::string::npos) throw corrupt();
  if (end < 20 || tail.compare(end - 20, 4, "PK\6\7") != 0) {
    return {little_endian(tail, end + 10, 2), little_endian(tail, end + 12, 4),
            little_endian(tail, end + 16, 4)};
  }
  const auto end64 = read_exactly(zip, little_endian(tail, end - 12, 8), 56);
  if (!end64.starts_with("PK\6\6")) throw corrupt();
  return {little_endian(end64, 32, 8), little_endian(end64, 40, 8), little_endian(end64, 48, 8)};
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

std::vector<ZipMember> read_zip_directory(const os::File& zip) {
  const auto directory = find_directory(zip);
  if (directory.count > limits::members || directory.size > 4 * limits::document_bytes) {
    throw malformed(fmt::format("its zip directory is past the limit of {} members or 64 MiB",
                                limits::members));
  }
  const auto bytes = read_exactly(zip, directory.offset, directory.size);
  std::vector<ZipMember> members;
  for (std::string_view rest = bytes; !rest.empty();) {
    const auto field = [&](std::size_t offset, std::size_t size) {
      return little_endian(rest, offset, size);
    };
    const auto name_size = field(28, 2);
    const auto record_size = 46 + name_size + field(30, 2) + field(32, 2);
    if (!rest.starts_with("PK\1\2") || record_size > rest.size()) throw corrupt();
    const std::string name(rest.substr(46, name_size));
    const auto method = field(10, 2);
    if ((field(8, 2) & 1U) != 0 || (method != 0 && method != 8)) {
      throw malformed("the member " + in_quotes(name) +
                      " is encrypted, or compressed otherwise than by deflate");
    }
    const bool is_from_unix = field(5, 1) == 3;
    const auto mode = is_from_unix ? static_cast<unsigned>(field(40, 2)) : 0;
    ZipMember member{{name, type_of(name, mode), mode, field(24, 4)},
                     method == 8,
                     static_cast<std::uint32_t>(field(16, 4)),
                     field(20, 4),
                     field(42, 4)};
    apply_zip64(rest.substr(46 + name_size, field(30, 2)), member);
    members.push_back(std::move(member));
    rest.remove_prefix(record_size);
  }
  if (members.size() != directory.count) throw corrupt();
  return members;
}

std::uint64_t find_zip_data(const os::File& zip, const ZipMember& member) {
  const auto local = read_exactly(zip, member.header_offset, 30);
  if (!local.starts_with("PK\3\4")) throw corrupt();
  return member.header_offset + local.size() + little_endian(local, 26, 2) +
         little_endian(local, 28, 2);
}

}  // namespace minictk::archive

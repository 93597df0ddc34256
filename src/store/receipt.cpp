#include "minictk/store/receipt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "minictk/base/digest.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::store {
namespace {

constexpr std::size_t checksum_line_size = 17;

std::string checksum_line(std::string_view lines) {
  return fmt::format("{:016x}\n", content_hash(lines));
}

std::string_view take_until(std::string_view& text, char end) {
  const auto piece = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), piece.size() + 1));
  return piece;
}

std::optional<Member> parse_line(std::string_view line) {
  const auto type = take_until(line, '\t');
  const auto size = parse_number(take_until(line, '\t'));
  const auto mtime = parse_number(take_until(line, '\t'));
  const auto hash = parse_number(take_until(line, '\t'), 16);
  const auto path = RelativePath::parse(take_until(line, '\t'));
  if (type.size() != 1 || !contains("fxl-", type) || !size || !mtime || !hash || !path)
    return std::nullopt;
  return Member{path->text(), static_cast<Member::Type>(type[0]),
                *size,        static_cast<std::int64_t>(*mtime),
                *hash,        std::string(line)};
}

}  // namespace

std::string receipt_text(const Members& members) {
  std::string text;
  for (const auto& member : members) {
    fmt::format_to(std::back_inserter(text), "{}\t{}\t{}\t{:x}\t{}\t{}\n",
                   static_cast<char>(member.type), member.size,
                   static_cast<std::uint64_t>(member.mtime), member.hash, member.path,
                   member.link_target);
  }
  return text + checksum_line(text);
}

std::optional<Members> parse_receipt(std::string_view text) {
  if (text.size() < checksum_line_size) return std::nullopt;
  auto lines = text.substr(0, text.size() - checksum_line_size);
  if (!text.ends_with(checksum_line(lines))) return std::nullopt;
  Members members;
  while (!lines.empty()) {
    auto member = parse_line(take_until(lines, '\n'));
    if (!member) return std::nullopt;
    members.push_back(std::move(*member));
  }
  return members;
}

std::optional<Members> read_receipt(const Path& file) {
  return parse_receipt(os::read_file(file).value_or(""));
}

Sha256 contents_digest(Members members) {
  std::ranges::sort(members, {}, &Member::path);
  for (auto& member : members) member.mtime = 0;
  return Sha256::of(receipt_text(members));
}

std::uint64_t hash_of(const os::File& file) {
  ContentHasher hasher;
  os::for_each_chunk(file, [&](std::string_view bytes) { hasher.update(bytes); });
  return hasher.finish();
}

bool check_and_restore_metadata(const Path& root, const Member& member, Depth depth) {
  if (member.type == Member::Type::left_out) return true;
  const auto path = root / member.path;
  const auto found = os::info(path);
  if (!found) return false;
  if (!member.is_file())
    return found->type == os::FileInfo::Type::link && os::read_symlink(path) == member.link_target;
  if (found->type != os::FileInfo::Type::file || found->size != member.size) return false;

  const bool is_program = member.type == Member::Type::program;
  const bool is_untouched = found->mtime == member.mtime && !os::has_wrong_mode(*found, is_program);
  if (is_untouched && depth == Depth::quick) return true;
  // A tree may have come with a repository, and have a link where its receipt has a folder.
  const bool may_write = !is_untouched && os::is_within(path, root);
  if (may_write && !os::restore_mode(path, *found, is_program)) return false;
  if (depth == Depth::quick && found->mtime == member.mtime) return true;

  const auto file = os::File::open_if_present(path);
  if (!file || hash_of(*file) != member.hash) return false;
  if (may_write) file->set_mtime(member.mtime);
  return true;
}

}  // namespace minictk::store

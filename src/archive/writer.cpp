#include "minictk/archive/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/archive/stream.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::archive {
namespace {

constexpr unsigned setuid_and_setgid = 06000;
constexpr unsigned any_execute = 0111;

Error unsafe(const std::string& name, const std::string& fault) {
  return malformed(fmt::format("the member {} {}", in_quotes(name), fault));
}

bool is_plain_link(const std::string& target) {
  return !target.empty() && target.size() <= limits::path_bytes && !has_control_character(target) &&
         target.find_first_of("\\:") == std::string::npos;
}

}  // namespace

// ccache tells compilers apart by size and mtime, so the date comes from the digest: a second of
// the years 2001 to 2020. The archive's own dates were rejected, since a bundle has none and a
// zip's depend on the time zone.
Rules Rules::for_archive(const Sha256& digest, std::uint64_t size, bool for_windows) {
  constexpr std::uint64_t start_of_2001 = 978'307'200;
  constexpr std::uint64_t twenty_years = 631'152'000;
  const auto number = parse_number(digest.hex().substr(0, 15), 16).value_or(0);
  return {.byte_limit = std::min(limits::unpacked_bytes,
                                 limits::expansion_allowance + (limits::expansion_ratio * size)),
          .for_windows = for_windows,
          .mtime = static_cast<std::int64_t>(start_of_2001 + (number % twenty_years))};
}

void Writer::Output::write(std::string_view bytes) {
  if (bytes.size() > member_.size - written_) throw unsafe(member_.path, "is longer than it says");
  hasher_.update(bytes);
  file_.write(written_, bytes);
  written_ += bytes.size();
}

void Writer::Output::finish() {
  if (written_ != member_.size) throw unsafe(member_.path, "is shorter than it says");
  member_.hash = hasher_.finish();
  file_.set_mtime(member_.mtime);
  file_.close();
}

Writer::Writer(Path root, Rules rules) : root_(std::move(root)), rules_(std::move(rules)) {
  os::make_folders(root_);
}

std::string Writer::key_of(std::string_view path) const {
  return rules_.for_windows ? lower_case(path) : std::string(path);
}

void Writer::count_member() {
  if (++member_count_ > limits::members)
    throw malformed(fmt::format("it is past the limit of {} members", limits::members));
}

std::string Writer::path_of(const std::string& name) {
  const auto path = RelativePath::parse(name);
  if (!path)
    throw unsafe(name,
                 "has an unsafe path: absolute, climbing out, with odd characters, or past the "
                 "limit of length or depth");
  if (rules_.for_windows && !path->fits_windows())
    throw unsafe(name, "has a name that Windows cannot hold");
  const auto& text = path->text();
  const auto top = text.substr(0, text.find('/'));
  if (top_folder_.empty()) top_folder_ = top;
  if (top != top_folder_) throw unsafe(name, "lies outside the archive's one top folder");
  return text.substr(std::min(text.size(), top.size() + 1));
}

void Writer::make_folder(std::string_view path) {
  if (path.empty() || !folders_made_.emplace(path).second) return;
  count_member();
  make_folder(folder_of(path));
  if (taken_.emplace(key_of(path), nullptr).first->second != nullptr) {
    throw unsafe(std::string(path), "is a file or link, yet other members lie beneath it");
  }
  os::make_folder(root_ / path);
}

Member* Writer::admit(const Header& header) {
  count_member();
  const bool is_folder = header.type == Header::Type::folder;
  if (is_folder && (header.name == "." || header.name == "./")) return nullptr;
  const auto path = path_of(header.name);
  if (is_folder) {
    make_folder(path);
    return nullptr;
  }
  if (path.empty()) throw unsafe(header.name, "lies outside the archive's one top folder");
  if (header.type == Header::Type::special)
    throw unsafe(header.name, "is a device, pipe or socket");
  if ((header.mode & setuid_and_setgid) != 0)
    throw unsafe(header.name, "has a setuid or setgid bit");
  make_folder(folder_of(path));
  if (taken_.contains(key_of(path))) throw unsafe(header.name, "is a duplicate");

  Member member{path, (header.mode & any_execute) != 0 ? Member::Type::program : Member::Type::file,
                header.size, rules_.mtime};
  if (header.type == Header::Type::symlink) {
    if (!is_plain_link(header.link))
      throw unsafe(header.name, "is a link to the unsafe path " + in_quotes(header.link));
    member = {.path = path, .type = Member::Type::link, .link_target = header.link};
  } else if (header.type == Header::Type::hard_link) {
    if (header.size != 0) throw unsafe(header.name, "is a hard link with contents");
    copy_earlier(header.link, member);
  } else if (rules_.leave_out && rules_.leave_out(member)) {
    member.type = Member::Type::left_out;
  }
  if (member.size > rules_.byte_limit - bytes_)
    throw malformed("it unpacks past the limit of " + human_size(rules_.byte_limit));
  bytes_ += member.size;
  auto& stored = members_.emplace_back(std::move(member));
  taken_.emplace(key_of(path), &stored);
  return header.type == Header::Type::file && stored.is_file() ? &stored : nullptr;
}

void Writer::copy_earlier(const std::string& name, Member& member) {
  const auto earlier = taken_.find(key_of(path_of(name)));
  if (earlier == taken_.end() || earlier->second == nullptr ||
      earlier->second->type == Member::Type::link) {
    throw unsafe(member.path, "is a hard link to what is no earlier file");
  }
  const auto& original = *earlier->second;
  member = {member.path, original.type, original.size, original.mtime, original.hash};
  if (!member.is_file() || os::try_hard_link(root_ / original.path, root_ / member.path)) return;
  auto output = open(member);
  os::for_each_chunk(os::File::open(root_ / original.path),
                     [&](std::string_view bytes) { output.write(bytes); });
  output.finish();
}

Writer::Output Writer::open(Member& member) const {
  auto file = os::File::create(
      root_ / member.path, {.executable = member.type == Member::Type::program, .read_only = true});
  if (member.size >= limits::mebibyte) file.reserve(member.size);
  return {member, std::move(file)};
}

void Writer::take(Member& member, const Path& file) const {
  const auto path = root_ / member.path;
  os::move(file, path);
  os::make_read_only(path, member.type == Member::Type::program);
  os::set_mtime(path, member.mtime);
  ContentHasher hasher;
  os::for_each_chunk(os::File::open(path), [&](std::string_view bytes) { hasher.update(bytes); });
  member.hash = hasher.finish();
}

Members Writer::finish() {
  Members members(std::make_move_iterator(members_.begin()),
                  std::make_move_iterator(members_.end()));
  if (members.empty()) throw malformed("it holds no file");
  std::ranges::sort(members, {}, &Member::path);
  if (const auto conflict = find_conflict(members)) throw malformed(*conflict);
  return members;
}

}  // namespace minictk::archive

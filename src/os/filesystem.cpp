#include "minictk/os/filesystem.hpp"

#include <fmt/format.h>

#include <memory>
#include <random>

#include "minictk/os/cancellation.hpp"

namespace minictk::os {
namespace {

// With the links followed as far as the path exists.
Path resolved(const Path& path) {
  if (auto real = real_path(path)) return std::move(*real);
  return path.parent() == path ? path : resolved(path.parent()) / path.name();
}

}  // namespace

File File::open(const Path& path) {
  if (auto file = open_if_present(path)) return std::move(*file);
  throw Error(ErrorKind::machine, "there is no file " + native(path));
}

bool exists(const Path& path) {
  const auto found = info(path);
  return found && (found->type != FileInfo::Type::link || info_behind(path));
}

bool is_folder(const Path& path) {
  const auto type = info(path).value_or(FileInfo()).type;
  if (type != FileInfo::Type::link) return type == FileInfo::Type::folder;
  return info_behind(path).value_or(FileInfo()).type == FileInfo::Type::folder;
}

bool is_visible(const Path& path) {
  try {
    return exists(path);
  } catch (const Denied&) {
    return false;
  }
}

bool is_within(const Path& path, const Path& folder) {
  return (resolved(path) / "").text().starts_with((resolved(folder) / "").text());
}

void make_folders(const Path& path) {
  if (is_folder(path)) return;
  if (path.parent() != path) make_folders(path.parent());
  if (!make_folder(path) && !is_folder(path)) {
    throw Error(ErrorKind::machine, native(path) + " is not a folder",
                "move it away, or name another folder");
  }
}

void remove_tree(const Path& path) {
  const auto found = info(path);
  if (!found) return;
  if (found->type != FileInfo::Type::folder) {
    remove_file(path);
    return;
  }
  for (const auto& name : list_folder(path)) remove_tree(path / name);
  remove_folder_if_empty(path);
}

void walk(const Path& root, const std::function<void(const Path&, const FileInfo&)>& visit) {
  const auto found = info(root);
  if (!found) return;
  if (found->type != FileInfo::Type::folder) {
    visit(root, *found);
    return;
  }
  for (const auto& name : list_folder(root)) walk(root / name, visit);
}

std::optional<std::string> read_file(const Path& path, std::uint64_t limit) {
  const auto file = File::open_if_present(path);
  if (!file) return std::nullopt;
  // The files of /proc claim to be empty, so the size is only a first guess.
  const auto step = std::min(file->size(), limit) + 4096;
  std::string bytes;
  for (std::size_t got = step; got == step && bytes.size() <= limit;) {
    const auto offset = bytes.size();
    bytes.resize(offset + step);
    got = file->read(offset, std::span(bytes).subspan(offset));
    bytes.resize(offset + got);
  }
  return bytes;
}

void for_each_chunk(const File& file, const std::function<void(std::string_view)>& use) {
  std::string buffer(std::min<std::uint64_t>(file.size() + 1, 1U << 18U), '\0');
  std::uint64_t offset = 0;
  while (const auto got = file.read(offset, buffer)) {
    Cancellation().check();
    use({buffer.data(), got});
    offset += got;
  }
}

void write_file(const Path& path, std::string_view bytes, Sync sync) {
  make_folders(path.parent());
  const Scratch scratch(path);
  auto file = File::create(scratch.path());
  file.write(0, bytes);
  if (sync == Sync::yes) file.sync();
  file.close();
  move(scratch.path(), path);
}

void replace_symlink(const std::string& target, const Path& link) {
  const Scratch scratch(link);
  make_symlink(target, scratch.path());
  rename(scratch.path(), link);
}

void move(const Path& from, const Path& to) {
  if (!rename(from, to))
    throw Error(ErrorKind::machine, native(to) + " is a folder", "move it away");
}

void append_to_file(const Path& path, std::string_view bytes) {
  auto file = File::open_or_create(path);
  file.write(file.size(), bytes);
  file.close();
}

void copy_contents(const File& from, const File& to, std::uint64_t offset) {
  for_each_chunk(from, [&](std::string_view chunk) {
    to.write(offset, chunk);
    offset += chunk.size();
  });
}

Path random_name(const Path& base_name) {
  std::random_device random;
  return base_name + fmt::format(".{:08x}{:04x}", random(), random() & 0xffffU);
}

bool Scratch::is_name_for(const Path& base_name, const std::string& name) {
  const auto start = base_name.name() + ".";
  const auto digits = name.substr(std::min(name.size(), start.size()), 12);
  return name == start + digits + ".tmp" && parse_number(digits, 16);
}

Scratch::~Scratch() {
  try {
    remove_tree(path_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `cache prune` sweeps what is left.
  }
}

Replacement::Replacement(Path path, std::string_view bytes)
    : path_(std::move(path)), scratch_(path_) {
  make_folders(path_.parent());
  for (const auto& name : list_folder(path_.parent())) {
    if (Scratch::is_name_for(path_, name)) remove_file(path_.parent() / name);
  }
  auto file = File::create(scratch_.path());
  if (info(path_).value_or(FileInfo()).type == FileInfo::Type::file)
    copy_permissions(path_, scratch_.path());
  file.write(0, bytes);
  file.sync();
  file.close();
}

void Replacement::commit() const {
  move(scratch_.path(), path_);
  sync_folder(path_.parent());
}

}  // namespace minictk::os

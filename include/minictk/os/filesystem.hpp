#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

// What each system does in its own way. What follows from these is in files.hpp.
namespace minictk::os {

struct FileInfo {
  enum class Type : std::uint8_t { file, folder, link, other };
  Type type = Type::other;
  std::uint64_t size = 0;
  std::int64_t mtime = 0;
  bool executable = false;
};

struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t index = 0;
  std::uint64_t names = 1;
};

// Does not follow a link at the end of the path.
std::optional<FileInfo> info(const Path& path);
FileIdentity identity(const Path& file);
// Empty for a folder that is not there.
Strings list_folder(const Path& folder);
// False if something is there already.
bool make_folder(const Path& path);
// A file or link; one that is not there is no error.
void remove_file(const Path& path);
bool remove_folder_if_empty(const Path& path);
// A file replaces its destination. False if a folder is in the way.
bool rename(const Path& from, const Path& to);
bool try_hard_link(const Path& existing, const Path& link);
void make_symlink(const std::string& target, const Path& link);
std::string read_symlink(const Path& link);
// Sets the mtime to now, where that is allowed.
void touch(const Path& path);
std::uint64_t free_space(const Path& folder);
// From the current folder, with no "." or "..". Links stay as they are.
Path absolute(const std::string& path);
// With every link followed; nothing if that leads nowhere.
std::optional<Path> real_path(const Path& path);
// As this system's users write it.
std::string native(const Path& path);

}  // namespace minictk::os

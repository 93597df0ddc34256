#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "minictk/base/text.hpp"
#include "minictk/os/file.hpp"

// Files by their paths. Each system does the first part in its own way.
namespace minictk::os {

struct FileInfo {
  enum class Type : std::uint8_t { file, folder, link, other };
  Type type = Type::other;
  std::uint64_t size = 0;
  std::int64_t mtime = 0;
  bool executable = false;
  // As chmod takes it; nothing is known of it on Windows.
  unsigned mode = 0;
  bool is_mine = true;
  bool is_hard_linked = false;
  // 0 on Windows, where only `identity` tells it.
  std::uint64_t inode = 0;
  // When it was last written, renamed or replaced, in nanoseconds. Unlike `mtime`, no installer can
  // set it back. 0 on Windows.
  std::int64_t change_time = 0;
  // When it was last read, run or, of a link, followed. Linux lets this lag by up to a day.
  std::int64_t access_time = 0;
};

// Does not follow a link at the end of the path.
std::optional<FileInfo> info(const Path& path);
// Of what a link leads to. Nothing also where that may not be looked at.
std::optional<FileInfo> info_behind(const Path& path);
std::optional<FileIdentity> identity(const Path& file);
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
// Readers see the old link or the new one.
void replace_symlink(const std::string& target, const Path& link);
std::string read_symlink(const Path& link);
// These only where that is allowed. The first two set the access time too, so that a later one
// shows a read. The last two follow no link.
void touch(const Path& path);
void set_mtime(const Path& path, std::int64_t seconds);
void set_access_time(const Path& path, std::int64_t seconds);
// False where it is known that they do not, as under noatime.
bool reads_move_access_time(const Path& folder);
// Makes the folder's names outlast a power cut.
void sync_folder(const Path& folder);
// Whether a hard link to it would be as a new read-only file is: this user's, with this umask.
bool is_as_i_would_make_it(const Path& file, bool executable);
// Makes it so.
void make_read_only(const Path& file, bool executable);
// Whether it cannot be read or, if `executable`, run; or is a hard link that can be written.
bool has_wrong_mode(const FileInfo& found, bool executable);
// Corrects that, where it is allowed. Says whether the file can now be read and run as it should.
bool restore_mode(const Path& file, const FileInfo& found, bool executable);
// The mode, and as far as it is allowed the owner and the group.
void copy_permissions(const Path& from, const Path& to);
// By its mode, and by how its filesystem is mounted.
bool can_execute(const Path& file);
std::uint64_t free_space(const Path& folder);
// From the current folder, with no "." or "..". Links stay as they are.
Path absolute(const std::string& path);
// With every link followed; nothing if that leads nowhere.
std::optional<Path> real_path(const Path& path);
// As this system's users write it.
std::string native(const Path& path);

// The rest follows from those, alike on every system.

// These follow links.
bool exists(const Path& path);
bool is_folder(const Path& path);
// False also in a folder that may not be searched.
bool is_visible(const Path& path);

// Whether `path` is `folder` or lies beneath it, once the links of both are followed. Neither need
// exist.
bool is_within(const Path& path, const Path& folder);

void make_folders(const Path& path);
// A rename that throws if a folder is in the way.
void move(const Path& from, const Path& to);
void remove_tree(const Path& path);
// Calls `visit` for everything but folders, without following links.
void walk(const Path& root, const std::function<void(const Path&, const FileInfo&)>& visit);

// Stops soon after `limit` bytes, so that the caller can refuse the file without holding it.
std::optional<std::string> read_file(const Path& path, std::uint64_t limit = UINT64_MAX);
void for_each_chunk(const File& file, const std::function<void(std::string_view)>& use);
enum class Sync : std::uint8_t { no, yes };
// Readers see the old file or the whole new one; with `sync`, also after a power cut. Makes the
// folder.
void write_file(const Path& path, std::string_view bytes, Sync sync = Sync::no);
void append_to_file(const Path& path, std::string_view bytes);
void copy_contents(const File& from, const File& to, std::uint64_t offset = 0);

// Process ids would collide across containers.
Path random_name(const Path& base_name);

// A random name that ends in .tmp. Whatever is there is removed unless it was moved away.
class Scratch {
 public:
  explicit Scratch(const Path& base_name) : path_(random_name(base_name) + ".tmp") {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  static bool is_name_for(const Path& base_name, const std::string& name);

  const Path& path() const { return path_; }

 private:
  Path path_;
};

// A file of the user's with new contents and its old permissions. All that a full disk can stop is
// done by the constructor, so several can be prepared and only then all committed.
class Replacement {
 public:
  // Removes what a killed process had prepared, so the caller must be the only writer.
  Replacement(Path path, std::string_view bytes);
  void commit() const;

 private:
  Path path_;
  Scratch scratch_;
};

}  // namespace minictk::os

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "minictk/os/file.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::os {

// These follow links.
bool exists(const Path& path);
bool is_folder(const Path& path);

void make_folders(const Path& path);
void remove_tree(const Path& path);
// Calls `visit` for everything but folders, without following links.
void walk(const Path& root, const std::function<void(const Path&, const FileInfo&)>& visit);

// Stops soon after `limit` bytes, so that the caller can refuse the file without holding it.
std::optional<std::string> read_file(const Path& path, std::uint64_t limit = UINT64_MAX);
void for_each_chunk(const File& file, const std::function<void(std::string_view)>& use);
// Readers see the old file or the whole new one. Makes the folder.
void write_file(const Path& path, std::string_view bytes);
void append_to_file(const Path& path, std::string_view bytes);
void copy_contents(const File& from, const File& to, std::uint64_t offset = 0);

// A random name that begins with `stem`. Whatever is there is removed unless it was moved away.
// Process ids would collide across containers.
class Scratch {
 public:
  explicit Scratch(const Path& stem);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace minictk::os

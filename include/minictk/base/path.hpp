#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace minictk {

// A path on this machine, in UTF-8 with forward slashes. It is a plain string because a toolkit
// is thousands of paths, and std::filesystem::path parses each one that it makes.
class Path {
 public:
  Path() = default;
  explicit Path(std::string text) : text_(std::move(text)) {}

  Path operator/(std::string_view child) const;
  Path operator+(std::string_view suffix) const { return Path(text_ + std::string(suffix)); }
  // The root is its own parent.
  Path parent() const;
  std::string name() const;
  const std::string& text() const { return text_; }
  bool operator==(const Path&) const = default;

 private:
  std::string text_;
};

// A path from foreign input that cannot leave the folder that it is joined to.
class RelativePath {
 public:
  // Drops "." and empty steps. Refuses "..", roots, drives, backslashes and control characters.
  static std::optional<RelativePath> parse(std::string_view text);

  const std::string& text() const { return text_; }
  bool fits_windows() const;
  bool operator==(const RelativePath&) const = default;

 private:
  explicit RelativePath(std::string text) : text_(std::move(text)) {}
  std::string text_;
};

// It begins at a root, or with a drive.
inline bool is_absolute(std::string_view path) {
  return path.starts_with('/') || path.find(':') == 1;
}

// For "a/b/c": "a/b" and "c". A bare name lies in the folder "".
std::string_view folder_of(std::string_view path);
std::string_view name_of(std::string_view path);

}  // namespace minictk

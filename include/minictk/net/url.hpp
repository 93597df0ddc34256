#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "minictk/base/path.hpp"
#include "minictk/base/text.hpp"

namespace minictk::net {

// An HTTP(S) address or a place on this machine. Credentials leave it only through `secret_text`.
class Url {
 public:
  // Text with no scheme is a path.
  static Url parse(const std::string& text);

  // Between commas and white space, except for a comma that may be part of an address.
  static Strings split_list(const std::string& text);

  // Percent-encodes `relative`, and keeps a query at the end.
  Url operator/(std::string_view relative) const;
  Url parent() const;
  bool ends_with(std::string_view steps) const { return path_.text().ends_with(steps); }

  bool is_https() const { return scheme_ == "https://"; }
  std::optional<Path> local_path() const {
    return scheme_.empty() ? std::optional(path_) : std::nullopt;
  }
  // An @ after the host may end a password that has a / or a ?, so that the host is none.
  bool is_ambiguous() const { return !local_path() && contains(path_.text() + query_, "@"); }
  // Safe to show: no user, password or query.
  std::string text() const;
  // The same, but it tells any two servers apart, also where `text` hides them. The cache uses it.
  std::string identity() const;
  std::string secret_text() const;

 private:
  explicit Url(Path path) : path_(std::move(path)) {}

  // Each with its punctuation. A place on this machine has only a path.
  std::string scheme_;
  std::string credentials_;
  std::string host_;
  Path path_;
  std::string query_;
};

}  // namespace minictk::net

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace minictk {

// One thing in a folder: what an archive held, what a receipt records and what a tree consists of.
// Folders are implied by the paths. A link is only a record until a tree is assembled.
struct Member {
  enum class Type : char { file = 'f', program = 'x', link = 'l', left_out = '-' };

  std::string path;
  Type type = Type::file;
  std::uint64_t size = 0;
  std::int64_t mtime = 0;
  std::uint64_t hash = 0;
  std::string link_target = {};

  bool is_file() const { return type == Type::file || type == Type::program; }
  bool operator==(const Member&) const = default;
};

using Members = std::vector<Member>;
using Links = std::map<std::string, std::string, std::less<>>;

inline bool has_same_contents(const Member& a, const Member& b) {
  return a.size == b.size && a.hash == b.hash && a.link_target == b.link_target;
}

Links links_among(const Members& members);
// Where `path` leads once every link on the way is followed; nothing if it leaves the root or
// loops. Judging ".." by the text alone would miss `a -> .` with `b -> a/..`.
std::optional<std::string> follow_links(std::string_view path, const Links& links);
// Why these members cannot safely form one folder, if they cannot.
std::optional<std::string> find_conflict(const Members& members);

}  // namespace minictk

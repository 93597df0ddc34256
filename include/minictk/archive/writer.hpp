#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "minictk/base/digest.hpp"
#include "minictk/base/member.hpp"
#include "minictk/os/file.hpp"

namespace minictk::archive {

// A member as its archive describes it.
struct Header {
  enum class Type : std::uint8_t { file, folder, symlink, hard_link, special };

  std::string name;
  Type type = Type::file;
  unsigned mode = 0;
  std::uint64_t size = 0;
  std::string link = {};
};

struct Rules {
  std::uint64_t byte_limit = 0;
  // Refuses names that Windows cannot hold or tell apart.
  bool for_windows = false;
  std::int64_t mtime = 0;
  // Files that are recorded but not written.
  std::function<bool(const Member&)> leave_out = {};

  static Rules for_archive(const Sha256& digest, std::uint64_t size, bool for_windows);
};

// Writes an archive's members into an empty folder, without their one top folder.
//
// It cannot be led outside: names are RelativePaths, files are created exclusively, and it makes no
// symlink that a later member could be written through; links are only recorded. libarchive's own
// disk writer was rejected because it calls umask and chdir, and never checks a link's target.
class Writer {
 public:
  class Output {
   public:
    void write(std::string_view bytes);
    void finish();

   private:
    friend class Writer;
    Output(Member& member, os::File file) : member_(member), file_(std::move(file)) {}
    Member& member_;
    os::File file_;
    ContentHasher hasher_;
    std::uint64_t written_ = 0;
  };

  Writer(Path root, Rules rules);

  // Throws ErrorKind::untrusted for an unsafe member. Returns it if its bytes are wanted.
  Member* admit(const Header& header);
  // Several threads may each write their own member.
  Output open(Member& member) const;
  // In place of `open`: makes that file, which another program has unpacked, the member's.
  void take(Member& member, const Path& file) const;
  // Sorted by path.
  Members finish();

  std::uint64_t byte_limit() const { return rules_.byte_limit; }

 private:
  std::string path_of(const std::string& name);
  std::string key_of(std::string_view path) const;
  void make_folder(std::string_view path);
  void count_member();
  void copy_earlier(const std::string& name, Member& member);

  Path root_;
  Rules rules_;
  std::string top_folder_;
  std::deque<Member> members_;
  // Null for a folder.
  std::unordered_map<std::string, Member*> taken_;
  std::unordered_set<std::string> folders_made_;
  std::size_t member_count_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace minictk::archive

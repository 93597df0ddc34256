#include "minictk/detect/source_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "minictk/base/digest.hpp"
#include "minictk/base/limits.hpp"
#include "minictk/base/parallel.hpp"
#include "minictk/detect/fingerprint.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

using Chain = std::shared_ptr<const IgnoreChain>;

Chain with_rules(const Path& folder, const Path& file, Chain outer) {
  const auto text = read_source(file);
  if (text.empty()) return outer;
  const auto digest =
      content_hash(fmt::format("{} {}\n{}", outer ? outer->digest : 0, folder.text(), text));
  return std::make_shared<IgnoreChain>(
      IgnoreChain{folder, IgnoreRules(text), std::move(outer), digest});
}

// Those of the folders above it, as far as they belong to its repository.
Chain rules_around(const Path& root) {
  std::vector<Path> above;
  auto top = root;
  for (; !os::info(top / ".git"); top = top.parent()) {
    if (top.parent() == top) return nullptr;
    above.insert(above.begin(), top.parent());
  }
  auto chain = with_rules(top, top / ".git/info/exclude", nullptr);
  for (const auto& folder : above) chain = with_rules(folder, folder / ".gitignore", chain);
  // Sources that were unpacked into an ignored folder are no part of that repository.
  for (auto folder = root; chain && folder != top; folder = folder.parent()) {
    if (chain->ignores(folder, true)) return nullptr;
  }
  return chain;
}

bool is_not_the_projects(const Path& folder, const Strings& names) {
  const auto has = [&](const char* name) { return std::ranges::binary_search(names, name); };
  if (has("pyvenv.cfg") || has("conda-meta") || has(".minictk") || has("CACHEDIR.TAG")) return true;
  if (has("CMakeCache.txt") && !has("CMakeLists.txt")) return true;
  return (has("include") && os::is_visible(folder / "include/cuda_runtime_api.h")) ||
         (has("bin") &&
          (os::is_visible(folder / "bin/nvcc") || os::is_visible(folder / "bin/nvcc.exe")));
}

struct Folder {
  Path path;
  Chain ignores;
  bool is_behind_a_link = false;
};

bool is_unknown_build_file(const std::string& name) {
  return name.ends_with(".vcxproj") || name.ends_with(".pro") ||
         contains({"premake5.lua", "wscript", "BUCK", "build.gradle", "Jamfile", "Jamroot"}, name);
}

// What the system says of one folder. That is most of a warm scan, so several are asked at once.
struct Listing {
  struct Entry {
    Path path;
    os::FileInfo::Type type;
    std::uint64_t fingerprint;
    std::optional<Language> language;
  };

  // Both are sorted, and empty for a folder that is not the project's.
  Strings names;
  std::vector<Entry> entries;
};

Listing listing_of(const Path& folder, bool is_root) {
  Listing listing{os::list_folder(folder), {}};
  std::ranges::sort(listing.names);
  if (!is_root && is_not_the_projects(folder, listing.names)) return {};
  for (const auto& name : listing.names) {
    if (contains({".git", "node_modules", "site-packages", "CMakeFiles"}, name)) continue;
    auto path = folder / name;
    const auto found = os::info(path).value_or(os::FileInfo());
    const auto fingerprint = found.type == os::FileInfo::Type::file ? fingerprint_of(found) : 0;
    listing.entries.push_back({std::move(path), found.type, fingerprint, language_of(name)});
  }
  return listing;
}

class Walk {
 public:
  explicit Walk(const Path& root) : root_(root), pending_{{root, rules_around(root)}} {}

  SourceTree run(unsigned threads) {
    while (!pending_.empty()) visit_all(std::exchange(pending_, {}), threads);
    const bool has_build_file = std::ranges::any_of(tree_.files, [&](const SourceFile& file) {
      return file.language != Language::c && file.path.parent() == root_;
    });
    if (!has_build_file && !unknown_build_file_.empty())
      tree_.unread.push_back("build files such as " + unknown_build_file_);
    return std::move(tree_);
  }

 private:
  std::string relative(const Path& path) const {
    return in_quotes(path.text().substr((root_ / "").text().size()));
  }

  void note_empty_submodules(const Path& folder) {
    for (const auto& line : split(read_source(folder / ".gitmodules"), "\r\n")) {
      const auto words = split(line, "=");
      if (words.size() != 2 || trim(words[0]) != "path") continue;
      const auto path = RelativePath::parse(trim(words[1]));
      if (path && os::list_folder(folder / path->text()).empty())
        tree_.unread.push_back("the empty submodule " + relative(folder / path->text()));
    }
  }

  // What lies within the root is read anyway, and what holds the root is too much.
  bool is_worth_following(const Path& link) {
    const auto real = os::real_path(link);
    if (!real || !os::is_folder(*real) || link.name().starts_with("bazel-")) return false;
    return !os::is_within(*real, root_) && !os::is_within(root_, *real) &&
           followed_.insert(real->text()).second;
  }

  void visit_all(const std::vector<Folder>& folders, unsigned threads) {
    std::vector<std::optional<Listing>> listings(folders.size());
    for_each_parallel(folders.size(), threads, [&](std::size_t i) {
      os::Cancellation().check();
      try {
        listings[i] = listing_of(folders[i].path, folders[i].path == root_);
      } catch (const Error&) {
        if (folders[i].path == root_) throw;
      }
    });
    for (std::size_t i = 0; i < folders.size(); ++i) {
      try {
        if (auto& listing = listings[i]) {
          visit(folders[i], std::move(*listing));
          continue;
        }
      } catch (const Error&) {
        if (folders[i].path == root_) throw;
      }
      tree_.unread.push_back("the folder " + relative(folders[i].path));
    }
  }

  void visit(Folder folder, Listing listing) {
    using Type = os::FileInfo::Type;
    const auto& names = listing.names;
    if (std::ranges::binary_search(names, ".gitignore"))
      folder.ignores = with_rules(folder.path, folder.path / ".gitignore", folder.ignores);
    for (auto& [path, type, fingerprint, language] : listing.entries) {
      const bool is_followed =
          type == Type::link && !language && !folder.is_behind_a_link && is_worth_following(path);
      if (type == Type::folder || is_followed) {
        if (!folder.ignores || !folder.ignores->ignores(path, true))
          pending_.push_back(
              {std::move(path), folder.ignores, folder.is_behind_a_link || is_followed});
      } else if (language) {
        tree_.files.push_back({std::move(path), *language, folder.ignores, fingerprint});
      } else if (unknown_build_file_.empty() && is_unknown_build_file(path.name())) {
        unknown_build_file_ = relative(path);
      }
    }
    if (std::ranges::binary_search(names, ".gitmodules")) note_empty_submodules(folder.path);
  }

  Path root_;
  std::vector<Folder> pending_;
  std::set<std::string> followed_;
  std::string unknown_build_file_;
  SourceTree tree_;
};

}  // namespace

bool IgnoreChain::ignores(const Path& path, bool is_folder) const {
  const auto start = (folder / "").text();
  const auto match = path.text().starts_with(start)
                         ? rules.match(path.text().substr(start.size()), is_folder)
                         : IgnoreRules::Match::none;
  if (match != IgnoreRules::Match::none) return match == IgnoreRules::Match::ignored;
  return outer && outer->ignores(path, is_folder);
}

SourceTree list_sources(const Path& root, unsigned threads) { return Walk(root).run(threads); }

std::vector<SourceFile> files_in(const Path& folder) {
  std::vector<SourceFile> files;
  for (const auto& name : os::list_folder(folder)) {
    if (const auto language = language_of(name))
      files.push_back({folder / name, *language, nullptr});
  }
  return files;
}

std::string read_source(const Path& file) {
  std::string bytes;
  try {
    // Opening a pipe would wait for ever.
    const auto found = os::info_behind(file).value_or(os::FileInfo());
    if (found.type != os::FileInfo::Type::file) return "";
    bytes.resize(std::min(found.size, limits::source_bytes));
    bytes.resize(os::File::open(file).read(0, bytes));
  } catch (const Error&) {
    return "";
  }
  auto text = take_utf8(bytes);
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  if (text.find('\0') != std::string::npos) text.clear();
  return text;
}

}  // namespace minictk::detect

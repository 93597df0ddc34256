#include "minictk/detect/source_tree.hpp"

#include <algorithm>
#include <deque>

#include "minictk/base/limits.hpp"
#include "minictk/os/cancellation.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

using Chain = std::shared_ptr<const IgnoreChain>;

Chain with_rules(const Path& folder, const Path& file, Chain outer) {
  const auto text = read_source(file);
  if (text.empty()) return outer;
  return std::make_shared<IgnoreChain>(IgnoreChain{folder, IgnoreRules(text), std::move(outer)});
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
  return (has("include") && os::exists(folder / "include/cuda_runtime_api.h")) ||
         (has("bin") && (os::exists(folder / "bin/nvcc") || os::exists(folder / "bin/nvcc.exe")));
}

struct Folder {
  Path path;
  Chain ignores;
};

void visit(Folder folder, bool is_root, std::deque<Folder>& pending,
           std::vector<SourceFile>& files) {
  auto names = os::list_folder(folder.path);
  std::ranges::sort(names);
  if (!is_root && is_not_the_projects(folder.path, names)) return;
  if (std::ranges::binary_search(names, ".gitignore"))
    folder.ignores = with_rules(folder.path, folder.path / ".gitignore", folder.ignores);
  for (const auto& name : names) {
    auto path = folder.path / name;
    if (name == ".git" || name == "node_modules" || name == "site-packages") continue;
    if (os::info(path).value_or(os::FileInfo()).type == os::FileInfo::Type::folder) {
      if (!folder.ignores || !folder.ignores->ignores(path, true))
        pending.push_back({std::move(path), folder.ignores});
    } else if (const auto language = language_of(name)) {
      files.push_back({std::move(path), *language, folder.ignores});
    }
  }
}

}  // namespace

bool IgnoreChain::ignores(const Path& path, bool is_folder) const {
  const auto start = (folder / "").text();
  const auto verdict = path.text().starts_with(start)
                           ? rules.judge(path.text().substr(start.size()), is_folder)
                           : IgnoreRules::Verdict::silent;
  if (verdict != IgnoreRules::Verdict::silent) return verdict == IgnoreRules::Verdict::ignored;
  return outer && outer->ignores(path, is_folder);
}

std::vector<SourceFile> list_sources(const Path& root) {
  std::vector<SourceFile> files;
  std::deque<Folder> pending{{root, rules_around(root)}};
  for (; !pending.empty(); pending.pop_front()) {
    os::Cancellation().check();
    const bool is_root = pending.front().path == root;
    try {
      visit(pending.front(), is_root, pending, files);
    } catch (const Error&) {
      if (is_root) throw;
    }
  }
  return files;
}

std::string read_source(const Path& file) {
  std::string text;
  try {
    // Opening a pipe would wait for ever.
    auto found = os::info(file).value_or(os::FileInfo());
    if (found.type == os::FileInfo::Type::link)
      found = os::info(os::real_path(file).value_or(file)).value_or(os::FileInfo());
    if (found.type != os::FileInfo::Type::file) return "";
    text.resize(std::min(found.size, limits::source_bytes));
    text.resize(os::File::open(file).read(0, text));
  } catch (const Error&) {
    return "";
  }
  // Every name that is sought is ASCII, which UTF-16 only pads with zeros.
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    std::erase(text.erase(0, 2), '\0');
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (!contains(text, "\n")) std::ranges::replace(text, '\r', '\n');
  if (text.find('\0') != std::string::npos) text.clear();
  return text;
}

}  // namespace minictk::detect

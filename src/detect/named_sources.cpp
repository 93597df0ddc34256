#include "minictk/detect/named_sources.hpp"

#include <set>

#include "minictk/detect/readers.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

Strings matches_of(const Path& top, const std::string& pattern) {
  const auto name = name_of(pattern);
  if (!name.starts_with('*')) return os::is_visible(top / pattern) ? Strings{pattern} : Strings();
  Strings matches;
  const std::string folder(folder_of(pattern));
  try {
    for (const auto& file : os::list_folder(top / folder)) {
      if (file.ends_with(name.substr(1))) matches.push_back(join({folder, file}, "/"));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the build cannot read it either.
  }
  return matches;
}

}  // namespace

Strings sources_named_above(std::string_view build_file, Language language) {
  if (!contains(build_file, "../")) return {};
  Strings paths;
  for (const auto& line : code_lines(build_file, language)) {
    for (auto word : split(line, word_separators)) {
      // As after ${CMAKE_CURRENT_SOURCE_DIR}.
      if (word.starts_with('/')) word.erase(0, 1);
      if (word.starts_with("../") && language_of(name_of(word)) == Language::c)
        paths.push_back(std::move(word));
    }
  }
  return paths;
}

std::vector<SourceFile> list_sources_above(const Path& top, const std::vector<SourceFile>& files) {
  std::set<std::string> patterns;
  for (const auto& file : files) {
    if (file.language == Language::c || file.path.parent() != top) continue;
    for (auto& pattern : sources_named_above(read_source(file.path), file.language))
      patterns.insert(std::move(pattern));
  }
  std::set<std::string> paths;
  for (const auto& pattern : patterns) {
    for (auto& path : matches_of(top, pattern)) paths.insert(std::move(path));
  }
  std::vector<SourceFile> sources;
  sources.reserve(paths.size());
  for (const auto& path : paths) sources.push_back({top / path, Language::c, nullptr});
  return sources;
}

}  // namespace minictk::detect

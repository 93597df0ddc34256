#include "minictk/detect/named_sources.hpp"

#include <set>

#include "minictk/detect/readers.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

// Windows takes no ".." in the long form of a path.
Path resolved(const Path& top, const std::string& path) {
  return os::absolute((top / path).text());
}

std::vector<SourceFile> matches_of(const Path& top, const std::string& pattern) {
  const auto name = name_of(pattern);
  const bool is_one_file = name != "include" && !name.starts_with('*');
  if (is_one_file) {
    const auto file = resolved(top, pattern);
    if (!os::is_visible(file)) return {};
    return {{file, Language::c, nullptr}};
  }

  // A pattern may be meant for the subfolders too, with or without a "**".
  const auto folder =
      resolved(top, name == "include" ? pattern : replace_all(folder_of(pattern), "/**", ""));
  const auto ending = name == "include" ? "" : name.substr(1);
  try {
    // Beneath a folder that holds the top lies too much.
    auto files = os::is_within(top, folder) ? files_in(folder) : list_sources(folder).files;
    std::erase_if(files, [&](const SourceFile& file) {
      return file.language != Language::c || !file.path.text().ends_with(ending);
    });
    return files;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

Strings sources_named_above(std::string_view build_file, Language language) {
  if (!contains(build_file, "../")) return {};
  Strings paths;
  for (const auto& line : code_lines(build_file, language)) {
    for (auto word : split(line, word_separators)) {
      // As after ${CMAKE_CURRENT_SOURCE_DIR}.
      if (word.starts_with('/')) word.erase(0, 1);
      if (word.ends_with('/')) word.pop_back();
      const bool is_code = name_of(word) == "include" || language_of(name_of(word)) == Language::c;
      if (word.starts_with("../") && is_code) paths.push_back(std::move(word));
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
  std::set<std::string> seen;
  std::vector<SourceFile> sources;
  for (const auto& pattern : patterns) {
    for (auto& file : matches_of(top, pattern)) {
      if (seen.insert(file.path.text()).second) sources.push_back(std::move(file));
    }
  }
  return sources;
}

}  // namespace minictk::detect

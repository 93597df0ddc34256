#include "minictk/detect/fixed_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "minictk/base/error.hpp"
#include "minictk/detect/source_tree.hpp"
#include "minictk/os/filesystem.hpp"

namespace minictk::detect {
namespace {

struct Assignment {
  std::string variable;
  // "=", "?=" or "+=".
  std::string sign;
  Strings values;
};

std::optional<Assignment> assignment_in(std::string_view line) {
  const auto equals = line.find('=');
  if (equals == std::string_view::npos || line.starts_with('\t')) return std::nullopt;
  const auto left = line.substr(0, equals);
  auto words = split(left, " \t:?+");
  if (!words.empty() && words.front() == "export") words.erase(words.begin());
  if (words.size() != 1 ||
      lower_case(words.front()).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") !=
          std::string::npos)
    return std::nullopt;
  const bool has_mark = left.ends_with('?') || left.ends_with('+');
  return Assignment{words.front(), has_mark ? fmt::format("{}=", left.back()) : "=",
                    split(line.substr(equals + 1), " \t\r\"")};
}

class MakefileParser {
 public:
  explicit MakefileParser(const std::string& name) : name_(name) {}

  Makefile run(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++number_) {
      const auto end = std::min(text.find('\n', at), text.size());
      const auto line = text.substr(at, end - at);
      read_line(line.substr(0, line.find('#')));
      at = end + 1;
    }
    return std::move(found_);
  }

 private:
  void read_line(std::string_view line) {
    const auto code = trim(line);
    if (code.starts_with("if") && !line.starts_with('\t')) ++conditions_;
    if (code == "endif" && conditions_ > 0) --conditions_;
    if (code.starts_with("include ") || code.starts_with("-include "))
      std::ranges::copy(split(code.substr(8), " \t"), std::back_inserter(found_.includes));
    if (contains(code, "MAKE") || contains(code, "make")) note_subfolder(split(code, " \t;&@"));
    if (contains(code, "+=")) {
      if (const auto assignment = assignment_in(line))
        found_.extended.push_back(assignment->variable);
    }
    if (!contains(code, "/")) return;
    if (const auto lower = lower_case(code); contains(lower, "cuda") || contains(lower, "nvcc"))
      note_paths(line);
  }

  void note_subfolder(const Strings& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == "-C" || words[i - 1] == "cd") found_.subfolders.push_back(words[i]);
    }
  }

  void note_paths(std::string_view line) {
    const auto place = fmt::format("{}:{}", name_, number_);
    const auto assignment = assignment_in(line);
    const bool is_default = assignment && assignment->sign == "?=";
    if (assignment && assignment->sign != "+=" && assignment->values.size() == 1) {
      const auto& value = assignment->values.front();
      if (value.starts_with('/') && !contains(value, "$")) {
        found_.paths.push_back({value, place, assignment->variable, is_default, conditions_ == 0});
        return;
      }
    }
    // Such a line tests a path, or prints it.
    constexpr std::array marks = {"$(wildcard", "$(shell", "$(if",   "$(or",  "$(info", "$(error",
                                  "$(warning",  "echo",    "printf", "test ", "[ "};
    const bool is_used =
        conditions_ == 0 && !is_default &&
        std::ranges::none_of(marks, [&](const char* mark) { return contains(line, mark); });
    for (auto word : split(line, " \t\r\"',;=()")) {
      if (word.starts_with("-I") || word.starts_with("-L")) word.erase(0, 2);
      if (word.starts_with('@')) word.erase(0, 1);
      if (word.starts_with('/') && !contains(word, "$"))
        found_.paths.push_back({.path = word, .place = place, .is_certain = is_used});
    }
  }

  const std::string& name_;
  std::size_t number_ = 1;
  std::size_t conditions_ = 0;
  Makefile found_;
};

class MakefileReader {
 public:
  explicit MakefileReader(const Path& top) : top_(top) {}

  // `folder` is from the top, and is empty or ends in a slash.
  void read_default(const std::string& folder) {
    for (const auto* name : {"GNUmakefile", "makefile", "Makefile"}) {
      if (read(folder, name)) return;
    }
  }

  bool read(const std::string& folder, const std::string& file) {
    constexpr std::size_t most_files = 50;
    const auto path = os::absolute(is_absolute(file) ? file : (top_ / (folder + file)).text());
    if (contains(folder + file, "$") || seen_.size() == most_files || !os::is_visible(path) ||
        os::is_folder(path))
      return false;
    if (!seen_.insert(path.text()).second) return true;
    auto makefile = parse_makefile(read_source(path), folder + file);
    for (auto& fixed : makefile.paths) {
      fixed.is_certain &= folder.empty();
      paths_.push_back(std::move(fixed));
    }
    extended_.insert(makefile.extended.begin(), makefile.extended.end());
    for (const auto& included : makefile.includes) read(folder, included);
    for (const auto& subfolder : makefile.subfolders) read_default(folder + subfolder + "/");
    return true;
  }

  FixedPaths take() {
    for (auto& fixed : paths_) {
      if (extended_.contains(fixed.variable) && !fixed.is_default) fixed.variable.clear();
    }
    return std::move(paths_);
  }

 private:
  const Path& top_;
  std::set<std::string> seen_;
  std::set<std::string> extended_;
  FixedPaths paths_;
};

}  // namespace

Makefile parse_makefile(std::string_view text, const std::string& name) {
  return MakefileParser(name).run(text);
}

FixedPaths find_fixed_paths(const Path& folder, const std::string& file) {
  MakefileReader reader(folder);
  try {
    if (file.empty())
      reader.read_default("");
    else
      reader.read("", file);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): make says itself what it cannot read.
  }
  return reader.take();
}

}  // namespace minictk::detect

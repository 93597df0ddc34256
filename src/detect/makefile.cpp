#include "minictk/detect/makefile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "minictk/base/path.hpp"
#include "minictk/cuda/installed_cuda.hpp"
#include "minictk/cuda/nvcc.hpp"
#include "minictk/cuda/provides.hpp"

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

// Also of "$(wildcard /opt/cuda)" and "/opt/cuda-$(VERSION)". Empty for any other value.
std::string whole_path_in(std::string value) {
  constexpr std::string_view test = "$(wildcard ";
  if (value.starts_with(test) && value.ends_with(')'))
    value = value.substr(test.size(), value.size() - test.size() - 1);
  const auto version = value.find("cuda-$");
  if (version != std::string::npos && value.find('/', version) == std::string::npos)
    value.resize(version + 4);
  return value.starts_with('/') && value.find_first_of(" $") == std::string::npos ? value : "";
}

// As $(HOME)/cuda-11.8/include, $(TOOLS)/bin/nvcc, or a pattern.
bool is_computed_toolkit_path(const std::string& word) {
  if (word.find_first_of("$*") == std::string::npos || !contains(word, "/")) return false;
  const auto root = lower_case(name_of(cuda::root_around(word)));
  return root == "cuda" || root.starts_with("cuda-") ||
         (word.ends_with("/bin/nvcc") && !contains(root, "cuda"));
}

// A search of PATH finds the toolkit's own nvcc.
bool asks_a_shell_for_the_toolkit(const Assignment& assignment) {
  const auto text = join(assignment.values, " ");
  return (cuda::is_name_of_a_root(assignment.variable) || assignment.variable == "NVCC") &&
         (contains(text, "$(shell") || contains(text, "`")) && !contains(text, "which ") &&
         !contains(text, "command -v");
}

// For all recipes, or in one.
bool sets_a_search_list(std::string_view line) {
  const auto equals = line.find('=');
  if (equals == std::string_view::npos || !contains(line, "PATH")) return false;
  const auto words = split(line.substr(0, equals), " \t:+@");
  return !words.empty() &&
         contains({"PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"},
                  words.back());
}

class MakefileParser {
 public:
  explicit MakefileParser(const std::string& name) : name_(name) {}

  Makefile run(std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++number_) {
      const auto end = std::min(text.find('\n', at), text.size());
      const auto line = text.substr(at, end - at);
      read_line(with_pieces_filled_in(line.substr(0, line.find('#'))));
      at = end + 1;
    }
    return std::move(found_);
  }

 private:
  // As the PREFIX of $(PREFIX)/cuda, if it is a folder where toolkits are installed.
  std::string with_pieces_filled_in(std::string_view line) const {
    std::string text(line);
    for (auto at = text.find("$("); at != std::string::npos; at = text.find("$(", at + 1)) {
      const auto end = text.find(')', at);
      if (end == std::string::npos) break;
      const auto known =
          found_.values.find(text.substr(at + 2, std::min<std::size_t>(end - at - 2, 64)));
      const auto rest = std::string_view(text).substr(end + 1);
      if (known == found_.values.end() ||
          !(rest.starts_with("/cuda") || rest.starts_with("/bin/nvcc")))
        continue;
      const auto& [piece, is_default, is_certain, program] = known->second;
      if (!is_default && is_certain && contains({"/usr", "/usr/local", "/opt"}, piece))
        text.replace(at, end + 1 - at, piece);
    }
    return text;
  }

  void read_line(std::string_view line) {
    const auto code = trim(line);
    if (code.starts_with("if") && !line.starts_with('\t')) ++conditions_;
    if (code == "endif" && conditions_ > 0) --conditions_;
    if (code.starts_with("include ") || code.starts_with("-include "))
      std::ranges::copy(split(code.substr(8), " \t"), std::back_inserter(found_.includes));
    if (contains(code, "MAKE") || contains(code, "make")) note_subfolder(split(code, " \t;&@"));
    const auto assignment = assignment_in(line);
    if (auto compiler =
            contains(code, "-ccbin") || contains(code, "-bindir") ? cuda::ccbin_in(code) : "";
        !compiler.empty())
      found_.host_compilers.push_back(std::move(compiler));
    if (assignment) note_value(*assignment);
    note_linking(code);
    const auto lower = contains(code, "/") ? lower_case(code) : "";
    const bool may_name_toolkit =
        contains(lower, "cuda") || contains(lower, "nvcc") || contains(lower, "-lcu");
    if (sets_a_search_list(line)) {
      note_search_list(line);
      if (assignment) return;
    }
    if (assignment && note_assignment(*assignment, may_name_toolkit)) return;
    if (may_name_toolkit) note_paths(line);
    if ((assignment && asks_a_shell_for_the_toolkit(*assignment)) ||
        (may_name_toolkit &&
         std::ranges::any_of(split(line, " \t\r\"',;="), is_computed_toolkit_path)))
      found_.paths.push_back(uncertain(""));
  }

  std::string place() const { return fmt::format("{}:{}", name_, number_); }

  FixedPath uncertain(const std::string& path) const {
    return {.path = path, .place = place(), .is_certain = false};
  }

  void note_value(const Assignment& assignment) {
    const auto& [variable, sign, values] = assignment;
    const bool is_plain = conditions_ == 0 || !found_.values.contains(variable);
    auto& value = found_.values[variable];
    if (sign == "+=") {
      value.text.clear();
      value.is_default = false;
      return;
    }
    const auto first = is_plain && !values.empty() ? values.front() : "";
    value = {values.size() == 1 ? first : "", sign == "?=", conditions_ == 0, first};
  }

  // Whether its whole value is one path.
  bool note_assignment(const Assignment& assignment, bool may_name_toolkit) {
    const auto& [variable, sign, values] = assignment;
    const auto text = join(values, " ");
    if (sign == "+=" || contains(text, "(" + variable + ")") ||
        contains(text, "{" + variable + "}")) {
      found_.extended.push_back(variable);
      return false;
    }
    const auto path = may_name_toolkit ? whole_path_in(text) : "";
    if (path.empty())
      found_.set_otherwise.push_back(variable);
    else
      found_.paths.push_back({path, place(), variable, sign == "?=", conditions_ == 0});
    return !path.empty();
  }

  void note_linking(std::string_view code) {
    const auto is_cudas = [](const std::string& word) {
      return word == "cudart" || (word.starts_with("-lcu") && cuda::provider_of(word));
    };
    found_.links_cuda |= contains(code, "cu") && std::ranges::any_of(split(code, " \t="), is_cudas);
    if (!contains(code, "/usr/l")) return;
    if (contains(replace_all(code, "/usr/local/cuda", ""), "/usr/local"))
      found_.system_folders.push_back(uncertain("/usr/local"));
    if (contains(code, "/usr/lib/")) found_.system_folders.push_back(uncertain("/usr"));
  }

  void note_search_list(std::string_view line) {
    for (const auto& word : split(line, " \t\r\"':=")) {
      if (word.starts_with('/')) found_.paths.push_back(uncertain(word));
      if (is_computed_toolkit_path(word)) found_.paths.push_back(uncertain(""));
    }
    // Without its earlier value, a list has lost the toolkit, and the system's folders stand in.
    if (!contains(line.substr(line.find('=')), "PATH"))
      found_.paths.insert(found_.paths.end(), {uncertain("/usr/local"), uncertain("/usr")});
  }

  void note_subfolder(const Strings& words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == "-C" || words[i - 1] == "cd") found_.subfolders.push_back(words[i]);
    }
  }

  void note_paths(std::string_view line) {
    // Such a line tests a path, or prints it.
    constexpr std::array marks = {"$(wildcard", "$(shell", "$(if",    "$(or",   "$(info", "$(error",
                                  "$(warning",  "echo ",   "printf ", "test -", "[ ",     "?="};
    const bool is_certain = conditions_ == 0 && std::ranges::none_of(marks, [&](const char* mark) {
                              return contains(line, mark);
                            });
    for (const auto& word : split(line, " \t\r\"',;=()")) {
      const auto start = word.find('/');
      const bool is_whole =
          start == 0 || (start != std::string::npos &&
                         contains({"-I", "-L", "-isystem", "@"}, word.substr(0, start)));
      if (is_whole)
        found_.paths.push_back({.path = word.substr(start),
                                .place = place(),
                                .is_certain = is_certain && !contains(word, "$")});
    }
  }

  const std::string& name_;
  std::size_t number_ = 1;
  std::size_t conditions_ = 0;
  Makefile found_;
};

}  // namespace

Makefile parse_makefile(std::string_view text, const std::string& name) {
  return MakefileParser(name).run(text);
}

}  // namespace minictk::detect

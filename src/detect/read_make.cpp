#include <algorithm>
#include <array>
#include <map>
#include <utility>
#include <vector>

#include "minictk/base/path.hpp"
#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

// As `ifdef USE_CUDA` or `ifeq ($(GPU),1)`.
bool tests_a_cuda_switch(const Strings& words) {
  if (words.size() < 2 || !is_cuda_switch(words[1])) return false;
  return words[0] == "ifdef" ||
         (words[0] == "ifeq" && is_among(lower_case(words.back()), "1 yes on true"));
}

// Empty for any other line, and for one that beats the command line.
std::string variable_set_by(const std::string& line) {
  const auto equals = line.find('=');
  if (equals == std::string::npos || line.starts_with('\t')) return "";
  const auto words = split(line.substr(0, equals), " \t:?+");
  return words.size() == 1 ? words.front() : "";
}

// The ifeq and ifdef blocks around a line.
class Blocks {
 public:
  void follow(const Strings& words, const Collector& found) {
    if (is_among(words.front(), "ifeq ifneq ifdef ifndef")) enter(state_of(words, found));
    if (!is_among(words.front(), "else endif") || open_.empty()) return;
    const auto earlier = open_.back();
    --counts_.at(earlier);
    open_.pop_back();
    if (words.front() == "endif") return;
    if (earlier == taken || earlier == past)
      enter(past);
    else if (earlier == ruled_out)
      enter(words.size() > 1 ? state_of({words.begin() + 1, words.end()}, found) : taken);
    else
      enter(unknown);
  }

  bool is_dead() const { return counts_[ruled_out] + counts_[past] > 0; }
  bool is_conditional() const { return counts_[unknown] > 0 || is_dead(); }

 private:
  // The command's switches settle the last three. A branch is past once an earlier one was taken.
  enum State : std::uint8_t { unknown, cuda_switch, taken, ruled_out, past };

  static State state_of(const Strings& words, const Collector& found) {
    const auto is_given = [&](const std::string& word) { return found.given(word) != nullptr; };
    const auto name = std::find_if(words.begin() + 1, words.end(), is_given);
    if (name == words.end() || words.size() > 3)
      return tests_a_cuda_switch(words) ? cuda_switch : unknown;
    const auto& value = *found.given(*name);
    const auto other = words.size() == 2 ? "" : words[name == words.begin() + 1 ? 2 : 1];
    const bool holds = words[0].ends_with("def") ? !value.empty() : value == other;
    return holds != words[0].starts_with("ifn") ? taken : ruled_out;
  }

  void enter(State state) {
    open_.push_back(state);
    ++counts_.at(state);
  }

  std::vector<State> open_;
  std::array<std::size_t, past + 1> counts_{};
};

// The libraries that rules make, also through one variable, as in `NAME = libnccl.so` and
// `$(NAME):`.
class LibraryRules {
 public:
  void read(const std::string& line, const Scope& scope, Collector& found) {
    const auto mark = line.find_first_of(":=");
    if (line.starts_with('\t') || mark == std::string::npos) return;
    const auto left = split(line.substr(0, mark), " \t$(){}?");
    if (contains(line, "=")) {
      const auto right = split(line.substr(line.find('=') + 1), " \t\r");
      if (left.size() == 1 && right.size() == 1) values_[left.front()] = right.front();
      return;
    }
    for (const auto& target : left) {
      const auto name = name_of(values_.contains(target) ? values_.at(target) : target);
      if (name.starts_with("lib") && (name.ends_with(".a") || contains(name, ".so")))
        found.take_target(name, scope);
    }
  }

 private:
  std::map<std::string, std::string> values_;
};

Strings lines_under_no_condition(const Strings& lines, const Collector& found) {
  Blocks blocks;
  Strings certain;
  for (const auto& line : lines) {
    const auto words = split(line, word_separators);
    if (words.empty()) continue;
    blocks.follow(words, found);
    if (!blocks.is_conditional()) certain.push_back(line);
  }
  return certain;
}

}  // namespace

void read_make(const Strings& lines, Collector& found) {
  Blocks blocks;
  LibraryRules rules;
  const bool is_whole =
      std::ranges::none_of(lines,
                           [](const std::string& line) { return contains(line, "include "); }) &&
      std::ranges::any_of(lines, [](const std::string& line) { return line.starts_with('\t'); });
  const auto certain = lines_under_no_condition(lines, found);
  // The one that this line assigns to, or goes on assigning to.
  std::string variable;
  bool is_continued = false;
  for (const auto& line : lines) {
    found.next_line();
    if (!std::exchange(is_continued, trim(line).ends_with('\\'))) variable = variable_set_by(line);
    const auto words = split(line, word_separators);
    if (words.empty() || found.given(variable) != nullptr) continue;
    blocks.follow(words, found);

    // A target's name is no tool, and what is printed is prose.
    const Scope scope{
        .is_conditional = blocks.is_conditional() || contains(line, "$(if "),
        .has_libraries = contains(line, "pkg-config") || contains(line, "PKG_CONFIG)"),
        .has_tools = line.starts_with('\t') || contains(line, "="),
        .is_off = blocks.is_dead()};
    const bool names_architecture =
        contains(line, "sm_") || contains(line, "compute_") || contains(line, "native");
    // A menu's entries are read only under conditions. Another file may read a fragment's.
    const bool is_unused = names_architecture && !variable.empty() &&
                           !is_read_in(certain, variable) &&
                           (is_whole || is_read_in(lines, variable));
    if (!contains(line, "echo ") && !is_unused) found.take_toolchain(line, scope);
    rules.read(line, scope, found);
    for (const auto& command : split(replace_all(line, "&&", ";"), ";")) {
      for (const auto& word : split(command, word_separators)) {
        if (is_among(word, "echo printf info warning error")) break;
        found.take_word(word, scope);
      }
    }
  }
}

void read_autoconf(const Strings& lines, Collector& found) {
  for (const auto& line : lines) {
    found.next_line();
    if (trim(line).starts_with("dnl") || contains(line, "HELP_STRING")) continue;
    const bool seeks_library = contains(line, "AC_CHECK_LIB") || contains(line, "AC_SEARCH_LIBS") ||
                               contains(line, "PKG_CHECK_MODULES");
    // A configure script goes on without most of what it seeks.
    found.take_words(line.substr(0, line.find("AC_MSG_")),
                     {.is_conditional = true, .has_libraries = seeks_library});
  }
}

}  // namespace minictk::detect

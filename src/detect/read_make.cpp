#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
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

bool may_read_variables_elsewhere(const std::string& line) {
  const auto words = split(line, " \t\r");
  const bool lists_dependencies =
      line.ends_with(".d") || line.ends_with(".d)") || contains(lower_case(line), "dep");
  return !words.empty() && is_among(words.front(), "include -include sinclude") &&
         !lists_dependencies;
}

// The variables that a block reads whichever of its branches is taken, each as "$(NAME)".
class ReadInEveryBranch {
 public:
  // Gives them at the end of an outermost block.
  std::set<std::string> follow(const Strings& words, const std::string& line) {
    if (is_among(words.front(), "ifeq ifneq ifdef ifndef")) {
      open_.emplace_back();
    } else if (!open_.empty() && is_among(words.front(), "else endif")) {
      end_branch();
      if (words.front() == "endif") return end_block();
      open_.back().has_last_else = words.size() == 1;
    } else if (!open_.empty()) {
      for (auto at = line.find("$("); at != std::string::npos; at = line.find("$(", at + 1)) {
        const auto start = line.substr(at, 64);
        open_.back().in_this.insert(start.substr(0, start.find(')') + 1));
      }
    }
    return {};
  }

 private:
  struct Block {
    std::set<std::string> in_this;
    std::optional<std::set<std::string>> in_all;
    bool has_last_else = false;
  };

  void end_branch() {
    auto& block = open_.back();
    auto read = std::exchange(block.in_this, {});
    std::erase_if(
        read, [&](const std::string& one) { return block.in_all && !block.in_all->contains(one); });
    block.in_all = std::move(read);
  }

  std::set<std::string> end_block() {
    auto block = std::move(open_.back());
    open_.pop_back();
    if (!block.has_last_else || !block.in_all) return {};
    if (open_.empty()) return *block.in_all;
    open_.back().in_this.merge(*block.in_all);
    return {};
  }

  std::vector<Block> open_;
};

// Says which lines name an architecture that a plain `make` builds for.
class ArchitectureLines {
 public:
  ArchitectureLines(const Strings& lines, const Collector& found) : lines_(lines), found_(found) {
    Blocks blocks;
    ReadInEveryBranch always_read;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto words = split(lines[i], word_separators);
      if (words.empty()) continue;
      blocks.follow(words, found);
      if (!blocks.is_conditional()) certain_.push_back(lines[i]);
      std::ranges::copy(always_read.follow(words, lines[i]), std::back_inserter(certain_));
      note_assignment(i, blocks.is_conditional());
      if (first_goal_.empty() && !lines[i].starts_with('.')) first_goal_ = goal_of(lines[i]);
    }
    is_whole_ =
        std::ranges::none_of(lines, may_read_variables_elsewhere) &&
        std::ranges::any_of(lines, [](const std::string& line) { return line.starts_with('\t'); });
  }

  // Empty unless a rule for one file or name begins there.
  static std::string goal_of(const std::string& line) {
    const auto colon = line.find(':');
    if (colon == std::string::npos || line.starts_with('\t') || contains(line, "=")) return "";
    return std::string(trim(line.substr(0, colon)));
  }

  // The line at `index` lies in a value of `variable`, or in a recipe for `goal`.
  bool counts(std::size_t index, const std::string& variable, const std::string& goal) const {
    if (variable.empty()) return !lines_[index].starts_with('\t') || may_be_built(goal);
    if (const auto last = last_set_.find(variable); last != last_set_.end() && last->second > index)
      return false;
    // A menu's entries are read only under conditions. Another file may read a fragment's.
    return is_read_in(certain_, variable) || (!is_whole_ && !is_read_in(lines_, variable));
  }

  // With the number of `SM = 61` in place of $(SM).
  std::string spelt_out(std::string line) const {
    for (const auto& [name, own] : numbers_) {
      const auto* given = found_.given(name);
      const auto& number = given != nullptr ? *given : own;
      if (!parse_number(number)) continue;
      for (const auto& reference : {fmt::format("_$({})", name), fmt::format("_${{{}}}", name)})
        line = replace_all(line, reference, fmt::format("_{}", number));
    }
    return line;
  }

 private:
  void note_assignment(std::size_t index, bool is_conditional) {
    const auto& line = lines_[index];
    const auto name = variable_set_by(line);
    if (name.empty()) return;
    const auto value = trim(std::string_view(line).substr(line.find('=') + 1));
    const bool replaces = !contains(line, "+=") && !contains(line, "?=") && !contains(value, name);
    if (replaces && !is_conditional) last_set_[name] = index;
    // One that is set twice has no number that can be relied on.
    if (numbers_.contains(name) || parse_number(value))
      numbers_[name] = is_conditional || numbers_.contains(name) ? "" : value;
  }

  bool may_be_built(const std::string& goal) const {
    const auto names_it = [&](const std::string& line) {
      return !line.starts_with(".PHONY") && goal_of(line) != goal && !line.starts_with('\t') &&
             contains(split(line, word_separators), goal);
    };
    return !is_whole_ || goal == first_goal_ || goal.find_first_of("$%. /") != std::string::npos ||
           std::ranges::any_of(lines_, names_it);
  }

  const Strings& lines_;
  const Collector& found_;
  // Those under no condition.
  Strings certain_;
  bool is_whole_ = false;
  std::string first_goal_;
  std::map<std::string, std::size_t> last_set_;
  std::map<std::string, std::string> numbers_;
};

void take_commands(const std::string& line, const Scope& scope, Collector& found) {
  for (const auto& command : split(replace_all(line, "&&", ";"), ";")) {
    for (const auto& word : split(command, word_separators)) {
      if (is_among(word, "echo printf info warning error")) break;
      found.take_word(word, scope);
    }
  }
}

}  // namespace

void read_make(const Strings& lines, Collector& found) {
  Blocks blocks;
  LibraryRules rules;
  const ArchitectureLines architectures(lines, found);
  std::string goal;
  // The one that this line assigns to, or goes on assigning to.
  std::string variable;
  bool is_continued = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto& line = lines[i];
    if (auto next = ArchitectureLines::goal_of(line); !next.empty()) goal = std::move(next);
    found.next_line();
    if (!std::exchange(is_continued, trim(line).ends_with('\\'))) variable = variable_set_by(line);
    const auto words = split(line, word_separators);
    if (const auto* value = found.given(variable)) {
      if (architectures.counts(i, variable, goal))
        found.take_toolchain(join({variable, *value}, "="),
                             {.is_conditional = blocks.is_conditional()});
      continue;
    }
    if (words.empty()) continue;
    blocks.follow(words, found);

    // A target's name is no tool, and what is printed is prose.
    const Scope scope{
        .is_conditional = blocks.is_conditional() || contains(line, "$(if "),
        .has_libraries = contains(line, "pkg-config") || contains(line, "PKG_CONFIG)"),
        .has_tools = line.starts_with('\t') || contains(line, "="),
        .is_off = blocks.is_dead()};
    const bool names_architecture =
        contains(line, "sm_") || contains(line, "compute_") || contains(line, "native");
    if (!contains(line, "echo ") &&
        (!names_architecture || architectures.counts(i, variable, goal)))
      found.take_toolchain(names_architecture ? architectures.spelt_out(line) : line, scope);
    rules.read(line, scope, found);
    take_commands(line, scope, found);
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

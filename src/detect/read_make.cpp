#include <algorithm>
#include <map>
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

}  // namespace

void read_make(const Strings& lines, Collector& found) {
  // For each open block, whether it is a real condition.
  std::vector<bool> blocks;
  std::size_t conditions = 0;
  LibraryRules rules;
  const auto leave_block = [&] {
    conditions -= blocks.back() ? 1 : 0;
    blocks.pop_back();
  };
  const auto enter_block = [&](bool is_condition) {
    conditions += is_condition ? 1 : 0;
    blocks.push_back(is_condition);
  };
  for (const auto& line : lines) {
    found.next_line();
    const auto words = split(line, word_separators);
    if (words.empty()) continue;
    if (is_among(words.front(), "ifeq ifneq ifdef ifndef"))
      enter_block(!tests_a_cuda_switch(words));
    if (is_among(words.front(), "else endif") && !blocks.empty()) {
      leave_block();
      if (words.front() == "else") enter_block(true);
    }
    // A target's name is no tool, and what is printed is prose.
    const Scope scope{
        .is_conditional = conditions > 0 || contains(line, "$(if "),
        .has_libraries = contains(line, "pkg-config") || contains(line, "PKG_CONFIG)"),
        .has_tools = line.starts_with('\t') || contains(line, "=")};
    if (!contains(line, "echo ")) found.take_toolchain(line, scope);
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

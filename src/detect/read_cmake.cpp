#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/detect/readers.hpp"

namespace minictk::detect {
namespace {

// One branch of an if().
struct Branch {
  bool is_conditional = true;
  // A build takes it unless the user has a reason not to.
  bool is_usual = false;
  // The variables that must be on for it, and those for the else() that follows.
  Strings options = {};
  Strings options_of_else = {};
};

// `words` begin with "if" or "elseif". A condition that is not plain gives no options.
Branch branch_of(const Strings& words, const std::string& line,
                 const std::set<std::string>& options_on) {
  Branch branch;
  const bool is_plain =
      std::ranges::count(line, '(') == 1 && contains(line, ")") && !contains(words, "OR");
  if (!is_plain || words.size() < 2) return branch;
  if (words.size() == 3 && words[1] == "NOT") branch.options_of_else = {words[2]};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] != "NOT" && !is_among(words[i], "AND NOT DEFINED") &&
        words[i - 1] != "DEFINED")
      branch.options.push_back(words[i]);
  }
  branch.is_conditional = words.size() != 2 || !is_cuda_switch(words[1]);
  const bool seeks_once = words.size() == 4 && words[1] == "NOT" && words[2] == "TARGET";
  branch.is_usual = seeks_once || (words.size() == 2 && options_on.contains(words[1]));
  return branch;
}

class CMakeReader {
 public:
  explicit CMakeReader(Collector& found) : found_(found) {}

  void read(const std::string& line) {
    found_.next_line();
    const auto words = split(line, word_separators);
    if (open_brackets_ <= 0 && !words.empty()) begin_command(words, line);
    open_brackets_ += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    if (is_among(command_, "option cmake_dependent_option")) {
      option_ += line;
      if (open_brackets_ <= 0) take_option(std::exchange(option_, ""));
      return;
    }
    if (is_among(command_, "message project")) return;
    auto here = scope_;
    here.is_conditional |= contains(line, "$<$<");
    const auto code = line.substr(0, std::min(line.find(" CACHE "), line.find("COMMENT ")));
    found_.take_words(code, here);
    if (!command_.starts_with("find_") && !is_among(command_, "if elseif string"))
      take_toolchain(code, here);
    // What follows is the variable's help.
    if (contains(words, "CACHE")) scope_.has_architectures = false;
  }

 private:
  // Deeper blocks add nothing that a guess could use.
  static constexpr std::size_t deepest = 64;

  void take_toolchain(const std::string& code, Scope here) {
    constexpr std::string_view keyword = "CUDA_ARCHITECTURES";
    const auto at = code.find(keyword);
    // The rest of such a command is the list, on however many lines.
    if (at != std::string::npos && is_among(command_, "set set_property"))
      here.has_architectures = scope_.has_architectures = true;
    found_.take_toolchain(code, here);
    if (at == std::string::npos || command_ != "set_target_properties") return;
    // Here the list is one word, and other properties' numbers follow.
    const auto values = split(code.substr(at + keyword.size()), " \t)");
    here.has_architectures = true;
    if (!values.empty()) found_.take_toolchain(values.front(), here);
  }

  void follow_branches(const Strings& words, const std::string& line) {
    if (command_ == "if") branches_.push_back(branch_of(words, line, options_on_));
    if (branches_.empty()) return;
    if (command_ == "elseif") branches_.back() = branch_of(words, line, options_on_);
    if (command_ == "else") branches_.back() = {.options = branches_.back().options_of_else};
    if (command_ == "endif") branches_.pop_back();
  }

  void begin_command(const Strings& words, const std::string& line) {
    open_brackets_ = 0;
    command_ = lower_case(words.front());
    follow_branches(words, line);
    scope_ = {};
    is_usual_ = true;
    for (const auto& branch : std::span(branches_).first(std::min(branches_.size(), deepest))) {
      scope_.is_conditional |= branch.is_conditional;
      is_usual_ &= branch.is_usual || !branch.is_conditional;
      scope_.options.insert(scope_.options.end(), branch.options.begin(), branch.options.end());
    }
    const auto subject = words.size() > 1 ? words[1] : "";
    const bool seeks_cuda =
        is_among(command_, "find_package enable_language") && is_among(subject, "CUDA CUDAToolkit");
    // Whatever its name, an option that brings in CUDA itself is the one that the user switches on.
    for (const auto& option : seeks_cuda ? scope_.options : Strings())
      found_.found().options[option] = true;
    if (command_ == "set" && !is_among(words.size() > 2 ? words[2] : "", "OFF FALSE 0"))
      switch_on(subject);
    if (command_ == "add_subdirectory")
      found_.found().subfolders.push_back({subject, scope_.options});
    if (branches_.empty() && is_among(command_, "add_subdirectory include"))
      found_.found().always_read.push_back(command_ == "include" ? subject
                                                                 : subject + "/CMakeLists.txt");
    const auto has_no_sources = [](const std::string& word) {
      return is_among(word, "IMPORTED INTERFACE ALIAS");
    };
    if (command_ == "add_library" && std::ranges::none_of(words, has_no_sources))
      found_.take_target(subject, scope_);
    if (command_ == "find_package" && !seeks_cuda)
      take_package(subject, contains(words, "REQUIRED"));

    const bool sets_libraries =
        is_among(command_, "set list") && contains(lower_case(line.substr(0, 60)), "lib");
    scope_.is_conditional |= command_ == "find_library";
    scope_.has_libraries = contains(command_, "link_libraries") || sets_libraries ||
                           (seeks_cuda && subject == "CUDAToolkit") ||
                           is_among(command_, "find_library pkg_check_modules pkg_search_module");
    scope_.has_tools =
        is_among(command_, "find_program add_custom_command add_custom_target execute_process");
  }

  void switch_on(const std::string& variable) {
    if (scope_.options.empty() || is_cuda_switch(variable))
      found_.found().options[variable] = true;
    else
      found_.found().derived_options.push_back({variable, scope_.options});
  }

  void take_package(const std::string& name, bool is_required) {
    const auto package = lower_case(name);
    auto scope = scope_;
    // Without a package that it requires, the usual build stops.
    scope.is_conditional = !is_required || !is_usual_;
    if (package == "torch")
      found_.add_torch("cublas cusparse cusolver nvrtc nvtx", is_required ? scope : scope_);
    else if (cuda::find_outsider(package) != nullptr)
      found_.add(package, scope);
    else
      found_.add(cuda::owner_of_library(package).value_or(""), scope);
  }

  // option(NAME "its help" OFF), where no value means OFF.
  void take_option(const std::string& text) {
    const auto words = split(text, word_separators);
    const auto help = text.find('"');
    const auto end_of_help = help == std::string::npos ? help : text.find('"', help + 1);
    if (words.size() < 2 || end_of_help == std::string::npos) return;
    const auto rest = split(text.substr(end_of_help), word_separators);
    const bool is_off = rest.empty() || is_among(lower_case(rest.front()), "off false no 0");
    found_.found().options[words[1]] |= !is_off || is_cuda_switch(words[1]);
    const bool is_on = !rest.empty() && is_among(lower_case(rest.front()), "on true yes 1");
    if (is_on && command_ == "option") options_on_.insert(words[1]);
  }

  Collector& found_;
  std::vector<Branch> branches_;
  std::ptrdiff_t open_brackets_ = 0;
  std::string command_;
  Scope scope_;
  bool is_usual_ = true;
  std::string option_;
  std::set<std::string> options_on_;
};

}  // namespace

void read_cmake(const Strings& lines, Collector& found) {
  CMakeReader reader(found);
  for (const auto& line : lines) reader.read(line);
}

}  // namespace minictk::detect

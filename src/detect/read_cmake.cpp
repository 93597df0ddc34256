#include <algorithm>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/outsiders.hpp"
#include "minictk/detect/cmake_condition.hpp"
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
  // Where the command's switches settle it: this one's, and whether an earlier one was taken.
  std::optional<bool> is_taken = {};
  bool follows_taken = false;
  bool follows_unsettled = false;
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

// Stands for a branch that the command's switches rule out.
constexpr auto never = "";

// With the whole condition of each if(), and the whole name of a file to read, on the first line.
Strings with_conditions_joined(Strings lines) {
  const auto depth_of = [](const std::string& line) {
    return std::ranges::count(line, '(') - std::ranges::count(line, ')');
  };
  for (std::size_t first = 0; first < lines.size(); ++first) {
    const auto start =
        lower_case(trim(std::string_view(lines[first]).substr(0, lines[first].find('('))));
    if (!is_among(start, "if elseif add_subdirectory include")) continue;
    auto depth = depth_of(lines[first]);
    for (auto next = first + 1; depth > 0 && next < lines.size(); ++next) {
      depth += depth_of(lines[next]);
      lines[first] += " " + std::exchange(lines[next], "");
    }
  }
  return lines;
}

// Not the CPU's, as in -march=native or set(TARGET_ARCH native).
bool asks_for_the_native_gpu(const std::string& code, bool has_architectures) {
  const auto text = lower_case(code);
  const auto words = split(text, " \t\"();");
  const bool is_about_gpus =
      has_architectures ||
      (contains(text, "arch") && (contains(text, "cuda") || contains(text, "gpu")));
  return contains(words, "-arch=native") || (is_about_gpus && contains(words, "native"));
}

// Flags seldom have four plain words in a row.
bool is_prose(const std::string& text) {
  int in_a_row = 0;
  for (const auto& word : split(lower_case(text), " ")) {
    const bool is_plain =
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz,.") == std::string::npos;
    in_a_row = is_plain ? in_a_row + 1 : 0;
    if (in_a_row == 4) return true;
  }
  return contains(text, "e.g.");
}

// A project's own macro may take a help text, which names an architecture as an example.
std::string without_help_texts(std::string code) {
  for (auto start = code.find('"'); start != std::string::npos;) {
    const auto end = code.find('"', start + 1);
    const auto quoted = code.substr(start + 1, end - start - 1);
    if (is_prose(quoted)) code.replace(start + 1, quoted.size(), quoted.size(), ' ');
    start = end == std::string::npos ? end : code.find('"', end + 1);
  }
  return code;
}

class CMakeReader {
 public:
  CMakeReader(const Strings& lines, Collector& found) : lines_(lines), found_(found) {}

  void read(const std::string& line) {
    found_.next_line();
    const auto words = split(line, word_separators);
    if (open_brackets_ <= 0 && !words.empty()) begin_command(words, line);
    open_brackets_ += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    may_have_set_more_ |=
        command_ == "project"
            ? contains(words, "CUDA")
            : !command_.empty() && !is_among(command_,
                                             "cmake_minimum_required cmake_policy option set "
                                             "message if elseif else endif");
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
    if (!command_.starts_with("find_") && !may_do_nothing_ &&
        !is_among(command_, "if elseif string"))
      take_toolchain(without_help_texts(code), here);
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
    // Under any condition, since CUDAARCHS is then only a default.
    if (command_.starts_with("set") && asks_for_the_native_gpu(code, here.has_architectures) &&
        !here.is_off) {
      found_.found().toolchain.push_back({ToolchainMention::Kind::native_for_cmake, "native"});
      if (here.has_architectures || at != std::string::npos) return;
    }
    found_.take_toolchain(code, here);
    if (at == std::string::npos || command_ != "set_target_properties") return;
    // Here the list is one word, and other properties' numbers follow.
    const auto values = split(code.substr(at + keyword.size()), " \t)");
    here.has_architectures = true;
    if (!values.empty()) found_.take_toolchain(values.front(), here);
  }

  // As if(NOT DEFINED CUDAToolkit_ROOT), before anything can have set that.
  bool gives_cuda_a_default(const Strings& words) const {
    const bool tests_one = words.size() == 3 || (words.size() == 4 && words[2] == "DEFINED");
    return tests_one && words[1] == "NOT" && contains(words.back(), "CUDA") &&
           !may_have_set_more_ && found_.given(no_other_variable_is_set) != nullptr &&
           found_.given(words.back()) == nullptr &&
           !found_.found().assigned.contains(words.back()) &&
           !found_.found().options.contains(words.back());
  }

  Branch settled(Branch branch, const std::string& line, const Branch& earlier) const {
    const auto spaced =
        replace_all(replace_all(line.substr(line.find('(') + 1), "(", " ( "), ")", " ) ");
    branch.follows_taken = earlier.follows_taken || earlier.is_taken == true;
    branch.follows_unsettled = earlier.follows_unsettled || !earlier.is_taken;
    branch.is_taken = command_ == "else" || gives_cuda_a_default(split(line, word_separators))
                          ? true
                          : evaluate_condition(split(spaced, " \t\r\"${}"), found_.switches());
    if (branch.follows_taken || branch.is_taken == false) {
      branch.options = {never};
      found_.found().options[never] = false;
    } else if (branch.is_taken && !branch.follows_unsettled) {
      branch.is_conditional = false;
      branch.options.clear();
    }
    return branch;
  }

  void follow_branches(const Strings& words, const std::string& line) {
    // Nothing says that it is called, or with what.
    if (is_among(command_, "function macro")) functions_ += 1;
    if (is_among(command_, "endfunction endmacro") && functions_ > 0) functions_ -= 1;
    if (command_ == "if")
      branches_.push_back(settled(branch_of(words, line, options_on_), line, {.is_taken = false}));
    if (branches_.empty()) return;
    auto& last = branches_.back();
    if (command_ == "elseif") last = settled(branch_of(words, line, options_on_), line, last);
    if (command_ == "else") last = settled({.options = last.options_of_else}, line, last);
    if (command_ == "endif") branches_.pop_back();
  }

  // A value for the cache gives way to the command's, and CMake reads only its own names unasked.
  bool is_without_effect(const std::string& variable, const std::string& line) const {
    if (found_.given(variable) != nullptr && contains(line, "CACHE")) return true;
    const bool may_be_read =
        variable.starts_with("CMAKE_") || contains(variable, "CUDA") || contains(variable, "NVCC");
    return !may_be_read && (contains(line, "sm_") || contains(line, "compute_")) &&
           !is_read_in(lines_, variable);
  }

  void take_least_version(const Strings& words) {
    if (words.size() < 3) return;
    const auto range = split(replace_all(words[2], "...", " "), " ");
    found_.found().least_cmake = cuda::Version::parse(range.empty() ? "" : range.front());
    found_.found().cmake_policies = cuda::Version::parse(range.empty() ? "" : range.back());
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
    scope_.is_off = contains(scope_.options, never);
    const auto subject = words.size() > 1 ? words[1] : "";
    may_do_nothing_ = functions_ > 0 || (command_ == "set" && is_without_effect(subject, line));
    if (is_among(command_, "set unset")) found_.found().assigned.insert(subject);
    if (command_ == "cmake_minimum_required") take_least_version(words);
    const bool seeks_cuda =
        is_among(command_, "find_package enable_language") && is_among(subject, "CUDA CUDAToolkit");
    // Whatever its name, an option that brings in CUDA itself is the one that the user switches on.
    for (const auto& option : seeks_cuda && !scope_.is_off ? scope_.options : Strings())
      found_.found().options[option] = true;
    if (command_ == "set" && !is_among(words.size() > 2 ? words[2] : "", "OFF FALSE 0"))
      switch_on(subject);
    if (command_ == "add_subdirectory")
      found_.found().subfolders.push_back({subject, scope_.options});
    may_have_returned_ |= command_ == "return" && functions_ == 0 && !scope_.is_off;
    if (is_among(command_, "add_subdirectory include") && is_certain()) note_always_read(line);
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

  bool is_certain() const {
    return functions_ == 0 && !may_have_returned_ &&
           std::ranges::all_of(branches_, [](const Branch& branch) {
             return branch.is_taken == true && !branch.follows_taken && !branch.follows_unsettled;
           });
  }

  void note_always_read(const std::string& line) {
    const auto words = split(line.substr(line.find('(') + 1), " \t\r\")");
    if (words.empty()) return;
    auto path = words.front();
    for (const auto* folder : {"${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"})
      path = replace_all(path, folder, "");
    for (const auto* top : {"${CMAKE_SOURCE_DIR}", "${PROJECT_SOURCE_DIR}"})
      path = replace_all(path, top, "");
    if (command_ == "add_subdirectory") path += "/CMakeLists.txt";
    // A module, which projects keep in that folder.
    if (!contains(path, ".")) path = "/cmake/" + path + ".cmake";
    found_.found().always_read.push_back(std::move(path));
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
    if (!is_on || command_ != "option") return;
    options_on_.insert(words[1]);
    if (is_certain()) found_.found().options_on.insert(words[1]);
  }

  const Strings& lines_;
  Collector& found_;
  bool may_do_nothing_ = false;
  bool may_have_returned_ = false;
  // A command such as find_package may have set variables that this file never names.
  bool may_have_set_more_ = false;
  std::vector<Branch> branches_;
  std::ptrdiff_t open_brackets_ = 0;
  std::string command_;
  Scope scope_;
  bool is_usual_ = true;
  std::size_t functions_ = 0;
  std::string option_;
  std::set<std::string> options_on_;
};

}  // namespace

void read_cmake(const Strings& lines, Collector& found) {
  const auto joined = with_conditions_joined(lines);
  CMakeReader reader(joined, found);
  for (const auto& line : joined) reader.read(line);
  for (auto& [name, may_be_on] : found.found().options) {
    if (const auto* value = found.given(name)) may_be_on = is_true_for_cmake(*value);
  }
}

}  // namespace minictk::detect

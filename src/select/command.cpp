#include "minictk/select/command.hpp"

#include <fmt/format.h>

#include "minictk/select/builds.hpp"
#include "minictk/select/programs.hpp"

namespace minictk::select {

StepKind kind_of_step(const Strings& words, bool lies_in_python_environment) {
  const std::string name(name_of(words.front()));
  const auto is_word = [&](std::size_t i, const char* word) {
    return i < words.size() && words[i] == word;
  };
  if (name == "uv") return is_word(1, "run") ? StepKind::python : StepKind::build;
  if (name.starts_with("python")) {
    const bool builds =
        is_word(1, "setup.py") || (is_word(1, "-m") && (is_word(2, "pip") || is_word(2, "build")));
    return builds ? StepKind::build : StepKind::python;
  }
  const bool builds =
      is_compiler(name) || name == "pip" || name.starts_with("pip3") ||
      contains({"make", "gmake", "cmake", "ninja", "meson", "cargo", "zig", "cibuildwheel"}, name);
  if (builds) return StepKind::build;
  return lies_in_python_environment ? StepKind::python : StepKind::program;
}

CommandLoads weigh_command(const Facts& facts, const project::Spec& asked) {
  const auto& found = facts.found;
  if (found.binaries_of_command->files.empty()) return {};
  try {
    return {detect::weigh_loads(*found.binaries_of_command,
                                load_settings(facts, asked, facts.machine))};
  } catch (const Error& error) {
    return {.remarks = {{Remark::Level::warning,
                         fmt::format("cannot tell what the command loads: {}; name the release "
                                     "with --cuda, and libraries with --with",
                                     error.what())}}};
  }
}

}  // namespace minictk::select

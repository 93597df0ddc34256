#include "minictk/select/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/programs.hpp"

namespace minictk::select {
namespace {

bool is_pythons_installer(const Strings& words) {
  const auto name = name_of(words.front());
  const auto is_word = [&](std::size_t i, const char* word) {
    return i < words.size() && words[i] == word;
  };
  if (name == "uv") return !is_word(1, "run");
  if (name.starts_with("python"))
    return is_word(1, "setup.py") ||
           (is_word(1, "-m") && (is_word(2, "pip") || is_word(2, "build")));
  return name == "pip" || name.starts_with("pip3");
}

}  // namespace

Strings without_wrapper(const Strings& words) {
  static const auto wrappers = split(
      "mpirun mpiexec srun taskset numactl stdbuf gdb cuda-gdb valgrind ncu nsys compute-sanitizer",
      " ");
  if (!contains(wrappers, std::string(name_of(words.front())))) return words;
  // Their options are too many to know, so the program is told by its look.
  const auto program = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
    return word.starts_with("python") || (contains(word, "/") && !word.starts_with('-'));
  });
  return program == words.end() ? words : Strings(program, words.end());
}

StepKind kind_of_step(const Strings& words, bool is_pythons) {
  const std::string name(name_of(words.front()));
  if (is_pythons_installer(words) || is_compiler(name) ||
      contains({"make", "gmake", "cmake", "ninja", "meson", "cargo", "zig", "cibuildwheel"}, name))
    return StepKind::build;
  if (name == "uv" || name.starts_with("python")) return StepKind::python;
  return is_pythons ? StepKind::python : StepKind::program;
}

bool names_cmake_or_installer(const Strings& command) {
  return std::ranges::any_of(steps_in(command), [](const Strings& words) {
    return program_of(words) == "cmake" || is_pythons_installer(words);
  });
}

CommandLoads weigh_command(const Facts& facts, const project::Spec& asked) {
  const auto& found = facts.found;
  if (found.command.binaries->files.empty()) return {};
  CommandLoads result;
  auto& [loads, remarks] = result;
  try {
    auto settings = load_settings(facts, asked, facts.machine);
    // A soname may suit several majors, and the program was probably built with this one.
    if (const auto in_use = found.release_in_use();
        in_use && !found.command.are_binaries_pythons && !facts.settings.refresh)
      settings.preferred_major = (*in_use)[0];
    loads = detect::weigh_loads(*found.command.binaries, settings);
  } catch (const Error& error) {
    remarks.push_back(
        {Remark::Level::warning, fmt::format("cannot tell what the command loads: {}; name the "
                                             "release with --cuda, and libraries with --with",
                                             error.what())});
  }
  for (const auto& [soname, place] : loads.of_other_majors)
    remarks.push_back(
        {Remark::Level::warning, fmt::format("{} needs {}, which CUDA {} does not have", place,
                                             soname, loads.major.value_or(0))});
  // Such a program is only lying about, since no source has its release.
  constexpr unsigned oldest_major = 11;
  if (loads.major.value_or(oldest_major) < oldest_major && facts.settings.command.empty())
    loads = {};
  if (found.command.only_builds) loads.needed.clear();
  // A product is large, and a script may never import the package that loads it.
  for (const auto& [name, place] : detect::Places(loads.needed)) {
    if (!found.command.are_binaries_pythons || !cuda::WantedProduct::parse(name) ||
        cuda::can_arrive(name))
      continue;
    loads.needed.erase(name);
    if (!cuda::stems_of(asked.names()).contains(cuda::stem_of(name)))
      remarks.push_back({Remark::Level::hint, fmt::format("{} may load {}; add it with --with {}",
                                                          name_of(place), name, name)});
  }
  return result;
}

}  // namespace minictk::select

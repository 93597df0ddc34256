#include "minictk/select/makefile_compilers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/detect/fixed_paths.hpp"
#include "minictk/host/compiler_finder.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/switches.hpp"
#include "minictk/toolkit/exports.hpp"

namespace minictk::select {
namespace {

// As g++-4.8, and not mpicxx or a cross compiler.
bool is_plain_gcc(std::string_view program) {
  const auto name = name_of(program);
  const auto dash = std::min(name.find('-'), name.size());
  return contains({"gcc", "g++", "cc", "c++"}, name.substr(0, dash)) &&
         name.find_first_not_of("-.0123456789", dash) == std::string_view::npos;
}

// As make will have them.
os::Variables variables_of(const Build& make, const Environment& environment,
                           const os::Variables& present) {
  const auto& chosen = environment.compiler;
  auto variables = toolkit::without_activation(present);
  for (const auto& [name, value] : make.variables) {
    if (!contains(value, "$")) variables[name] = value;
  }
  for (const auto& [name, value] : chosen.variables()) variables.try_emplace(name, value);
  if (chosen.origin == host::HostCompiler::Origin::fetched)
    variables["PATH"] = chosen.compiler.path.parent().text() + ":" + variables.get("PATH");
  variables.insert({{"CC", "cc"}, {"CXX", "g++"}});
  return variables;
}

}  // namespace

void judge_makefiles_compilers(Context& context, const host::CompilerLimits& limits,
                               Environment& environment) {
  auto& chosen = environment.compiler;
  const auto& tree = environment.cuda.tree;
  if (os::is_windows || tree.target || !tree.has("nvcc") || !chosen.is_usable() ||
      chosen.compiler.path.text().empty())
    return;

  const auto& command = context.settings().command;
  const auto builds = builds_in(command);
  const auto named = std::ranges::find(builds, Build::Tool::make, &Build::tool);
  const auto make = named != builds.end() ? *named : Build();
  const auto variables = variables_of(make, environment, context.variables());
  const auto compilers = detect::find_compilers(os::absolute(make.folder), make.input,
                                                switches_in(command), variables);

  const auto cache = context.cache();
  const host::CompilerFinder finder(variables, cache);
  for (const auto& name : compilers.for_nvcc) {
    if (os::is_folder(os::absolute(name))) continue;
    const auto compiler = finder.identify(name);
    if (!compiler || !limits.fault_of(*compiler).empty()) chosen.unfit_in_makefile["-ccbin"] = name;
  }
  for (const auto& [variable, name] : compilers.by_variable) {
    // A relative path may be one that the build makes.
    if (name_of(name) == "nvcc" || (contains(name, "/") && !is_absolute(name)) ||
        os::find_program(name, variables))
      continue;
    if (is_plain_gcc(name) && !contains(compilers.irreplaceable, variable))
      chosen.unfit_in_makefile[variable] = name;
    else if (named != builds.end())
      environment.findings.push_back(
          {"compiler",
           {fmt::format("the Makefile's {} is {}, which is not on this machine", variable,
                        in_quotes(name)),
            fmt::format("install it, or give make another, as in {}={}", variable,
                        variable == "CC" ? "gcc" : "g++")}});
  }
}

}  // namespace minictk::select

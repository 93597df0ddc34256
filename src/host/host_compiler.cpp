#include "minictk/host/host_compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/host/compiler_finder.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::host {
namespace {

using Family = Compiler::Family;
using Origin = HostCompiler::Origin;

std::string how_to_get_msvc(const CompilerLimits& limits, const os::Variables& variables) {
  const auto newest = limits.newest(Family::msvc);
  return fmt::format(
      "{}install the \"Desktop development with C++\" workload of Visual Studio or its Build "
      "Tools{}",
      variables.get("VCToolsVersion").empty() ? "" : "unset VCToolsVersion, or ",
      newest ? fmt::format(", with an MSVC toolset no newer than 14.{}", *newest % 100) : "");
}

std::string how_to_get(Family family, const CompilerLimits& limits) {
  const std::string fetch = "let minictk fetch one with --compiler gcc, or ";
  const auto newest = limits.newest(family);
  if (!newest) return fetch + "install g++ (apt install g++, or dnf install gcc-c++)";
  if (family == Family::clang) return fetch + fmt::format("install clang-{}", *newest);
  return fetch +
         fmt::format(
             "install g++-{0} (apt install g++-{0}, dnf install gcc-toolset-{0}, or with no "
             "root micromamba install -c conda-forge gxx={0})",
             *newest);
}

// nvcc also takes a folder. It then compiles with the gcc there, and links with the g++.
std::optional<Compiler> identify_named(const std::string& program, const CompilerFinder& finder,
                                       const CompilerLimits& limits) {
  if (!os::is_folder(os::absolute(program))) return finder.identify(program);
  if (os::is_windows) return finder.identify(program + "/cl");
  const auto gcc = finder.identify(program + "/gcc");
  return gcc && limits.fault_of(*gcc).empty() ? finder.identify(program + "/g++") : gcc;
}

HostCompiler judge_named(const cuda::NamedCompiler& named, const CompilerFinder& finder,
                         const CompilerLimits& limits) {
  const auto fix = "change or unset " + named.variable;
  const auto& program = named.program;
  const auto compiler = identify_named(program, finder, limits);
  if (!compiler)
    return {Origin::none,
            {},
            fmt::format("the host compiler that {} names, {}, does not run", named.variable,
                        in_quotes(program)),
            fix};
  if (const auto fault = limits.fault_of(*compiler); !fault.empty())
    return {Origin::users_choice, *compiler,
            fmt::format("{}, and {} names it", fault, named.variable), fix};

  const auto usual = finder.usual(limits);
  const bool usual_fits = usual && limits.fault_of(*usual).empty();
  // That variable is CMake's, and says nothing against nvcc's own default.
  if (named.variable == "CUDAHOSTCXX" && usual_fits && finder.is_run_by_plain_nvcc(*usual))
    return {Origin::nvcc_default, *usual};
  if (os::is_windows && usual && os::real_path(usual->path) != os::real_path(compiler->path))
    return {Origin::users_choice, *compiler,
            fmt::format("nvcc refuses the compiler that {} names while another cl.exe is on PATH",
                        named.variable),
            fix};
  return {.origin = named.reaches_nvcc ? Origin::users_choice : Origin::passed_on,
          .compiler = *compiler,
          .replaces_default = !usual_fits};
}

std::optional<HostCompiler> find_substitute(const CompilerFinder& finder,
                                            const CompilerLimits& limits, const Strings& earlier) {
  auto name = finder.first_within(limits, finder.of_the_environment());
  const bool must_search = name.empty();
  if (must_search) {
    auto names = finder.installed(limits);
    std::ranges::stable_sort(names, {}, [&](const std::string& one) {
      return std::ranges::find(earlier, one) - earlier.begin();
    });
    name = finder.first_within(limits, names);
  }
  const auto compiler = name.empty() ? std::nullopt : finder.identify(name);
  if (!compiler) return std::nullopt;
  return HostCompiler{.compiler = *compiler,
                      .replaces_default = true,
                      .newly_found_as = must_search && !contains(earlier, name) ? name : ""};
}

}  // namespace

bool HostCompiler::is_named_by_exports() const {
  return origin == Origin::passed_on || origin == Origin::substitute ||
         origin == Origin::discovered || origin == Origin::fetched;
}

std::map<std::string, std::string> HostCompiler::variables() const {
  std::map<std::string, std::string> values;
  if (!replaces_default) return values;
  if (compiler.family == Family::msvc) {
    if (!compiler.toolset().empty()) values["VCToolsVersion"] = compiler.toolset();
    return values;
  }
  const auto folder = compiler.path.parent();
  const auto add = [&](const char* variable, const std::string& name) {
    // make and autoconf split these variables at spaces, so such a path is left to PATH.
    if (os::can_execute(folder / name))
      values[variable] = contains(folder.text(), " ") ? name : (folder / name).text();
  };
  add("CC", c_driver_name(compiler.path.name()));
  add("CXX", cxx_driver_name(compiler.path.name()));
  return values;
}

HostCompiler choose_host_compiler(const CompilerLimits& limits, const cuda::NamedCompiler& named,
                                  const Strings& earlier, const os::Variables& variables,
                                  const store::Cache& cache) {
  const CompilerFinder finder(variables, cache);
  if (!named.program.empty()) return judge_named(named, finder, limits);

  const auto usual = finder.usual(limits);
  const auto fault = usual ? limits.fault_of(*usual) : "no host compiler was found";
  // It is named only where it must be: nvcc warns of a second -ccbin, and some CMakes put
  // CUDAHOSTCXX before a project's own choice.
  if (usual && fault.empty())
    return {finder.is_run_by_plain_nvcc(*usual) ? Origin::nvcc_default : Origin::discovered,
            *usual};
  // nvcc takes no other cl.exe while one is on PATH.
  if (usual && os::is_windows) {
    return {Origin::nvcc_default, *usual, fault,
            "use a shell with no cl.exe on PATH, or the x64 Native Tools prompt, with -vcvars_ver "
            "to choose its toolset"};
  }
  if (auto other = find_substitute(finder, limits, earlier)) {
    other->origin = usual ? Origin::substitute : Origin::discovered;
    other->problem = usual ? fault : "";
    return *other;
  }
  if (usual) return {Origin::nvcc_default, *usual, fault, how_to_get(usual->family, limits)};
  return {Origin::none,
          {},
          fault,
          os::is_windows ? how_to_get_msvc(limits, variables) : how_to_get(Family::gcc, limits)};
}

std::map<std::string, std::string> unfit_cc_and_cxx(const CompilerLimits& limits,
                                                    const os::Variables& variables,
                                                    const store::Cache& cache) {
  if (os::is_windows) return {};
  const CompilerFinder finder(variables, cache);
  std::map<std::string, std::string> faults;
  for (const auto* variable : {"CC", "CXX"}) {
    const auto compiler = finder.named_by(variable);
    // Without torch, nvcc never sees these. Only a GCC brings a libstdc++ that its objects need.
    if (!compiler || (compiler->family != Family::gcc && !limits.are_for_torch())) continue;
    if (auto fault = limits.fault_of(*compiler); !fault.empty())
      faults[variable] = std::move(fault);
  }
  return faults;
}

cuda::Findings judge_cc_and_cxx(const CompilerLimits& limits, const os::Variables& variables,
                                const store::Cache& cache) {
  Strings culprits;
  std::string fault;
  for (const auto& [variable, why] : unfit_cc_and_cxx(limits, variables, cache)) {
    culprits.push_back(variable);
    fault = why;
  }
  if (culprits.empty()) return {};
  const auto names = join(culprits, " and ");
  return {{"cc",
           {fmt::format("{}, and it is named in {}", fault, names), "change or unset " + names},
           limits.are_for_torch()}};
}

}  // namespace minictk::host

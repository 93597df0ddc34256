#include "minictk/select/exports.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"
#include "minictk/select/fixed_paths.hpp"
#include "minictk/toolkit/plan.hpp"

namespace minictk::select {
namespace {

using toolkit::Activation;

// They are the very files that the programs load. The toolkit's own come after, and shadow none.
void add_library_folders(const Decision& decision, const Surroundings& around,
                         Activation& activation) {
  if (!around.torch_has_own_runtime) activation.ld_library_path = true;
  auto folders = around.wheel_folders;
  if (decision.loads && around.audience == Audience::this_machine)
    folders.insert(folders.end(), decision.loads->folders.begin(), decision.loads->folders.end());
  for (const auto& folder : folders) {
    // The loader gives these a meaning.
    if (folder.find_first_of(":;$") == std::string::npos &&
        !contains(activation.own_library_folders, folder))
      activation.own_library_folders.push_back(folder);
  }
}

void add_compiler(const host::HostCompiler& host, Activation& activation) {
  activation.is_users_compiler = host.origin == host::HostCompiler::Origin::passed_on;
  if (host.is_named_by_exports()) activation.host_compiler = host.compiler.path;
  if (host.unfit_in_makefile.contains("-ccbin")) activation.forced_compiler = host.compiler.path;
  // The machine's gfortran links what the fetched GCC has compiled.
  if (host.origin == host::HostCompiler::Origin::fetched)
    activation.libstdcxx_folders.push_back(
        (host.compiler.path.parent().parent() / toolkit::libstdcxx_for_others).text());
  activation.overruled_compilers = host.overruled;
  activation.defaults.merge(host.variables());
}

void keep_other_cuda_out(const Surroundings& around, Activation& activation) {
  activation.overrides = around.for_make;
  activation.overrides.insert(around.other_cuda.rewritten.begin(),
                              around.other_cuda.rewritten.end());
  activation.left_out = around.other_cuda.left_out;
  activation.later_headers = around.other_cuda.later_headers;
  activation.is_crowded = around.other_cuda.is_crowded && around.audience == Audience::this_machine;
  activation.guards = around.guards;
}

void replace_makefiles_compilers(const host::HostCompiler& host, const Surroundings& around,
                                 Activation& activation) {
  auto ours = host.variables();
  ours.insert({{"CC", "gcc"}, {"CXX", "g++"}});
  for (const auto& [name, program] : ours) {
    if (!host.unfit_in_makefile.contains(name)) continue;
    auto& flags = activation.overrides.try_emplace("MAKEFLAGS", around.variables.get("MAKEFLAGS"))
                      .first->second;
    flags = with_make_variable(flags, name, program);
  }
}

std::optional<std::string> as_value_of(const std::string& name,
                                       const cuda::Architectures& architectures) {
  for (const auto& [variable, value] : cuda::variables_for(architectures)) {
    if (variable == name) return value;
  }
  return std::nullopt;
}

// With no GPU to ask, a build would stop for want of an architecture.
void add_default_architectures(const std::string& name, const Surroundings& around,
                               Activation& activation, Remarks& remarks) {
  const auto own = around.variables.get(name);
  if (activation.overrides.contains(name) || !own.empty()) return;
  auto architectures =
      cuda::ArchitectureList::parse_leniently(around.variables.get("CUDAARCHS")).named;
  if (architectures.empty()) architectures = cuda::default_architectures(activation.cuda);
  const auto value = as_value_of(name, architectures);
  if (!value) return;
  activation.defaults[name] = *value;
  remarks.push_back(
      {Remark::Level::note,
       fmt::format("note: with no GPU to ask, {} {}={}; --arch chooses others",
                   name == "CUDAARCHS" ? "CMake is given" : "torch builds for", name, *value)});
}

// CUDAARCHS would also change a project that never asks for `native`.
void add_default_for_cmake(const Decision& decision, const Surroundings& around,
                           Activation& activation, Remarks& remarks) {
  if (decision.facts.found.detection.cmake_may_ask_the_gpu) {
    add_default_architectures("CUDAARCHS", around, activation, remarks);
    return;
  }
  const auto value = as_value_of("CUDAARCHS", cuda::default_architectures(activation.cuda));
  if (value && !os::is_windows) activation.overrides["MINICTK_ACTIVE_CUDAARCHS"] = *value;
}

}  // namespace

Activation activation_of(const Environment& environment, const Decision& decision,
                         const Surroundings& around, Remarks& remarks) {
  const auto& settings = decision.facts.settings;
  const auto& tree = environment.cuda.tree;
  auto activation = Activation::of(environment.cuda.root, tree);
  if (settings.no_ld_library_path)
    activation.ld_library_path = false;
  else
    add_library_folders(decision, around, activation);
  if (!settings.no_ld_library_path) activation.driver = environment.newer_driver.folder;
  // Beside torch too. The hook lets a wheel's library win even if it is installed later.
  if (!settings.no_ld_library_path &&
      (around.hook_watches_libraries || !environment.cuda.arrivals.empty()))
    activation.ld_library_path = true;
  if (around.older_libstdcxx)
    activation.libstdcxx_folders.push_back(around.older_libstdcxx->text());
  add_compiler(environment.compiler, activation);
  if (activation.is_empty) return activation;
  const bool lacks_a_tool = decision.loads && decision.loads->runs_a_tool && !tree.has("nvcc");
  activation.is_named_to_xla = !lacks_a_tool && (tree.has("nvcc") || !around.python_has_ptxas);
  activation.is_home = !lacks_a_tool || around.python_has_ptxas;

  activation.has_users_libraries = around.has_users_libraries;
  activation.stubs = settings.stubs && !around.has_driver;
  if (settings.stubs && around.has_driver)
    remarks.push_back(
        {Remark::Level::note, "note: this machine has a driver, which --stubs leaves in place"});
  activation.tool_folders = around.build_tools.folders;
  if (around.cmake_launcher)
    activation.tool_folders.insert(activation.tool_folders.begin(), around.cmake_launcher->text());
  if (const auto& file = around.build_tools.certificates)
    activation.defaults["SSL_CERT_FILE"] = file->text();
  keep_other_cuda_out(around, activation);
  replace_makefiles_compilers(environment.compiler, around, activation);
  activation.hook = around.hook;
  activation.overrides.insert(around.for_hook.begin(), around.for_hook.end());
  if (settings.no_ld_library_path) activation.left_out.erase("LD_LIBRARY_PATH");
  for (auto& [name, value] :
       cuda::variables_for(decision.architectures(tree.platform).in(tree.version)))
    activation.overrides[name] = std::move(value);
  if ((tree.is_beside_torch || decision.builds_against_torch()) && !around.has_gpu)
    add_default_architectures("TORCH_CUDA_ARCH_LIST", around, activation, remarks);
  if (around.replaces_native && !around.has_gpu)
    add_default_for_cmake(decision, around, activation, remarks);
  return activation;
}

}  // namespace minictk::select

#include "minictk/select/exports.hpp"

#include <fmt/format.h>

#include "minictk/os/filesystem.hpp"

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

// With no GPU to ask, torch would stop for want of an architecture.
void add_default_for_torch(const Surroundings& around, Activation& activation, Remarks& remarks) {
  constexpr auto name = "TORCH_CUDA_ARCH_LIST";
  if (activation.overrides.contains(name) || !around.variables.get(name).empty()) return;
  const auto for_cmake = cuda::ArchitectureList::parse_leniently(around.variables.get("CUDAARCHS"));
  const auto value = cuda::default_for_torch(activation.cuda, for_cmake.named);
  activation.defaults[name] = value;
  remarks.push_back(
      {Remark::Level::note,
       fmt::format("note: with no GPU to ask, torch builds for {}={}; --arch chooses others", name,
                   value)});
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
  // Beside torch too. The hook lets a wheel's library win even if it is installed later.
  if (!settings.no_ld_library_path && (around.hook || !environment.cuda.arrivals.empty()))
    activation.ld_library_path = true;
  if (activation.is_empty) return activation;

  activation.has_users_libraries = around.has_users_libraries;
  activation.stubs = settings.stubs && !around.has_driver;
  if (settings.stubs && around.has_driver)
    remarks.push_back(
        {Remark::Level::note, "note: this machine has a driver, which --stubs leaves in place"});
  add_compiler(environment.compiler, activation);
  keep_other_cuda_out(around, activation);
  activation.hook = around.hook;
  activation.overrides.insert(around.for_hook.begin(), around.for_hook.end());
  if (settings.no_ld_library_path) activation.left_out.erase("LD_LIBRARY_PATH");
  for (auto& [name, value] :
       cuda::variables_for(decision.architectures(tree.platform).in(tree.version)))
    activation.overrides[name] = std::move(value);
  if ((tree.is_beside_torch || decision.builds_against_torch()) && !around.has_gpu)
    add_default_for_torch(around, activation, remarks);
  return activation;
}

}  // namespace minictk::select

#include "minictk/cli/activation.hpp"

#include <fmt/format.h>

#include "minictk/check/self_test.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {

using Origin = host::HostCompiler::Origin;

bool prefers_powershell(const os::Variables& variables) {
  return os::is_windows && variables.get("MSYSTEM").empty();
}

host::HostCompiler host_compiler_for(const Invocation& invocation, const toolkit::Toolkit& toolkit,
                                     bool ask_visual_studio) {
  if (toolkit.selection.platform != host::this_platform() || !toolkit.selection.has("nvcc"))
    return {};
  auto host =
      host::choose_host_compiler(toolkit.root, toolkit::users_host_compiler(invocation.variables),
                                 invocation.variables, invocation.cache(), ask_visual_studio);
  if (host.origin == Origin::substitute)
    invocation.console.note(
        fmt::format("note: {}; using {}", host.problem, host.compiler.description()));
  return host;
}

toolkit::Exports activate(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto& variables = invocation.variables;
  auto activation = toolkit::Activation::of(toolkit.root, toolkit.selection);
  activation.ld_library_path &= !invocation.settings.no_ld_library_path;
  const auto host = host_compiler_for(invocation, toolkit, false);
  if (host.origin == Origin::substitute || host.origin == Origin::discovered)
    activation.host_compiler = host.compiler.path;
  if (host.origin != Origin::none && !host.is_usable())
    invocation.console.warn(host.problem + "; " + host.fix);
  for (const auto* name : {"CUDACXX", "CUDA_TOOLKIT_ROOT_DIR"}) {
    const auto value = variables.get(name);
    if (contains(value, "/") && !contains(value, "clang") &&
        !contains(value, toolkit.root.text())) {
      invocation.console.warn(
          fmt::format("{} names another toolkit, which CMake will prefer: {}", name, value));
    }
  }
  return toolkit::exports_for(activation, variables);
}

std::string activation_command(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto options = invocation.prefix() ? " --prefix " + toolkit::shell_word(toolkit.root.text())
                                           : invocation.settings.as_typed;
  if (prefers_powershell(invocation.variables))
    return fmt::format("minictk env{} | Out-String | Invoke-Expression", options);
  if (invocation.variables.get("SHELL").ends_with("/fish"))
    return fmt::format("minictk env{} --format fish | source", options);
  return fmt::format("eval \"$(minictk env{})\"", options);
}

std::string how_to_add(const Invocation& invocation, const Strings& stems) {
  const bool has_project = os::exists(project::project_file_beside(invocation.lock_path()));
  return has_project ? "minictk add " + join(stems, " ") : "--with " + join(stems, ",");
}

}  // namespace minictk::cli

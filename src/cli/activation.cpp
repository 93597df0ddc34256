#include "minictk/cli/activation.hpp"

#include <fmt/format.h>

#include "minictk/check/self_test.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {

namespace {

using Origin = host::HostCompiler::Origin;

// Says so if it is not the default one.
host::HostCompiler host_compiler_for(const Invocation& invocation,
                                     const toolkit::Toolkit& toolkit) {
  const auto& selection = toolkit.selection;
  if (selection.platform != host::this_platform() || !selection.has("nvcc")) return {};
  const auto own =
      toolkit::with_exports(toolkit::exports_to_leave(invocation.variables), invocation.variables);
  auto host = host::choose_host_compiler(
      toolkit.root, toolkit::users_host_compiler(invocation.variables, selection.cuda), own,
      invocation.cache());
  if (host.origin == Origin::substitute) {
    invocation.console.note(
        fmt::format("note: {}; using {}", host.problem, host.compiler.description()));
    invocation.console.hint(
        "a Makefile that passes -ccbin g++ overrides that; NVCC_APPEND_FLAGS=-ccbin=" +
        toolkit::shell_word(os::native(host.compiler.path)) + " overrides the Makefile");
  }
  return host;
}

toolkit::Exports exports_with(const host::HostCompiler& host, const Invocation& invocation,
                              const toolkit::Toolkit& toolkit) {
  auto activation = toolkit::Activation::of(toolkit.root, toolkit.selection);
  activation.ld_library_path &= !invocation.settings.no_ld_library_path;
  activation.stubs = invocation.settings.stubs && !host::has_gpu_device();
  if (invocation.settings.stubs && !activation.stubs)
    invocation.console.note("note: this machine has a driver, which --stubs leaves in place");
  activation.is_users_compiler = host.origin == Origin::passed_on;
  if (host.origin == Origin::substitute || host.origin == Origin::discovered ||
      activation.is_users_compiler)
    activation.host_compiler = host.compiler.path;
  return toolkit::exports_for(activation, invocation.variables);
}

}  // namespace

bool prefers_powershell(const os::Variables& variables) {
  return os::is_windows && variables.get("MSYSTEM").empty();
}

check::Setup setup_of(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto host = host_compiler_for(invocation, toolkit);
  return {toolkit, host,
          toolkit::with_exports(exports_with(host, invocation, toolkit), invocation.variables),
          invocation.cache()};
}

toolkit::Exports activate(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  const auto& variables = invocation.variables;
  const auto host = host_compiler_for(invocation, toolkit);
  if (!host.is_usable()) invocation.console.warn(host.problem + "; " + host.fix);
  for (const auto* name : {"CUDACXX", "CUDA_TOOLKIT_ROOT_DIR"}) {
    const auto value = variables.get(name);
    if (contains(value, "/") && !contains(value, "clang") &&
        !contains(value, toolkit.root.text())) {
      invocation.console.warn(
          fmt::format("{} names another toolkit, which CMake will prefer: {}", name, value));
    }
  }
  return exports_with(host, invocation, toolkit);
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
  const bool has_project = os::is_visible(project::project_file_beside(invocation.lock_path()));
  return has_project ? "minictk add " + join(stems, " ") : "--with " + join(stems, ",");
}

}  // namespace minictk::cli

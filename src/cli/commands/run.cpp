#include <fmt/format.h>

#include "minictk/check/cmake_folders.hpp"
#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/obtain.hpp"
#include "minictk/cuda/files.hpp"
#include "minictk/host/system.hpp"

namespace minictk::cli {
namespace {

void warn_if_the_project_differs(const Invocation& invocation, const toolkit::Toolkit& toolkit) {
  try {
    const auto mirrors = invocation.mirrors();
    if (invocation.project().spec.is_empty() || Chooser(invocation, mirrors).is_met_by(toolkit))
      return;
    invocation.console.warn(
        fmt::format("minictk.toml asks for something else than {} holds, which is {}",
                    os::native(toolkit.root), toolkit.selection.description()));
  } catch (const Error& error) {
    invocation.console.warn(error.what());
  }
}

// A tool of CUDA's that this toolkit lacks is either not found or another toolkit's.
void check_tool(const Invocation& invocation, const toolkit::Toolkit& toolkit,
                const os::Variables& variables) {
  // A search of PATH passes over a program that cannot be run.
  const auto nvcc = toolkit.root / "bin/nvcc";
  if (toolkit.selection.platform == host::this_platform() && os::exists(nvcc) &&
      !os::can_execute(nvcc)) {
    throw Error(ErrorKind::not_executable,
                os::native(nvcc) + " cannot be run: its mode forbids it, or it is mounted noexec",
                "name another folder with --cache-dir or --prefix");
  }
  const auto& name = invocation.settings.operands.front();
  const auto stem = cuda::owner_of_tool(name);
  if (!stem || toolkit.selection.has(*stem)) return;
  const auto hint = fmt::format("it is in the component {}; add it with {}", *stem,
                                how_to_add(invocation, {*stem}));
  const auto found = os::find_program(name, variables);
  if (!found || *stem == "nvcc")
    throw Error(ErrorKind::not_found, "command not found in this toolkit: " + name, hint);
  invocation.console.warn(
      fmt::format("this toolkit has no {}, so {} is run; {}", name, os::native(*found), hint));
}

}  // namespace

void run_run(const Invocation& invocation) {
  const auto toolkit = obtain(invocation);
  toolkit.in_use->keep_across_exec();
  if (invocation.prefix()) warn_if_the_project_differs(invocation, toolkit);
  const auto& command = invocation.settings.operands;
  const auto variables = toolkit::with_exports(activate(invocation, toolkit), invocation.variables);
  check_tool(invocation, toolkit, variables);
  for (const auto& check : check::check_cmake_folders(toolkit, os::absolute("."), command))
    invocation.console.warn(check.detail + "; " + check.fix);
  os::become(command, variables);
}

}  // namespace minictk::cli

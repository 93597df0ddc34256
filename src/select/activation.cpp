#include "minictk/select/activation.hpp"

#include <fmt/format.h>

#include "minictk/cuda/files.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/resolve.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using toolkit::Activation;
using toolkit::Toolkit;
using Origin = host::HostCompiler::Origin;

// Says so if it is not the default one.
host::HostCompiler host_compiler_for(Context& context, const Toolkit& toolkit) {
  const auto& selection = toolkit.selection;
  const auto& variables = context.variables();
  if (selection.platform != context.machine() || !selection.has("nvcc")) return {};
  const auto own = toolkit::with_exports(toolkit::exports_to_leave(variables), variables);
  auto host = host::choose_host_compiler(
      toolkit.root, toolkit::users_host_compiler(variables, selection.cuda), own, context.cache());
  if (host.origin == Origin::substitute) {
    context.progress().note(
        fmt::format("note: {}; using {}", host.problem, host.compiler.description()));
    context.progress().hint(
        "a Makefile that passes -ccbin g++ overrides that; NVCC_APPEND_FLAGS=-ccbin=" +
        toolkit::shell_word(os::native(host.compiler.path)) + " overrides the Makefile");
  }
  return host;
}

void warn_of_other_toolkit(Context& context, const Toolkit& toolkit) {
  for (const auto* name : {"CUDACXX", "CUDA_TOOLKIT_ROOT_DIR"}) {
    const auto value = context.variables().get(name);
    if (contains(value, "/") && !contains(value, "clang") && !contains(value, toolkit.root.text()))
      context.progress().warn(
          fmt::format("{} names another toolkit, which CMake will prefer: {}", name, value));
  }
}

// For a prefix that need not be on this machine.
Activation as_requested(Context& context) {
  const auto& prefix = context.settings().prefix;
  const auto root =
      os::is_windows && prefix.starts_with('/') ? Path(prefix) : context.path_of(prefix);
  toolkit::refuse_unusable_root(root, os::is_windows);

  const auto& decision = context.decision();
  cuda::Selection selection{.cuda = {}, .platform = decision.platform, .subset = decision.subset};
  if (!decision.asked.is_empty())
    selection.cuda = request_for(decision, decision.platform).cuda.start;
  // The variables need only the first two numbers, which may spare reading a manifest.
  if (selection.cuda.size() < 2) selection.cuda = resolve(context, decision).cuda;
  if (decision.spec.means_torch())
    selection = source::beside_torch(std::move(selection), std::nullopt);
  return Activation::of(root, selection);
}

Activation activation_elsewhere(Context& context) {
  const auto& settings = context.settings();
  std::optional<Toolkit> toolkit;
  if (!context.prefix())
    toolkit = obtain(context);
  else if (!settings.name_a_toolkit() && subset_of(settings.subsets) == Subset::all)
    toolkit = open_named_prefix(context);
  if (!toolkit) return as_requested(context);
  toolkit::refuse_unusable_root(toolkit->root, os::is_windows);
  return Activation::of(toolkit->root, toolkit->selection);
}

}  // namespace

void refuse_place_for(Context& context, toolkit::Format format) {
  const auto place = find_place(context);
  const auto folder =
      place.kind == install::Place::Kind::cache ? context.cache().toolkits() : place.prefix;
  toolkit::refuse_root_for(format, folder.text());
}

Activated activate_for_checks(Context& context, const Toolkit& toolkit) {
  const auto& settings = context.settings();
  const auto host = host_compiler_for(context, toolkit);
  auto activation = Activation::of(toolkit.root, toolkit.selection);
  activation.ld_library_path &= !settings.no_ld_library_path;
  activation.has_users_libraries = toolkit.has_users_libraries();
  activation.stubs = settings.stubs && !host::has_gpu_device();
  if (settings.stubs && !activation.stubs)
    context.progress().note("note: this machine has a driver, which --stubs leaves in place");
  activation.is_users_compiler = host.origin == Origin::passed_on;
  if (host.origin == Origin::substitute || host.origin == Origin::discovered ||
      activation.is_users_compiler)
    activation.host_compiler = host.compiler.path;
  return {host, toolkit::exports_for(activation, context.variables())};
}

toolkit::Exports activate(Context& context, const Toolkit& toolkit) {
  auto [compiler, exports] = activate_for_checks(context, toolkit);
  if (!compiler.is_usable()) context.progress().warn(compiler.problem + "; " + compiler.fix);
  warn_of_other_toolkit(context, toolkit);
  return exports;
}

toolkit::Exports activate_elsewhere(Context& context, toolkit::Format format) {
  // A dotenv file cannot refer to an old value, so it carries this machine's search paths.
  os::Variables inherited;
  for (const auto* name : {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH", "LDFLAGS",
                           "NVCC_APPEND_FLAGS", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    if (format == toolkit::Format::dotenv) inherited[name] = context.variables().get(name);
  }
  auto activation = activation_elsewhere(context);
  activation.ld_library_path &= !context.settings().no_ld_library_path;
  activation.stubs = context.settings().stubs;
  return toolkit::exports_for(activation, inherited);
}

void check_program(Context& context, const Toolkit& toolkit, const std::string& program,
                   const os::Variables& variables) {
  // A search of PATH passes over a program that cannot be run.
  const auto nvcc = toolkit.root / "bin/nvcc";
  if (toolkit.selection.platform == context.machine() && os::exists(nvcc) &&
      !os::can_execute(nvcc)) {
    throw Error(ErrorKind::not_executable,
                os::native(nvcc) + " cannot be run: its mode forbids it, or it is mounted noexec",
                "name another folder with --cache-dir or --prefix");
  }

  const auto stem = cuda::owner_of_tool(program);
  if (!stem || toolkit.selection.has(*stem)) return;
  const auto hint =
      fmt::format("it is in the component {}; add it with {}", *stem, how_to_add(context, {*stem}));
  const auto found = os::find_program(program, variables);
  if (!found || *stem == "nvcc")
    throw Error(ErrorKind::not_found, "command not found in this toolkit: " + program, hint);
  context.progress().warn(
      fmt::format("this toolkit has no {}, so {} is run; {}", program, os::native(*found), hint));
}

std::string how_to_add(const Context& context, const Strings& stems) {
  const bool has_project = os::is_visible(project::project_file_beside(context.lock_path()));
  return has_project ? "minictk add " + join(stems, " ") : "--with " + join(stems, ",");
}

}  // namespace minictk::select

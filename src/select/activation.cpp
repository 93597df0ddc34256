#include "minictk/select/activation.hpp"

#include <fmt/format.h>

#include "minictk/cuda/files.hpp"
#include "minictk/cuda/installed.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/requested.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using toolkit::Activation;
using toolkit::Toolkit;
using Origin = host::HostCompiler::Origin;

void tell_of_substitute(Context& context, const host::HostCompiler& host) {
  if (host.origin != Origin::substitute) return;
  const auto note = fmt::format("note: {}; using {}", host.problem, host.compiler.description());
  const auto hint = "a Makefile that passes -ccbin g++ overrides that; NVCC_APPEND_FLAGS=-ccbin=" +
                    toolkit::shell_word(os::native(host.compiler.path)) + " overrides the Makefile";
  context.tell({{Remark::Level::note, note}, {Remark::Level::hint, hint}});
}

// For a machine with no GPU, where torch would stop for want of an architecture.
void add_default_for_torch(Context& context, Activation& activation,
                           const os::Variables& variables) {
  constexpr auto name = "TORCH_CUDA_ARCH_LIST";
  if (activation.defaults.contains(name) || !toolkit::users_value(name, variables).empty()) return;
  const auto for_cmake =
      cuda::ArchitectureList::parse_leniently(toolkit::users_value("CUDAARCHS", variables));
  const auto value = cuda::default_for_torch(activation.cuda, for_cmake.named);
  activation.defaults[name] = value;
  const auto note = fmt::format(
      "note: with no GPU to ask, torch builds for {}={}; --arch chooses others", name, value);
  context.tell({{Remark::Level::note, note}});
}

// They are the very files that torch loads. The toolkit's own come after them, and so shadow none.
void let_the_loader_find_wheels(const cuda::Tree& tree, Activation& activation) {
  const auto site = source::site_of(tree);
  if (!site) return;
  for (const auto& folder : source::wheel_library_folders(*site, tree.version[0])) {
    // The loader gives these a meaning.
    if (folder.text().find_first_of(":;$") == std::string::npos)
      activation.own_library_folders.push_back(folder.text());
  }
  const auto is_runtime = [](const std::string& name) { return name.starts_with("libcudart"); };
  activation.ld_library_path =
      std::ranges::none_of(os::list_folder(*site / "torch/lib"), is_runtime);
}

void let_the_loader_find_own_libraries(const Decision& decision, Activation& activation) {
  if (!decision.loads) return;
  for (const auto& folder : decision.loads->folders) {
    if (!contains(activation.own_library_folders, folder))
      activation.own_library_folders.push_back(folder);
  }
}

void add_architectures(const Decision& decision, Activation& activation) {
  const auto architectures = decision.architectures(activation.platform).in(activation.cuda);
  for (auto& [name, value] : cuda::variables_for(architectures))
    activation.defaults[name] = std::move(value);
}

void refuse_native_without_gpu(const Decision& decision, const cuda::Platform& platform) {
  if (!decision.asks_for_native() || !decision.architectures(platform).named.empty()) return;
  const auto advice = find_native_architectures(decision).front().advice;
  throw Error(ErrorKind::request, advice.problem, advice.fix);
}

cuda::Findings findings_beside(Context& context, const Decision& decision, const Toolkit& toolkit) {
  const auto own = toolkit::without_activation(context.variables());
  auto findings = find_other_headers(own, toolkit.tree, toolkit.root);
  const auto add = [&](const cuda::Findings& more) {
    findings.insert(findings.end(), more.begin(), more.end());
  };
  if (const auto unmet = find_unmet_architecture(decision, toolkit.tree)) add({*unmet});
  if (const auto changed = find_changed_wheels(toolkit.tree)) add({*changed});
  if (const auto native = find_native_architectures(decision);
      !native.empty() && !context.has_gpu())
    add(native);
  add(find_fixed_roots(decision.facts.found.detection, toolkit.root));
  add(find_missing_sonames(decision, toolkit.root));
  return findings;
}

// The build files of this folder cost next to nothing to read, and doctor is asked about them.
Decision with_build_files(Decision decision) {
  auto& found = decision.facts.found;
  if (!found.answered.contains(Question::sources))
    found.detection = detect::scan_build_files(os::absolute("."));
  return decision;
}

// A project that `init` has written down is no longer scanned, but its Makefile still asks.
detect::Places root_variables(const Facts& facts) {
  const auto& project = facts.project_folder;
  if (facts.found.answered.contains(Question::sources) || !project ||
      !os::is_visible(*project / "Makefile"))
    return facts.found.detection.root_variables;
  return detect::scan_build_files(*project).root_variables;
}

Activated activate_for(Context& context, const Decision& decision, const Toolkit& toolkit,
                       Purpose purpose) {
  const auto& settings = context.settings();
  auto compiler = choose_compiler(context, toolkit, purpose);
  const auto& host = compiler.host;
  tell_of_substitute(context, host);

  auto activation = Activation::of(toolkit.root, toolkit.tree);
  if (!settings.no_ld_library_path) let_the_loader_find_wheels(toolkit.tree, activation);
  if (!settings.no_ld_library_path) let_the_loader_find_own_libraries(decision, activation);
  activation.is_empty = toolkit.tree.artifacts.empty() && !toolkit.tree.is_for_builds();
  activation.ld_library_path &= !settings.no_ld_library_path;
  activation.has_users_libraries = toolkit.has_users_libraries();
  activation.stubs = settings.stubs && !host::has_gpu_device();
  if (settings.stubs && !activation.stubs)
    context.tell(
        {{Remark::Level::note, "note: this machine has a driver, which --stubs leaves in place"}});
  activation.is_users_compiler = host.origin == Origin::passed_on;
  if (host.is_named_by_exports()) activation.host_compiler = host.compiler.path;
  activation.defaults = host.variables();
  for (const auto& [name, place] : root_variables(decision.facts))
    activation.defaults.emplace(name, os::native(toolkit.root));
  add_architectures(decision, activation);
  if ((toolkit.tree.is_beside_torch || decision.builds_against_torch()) && !context.has_gpu())
    add_default_for_torch(context, activation, context.variables());

  auto findings = findings_beside(context, decision, toolkit);
  findings.insert(findings.end(), compiler.findings.begin(), compiler.findings.end());
  return {toolkit::exports_for(activation, context.variables()), host,
          compiler.fetched ? compiler.fetched->in_use : Toolkit::Locks(), std::move(findings),
          compiler.fetched ? compiler.fetched->tree.title() : ""};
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
cuda::Tree as_requested(Context& context) {
  const auto& decision = context.decision();
  cuda::Tree tree{.version = {}, .platform = decision.platform, .subset = decision.subset};
  if (!decision.asked.is_empty())
    tree.version = request_for(decision, decision.platform).cuda.start;
  // The variables need only the first two numbers, which may spare reading a manifest.
  if (tree.version.size() < 2) tree.version = requested_tree(context, decision).version;
  if (decision.spec.means_torch())
    tree = cuda::with_installed(
        tree, {.cuda = {}, .platform = tree.platform, .beside_torch = cuda::BesideTorch()});
  return tree;
}

// Of a prefix that is only named, just the root and the tree are known.
Toolkit toolkit_elsewhere(Context& context) {
  const auto& settings = context.settings();
  std::optional<Toolkit> toolkit;
  if (!context.prefix())
    toolkit = obtain(context);
  else if (!settings.name_a_toolkit() && subset_of(settings.subsets) == Subset::all)
    toolkit = open_named_prefix(context);
  if (toolkit) {
    toolkit::refuse_unusable_root(toolkit->root, os::is_windows);
    return std::move(*toolkit);
  }
  const auto& prefix = settings.prefix;
  const auto root =
      os::is_windows && prefix.starts_with('/') ? Path(prefix) : context.path_of(prefix);
  toolkit::refuse_unusable_root(root, os::is_windows);
  return {root, as_requested(context)};
}

}  // namespace

void refuse_place_for(Context& context, toolkit::Format format) {
  const auto place = find_place(context);
  const auto folder =
      place.kind == install::Place::Kind::cache ? context.cache().toolkits() : place.prefix;
  toolkit::refuse_root_for(format, folder.text());
}

Activated activate_for_checks(Context& context, const Toolkit& toolkit, Purpose purpose) {
  const auto& decision = context.toolchain_decision();
  return activate_for(context, toolkit.tree.is_for_builds() ? with_build_files(decision) : decision,
                      toolkit, purpose);
}

Activated activate(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.toolchain_decision();
  refuse_native_without_gpu(decision, toolkit.tree.platform);
  require_named_architectures(decision, toolkit.tree);
  auto activated = activate_for(context, decision, toolkit, Purpose::build);
  const auto& compiler = activated.compiler;
  if (!compiler.is_usable()) context.progress().warn(compiler.problem + "; " + compiler.fix);
  for (const auto& finding : activated.findings)
    context.tell({{Remark::Level::warning, finding.advice.text()}});
  warn_of_other_toolkit(context, toolkit);
  return activated;
}

cuda::ReleaseNeeds release_needs(Context& context, const cuda::Tree& tree) {
  return release_needs(context.toolchain_decision(), tree);
}

toolkit::Exports activate_elsewhere(Context& context, toolkit::Format format) {
  // A dotenv file cannot refer to an old value, so it carries this machine's search paths.
  os::Variables inherited;
  for (const auto* name :
       {"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "PKG_CONFIG_PATH", "LDFLAGS",
        "NVCC_APPEND_FLAGS", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "XLA_FLAGS"}) {
    if (format == toolkit::Format::dotenv) inherited[name] = context.variables().get(name);
  }
  for (const auto* name : cuda::architecture_variables) {
    if (format == toolkit::Format::dotenv)
      inherited[name] = toolkit::users_value(name, context.variables());
  }
  const auto toolkit = toolkit_elsewhere(context);
  const auto& decision = context.toolchain_decision();
  const auto& tree = toolkit.tree;
  refuse_native_without_gpu(decision, tree.platform);
  require_named_architectures(decision, tree);
  if (compiler_policy(decision, tree.platform, Purpose::look).use_of_fetched ==
      CompilerPolicy::Use::always)
    context.progress().warn(
        "this format names no host compiler, since the one that is fetched lies in this machine's "
        "cache; use `minictk run` there");

  auto activation = Activation::of(toolkit.root, tree);
  activation.ld_library_path &= !context.settings().no_ld_library_path;
  activation.stubs = context.settings().stubs;
  add_architectures(decision, activation);
  if (tree.is_beside_torch || decision.builds_against_torch())
    add_default_for_torch(context, activation, inherited);
  return toolkit::exports_for(activation, inherited);
}

os::Variables variables_for_command(Context& context, const Activated& activated) {
  auto variables = toolkit::with_exports(activated.exports, context.variables());
  // So that `python` is that of the environment which --for names.
  for (const auto& folder : context.toolchain_decision().facts.found.python_folders) {
    if (!contains(folder, ":")) variables["PATH"] = folder + ":" + variables.get("PATH");
  }
  return variables;
}

void check_program(Context& context, const Toolkit& toolkit, const std::string& program,
                   const os::Variables& variables) {
  // A search of PATH passes over a program that cannot be run.
  const auto nvcc = toolkit.root / "bin/nvcc";
  if (toolkit.tree.platform == context.machine() && os::exists(nvcc) && !os::can_execute(nvcc)) {
    throw Error(ErrorKind::not_executable,
                os::native(nvcc) + " cannot be run: its mode forbids it, or it is mounted noexec",
                "name another folder with --cache-dir or --prefix");
  }

  const auto stem = cuda::owner_of_tool(program);
  if (!stem || toolkit.tree.has(*stem)) return;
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

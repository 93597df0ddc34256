#include "minictk/select/activation.hpp"

#include <fmt/format.h>

#include "minictk/cuda/files.hpp"
#include "minictk/host/cuda_finder.hpp"
#include "minictk/os/machine.hpp"
#include "minictk/select/builds.hpp"
#include "minictk/select/carried.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/dry_run.hpp"
#include "minictk/select/exports.hpp"
#include "minictk/select/findings.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/place.hpp"
#include "minictk/select/step_variables.hpp"
#include "minictk/select/surroundings.hpp"
#include "minictk/source/wheels.hpp"

namespace minictk::select {
namespace {

using toolkit::Toolkit;
using Origin = host::HostCompiler::Origin;

void tell_of_substitute(Context& context, const host::HostCompiler& host) {
  const auto tell = [&](const std::string& problem) {
    context.tell({{Remark::Level::note,
                   fmt::format("note: {}; using {}", problem, host.compiler.description())}});
  };
  if (host.origin == Origin::substitute) tell(host.problem);
  for (const auto& [place, program] : host.unfit_in_makefile)
    tell(fmt::format("the Makefile's {} is {}, which is missing or does not fit", place,
                     in_quotes(program)));
}

void refuse_native_without_gpu(const Decision& decision, const cuda::Platform& platform) {
  if (!decision.asks_for_native() || !decision.architectures(platform).named.empty()) return;
  const auto advice = find_native_architectures(decision).front().advice;
  throw Error(ErrorKind::request, advice.problem, advice.fix);
}

cuda::Findings find_missing_cxx(const os::Variables& variables) {
  const auto words = split(variables.get("CXX"), " ");
  if (os::is_windows || words.empty() || os::find_program(words.front(), variables)) return {};
  return {{"compiler",
           {fmt::format("CXX names {}, which is not on this machine", in_quotes(words.front())),
            "unset it, or use --compiler gcc"}}};
}

cuda::Findings findings_beside(Context& context, const Decision& decision, const Toolkit& toolkit) {
  cuda::Findings findings;
  const auto add = [&](const cuda::Findings& more) {
    findings.insert(findings.end(), more.begin(), more.end());
  };
  if (const auto unmet = find_unmet_architecture(decision, toolkit.tree)) add({*unmet});
  if (const auto changed = find_changed_wheels(toolkit.tree)) add({*changed});
  if (const auto native = find_native_architectures(decision);
      !native.empty() && !context.has_gpu())
    add(native);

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

toolkit::Exports exports_of(Context& context, const Environment& environment,
                            const Decision& decision, const Surroundings& around,
                            const os::Variables& current) {
  Remarks remarks;
  const auto activation = activation_of(environment, decision, around, remarks);
  context.tell(remarks);
  return toolkit::exports_for(activation, current);
}

// What the command does with the exports.
cuda::Findings judge_command(Context& context, const Toolkit& toolkit,
                             const toolkit::Exports& exports,
                             const std::vector<DoubtfulMake>& to_ask) {
  const auto& command = context.settings().command;
  if (command.empty()) return {};
  const auto exported = toolkit::with_exports(exports, context.variables());
  auto findings = builds_in(command).empty() ? cuda::Findings() : find_missing_cxx(exported);
  if (context.settings().allow_mismatch) return findings;
  host::CudaFinder finder;
  for (const auto& step : steps_of(command)) {
    if (step.is_conditional) continue;
    std::ranges::move(judge_variables(step, "the command", exported, toolkit, finder.as_function()),
                      std::back_inserter(findings));
  }
  for (const auto& make : to_ask)
    std::ranges::move(judge_dry_run(make, toolkit, exported), std::back_inserter(findings));
  return findings;
}

Activated activate_for(Context& context, const Decision& decision, const Toolkit& toolkit,
                       Purpose purpose, bool is_for_checks) {
  auto environment = with_tools(context, toolkit, purpose);
  tell_of_substitute(context, environment.compiler);
  auto [around, findings, guarded, to_ask] =
      survey_this_machine(context, environment, is_for_checks);
  std::ranges::move(around.build_tools.fetched, std::back_inserter(environment.tools));
  auto exports = exports_of(context, environment, decision, around, context.variables());
  std::ranges::move(judge_command(context, toolkit, exports, to_ask), std::back_inserter(findings));
  std::ranges::move(findings, std::back_inserter(environment.findings));
  const auto beside = findings_beside(context, decision, toolkit);
  environment.findings.insert(environment.findings.begin(), beside.begin(), beside.end());
  return {std::move(environment), std::move(exports), std::move(guarded)};
}

}  // namespace

void refuse_place_for(Context& context, toolkit::Format format) {
  const auto place = find_place(context);
  const auto folder =
      place.kind == install::Place::Kind::cache ? context.cache().toolkits() : place.prefix;
  toolkit::refuse_root_for(format, folder.text());
}

Activated activate_for_checks(Context& context, const Toolkit& toolkit, Purpose purpose) {
  const auto& decision = context.decision();
  return activate_for(context, toolkit.tree.is_for_builds() ? with_build_files(decision) : decision,
                      toolkit, purpose, true);
}

void heed(Context& context, cuda::Findings findings) {
  for (auto& [name, advice, fails_the_build, is_mismatch] : findings) {
    if (context.decision().is_on_demand) advice = cuda::keeping_detection(advice);
    if (is_mismatch && !context.settings().allow_mismatch)
      throw Error(ErrorKind::request, advice.problem,
                  advice.fix + "; --allow-mismatch goes on all the same");
  }
  for (const auto& finding : findings)
    context.tell({{Remark::Level::warning, finding.advice.text()}});
}

Activated activate(Context& context, const Toolkit& toolkit) {
  const auto& decision = context.decision();
  refuse_native_without_gpu(decision, toolkit.tree.platform);
  require_named_architectures(decision, toolkit.tree);
  auto activated = activate_for(context, decision, toolkit, Purpose::build, false);
  const auto& compiler = activated.environment.compiler;
  if (!compiler.is_usable() && !decision.compiles_nothing)
    context.progress().warn(compiler.problem + "; " + compiler.fix);
  heed(context, activated.environment.findings);
  return activated;
}

toolkit::Exports activate_elsewhere(const Context& caller, toolkit::Format format) {
  auto settings = caller.settings();
  settings.aim = Aim::pin;
  Context context(settings, caller.variables(), caller.progress());
  refuse_place_for(context, format);

  const auto toolkit = locate(context, Intent::describe).toolkit;
  toolkit::refuse_unusable_root(toolkit.root, os::is_windows);
  const auto& decision = context.decision();
  const auto& tree = toolkit.tree;
  refuse_native_without_gpu(decision, tree.platform);
  require_named_architectures(decision, tree);
  if (compiler_policy(decision, tree.platform, Purpose::look).use_of_fetched ==
      CompilerPolicy::Use::always)
    context.progress().warn(
        "this format names no host compiler, since the one that is fetched lies in this machine's "
        "cache; use `minictk run` there");

  os::Variables inherited;
  // A dotenv file cannot refer to an old value, so it carries this machine's.
  if (format == toolkit::Format::dotenv) {
    const auto own = toolkit::without_activation(context.variables());
    inherited = toolkit::lists_among(own);
    for (const auto* name : cuda::architecture_variables) {
      if (!own.get(name).empty()) inherited[name] = own.get(name);
    }
  }
  auto around = survey_for_another_machine(decision, toolkit, inherited);
  if (!context.settings().allow_mismatch)
    around.other_cuda = without_other_cuda(inherited, toolkit, host::CudaFinder().as_function());
  return exports_of(context, {toolkit}, decision, around, around.variables);
}

void refuse_unknown_program(Context& context, const std::string& program) {
  if (contains(program, "/") || os::find_program(program, context.variables())) return;
  const auto& decision = context.decision();
  const bool is_supplied = cuda::build_tool_with(program) != nullptr;
  if (is_supplied && may_ask_conda_forge(decision)) return;
  // A toolkit that is named, or an environment, may have any program.
  if (!decision.is_on_demand || !context.settings().python.empty() ||
      cuda::owner_of_tool(program) || is_compiler(program) ||
      contains({"ar", "as", "nm", "objdump", "strip"}, program) ||
      (is_supplied && has_fetched(context.cache(), *cuda::build_tool_with(program))))
    return;
  throw Error(
      ErrorKind::not_found, "command not found: " + os::program_name_in(program),
      is_supplied
          ? "install it; minictk fetches none offline, and with a mirror only under --compiler auto"
          : "check its name and PATH");
}

os::Variables variables_for_command(Context& context, const Activated& activated) {
  auto variables = variables_for_nested_minictk(context);
  variables.merge(toolkit::with_exports(activated.exports, context.variables()));
  // So that `python` is that of the environment which --for or --python names.
  auto folders = context.decision().facts.found.python_folders;
  const auto named = context.settings().python.empty() || os::is_windows
                         ? std::nullopt
                         : context.python().environment;
  if (named) folders.push_back((*named / "bin").text());
  for (const auto& folder : folders) {
    if (!contains(folder, ":")) variables["PATH"] = folder + ":" + variables.get("PATH");
  }
  return variables;
}

std::string program_to_run(Context& context, const Toolkit& toolkit, const std::string& program,
                           const os::Variables& variables) {
  // A search of PATH passes over a program that cannot be run.
  const auto nvcc = toolkit.root / "bin/nvcc";
  if (toolkit.tree.platform == context.machine() && os::exists(nvcc) && !os::can_execute(nvcc)) {
    throw Error(ErrorKind::not_executable,
                os::native(nvcc) + " cannot be run: its mode forbids it, or it is mounted noexec",
                "name another folder with --cache-dir or --prefix");
  }

  const auto stem = cuda::owner_of_tool(program);
  if (!stem || toolkit.tree.has(*stem)) return program;
  const auto hint =
      fmt::format("it is in the component {}; add it with {}", *stem, how_to_add(context, {*stem}));
  // A debugger or a profiler of another release does no harm, though its folder has left PATH.
  auto found = os::find_program(program, variables);
  if (!found) found = os::find_program(program, toolkit::without_activation(context.variables()));
  if (!found || *stem == "nvcc")
    throw Error(ErrorKind::not_found, "command not found in this toolkit: " + program, hint);
  context.progress().warn(
      fmt::format("this toolkit has no {}, so {} is run; {}", program, os::native(*found), hint));
  return os::native(*found);
}

std::string how_to_add(const Context& context, const Strings& stems) {
  const bool has_project = os::is_visible(project::project_file_beside(context.lock_path()));
  return has_project ? "minictk add " + join(stems, " ") : "--with " + join(stems, ",");
}

}  // namespace minictk::select

#include "minictk/check/examine.hpp"

#include "minictk/check/cmake_folders.hpp"
#include "minictk/check/doctor.hpp"
#include "minictk/check/project_code.hpp"
#include "minictk/select/activation.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/select/tools.hpp"

namespace minictk::check {
namespace {

using select::Context;
using select::Purpose;
using toolkit::Toolkit;

bool warn_if_untested(Context& context, const Checks& checks) {
  const auto reason = why_untested(checks);
  if (reason) context.progress().warn("nothing could be tested: " + *reason);
  return reason.has_value();
}

Checks examine_what_is_meant(Context& context, const ActivationCommand& activation_command) {
  const auto located = select::locate(context, select::Intent::examine);
  const auto& [toolkit, is_used_through_run] = located;
  if (!located.is_there())
    return diagnose_unfetched(toolkit.tree, context.driver(),
                              select::release_needs(context.decision(), toolkit.tree));

  auto setup = setup_of(context, toolkit, Purpose::look);
  setup.torch = context.torch();
  std::ranges::move(find_stale_cmake_folders(toolkit, context.decision()),
                    std::back_inserter(setup.findings));
  // Someone who uses `run` builds under its exports, and has nothing to activate.
  const auto& variables = is_used_through_run ? setup.variables : context.variables();
  const auto activate =
      is_used_through_run ? "build with `minictk run` again" : activation_command(toolkit);
  Checks checks;
  context.progress().show_while("trying a build",
                                [&] { checks = diagnose(setup, variables, activate); });
  return checks;
}

}  // namespace

Setup setup_of(Context& context, const Toolkit& toolkit, Purpose purpose) {
  const auto [environment, exports, guarded] =
      select::activate_for_checks(context, toolkit, purpose);
  std::vector roots{toolkit.root};
  for (const auto& tool : environment.tools) roots.push_back(tool.root);
  const auto& loads = context.decision().loads;
  return {.toolkit = toolkit,
          .host = environment.compiler,
          .variables =
              without_projects_libraries(toolkit::with_exports(exports, context.variables()),
                                         toolkit::without_activation(context.variables()), roots),
          .cache = context.cache(),
          .findings = environment.findings,
          .needs = select::release_needs(context.decision(), toolkit.tree),
          .guarded = guarded,
          .tools = environment.tools,
          .doubt_about_files = doubt_about_files(context, toolkit),
          .doubt_about_wheels = doubt_about_wheels(context, toolkit.tree),
          .brought = loads ? loads->present : Strings(),
          .driver =
              environment.newer_driver.driver ? environment.newer_driver.driver : context.driver(),
          .why_no_newer_driver = environment.newer_driver.obstacle};
}

Checks after_fetch(Context& context, const Toolkit& toolkit, bool with_self_test) {
  const auto& tree = toolkit.tree;
  if (tree.platform != context.machine()) return {};
  const auto newer = select::with_tools(context, toolkit, Purpose::look).newer_driver.driver;
  const auto& driver = newer ? newer : context.driver();
  const auto verdict =
      check_driver(driver, tree.version, select::release_needs(context.decision(), tree));
  if (!verdict.fix.empty()) context.progress().warn(verdict.detail + "; " + verdict.fix);
  if (!with_self_test || !has_something_to_test(toolkit)) return {};

  const auto setup = setup_of(context, toolkit, Purpose::look);
  Checks checks;
  context.progress().show_while("testing the toolkit", [&] {
    checks = self_test_once(setup, driver, context.settings().reinstall);
  });
  return warn_if_untested(context, checks) ? Checks() : checks;
}

Checks test(Context& context, const Setup& setup, Requirements required) {
  Checks checks;
  context.progress().show_while("testing the toolkit", [&] { checks = self_test(setup); });
  checks = with_requirements(checks, required);
  if (!required.compiler) warn_if_untested(context, checks);
  return checks;
}

Checks examine(Context& context, const ActivationCommand& activation_command) {
  const auto gone = check_active_toolkit(context.variables());
  if (gone && !context.settings().name_a_toolkit()) context.detect_only_if_asked();
  if (gone && !context.prefix() && select::names_no_toolkit(context.decision())) return {*gone};
  auto checks = examine_what_is_meant(context, activation_command);
  if (gone) checks.insert(checks.begin(), *gone);
  return checks;
}

}  // namespace minictk::check

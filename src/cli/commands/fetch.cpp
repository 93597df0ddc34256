#include <fmt/format.h>

#include "minictk/check/doctor.hpp"
#include "minictk/check/self_test.hpp"
#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/host/system.hpp"
#include "minictk/source/artifacts.hpp"
#include "minictk/toolkit/formats.hpp"

namespace minictk::cli {
namespace {

using cuda::Selection;

using install::Downloads;

std::uint64_t total_of(const Downloads& downloads) {
  std::uint64_t total = 0;
  for (const auto& [label, bytes] : downloads) total += bytes;
  return total;
}

// Of a link-only toolkit, as far as is known before the archive is read.
std::string what_is_kept(const Selection& selection, const cuda::Artifact& artifact) {
  if (!artifact.is_archive()) return "headers of the wheel in /" + artifact.info.path;
  if (artifact.role != cuda::Artifact::Role::library) return "as with --slim";
  if (selection.platform.is_windows()) return "headers, import library";
  if (cuda::is_known_to_lack_stub(artifact)) return "real library (no stub)";
  return cuda::is_known_to_have_stub(cuda::stem_of(artifact.name())) ? "headers, stub"
                                                                     : "what builds read";
}

Json plan_json(const Selection& selection, const Path& root, const Downloads& downloads,
               const source::Mirrors& mirrors) {
  Json json = {{"cuda", selection.cuda.label()}, {"platform", selection.platform.name},
               {"key", selection.key()},         {"root", os::native(root)},
               {"slim", selection.is_slim()},    {"download_bytes", total_of(downloads)}};
  json["components"] = Json::array();
  if (selection.target) json["target"] = selection.target->name;
  if (selection.has_stubs()) json["link_only"] = true;
  for (const auto& artifact : selection.artifacts) {
    const auto download = downloads.find(artifact.label());
    const auto url = source::address_of(artifact, mirrors);
    Json component = {{"name", artifact.name()},
                      {"version", artifact.info.version},
                      {"url", url.text()},
                      {"sha256", artifact.sha256.hex()},
                      {"size", artifact.size},
                      {"reason", artifact.reason.text()},
                      {"cached", download == downloads.end()}};
    if (artifact.for_target) component["for_target"] = true;
    if (selection.has_stubs()) component["keeps"] = what_is_kept(selection, artifact);
    if (download != downloads.end() && download->second != artifact.size)
      component["download_bytes"] = download->second;
    json["components"].push_back(std::move(component));
  }
  return json;
}

std::string plan_table(const Selection& selection, const Downloads& downloads) {
  std::vector<Strings> rows{{"COMPONENT", "VERSION", "SIZE", "STATE", "REASON"}};
  if (selection.has_stubs()) rows.back().emplace_back("KEEPS");
  for (const auto& artifact : selection.artifacts) {
    const auto* state = downloads.contains(artifact.label()) ? "download" : "cached";
    rows.push_back({artifact.label(), artifact.info.version, human_size(artifact.size),
                    !artifact.is_archive() ? "installed" : state, artifact.reason.text()});
    if (selection.has_stubs()) rows.back().push_back(what_is_kept(selection, artifact));
  }
  return fmt::format("CUDA {} for {}: {}{} to download\n{}", selection.cuda.label(),
                     selection.platform.name, selection.has_stubs() ? "at most " : "",
                     human_size(total_of(downloads)), table(rows));
}

void self_test_once(const Invocation& invocation, const toolkit::Toolkit& toolkit,
                    const std::optional<host::Driver>& driver) {
  auto& console = invocation.console;
  const auto checks =
      check::self_test_once(setup_of(invocation, toolkit), driver, invocation.settings.reinstall);
  if (const auto reason = check::why_untested(checks)) {
    console.warn("nothing could be tested: " + *reason);
    return;
  }
  for (const auto& check : checks) {
    if (check.status == check::Check::Status::failed ||
        check.status == check::Check::Status::warning)
      console.warn(check_line(check));
    else
      console.note("  " + check_line(check));
  }
  if (check::has_failure(checks)) {
    throw Error(ErrorKind::check,
                "the self-test failed; the toolkit is kept at " + os::native(toolkit.root),
                "`minictk doctor` looks for the cause; --no-self-test skips the test");
  }
}

void print_plan(const Invocation& invocation, const source::Mirrors& mirrors) {
  const auto installer = invocation.installer(mirrors, true);
  installer.check_place();
  const auto selection = Chooser(invocation, mirrors).select();
  const auto downloads = installer.plan_downloads(selection);
  invocation.report(plan_json(selection, installer.root_for(selection), downloads, mirrors),
                    plan_table(selection, downloads));
}

struct Fetched {
  toolkit::Toolkit toolkit;
  Downloads downloads;
};

Fetched fetch(const Invocation& invocation, const source::Mirrors& mirrors) {
  auto installer = invocation.installer(mirrors, true);
  installer.claim_place();
  toolkit::Toolkit toolkit;
  Chooser(invocation, mirrors).with_selection([&](const Selection& selection) {
    toolkit = installer.install(selection);
  });
  return {std::move(toolkit), installer.downloaded()};
}

}  // namespace

void run_fetch(const Invocation& invocation) {
  const auto mirrors = invocation.mirrors();
  if (invocation.settings.dry_run) {
    print_plan(invocation, mirrors);
    return;
  }
  const auto [toolkit, downloads] = fetch(invocation, mirrors);
  const auto& selection = toolkit.selection;
  if (selection.platform == host::this_platform()) {
    const auto driver = host::find_driver(invocation.variables);
    if (const auto verdict = check::check_driver(driver, selection.cuda); !verdict.fix.empty())
      invocation.console.warn(verdict.detail + "; " + verdict.fix);
    if (!invocation.settings.no_self_test && selection.has("nvcc"))
      self_test_once(invocation, toolkit, driver);
    invocation.console.hint("to use it: " + activation_command(invocation, toolkit));
  }
  if (!invocation.settings.with.empty() && !invocation.prefix() &&
      !invocation.project().spec.is_empty())
    invocation.console.hint("--with holds for one command; to keep it: minictk add " +
                            toolkit::shell_word(join(invocation.settings.with, ",")));
  invocation.report(plan_json(selection, toolkit.root, downloads, mirrors),
                    os::native(toolkit.root) + "\n");
}

}  // namespace minictk::cli

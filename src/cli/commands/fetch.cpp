#include <fmt/format.h>

#include "minictk/check/doctor.hpp"
#include "minictk/check/self_test.hpp"
#include "minictk/cli/activation.hpp"
#include "minictk/cli/chooser.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/host/system.hpp"

namespace minictk::cli {
namespace {

using cuda::Selection;

Json plan_json(const Selection& selection, const Path& root, const Strings& downloads,
               const net::Url& mirror) {
  Json json = {{"cuda", selection.cuda.label()},
               {"platform", selection.platform.name},
               {"key", selection.key()},
               {"root", os::native(root)},
               {"slim", selection.is_slim()}};
  json["components"] = Json::array();
  if (selection.target) json["target"] = selection.target->name;
  std::uint64_t bytes = 0;
  for (const auto& artifact : selection.artifacts) {
    const bool is_cached = !contains(downloads, artifact.label());
    bytes += is_cached ? 0 : artifact.size;
    json["components"].push_back({{"name", artifact.name()},
                                  {"version", artifact.info.version},
                                  {"url", (mirror / artifact.path_on_mirror()).text()},
                                  {"sha256", artifact.sha256.hex()},
                                  {"size", artifact.size},
                                  {"reason", artifact.reason.text()},
                                  {"cached", is_cached}});
    if (artifact.for_target) json["components"].back()["for_target"] = true;
  }
  json["download_bytes"] = bytes;
  return json;
}

std::string plan_table(const Selection& selection, const Strings& downloads) {
  std::vector<Strings> rows{{"COMPONENT", "VERSION", "SIZE", "STATE", "REASON"}};
  std::uint64_t bytes = 0;
  for (const auto& artifact : selection.artifacts) {
    const bool is_cached = !contains(downloads, artifact.label());
    bytes += is_cached ? 0 : artifact.size;
    rows.push_back({artifact.label(), artifact.info.version, human_size(artifact.size),
                    is_cached ? "cached" : "download", artifact.reason.text()});
  }
  return fmt::format("CUDA {} for {}: {} to download\n{}", selection.cuda.label(),
                     selection.platform.name, human_size(bytes), table(rows));
}

void self_test_once(const Invocation& invocation, const toolkit::Toolkit& toolkit,
                    const std::optional<host::Driver>& driver) {
  auto& console = invocation.console;
  const auto checks = check::self_test_once(toolkit, host_compiler_for(invocation, toolkit, true),
                                            driver, invocation.variables, invocation.cache(),
                                            invocation.settings.reinstall);
  for (const auto& check : checks) {
    if (check.status == check::Check::Status::failed)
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
  invocation.report(
      plan_json(selection, installer.root_for(selection), downloads, mirrors.urls().front()),
      plan_table(selection, downloads));
}

struct Fetched {
  toolkit::Toolkit toolkit;
  Strings downloads;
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
  invocation.report(plan_json(selection, toolkit.root, downloads, mirrors.urls().front()),
                    os::native(toolkit.root) + "\n");
}

}  // namespace minictk::cli

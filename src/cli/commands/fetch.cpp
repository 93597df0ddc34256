#include <fmt/format.h>

#include "minictk/check/examine.hpp"
#include "minictk/cli/checks.hpp"
#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/select/transfer.hpp"
#include "minictk/toolkit/formats.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::cli {
namespace {

using cuda::Tree;
using install::Downloads;

std::uint64_t total_of(const Downloads& downloads) {
  std::uint64_t total = 0;
  for (const auto& [label, bytes] : downloads) total += bytes;
  return total;
}

Json plan_json(const Invocation& invocation, const select::FetchPlan& plan) {
  const auto& [root, own, downloads] = plan.toolkit;
  const auto tree = plan.with_libraries();
  Json json = {{"cuda", tree.version.label()},
               {"platform", tree.platform.name},
               {"key", own.key()},
               {"root", os::native(root)},
               {"slim", tree.is_slim()},
               {"download_bytes", total_of(downloads)}};
  json["components"] = Json::array();
  if (tree.source != cuda::SourceName::nvidia) json["source"] = source_name(tree.source);
  if (tree.target) json["target"] = tree.target->name;
  if (tree.is_on_demand)
    json.update({{"on_demand", true}, {"on_offer", tree.offers}});
  else if (tree.subset != Subset::all)
    json[row_of(tree.subset).json_key()] = true;
  for (const auto& artifact : tree.artifacts) {
    const auto download = downloads.find(artifact.label());
    Json component = {{"name", artifact.name},
                      {"version", artifact.version},
                      {"url", select::address_of(invocation.context, artifact)},
                      {"sha256", artifact.sha256.hex()},
                      {"size", artifact.size},
                      {"reason", artifact.reason.text()},
                      {"cached", download == downloads.end()}};
    if (artifact.for_target) component["for_target"] = true;
    if (const auto packages = artifact.packages(tree.subset_of(artifact)); !packages.empty())
      component["packages"] = packages_to_json(packages);
    if (tree.has_stubs()) component["keeps"] = toolkit::what_is_kept(tree, artifact);
    if (download != downloads.end() && download->second != artifact.size)
      component["download_bytes"] = download->second;
    json["components"].push_back(std::move(component));
  }
  return json;
}

Json fetch_json(const Invocation& invocation, const select::FetchPlan& plan) {
  auto json = plan_json(invocation, plan);
  if (const auto gaps = select::gaps_of_source(invocation.context, plan.toolkit.tree);
      !gaps.empty())
    json["missing"] = gaps;
  for (const auto& [root, tree, downloads] : plan.tools) {
    json[std::string(tree.tool()->role)] = {{tree.tool()->name, tree.version.label()},
                                            {"key", tree.key()},
                                            {"root", os::native(root)},
                                            {"download_bytes", total_of(downloads)}};
  }
  return json;
}

std::string lines_below_table(const select::FetchPlan& plan) {
  const auto offers = plan.with_libraries().offers;
  auto lines = offers.empty()
                   ? ""
                   : fmt::format("On offer, once a program loads them: {}\n", join(offers, ", "));
  for (const auto& tool : plan.tools)
    lines += fmt::format("{} from {}: {} to download\n", tool.tree.title(),
                         source_row(tool.tree.source).title, human_size(total_of(tool.downloads)));
  return lines;
}

std::string plan_table(const Tree& tree, const Downloads& downloads) {
  std::vector<Strings> rows{{"COMPONENT", "VERSION", "SIZE", "STATE", "REASON"}};
  if (tree.has_stubs()) rows.back().emplace_back("KEEPS");
  for (const auto& artifact : tree.artifacts) {
    const auto* state = downloads.contains(artifact.label()) ? "download" : "cached";
    rows.push_back({artifact.label(), artifact.version,
                    human_size(tree.max_download_size_of(artifact)),
                    artifact.is_installed() ? "installed" : state, artifact.reason.text()});
    if (tree.has_stubs()) rows.back().push_back(toolkit::what_is_kept(tree, artifact));
  }
  return fmt::format("{} for {}: {}{} to download\n{}", tree.title(), tree.platform.name,
                     tree.has_stubs() ? "at most " : "", human_size(total_of(downloads)),
                     table(rows));
}

void report_self_test(const check::Checks& checks, const toolkit::Toolkit& toolkit,
                      Console& console) {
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

}  // namespace

void run_fetch(const Invocation& invocation) {
  auto& context = invocation.context;
  const auto& arguments = invocation.arguments;
  if (arguments.dry_run) {
    const auto plan = select::forecast_fetch(context);
    invocation.report(
        fetch_json(invocation, plan),
        plan_table(plan.with_libraries(), plan.toolkit.downloads) + lines_below_table(plan));
    return;
  }

  const auto [toolkit, plan] = select::fetch(context);
  const auto& tree = toolkit.tree;
  report_self_test(check::after_fetch(context, toolkit, !arguments.no_self_test), toolkit,
                   invocation.console);
  Strings tools;
  for (const auto& tool : plan.tools) tools.push_back(tool.tree.title());
  invocation.say_ready(toolkit, tools);
  if (tree.platform == context.machine())
    invocation.console.hint("to use it: " + invocation.activation_command(toolkit));
  if (!arguments.with.empty() && !context.prefix() &&
      !context.decision().facts.file.spec.is_empty())
    invocation.console.hint("--with lasts for one command; to keep it: minictk add " +
                            toolkit::shell_word(join(arguments.with, ",")));
  context.remember_remarks();
  invocation.report(fetch_json(invocation, plan), os::native(toolkit.root) + "\n");
}

}  // namespace minictk::cli

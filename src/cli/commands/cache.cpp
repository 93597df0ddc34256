#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "minictk/cli/commands.hpp"
#include "minictk/cli/output.hpp"
#include "minictk/install/prune.hpp"
#include "minictk/os/filesystem.hpp"
#include "minictk/os/machine.hpp"

namespace minictk::cli {
namespace {

struct Unit {
  std::string_view spellings;
  double factor;
};

constexpr auto time_units = std::to_array<Unit>({{"w week weeks", 604'800},
                                                 {"d day days", 86'400},
                                                 {"h hour hours", 3600},
                                                 {"m min minutes", 60},
                                                 {"s seconds", 1}});
constexpr auto size_units = std::to_array<Unit>({{"b", 1},
                                                 {"k kb", 1e3},
                                                 {"m mb", 1e6},
                                                 {"g gb", 1e9},
                                                 {"t tb", 1e12},
                                                 {"kib", 0x1p10},
                                                 {"mib", 0x1p20},
                                                 {"gib", 0x1p30},
                                                 {"tib", 0x1p40}});

std::optional<std::int64_t> quantity(const std::string& given, std::string_view name,
                                     std::span<const Unit> units, const char* example) {
  if (given.empty()) return std::nullopt;
  const auto text = lower_case(trim(given));
  const auto digits = text.substr(0, text.find_first_not_of("0123456789."));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  auto spelling = trim(std::string_view(text).substr(digits.size()));
  // A bare size is in bytes, but a bare age could be in anything.
  if (spelling.empty() && (number == 0 || name == "max-size"))
    spelling = units.front().spellings.substr(0, 1);
  for (const auto& unit : units) {
    if (!digits.empty() && *end == 0 && contains(split(unit.spellings, " "), spelling))
      return static_cast<std::int64_t>(std::min(number * unit.factor, 1e18));
  }
  throw Error(ErrorKind::request, fmt::format("--{} cannot be {}", name, in_quotes(text)),
              fmt::format("give a number and a unit, such as {}", example));
}

std::string ago(std::int64_t then) {
  const auto seconds = static_cast<double>(os::seconds_now() - then);
  for (const auto& unit : std::span(time_units).subspan(1, 3)) {
    if (seconds >= unit.factor)
      return fmt::format("{:.0f}{} ago", seconds / unit.factor, unit.spellings.front());
  }
  return "just now";
}

std::string remarks_on(const toolkit::Toolkit& toolkit) {
  if (toolkit.tree.extent().empty()) return "";
  Strings remarks{toolkit.tree.extent()};
  if (toolkit.rests_on_unverified_ranges()) remarks.emplace_back("unverified ranges");
  if (toolkit.tree.has_stubs() && toolkit.rests_on_a_bundle())
    remarks.emplace_back("from a bundle");
  Strings arrived;
  for (const auto& arrival : toolkit.arrivals) arrived.push_back(arrival.stem);
  if (!arrived.empty()) remarks.push_back("arrived: " + join(arrived, " "));
  if (const auto offers = toolkit.only_on_offer(); !offers.empty())
    remarks.push_back("on offer: " + join(offers, " "));
  return " (" + join(remarks, ", ") + ")";
}

void report(const Invocation& invocation, const install::Pruned& pruned) {
  const auto count = pruned.toolkits.size();
  const auto size = human_size(pruned.freed_bytes);
  std::string text = fmt::format("removed {} toolkit(s), freed {}\n", count, size);
  if (invocation.arguments.dry_run) {
    text = fmt::format("would remove {} toolkit(s), and free {}\n", count, size);
    for (const auto& key : pruned.toolkits) text += key + "\n";
  }
  invocation.report(
      {{"removed_toolkits", count}, {"keys", pruned.toolkits}, {"freed_bytes", pruned.freed_bytes}},
      text);
  if (pruned.failures > 0)
    throw Error(ErrorKind::machine,
                fmt::format("{} thing(s) in the cache could not be removed", pruned.failures),
                "run it again as their owner, where the cache is not mounted read-only");
}

}  // namespace

void run_cache_dir(const Invocation& invocation) {
  const auto folder = os::native(invocation.context.cache().root());
  invocation.report({{"dir", folder}}, folder + "\n");
}

void run_cache_list(const Invocation& invocation) {
  const auto cache = invocation.context.cache();
  std::vector<Strings> rows{{"KEY", "SIZE", "LAST USE", "COMPONENTS"}};
  Json json = {{"toolkits", Json::array()}};
  for (const auto& [toolkit, size, last_use] : install::list_toolkits(cache)) {
    const auto& tree = toolkit.tree;
    Strings names;
    for (const auto& artifact : tree.artifacts) names.push_back(artifact.label());
    rows.push_back(
        {tree.key(), human_size(size), ago(last_use), join(names, ",") + remarks_on(toolkit)});
    Json listed = {{"key", tree.key()},
                   {tree.tool() != nullptr ? tree.tool()->name : "cuda", tree.version.label()},
                   {"platform", tree.platform.name},
                   {"verified", toolkit.is_verified()},
                   {"root", os::native(toolkit.root)},
                   {"size", size},
                   {"last_use", last_use}};
    if (const auto* tool = tree.tool()) {
      json[std::string(tool->roles)].push_back(std::move(listed));
      continue;
    }
    listed["components"] = names;
    for (const auto& row : subset_rows)
      listed[row.json_key()] = tree.subset == row.subset && !tree.is_on_demand;
    if (tree.is_on_demand)
      listed.update(
          {{"on_demand", true}, {"on_offer", toolkit.only_on_offer()}, {"arrived", Json::array()}});
    for (const auto& arrival : toolkit.arrivals) listed["arrived"].push_back(arrival.stem);
    json["toolkits"].push_back(std::move(listed));
  }
  const auto stored = install::store_size(cache);
  json["store_bytes"] = stored;
  invocation.report(json, table(rows));
  invocation.console.note(
      fmt::format("the toolkits share {} of unpacked components", human_size(stored)));
}

void run_cache_verify(const Invocation& invocation) {
  Strings damaged;
  for (const auto& path : install::verify_cache(invocation.context.cache(), invocation.console))
    damaged.push_back(os::native(path));
  invocation.report({{"damaged", damaged}}, damaged.empty() ? "" : join(damaged, "\n") + "\n");
  if (!damaged.empty())
    throw Error(ErrorKind::untrusted,
                fmt::format("{} file(s) in the cache are damaged or missing", damaged.size()),
                "`minictk fetch` repairs a toolkit; `minictk cache clean` removes them all");
  invocation.console.note("every file is intact");
}

void run_cache_prune(const Invocation& invocation) {
  install::Retention retention{
      quantity(invocation.arguments.older_than, "older-than", time_units, "30d")};
  if (const auto size = quantity(invocation.arguments.max_size, "max-size", size_units, "10G"))
    retention.max_size = static_cast<std::uint64_t>(*size);
  retention.is_dry_run = invocation.arguments.dry_run;
  report(invocation,
         install::prune_cache(invocation.context.cache(), retention, invocation.console));
}

void run_cache_remove(const Invocation& invocation) {
  const auto cache = invocation.context.cache();
  const auto keys = install::keys_meant_by(cache, invocation.arguments.operands);
  const auto pruned = install::remove_toolkits(cache, keys, invocation.console);
  report(invocation, pruned);
  if (pruned.toolkits.size() < keys.size())
    throw Error(ErrorKind::machine, "a toolkit that is in use was not removed",
                "try again once its command has ended");
}

void run_cache_clean(const Invocation& invocation) {
  report(invocation, install::clean_cache(invocation.context.cache(), invocation.console));
}

}  // namespace minictk::cli

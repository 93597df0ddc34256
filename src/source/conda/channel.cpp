#include "minictk/source/conda/channel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/error.hpp"
#include "minictk/cuda/releases.hpp"
#include "minictk/source/conda/compiler.hpp"
#include "minictk/source/conda/tool.hpp"

namespace minictk::source::conda {
namespace {

std::optional<Listing> recall_listing(const store::Cache& cache, const std::string& memo,
                                      const cuda::Platform& platform) {
  if (!cache.was_remembered_today(memo)) return std::nullopt;
  try {
    const auto records = parse_json(cache.recall(memo).value_or(""), memo, ErrorKind::untrusted);
    return Listing(platform, parse_records(records));
  } catch (const Error&) {
    return std::nullopt;
  }
}

Json solve_for_compiler(Micromamba& micromamba, const cuda::Platform& platform,
                        const cuda::GccRange& range) {
  const auto subdir = subdir_of(platform);
  try {
    return micromamba.solve(compiler_specs(platform, range), subdir);
  } catch (const net::NotFound&) {
    // The solver takes an outage for a lack of packages. A search throws for one.
    micromamba.search({"gxx_impl_" + subdir, "cuda-nvcc-tools"}, subdir);
    return micromamba.solve(compiler_specs(platform, range), subdir);
  }
}

}  // namespace

const Listing& Channel::listing(const cuda::Platform& platform,
                                const std::function<bool(const Listing&)>& is_enough) {
  const auto subdir = subdir_of(platform);
  if (fresh_.contains(subdir)) return fresh_.at(subdir);
  if (recalled_.contains(subdir) && is_enough(recalled_.at(subdir))) return recalled_.at(subdir);

  // The cache is asked under its lock, so of many processes only the first reads the index.
  auto client = micromamba();
  const auto names = Listing::names_to_seek(platform);
  const auto memo = store::Cache::memo_for("conda", subdir + client.mirror() + join(names, " "));
  auto recalled = options_.asks_anew ? std::nullopt : recall_listing(cache_, memo, platform);
  if (recalled && is_enough(*recalled))
    return recalled_.insert_or_assign(subdir, std::move(*recalled)).first->second;
  const auto records = client.search(names, subdir);
  Listing listing(platform, parse_records(records));
  const auto is_noarch = [](const Json& record) {
    return string_member(record, "subdir") == "noarch";
  };
  // micromamba goes on in silence without that index, which has the releases.
  if (std::ranges::none_of(records, is_noarch) && listing.releases("cuda").empty())
    throw Error(ErrorKind::unavailable,
                "micromamba could not read conda-forge: it got no index with CUDA for noarch",
                "check the network, and the mirror that `micromamba config list` shows");
  cache_.remember(memo, records.dump());
  return fresh_.try_emplace(subdir, std::move(listing)).first->second;
}

cuda::Tree Channel::compiler(const cuda::Platform& platform, const cuda::GccRange& range) const {
  try {
    auto client = micromamba();
    return compiler_among(parse_records(solve_for_compiler(client, platform, range)), platform);
  } catch (const net::NotFound&) {
    const auto versions = range.oldest == range.newest
                              ? std::to_string(range.newest)
                              : fmt::format("{} to {}", range.oldest, range.newest);
    throw Error(ErrorKind::request,
                fmt::format("conda-forge has no GCC {} for {}", versions, platform.name),
                "check the mirror that micromamba uses, or use --compiler system");
  }
}

cuda::Tree Channel::build_tool(const cuda::ToolRow& row, const cuda::Platform& platform,
                               const std::string& spec) const {
  const auto solution = parse_records(micromamba().solve({spec}, subdir_of(platform)));
  const auto own = std::ranges::find(solution, row.name, &Record::name);
  if (own == solution.end())
    throw Error(ErrorKind::unavailable,
                fmt::format("micromamba has named no {} that minictk can verify", row.title));
  cuda::Packages packages;
  std::ranges::transform(solution, std::back_inserter(packages), &Record::package);
  return tool_tree(row.kind, own->version, platform, std::move(packages));
}

std::map<cuda::Version, cuda::Tree> Channel::drivers(const cuda::Platform& platform) const {
  // A search that finds nothing is taken for an outage, so one name is sure to be there.
  auto records = parse_records(micromamba().search(
      {"cuda-compat", "cuda-compat-impl", "cuda-nvcc-tools"}, subdir_of(platform)));
  std::ranges::sort(records, {},
                    [](const Record& record) { return std::pair(record.version, record.recency); });
  std::map<cuda::Version, cuda::Tree> by_line;
  for (const auto& driver : records) {
    const auto is_for_jetson = [](const std::string& dependency) {
      return contains(dependency, "tegra");
    };
    if (driver.name != "cuda-compat-impl" || std::ranges::any_of(driver.depends, is_for_jetson))
      continue;
    // An empty package has the CUDA release as its version, and pins the driver.
    const auto pins_it = [&](const Record& record) {
      return record.name == "cuda-compat" &&
             contains(join(record.depends, " "), " " + driver.version.label());
    };
    const auto release = std::ranges::find_if(records, pins_it);
    const auto line = release != records.end() ? release->version.line()
                                               : cuda::newest_line_for_driver(driver.version[0]);
    if (line)
      by_line[*line] =
          tool_tree(cuda::TreeKind::compat, driver.version, platform, {driver.package});
  }
  return by_line;
}

}  // namespace minictk::source::conda

#include "minictk/source/conda/channel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/base/error.hpp"
#include "minictk/source/conda/compiler.hpp"

namespace minictk::source::conda {

const Listing& Channel::listing(const cuda::Platform& platform) {
  const auto subdir = subdir_of(platform);
  if (const auto known = listings_.find(subdir); known != listings_.end()) return known->second;
  auto records = parse_records(micromamba().search(Listing::names_to_seek(platform), subdir));
  // The real channel has some, so the request is not at fault.
  if (records.empty())
    throw Error(ErrorKind::unavailable, "micromamba sees no CUDA on conda-forge for " + subdir,
                "check the mirror and the `offline` setting that `micromamba config list` shows");
  return listings_.try_emplace(subdir, platform, std::move(records)).first->second;
}

cuda::Tree Channel::compiler(const cuda::Platform& platform, const cuda::GccRange& range) const {
  try {
    const auto solution = micromamba().solve(compiler_specs(platform, range), subdir_of(platform));
    return compiler_among(parse_records(solution), platform);
  } catch (const net::NotFound&) {
    const auto versions = range.oldest == range.newest
                              ? std::to_string(range.newest)
                              : fmt::format("{} to {}", range.oldest, range.newest);
    throw Error(ErrorKind::request,
                fmt::format("conda-forge has no GCC {} for {}", versions, platform.name),
                "check the mirror that micromamba uses, or use --compiler system");
  }
}

}  // namespace minictk::source::conda

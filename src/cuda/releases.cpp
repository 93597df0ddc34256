#include "minictk/cuda/releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "minictk/base/limits.hpp"
#include "minictk/base/text.hpp"
#include "minictk/cuda/architectures.hpp"

namespace minictk::cuda {
namespace {

struct Line {
  unsigned cuda_major;
  unsigned cuda_minor;
  unsigned last_patch;
  unsigned driver_branch;
};

// Only for mirrors with no listing and machines with no nvidia-smi: a newer release needs no row.
constexpr auto lines = std::to_array<Line>({
    {11, 4, 4, 470}, {11, 5, 2, 495}, {11, 6, 2, 510}, {11, 7, 1, 515}, {11, 8, 0, 520},
    {12, 0, 1, 525}, {12, 1, 1, 530}, {12, 2, 2, 535}, {12, 3, 2, 545}, {12, 4, 1, 550},
    {12, 5, 1, 555}, {12, 6, 3, 560}, {12, 8, 2, 570}, {12, 9, 2, 575}, {13, 0, 3, 580},
    {13, 1, 2, 590}, {13, 2, 2, 595}, {13, 3, 1, 610}, {13, 4, 3, 615}, {13, 5, 0, 620},
});

void sort_newest_first(Versions& versions) {
  std::ranges::sort(versions, std::greater<>());
  versions.erase(std::ranges::unique(versions).begin(), versions.end());
}

}  // namespace

std::string manifest_name(const Version& release) {
  return "redistrib_" + release.label() + ".json";
}

Versions scan_index(std::string_view page) {
  constexpr std::string_view opening = "redistrib_";
  Versions versions;
  for (auto at = page.find(opening); at != std::string_view::npos; at = page.find(opening)) {
    page.remove_prefix(at + opening.size());
    const auto near = page.substr(0, 64);
    const auto end = near.find(".json");
    if (end == std::string_view::npos) continue;
    if (auto version = Version::parse(near.substr(0, end))) versions.push_back(std::move(*version));
  }
  sort_newest_first(versions);
  // Each may cost a request.
  versions.resize(std::min(versions.size(), limits::listed_releases));
  return versions;
}

Versions known_cuda_releases() {
  Versions known;
  for (const auto& line : lines) {
    for (unsigned patch = 0; patch <= line.last_patch; ++patch)
      known.push_back(Version::of({line.cuda_major, line.cuda_minor, patch}));
  }
  std::erase_if(known, std::not_fn(is_usable_cuda));
  sort_newest_first(known);
  return known;
}

Versions guess_cuda_releases(const WantedRelease& wanted) {
  auto guesses = known_cuda_releases();
  // Old lines get late patches, and the line asked for may be newer than this program.
  for (const auto& line : lines)
    guesses.push_back(Version::of({line.cuda_major, line.cuda_minor, line.last_patch + 1}));
  for (unsigned patch = 0; wanted.start.size() == 2 && patch <= 5; ++patch)
    guesses.push_back(Version::of({wanted.start[0], wanted.start[1], patch}));
  std::erase_if(guesses, [&](const Version& guess) {
    return !wanted.accepts(guess) || !is_usable_cuda(guess);
  });
  sort_newest_first(guesses);
  return guesses;
}

bool is_usable_cuda(const Version& release) { return release >= Version::of({11, 4, 2}); }

void refuse_if_too_old(const WantedRelease& wanted) {
  if (wanted.start.size() == 0 || is_usable_cuda(wanted.start) ||
      Version::of({11, 4, 2}).begins_with(wanted.start))
    return;
  throw Error(
      ErrorKind::request,
      fmt::format(
          "CUDA {} is too old: NVIDIA publishes toolkit archives with checksums only from 11.4.2",
          wanted.text()),
      "use --cuda 11.4.2 or later");
}

Error no_such_release(const WantedRelease& wanted, const Versions& offered) {
  Strings neighbours;
  const auto older =
      std::ranges::find_if(offered, [&](const Version& v) { return v < wanted.start; });
  if (older != offered.end()) neighbours.push_back(older->label());
  if (older != offered.begin()) neighbours.push_back(std::prev(older)->label());
  const auto nearest = neighbours.empty() ? "" : "nearest: " + join(neighbours, " and ") + "; ";
  return {ErrorKind::request, "there is no CUDA release " + wanted.text(),
          nearest + "`minictk list releases --refresh` shows them all"};
}

std::optional<Version> newest_line_for_driver(unsigned driver_branch) {
  std::optional<Version> newest;
  for (const auto& line : lines) {
    if (line.driver_branch <= driver_branch)
      newest = Version::of({line.cuda_major, line.cuda_minor});
  }
  return newest;
}

std::optional<Version> last_line_for_gpu(unsigned architecture) {
  const auto newest = lines_for({architecture}).newest;
  return newest ? std::optional(std::max(*newest, Version::of({11, 8}))) : std::nullopt;
}

}  // namespace minictk::cuda

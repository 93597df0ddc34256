#include "minictk/install/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/os/files.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

using redist::Manifest;
using redist::Selection;
using redist::Version;
using Reach = Documents::Reach;

std::string cuda_pin(const redist::WantedRelease& wanted) { return "pins/cuda-" + wanted.text(); }

// A bucket that may not be listed answers 403 for a file that it lacks.
const Manifest* first_present(const redist::Versions& candidates, Documents& documents) {
  std::exception_ptr refusal;
  for (const auto& release : candidates) {
    try {
      if (const auto* manifest = documents.manifest_if_present("cuda", release)) return manifest;
    } catch (const net::Forbidden&) {
      refusal = std::current_exception();
    }
  }
  if (refusal) std::rethrow_exception(refusal);
  return nullptr;
}

void keep_held_archives(Selection& selection, const Selection& held) {
  for (auto& artifact : selection.artifacts) {
    const auto* pinned = held.find(artifact.label());
    if (pinned == nullptr || pinned->release != artifact.release ||
        pinned->listing.platform_key != artifact.listing.platform_key)
      continue;
    const auto reason = artifact.reason;
    artifact = *pinned;
    artifact.reason = reason;
  }
}

}  // namespace

std::optional<Version> Catalog::pinned(const std::string& name) const {
  return refresh_ ? std::nullopt : Version::parse(sources_.cache.recall(name).value_or(""));
}

const Manifest& Catalog::find_cuda(const redist::WantedRelease& wanted,
                                   Documents& documents) const {
  redist::refuse_if_too_old(wanted);
  const auto settled = wanted.is_exact() ? wanted.start : pinned(cuda_pin(wanted));
  if (const auto* manifest = settled && wanted.accepts(*settled)
                                 ? documents.manifest_if_present("cuda", *settled)
                                 : nullptr)
    return *manifest;

  const auto is_wanted = [&](const Version& release) {
    return wanted.accepts(release) && redist::is_usable_cuda(release);
  };
  const auto listed = documents.releases("cuda", wanted.is_latest(), is_wanted);
  auto candidates = listed.empty() ? redist::guess_cuda_releases(wanted) : listed;
  std::erase_if(candidates,
                [&](const Version& release) { return !is_wanted(release) || release == settled; });
  if (const auto* manifest = first_present(candidates, documents)) {
    if (!wanted.is_latest()) sources_.cache.remember(cuda_pin(wanted), manifest->release.label());
    return *manifest;
  }
  const auto offered = listed.empty() ? redist::known_cuda_releases() : listed;
  if (std::ranges::none_of(offered, is_wanted)) throw redist::no_such_release(wanted, offered);
  throw Error(ErrorKind::unavailable,
              fmt::format("no manifest of CUDA {} was found at {}", wanted.text(),
                          (sources_.mirrors.front() / "cuda/redist/").text()),
              "check the address; a mirror is the place that holds cuda/redist/");
}

std::optional<Manifest> Catalog::find_product(const redist::WantedProduct& wanted,
                                              const redist::Platform& platform, const Version& cuda,
                                              Documents& documents) const {
  const auto product = wanted.product->name();
  const auto pin = fmt::format("pins/{}-cuda{}-{}", wanted.text(), cuda[0], platform.name);
  const auto fits = [&](const Manifest* manifest) {
    return manifest != nullptr && wanted.find_in(*manifest, platform, cuda) != nullptr;
  };
  if (const auto release = pinned(pin)) {
    if (const auto* manifest = documents.manifest_if_present(product, *release); fits(manifest))
      return *manifest;
  }
  // With --skip-missing, a toolkit that goes without it must not ask again either.
  if (!refresh_ && sources_.cache.recall(pin) == "none") return std::nullopt;

  auto releases = documents.releases(product, false, [&](const Version& release) {
    return !wanted.candidates({release}, cuda).empty();
  });
  if (releases.empty() && wanted.version.size() < 3) {
    throw Error(
        ErrorKind::unavailable,
        fmt::format("{} has no list of releases",
                    (sources_.mirrors.front() / (product + "/redist/")).text()),
        fmt::format("check that the mirror holds {0}, or name a release whole, as {0}@X.Y.Z",
                    product));
  }
  if (releases.empty()) releases.push_back(wanted.version);
  for (const auto& release : wanted.candidates(releases, cuda)) {
    const auto* manifest = documents.manifest_if_present(product, release);
    if (fits(manifest)) {
      sources_.cache.remember(pin, release.label());
      return *manifest;
    }
    if (manifest != nullptr && redist::predates(*manifest, cuda)) break;
  }
  sources_.cache.remember(pin, "none");
  return std::nullopt;
}

Selection Catalog::resolve(const redist::Request& request, const Selection* held,
                           Documents documents) {
  const bool keeps_release = held != nullptr && request.cuda.accepts(held->cuda);
  const auto& cuda =
      find_cuda(keeps_release ? redist::WantedRelease{held->cuda} : request.cuda, documents);
  auto selection = redist::resolve(
      request, cuda, [&](const redist::WantedProduct& wanted, const redist::Platform& platform) {
        auto manifest = held != nullptr ? held->manifest_of(wanted.product->name()) : Manifest();
        return wanted.find_in(manifest, platform, cuda.release) != nullptr
                   ? std::optional(std::move(manifest))
                   : find_product(wanted, platform, cuda.release, documents);
      });
  if (held != nullptr) keep_held_archives(selection, *held);
  has_used_cached_manifest_ = documents.has_used_cache();
  return selection;
}

// A cached toolkit can answer with no manifest: after a restore, or when only part of a cache came
// back.
std::optional<Selection> Catalog::from_cached_toolkit(const redist::Request& request,
                                                      bool any_release) const {
  const auto pin = pinned(cuda_pin(request.cuda));
  std::optional<Selection> newest;
  for (const auto& name : refresh_ ? Strings() : os::list_folder(sources_.cache.toolkits())) {
    const auto toolkit = toolkit::Toolkit::open(sources_.cache.toolkits() / name);
    if (!toolkit) continue;
    const bool is_meant = pin ? toolkit->selection.cuda == *pin
                              : request.cuda.is_exact() || any_release ||
                                    (toolkit->is_from_bundle() && !request.cuda.is_latest());
    auto answer = is_meant ? redist::resolve_as(request, toolkit->selection) : std::nullopt;
    if (answer && (!newest || answer->cuda > newest->cuda)) newest = std::move(answer);
  }
  if (newest && !pin && !request.cuda.is_exact() && !request.cuda.is_latest())
    sources_.cache.remember(cuda_pin(request.cuda), newest->cuda.label());
  return newest;
}

Selection Catalog::select(const redist::Request& request, const Selection* held) {
  if (refresh_) return resolve(request, held, documents());
  try {
    return resolve(request, held, {sources_, Reach::cache_only});
  } catch (const Documents::NotCached&) {
    if (auto cached = held == nullptr ? from_cached_toolkit(request, false) : std::nullopt)
      return std::move(*cached);
  } catch (const redist::NotInManifest&) {
    // The cached manifest may be that of a mirror that has grown since, or of a smaller one.
    const auto verdict = std::current_exception();
    try {
      return resolve(request, held, {sources_, Reach::mirrors_only});
    } catch (const Error&) {
      std::rethrow_exception(verdict);
    }
  }
  try {
    return resolve(request, held, documents());
  } catch (const Error& error) {
    auto cached = error.kind() == ErrorKind::unavailable && held == nullptr
                      ? from_cached_toolkit(request, true)
                      : std::nullopt;
    if (!cached) throw;
    sources_.progress.warn(
        fmt::format("{}; making do with the cached CUDA {}", error.what(), cached->cuda.label()));
    return std::move(*cached);
  }
}

std::optional<Selection> Catalog::select_again(const redist::Request& request,
                                               const Selection& earlier, const Selection* held) {
  auto exact = request;
  exact.cuda = {earlier.cuda};
  try {
    auto fresh = resolve(exact, held, {sources_, Reach::mirrors_only});
    const auto path_of = [](const redist::Artifact& artifact) { return artifact.listing.path; };
    const bool is_same =
        fresh.key() == earlier.key() &&
        std::ranges::equal(fresh.artifacts, earlier.artifacts, {}, path_of, path_of) &&
        std::ranges::equal(fresh.artifacts, earlier.artifacts, {}, &redist::Artifact::size,
                           &redist::Artifact::size);
    return is_same ? std::nullopt : std::optional(std::move(fresh));
  } catch (const Error& error) {
    sources_.progress.detail(error.what());
    return std::nullopt;
  }
}

Manifest Catalog::cuda_manifest(const redist::WantedRelease& wanted) {
  auto source = documents();
  return find_cuda(wanted, source);
}

redist::Versions Catalog::releases(const std::string& product) {
  auto source = documents();
  auto found = source.releases(product, true, [](const Version&) { return true; });
  if (product == "cuda") {
    const bool has_listing = !found.empty();
    if (!has_listing) found = redist::guess_cuda_releases({});
    std::erase_if(found, [&](const Version& release) {
      return !redist::is_usable_cuda(release) ||
             (!has_listing && source.manifest_if_present(product, release) == nullptr);
    });
  }
  if (!found.empty()) return found;
  throw Error(
      ErrorKind::unavailable,
      "no release was found at " + (sources_.mirrors.front() / (product + "/redist/")).text(),
      "check the mirror's address");
}

}  // namespace minictk::install

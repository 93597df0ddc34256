#include "minictk/install/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "minictk/os/filesystem.hpp"
#include "minictk/store/entry.hpp"
#include "minictk/toolkit/toolkit.hpp"

namespace minictk::install {
namespace {

using cuda::Manifest;
using cuda::Selection;
using cuda::Version;
using Reach = Documents::Reach;

std::string cuda_pin(const cuda::WantedRelease& wanted) { return "pins/cuda-" + wanted.text(); }

// A bucket that may not be listed answers 403 for a file that it lacks.
const Manifest* first_present(const cuda::Versions& candidates, Documents& documents) {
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
        pinned->info.platform_key != artifact.info.platform_key)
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

void Catalog::pin(const std::string& name, const std::string& label) const {
  if (may_pin_) sources_.cache.remember(name, label);
}

const Manifest& Catalog::find_cuda(const cuda::WantedRelease& wanted, Documents& documents) const {
  cuda::refuse_if_too_old(wanted);
  const auto settled = wanted.is_exact() ? wanted.start : pinned(cuda_pin(wanted));
  if (const auto* manifest = settled && wanted.accepts(*settled)
                                 ? documents.manifest_if_present("cuda", *settled)
                                 : nullptr)
    return *manifest;

  const auto is_wanted = [&](const Version& release) {
    return wanted.accepts(release) && cuda::is_usable_cuda(release);
  };
  const auto listed = documents.releases("cuda", wanted.is_latest(), is_wanted);
  auto candidates = listed.empty() ? cuda::guess_cuda_releases(wanted) : listed;
  std::erase_if(candidates,
                [&](const Version& release) { return !is_wanted(release) || release == settled; });
  if (const auto* manifest = first_present(candidates, documents)) {
    if (!wanted.is_latest()) pin(cuda_pin(wanted), manifest->release.label());
    return *manifest;
  }
  const auto offered = listed.empty() ? cuda::known_cuda_releases() : listed;
  if (std::ranges::none_of(offered, is_wanted)) throw cuda::no_such_release(wanted, offered);
  throw Error(ErrorKind::unavailable,
              fmt::format("no manifest of CUDA {} was found at {}", wanted.text(),
                          (sources_.mirrors.front() / "cuda/redist/").text()),
              "check the address; a mirror is the place that holds cuda/redist/");
}

std::optional<Manifest> Catalog::find_product(const cuda::WantedProduct& wanted,
                                              const cuda::Platform& platform, const Version& cuda,
                                              Documents& documents) const {
  const auto product = wanted.product->name();
  const auto pin_name = fmt::format("pins/{}-cuda{}-{}", wanted.text(), cuda[0], platform.name);
  const auto fits = [&](const Manifest* manifest) {
    return manifest != nullptr && wanted.find_in(*manifest, platform, cuda) != nullptr;
  };
  if (const auto release = pinned(pin_name)) {
    if (const auto* manifest = documents.manifest_if_present(product, *release); fits(manifest))
      return *manifest;
  }
  // With --skip-missing, a toolkit that goes without it must not ask again either.
  if (documents.may_use_cache() && sources_.cache.recall(pin_name) == "none") return std::nullopt;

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
      pin(pin_name, release.label());
      return *manifest;
    }
    if (manifest != nullptr && cuda::predates(*manifest, cuda)) break;
  }
  pin(pin_name, "none");
  return std::nullopt;
}

Selection Catalog::resolve(const cuda::Request& request, const Selection* held,
                           Documents documents) {
  const bool keeps_release = held != nullptr && request.cuda.accepts(held->cuda);
  const auto& cuda =
      find_cuda(keeps_release ? cuda::WantedRelease{held->cuda} : request.cuda, documents);
  auto selection = cuda::resolve(
      request, cuda, [&](const cuda::WantedProduct& wanted, const cuda::Platform& platform) {
        auto manifest = held != nullptr ? held->manifest_of(wanted.product->name()) : Manifest();
        return wanted.find_in(manifest, platform, cuda.release) != nullptr
                   ? std::optional(std::move(manifest))
                   : find_product(wanted, platform, cuda.release, documents);
      });
  if (held != nullptr) keep_held_archives(selection, *held);
  has_used_cached_manifest_ = documents.has_used_cache();
  has_resolved_ = true;
  return selection;
}

// A cached toolkit can answer with no manifest: after a restore, or when only part of a cache came
// back.
std::optional<Selection> Catalog::from_cached_toolkit(const cuda::Request& request,
                                                      bool any_release) const {
  const auto settled = pinned(cuda_pin(request.cuda));
  std::optional<Selection> newest;
  for (const auto& name : refresh_ ? Strings() : os::list_folder(sources_.cache.toolkits())) {
    const auto toolkit = toolkit::Toolkit::open(sources_.cache.toolkits() / name);
    if (!toolkit) continue;
    const bool is_meant =
        any_release || (settled ? toolkit->selection.cuda == *settled
                                : request.cuda.is_exact() ||
                                      (toolkit->is_from_bundle() && !request.cuda.is_latest()));
    auto answer = is_meant ? cuda::resolve_as(request, toolkit->selection) : std::nullopt;
    if (answer && (!newest || answer->cuda > newest->cuda)) newest = std::move(answer);
  }
  if (newest && !settled && !request.cuda.is_exact() && !request.cuda.is_latest())
    pin(cuda_pin(request.cuda), newest->cuda.label());
  return newest;
}

bool Catalog::is_stored(const Selection& selection) const {
  return os::exists(sources_.cache.toolkits() / selection.key()) ||
         std::ranges::all_of(selection.artifacts, [&](const cuda::Artifact& artifact) {
           return store::find_entry(sources_.cache, artifact.sha256, selection.subset).has_value();
         });
}

Selection Catalog::select_cheaply(const cuda::Request& request, const Selection* held) {
  if (refresh_) return resolve(request, held, documents());
  const auto cached_toolkit = [&](bool any_release) {
    return held == nullptr ? from_cached_toolkit(request, any_release) : std::nullopt;
  };
  try {
    const auto selection = resolve(request, held, {sources_, Reach::cache_only});
    const bool can_be_had =
        sources_.client.can_reach(sources_.mirrors.front()) || is_stored(selection);
    return can_be_had ? selection : cached_toolkit(true).value_or(selection);
  } catch (const Documents::NotCached&) {
    if (auto cached = cached_toolkit(false)) return std::move(*cached);
  }
  try {
    return resolve(request, held, documents());
  } catch (const Error& error) {
    auto cached = error.kind() == ErrorKind::unavailable ? cached_toolkit(true) : std::nullopt;
    if (!cached) throw;
    sources_.progress.warn(
        fmt::format("{}; making do with the cached CUDA {}", error.what(), cached->cuda.label()));
    return std::move(*cached);
  }
}

std::optional<Selection> Catalog::ask_every_mirror(const cuda::Request& request,
                                                   const Selection* held) {
  try {
    return resolve(request, held, {sources_, Reach::every_mirror});
  } catch (const Error& error) {
    sources_.progress.detail(error.what());
    return std::nullopt;
  }
}

// What a manifest lacks may be on a later mirror, or on one that has grown since it was cached.
Selection Catalog::select(const cuda::Request& request, const Selection* held) {
  try {
    const auto selection = select_cheaply(request, held);
    const bool may_have_more =
        !selection.absent.empty() && has_resolved_ && !documents().has_heard_all(selection.cuda);
    return may_have_more ? ask_every_mirror(request, held).value_or(selection) : selection;
  } catch (const cuda::NotInManifest&) {
    auto selection = ask_every_mirror(request, held);
    if (!selection) throw;
    return std::move(*selection);
  }
}

std::optional<Selection> Catalog::select_again(const cuda::Request& request,
                                               const Selection& earlier, const Selection* held) {
  auto exact = request;
  exact.cuda = {earlier.cuda};
  try {
    auto fresh = resolve(exact, held, {sources_, Reach::mirrors_only});
    const auto path_of = [](const cuda::Artifact& artifact) { return artifact.info.path; };
    const bool is_same =
        fresh.key() == earlier.key() &&
        std::ranges::equal(fresh.artifacts, earlier.artifacts, {}, path_of, path_of) &&
        std::ranges::equal(fresh.artifacts, earlier.artifacts, {}, &cuda::Artifact::size,
                           &cuda::Artifact::size);
    return is_same ? std::nullopt : std::optional(std::move(fresh));
  } catch (const Error& error) {
    sources_.progress.detail(error.what());
    return std::nullopt;
  }
}

Manifest Catalog::cuda_manifest(const cuda::WantedRelease& wanted) {
  auto source = documents();
  return find_cuda(wanted, source);
}

cuda::Versions Catalog::releases(const std::string& product) {
  auto source = documents();
  auto found = source.releases(product, true, [](const Version&) { return true; });
  if (product == "cuda") {
    const bool has_listing = !found.empty();
    if (!has_listing) found = cuda::guess_cuda_releases({});
    std::erase_if(found, [&](const Version& release) {
      return !cuda::is_usable_cuda(release) ||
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

#include "minictk/source/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace minictk::source {
namespace {

using cuda::Manifest;
using cuda::Tree;
using cuda::Version;

std::string cuda_memo(const cuda::WantedRelease& wanted) {
  return "pins/cuda-" + wanted.id() + (wanted.driver_line ? "-for-driver" : "");
}

std::string product_memo(const cuda::WantedProduct& wanted, const cuda::Platform& platform,
                         const Version& cuda) {
  return fmt::format("pins/{}-cuda{}-{}", wanted.text(), cuda[0], platform.name);
}

void warn_of_other_cuda(const std::string& product, const Version& release, Progress& progress) {
  progress.warn(
      fmt::format("the archive of {} {} is not the one that its manifest lists, but likely that "
                  "for another CUDA; seeking an older release",
                  product, release.label()));
}

// A bucket that may not be listed answers 403 for a file that it lacks.
std::optional<Manifest> first_present(const Index& index, const cuda::Versions& candidates,
                                      Reach reach) {
  std::exception_ptr refusal;
  for (const auto& release : candidates) {
    try {
      if (auto manifest = index.manifest("cuda", release, reach)) return manifest;
    } catch (const net::Forbidden&) {
      refusal = std::current_exception();
    }
  }
  if (refusal) std::rethrow_exception(refusal);
  return std::nullopt;
}

cuda::Resolution resolve_with_pins(const cuda::Request& request, const cuda::Manifests& manifests,
                                   const Tree* pins) {
  auto resolution = cuda::resolve(request, manifests);
  for (auto& artifact : resolution.tree.artifacts) {
    const auto* pinned = pins != nullptr ? pins->find(artifact.label()) : nullptr;
    if (pinned == nullptr || pinned->is_installed() || artifact.is_installed() ||
        pinned->release != artifact.release || pinned->platform_key != artifact.platform_key)
      continue;
    if (pinned->sha256 == artifact.sha256 && pinned->as_listed().path == artifact.as_listed().path)
      continue;
    auto kept = *pinned;
    kept.reason = artifact.reason;
    kept.keeps_library = artifact.keeps_library;
    artifact = std::move(kept);
  }
  return resolution;
}

}  // namespace

std::optional<Version> Catalog::remembered_release(const std::string& name) const {
  if (!may_use_cache()) return std::nullopt;
  return Version::parse(cache_.recall(index_.source_memo(name)).value_or(""));
}

void Catalog::remember_release(const std::string& name, const std::string& label) const {
  if (freshness_ != Freshness::fresh) cache_.remember(index_.source_memo(name), label);
}

std::optional<Version> Catalog::settled(const cuda::WantedRelease& wanted) const {
  if (wanted.is_exact()) return wanted.start;
  if (wanted.is_latest()) {
    const auto recent = index_.recent_releases("cuda");
    return recent.empty() || !may_use_cache() ? std::nullopt : std::optional(recent.front());
  }
  auto release = remembered_release(cuda_memo(wanted));
  if (release && wanted.accepts(*release)) return release;
  if (!wanted.driver_line) return std::nullopt;

  // What it meant with no driver to ask still holds if the driver runs it, as does what `driver`
  // meant.
  auto unbounded = wanted;
  unbounded.driver_line.reset();
  for (const auto& other :
       {unbounded, cuda::WantedRelease{.start = {}, .newest_line = wanted.driver_line}}) {
    auto earlier = remembered_release(cuda_memo(other));
    if (!earlier || !wanted.accepts(*earlier) || !other.accepts(*earlier)) continue;
    settle(wanted, *earlier);
    return earlier;
  }
  return std::nullopt;
}

bool Catalog::knows_manifest(const cuda::WantedRelease& wanted) const {
  const auto release = may_use_cache() ? settled(wanted) : std::nullopt;
  return release && index_.recall_manifest("cuda", *release);
}

void Catalog::settle(const cuda::WantedRelease& wanted, const Version& release) const {
  if (!wanted.is_exact() && !wanted.is_latest())
    remember_release(cuda_memo(wanted), release.label());
}

Manifest Catalog::find_cuda(const cuda::WantedRelease& wanted, Reach reach) const {
  cuda::refuse_if_too_old(wanted);
  const auto is_wanted = [&](const Version& release) {
    return wanted.accepts(release) && cuda::is_usable_cuda(release);
  };
  const auto meant = settled(wanted);
  if (meant && is_wanted(*meant)) {
    if (auto manifest = index_.manifest("cuda", *meant, reach)) return std::move(*manifest);
  }
  const auto listed = index_.releases("cuda", is_wanted, reach);
  const bool must_guess = listed.empty() && !index_.source().row().lists_everything;
  auto candidates = must_guess ? cuda::guess_cuda_releases(wanted) : listed;
  std::erase_if(candidates,
                [&](const Version& release) { return !is_wanted(release) || release == meant; });
  if (auto manifest = first_present(index_, candidates, reach)) {
    settle(wanted, manifest->release);
    return std::move(*manifest);
  }
  const auto offered = must_guess ? cuda::known_cuda_releases() : listed;
  if (std::ranges::none_of(offered, is_wanted)) throw index_.source().no_such_cuda(wanted, offered);
  throw Error(ErrorKind::unavailable,
              fmt::format("no manifest of CUDA {} was found at {}", wanted.text(),
                          index_.source().place_of("cuda")),
              "check the address; a mirror is the place that holds cuda/redist/");
}

// One byte tells whether a path that two CUDA majors share holds the other's archive.
bool Catalog::has_stated_size(const Manifest& manifest, const cuda::ArchiveInfo& info) const {
  if (!manifest.release.cuda_major()) return true;
  try {
    const auto artifact = cuda::Artifact::check(info, manifest.product, manifest.release);
    const auto size =
        mirrors_.client().size_of(mirrors_.urls().front() / artifact.path_on_mirror());
    if (size == 0 || size == artifact.size) return true;
  } catch (const Error&) {
    return true;
  }
  warn_of_other_cuda(manifest.product, manifest.release, mirrors_.progress());
  return false;
}

bool Catalog::rule_out(const std::vector<Tree>& trees, const Sha256& archive) const {
  for (const auto& tree : trees) {
    const auto found = std::ranges::find(tree.artifacts, archive, &cuda::Artifact::sha256);
    if (found == tree.artifacts.end() || found->locked || !found->release.cuda_major() ||
        contains(ruled_out_, archive.hex()))
      continue;
    warn_of_other_cuda(found->product, found->release, mirrors_.progress());
    ruled_out_.push_back(archive.hex());
    return true;
  }
  return false;
}

std::optional<Manifest> Catalog::find_product(const cuda::WantedProduct& wanted,
                                              const cuda::Platform& platform, const Version& cuda,
                                              Reach reach) const {
  const auto product = wanted.product->name();
  const auto memo_name = product_memo(wanted, platform, cuda);
  const auto fits = [&](const std::optional<Manifest>& manifest) {
    const auto* info = manifest ? wanted.find_in(*manifest, platform, cuda) : nullptr;
    return info != nullptr && !contains(ruled_out_, lower_case(info->sha256));
  };
  if (const auto release = remembered_release(memo_name)) {
    if (auto manifest = index_.manifest(product, *release, reach); fits(manifest)) return manifest;
  }
  // With --skip-missing, a toolkit that goes without it must not ask again either.
  if (reach == Reach::cache_first && cache_.recall(index_.memo(memo_name))) return std::nullopt;

  const auto may_have_it = [&](const Version& release) {
    return !wanted.candidates({release}, cuda).empty();
  };
  auto releases = index_.releases(product, may_have_it, reach);
  if (releases.empty() && !index_.source().row().lists_everything && wanted.version.size() < 3) {
    throw Error(
        ErrorKind::unavailable, index_.source().place_of(product) + " has no list of releases",
        fmt::format("check that the mirror holds {0}, or name a release whole, as {0}@X.Y.Z",
                    product));
  }
  if (releases.empty()) releases.push_back(wanted.version);
  for (const auto& release : wanted.candidates(releases, cuda)) {
    auto manifest = index_.manifest(product, release, reach);
    if (manifest && fits(manifest) &&
        (wanted.version.size() >= 3 ||
         has_stated_size(*manifest, *wanted.find_in(*manifest, platform, cuda)))) {
      remember_release(memo_name, release.label());
      return manifest;
    }
    if (manifest && index_.source().row().has_every_build && cuda::predates(*manifest, cuda)) break;
  }
  if (ruled_out_.empty() && freshness_ != Freshness::fresh)
    cache_.remember(index_.memo(memo_name), "none");
  return std::nullopt;
}

cuda::Resolution Catalog::from_manifests(const cuda::Request& request, const Tree* pins,
                                         Reach reach) const {
  cuda::Manifests manifests{find_cuda(request.cuda, reach)};
  if (pins != nullptr) manifests.products = pins->product_manifests();
  const auto platform = request.target.value_or(request.platform);
  for (const auto& wanted : cuda::wanted_products(request, manifests.cuda)) {
    if (manifests.find(wanted, platform) != nullptr) continue;
    if (auto manifest = find_product(wanted, platform, manifests.cuda.release, reach))
      manifests.products.push_back(std::move(*manifest));
  }
  return resolve_with_pins(request, manifests, pins);
}

std::optional<Tree> Catalog::recall(const cuda::Request& request, const Tree* pins) const {
  const auto release = settled(request.cuda);
  auto cuda =
      release && ruled_out_.empty() ? index_.recall_manifest("cuda", *release) : std::nullopt;
  if (!cuda) return std::nullopt;
  cuda::Manifests manifests{std::move(*cuda)};
  if (pins != nullptr) manifests.products = pins->product_manifests();
  const auto platform = request.target.value_or(request.platform);
  for (const auto& wanted : cuda::wanted_products(request, manifests.cuda)) {
    const auto meant = remembered_release(product_memo(wanted, platform, manifests.cuda.release));
    if (!meant) continue;
    if (auto manifest = index_.recall_manifest(wanted.product->name(), *meant))
      manifests.products.push_back(std::move(*manifest));
  }
  auto [tree, miss] = resolve_with_pins(request, manifests, pins);
  return miss ? std::nullopt : std::optional(std::move(tree));
}

// What a manifest lacks may be on a later mirror, or on one that has grown since it was cached.
Tree Catalog::select(const cuda::Request& request, const Tree* pins) const {
  auto [tree, miss] = from_manifests(request, pins, usual_reach());
  if (!miss && (tree.absent.empty() || index_.has_heard_all(tree.version))) return tree;
  try {
    auto wider = from_manifests(request, pins, Reach::every_mirror);
    if (!wider.miss) return wider.tree;
  } catch (const Error& error) {
    mirrors_.progress().detail(error.what());
  }
  if (miss) throw Error(*miss);
  return tree;
}

void Catalog::read_again(const Tree& tree) const {
  std::set<std::pair<std::string, Version>> manifests;
  for (const auto& artifact : tree.artifacts) manifests.emplace(artifact.product, artifact.release);
  try {
    for (const auto& [product, release] : manifests)
      index_.manifest(product, release, Reach::every_mirror);
  } catch (const Error& error) {
    mirrors_.progress().detail(error.what());
  }
}

cuda::Versions Catalog::releases(const std::string& product) const {
  auto found = may_use_cache() ? index_.recent_releases(product) : cuda::Versions();
  if (found.empty())
    found = index_.releases(product, [](const Version&) { return true; }, usual_reach());
  if (product == "cuda") {
    const bool has_listing = !found.empty();
    if (!has_listing) found = cuda::guess_cuda_releases({});
    std::erase_if(found, [&](const Version& release) {
      return !cuda::is_usable_cuda(release) ||
             (!has_listing && !index_.manifest(product, release, usual_reach()));
    });
  }
  if (found.empty()) throw index_.source().no_release_of(product);
  return found;
}

}  // namespace minictk::source

#include "minictk/cuda/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

struct Wish {
  std::string name;
  std::string reason;
  bool for_target = false;

  bool is_named_by_user() const { return reason == "requested"; }
};

// Breadth first, so that what the user named keeps that as its reason.
class Resolver {
 public:
  Resolver(const Request& request, const Manifest& manifest, const ProductLookup& lookup)
      : request_(request),
        manifest_(manifest),
        lookup_(lookup),
        selection_{manifest.release, request.platform, request.target,
                   request.slim ? Subset::slim : Subset::all,
                   request.patch_glibc && !request.platform.is_windows()} {
    for (const auto& name : manifest.names()) offered_.emplace_back(name, stem_of(name));
  }

  Selection run() {
    auto named = request_.components;
    named.insert(named.end(), request_.with.begin(), request_.with.end());
    // cudnn@9.9 goes before cudnn@9, which it satisfies.
    std::ranges::stable_sort(named, std::greater<>(), [](const std::string& name) {
      return std::ranges::count(name, '.') + std::ranges::count(name, '@');
    });
    for (const auto& name : named) wish_for(name, "requested");
    for (const auto& name : request_.components.empty() ? default_components() : Strings())
      wish_for(name, "default");
    for (; !wishes_.empty(); wishes_.pop_front()) grant(wishes_.front());
    if (selection_.artifacts.empty() && request_.components.empty()) {
      throw NotInManifest(fmt::format("CUDA {} has none of the default components for {}",
                                      cuda().label(), request_.platform.name),
                          list_hint(request_.platform));
    }
    std::ranges::sort(selection_.artifacts, {}, &Artifact::label);
    selection_.absent.assign(absent_.begin(), absent_.end());
    return selection_;
  }

 private:
  const Version& cuda() const { return manifest_.release; }
  const Platform& platform_of(const Wish& wish) const {
    return wish.for_target && request_.target ? *request_.target : request_.platform;
  }

  std::string list_hint(const Platform& platform) const {
    return fmt::format("`minictk list components --cuda {} --platform {}` shows what there is",
                       cuda().label(), platform.name);
  }

  // In a cross toolkit the tools are this machine's, and everything else is the target's.
  void wish_for(const std::string& name, const std::string& reason) {
    const auto stem = stem_of(name);
    const auto members = offered_name(name) ? Strings() : group_members(stem);
    for (const auto& member : members) wish_for(member, "part of " + name);
    if (!members.empty()) return;
    const auto* component = find_component(stem);
    const bool is_tool = component != nullptr && component->kind == Component::Kind::tool;
    wishes_.push_back({name, reason, request_.target && !is_tool});
    if (request_.target && stem == "nvcc" && !request_.no_deps)
      wishes_.push_back({"cudart", "needed by cuda_nvcc", true});
  }

  std::optional<std::string> offered_name(const std::string& name) const {
    const auto stem = stem_of(name);
    std::optional<std::string> found;
    for (const auto& [offered, offered_stem] : offered_) {
      if (lower_case(offered) == name) return offered;
      if (offered_stem == stem && !found) found = offered;
    }
    return found;
  }

  void grant(const Wish& wish) {
    const bool has_version = contains(wish.name, "@");
    if (const auto product = WantedProduct::parse(wish.name);
        product && (has_version || !offered_name(wish.name))) {
      grant_product(wish, *product);
      return;
    }
    if (has_version) {
      throw Error(ErrorKind::request,
                  in_quotes(wish.name) + " cannot take a version: only products such as cudnn can",
                  "--cuda decides the version of the toolkit's own components");
    }
    const auto& platform = platform_of(wish);
    auto name = offered_name(wish.name);
    auto stem = stem_of(wish.name);
    if (!name && find_component(stem) == nullptr) refuse_unknown(wish.name);
    if (!name || manifest_.find(*name, platform, cuda()) == nullptr) {
      const auto holder = holder_of(stem, cuda(), platform);
      if (!holder) return;
      if (*holder != stem) name = offered_name(*holder);
      stem = *holder;
    }
    if (const auto* info = name ? manifest_.find(*name, platform, cuda()) : nullptr) {
      add(wish, Artifact::check(*info, manifest_.product, cuda()), find_component(stem));
    } else {
      lack(wish, stem,
           fmt::format("CUDA {} has no {} for {}", cuda().label(), name.value_or(wish.name),
                       platform.name),
           list_hint(platform));
    }
  }

  void grant_product(const Wish& wish, const WantedProduct& wanted) {
    const auto& platform = platform_of(wish);
    if (wanted.find_in(selection_.manifest_of(wanted.product->name()), platform, cuda()) != nullptr)
      return;
    const auto manifest = lookup_(wanted, platform);
    const auto* info = manifest ? wanted.find_in(*manifest, platform, cuda()) : nullptr;
    if (!manifest || info == nullptr) {
      lack(wish, wanted.text(),
           fmt::format("no release of {} is built for CUDA {} on {}", wanted.text(), cuda()[0],
                       platform.name),
           fmt::format("name one that does not say which CUDA it is for as {0}@X.Y (`minictk list "
                       "releases {0}`)",
                       wanted.product->name()));
      return;
    }
    add(wish, Artifact::check(*info, manifest->product, manifest->release),
        &wanted.product->component);
  }

  void add(const Wish& wish, Artifact artifact, const Component* component) {
    artifact.for_target = wish.for_target;
    artifact.reason = wish.reason;
    if (const auto* earlier = selection_.find(artifact.label())) {
      if (earlier->sha256 == artifact.sha256) return;
      throw Error(ErrorKind::request,
                  fmt::format("{} is asked for as both {} and {}", artifact.name(),
                              earlier->info.version, artifact.info.version),
                  "name one version of it");
    }
    if (component != nullptr && !request_.no_deps) {
      for (const auto& needed : split(component->needs, " ")) {
        // The target's nvcc is fetched only for its crt/ headers.
        if (wish.for_target && needed == "nvvm") continue;
        wishes_.push_back({needed, "needed by " + artifact.name(), wish.for_target});
      }
    }
    selection_.artifacts.push_back(std::move(artifact));
  }

  void lack(const Wish& wish, const std::string& stem, const std::string& message,
            const std::string& hint) {
    if (wish.is_named_by_user() && !request_.skip_missing)
      throw NotInManifest(message, hint + "; --skip-missing goes on without it");
    absent_.insert(wish.for_target ? stem + "-target" : stem);
  }

  [[noreturn]] void refuse_unknown(const std::string& name) const {
    if (const auto why = why_not_a_component(stem_of(name))) {
      throw Error(ErrorKind::request,
                  fmt::format("{} is no toolkit component: {}", in_quotes(name), *why),
                  "take it off the list");
    }
    Strings stems;
    for (const auto& offered : offered_) stems.push_back(offered.second);
    for (const auto& component : known_components()) stems.emplace_back(component.stem);
    for (const auto& product : known_products()) stems.push_back(product.name());
    const auto meant = closest_match(stem_of(name), stems);
    throw Error(ErrorKind::request, "unknown component " + in_quotes(name),
                (meant ? "did you mean '" + *meant + "'? " : "") + list_hint(request_.platform));
  }

  const Request& request_;
  const Manifest& manifest_;
  const ProductLookup& lookup_;
  Selection selection_;
  // Each of the manifest's names, with its stem.
  std::vector<std::pair<std::string, std::string>> offered_;
  std::deque<Wish> wishes_;
  std::set<std::string> absent_;
};

}  // namespace

void require_platform(const Manifest& cuda, const Platform& platform) {
  if (cuda.has_platform(platform, cuda.release)) return;
  throw NotInManifest(
      fmt::format("CUDA {} has no archives for {}", cuda.release.label(), platform.name),
      "choose another release or platform");
}

Selection resolve(const Request& request, const Manifest& cuda, const ProductLookup& lookup) {
  require_platform(cuda, request.platform);
  if (request.target) require_platform(cuda, *request.target);
  return Resolver(request, cuda, lookup).run();
}

std::optional<Selection> resolve_within(const Request& request, const Selection& known) {
  if (!request.cuda.accepts(known.cuda) || request.platform != known.platform ||
      request.target != known.target)
    return std::nullopt;
  const ProductLookup lookup = [&](const WantedProduct& wanted, const Platform&) {
    return known.manifest_of(wanted.product->name());
  };
  try {
    auto answer = Resolver(request, known.manifest_of("cuda"), lookup).run();
    const bool lacks_nothing = std::ranges::all_of(
        answer.absent, [&](const std::string& name) { return contains(known.absent, name); });
    if (lacks_nothing && answer.patch_glibc == known.patch_glibc &&
        holds(known.subset, answer.subset))
      return answer;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Selection> resolve_as(const Request& request, const Selection& known) {
  auto answer = resolve_within(request, known);
  return answer && answer->key() == known.key() ? answer : std::nullopt;
}

}  // namespace minictk::cuda

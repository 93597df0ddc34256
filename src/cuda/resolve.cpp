#include "minictk/cuda/resolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "minictk/cuda/availability.hpp"
#include "minictk/cuda/installed.hpp"
#include "minictk/cuda/misses.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/on_demand.hpp"

namespace minictk::cuda {
namespace {

using Why = Reason::Kind;

struct Need {
  std::string name;
  Reason reason;
  bool for_target = false;
};

// Breadth first, so that what the user named keeps that as its reason.
class Resolver {
 public:
  using Needs = std::set<std::pair<std::string, std::string>>;

  // `waived` are needs that are not followed, each after what has it.

  Resolver(const Request& request, const Manifests& manifests, Needs waived = {})
      : request_(request),
        manifests_(manifests),
        manifest_(manifests.cuda),
        misses_(request, manifests.cuda),
        waived_(std::move(waived)),
        left_out_(left_out_by(request)),
        installed_(installed_stems(request)),
        tree_{.version = manifest_.release,
              .platform = request.platform,
              .target = request.target,
              .source = request.source,
              .subset = request.subset,
              .patch_glibc = request.patch_glibc && !request.platform.is_windows(),
              .is_on_demand = request.is_on_demand} {
    for (const auto& name : manifest_.names()) offered_.emplace_back(name, stem_of(name));
  }

  Resolution run() {
    for (const auto& name : request_.without) {
      const auto stem = stem_of(name);
      const bool is_known = offered_name(name) || find_component(stem) != nullptr ||
                            !group_members(stem).empty() || WantedProduct::parse(name);
      if (!is_known) record_unknown(name);
    }
    for (const auto& name : named_in(request_)) ask_for(name, reason_for_naming(name));
    // The wheels' headers include the runtime's.
    if (!installed_.empty() && !request_.no_deps && !stems_of(request_.components).contains("nvcc"))
      ask_for("cudart", {Why::requested});
    if (request_.components.empty()) {
      for (const auto& name : default_components()) ask_for(name, {Why::by_default});
    }
    for (; !needs_.empty(); needs_.pop_front()) meet(needs_.front());
    if (request_.is_on_demand) prepare_for_demand();
    if (tree_.artifacts.empty() && request_.components.empty()) record_miss(misses_.no_defaults());
    std::ranges::sort(tree_.artifacts, {}, &Artifact::label);
    tree_.absent.assign(absent_.begin(), absent_.end());
    return {with_installed(tree_, request_), miss_};
  }

 private:
  const Version& cuda() const { return manifest_.release; }

  void prepare_for_demand() {
    for (const auto& stem : taken_unasked(request_.source)) ask_for(stem, {Why::by_default});
    for (; !needs_.empty(); needs_.pop_front()) meet(needs_.front());
    for (auto& artifact : tree_.artifacts) artifact = without_real_library(std::move(artifact));
    for (const auto& stem : offered_libraries()) {
      // A product is looked up only once a program loads it.
      const bool may_exist = find_component(stem) == nullptr || offered_name(stem);
      if (may_exist && !left_out_.contains(stem) && !installed_.contains(stem))
        tree_.offers.push_back(stem);
    }
  }
  const Platform& platform_of(const Need& need) const {
    return need.for_target && request_.target ? *request_.target : request_.platform;
  }

  Reason reason_for_naming(const std::string& name) const {
    const auto place = request_.detected.find(name);
    if (place == request_.detected.end()) return {Why::requested};
    return {place->second.empty() ? Why::by_default : Why::detected, place->second};
  }

  bool is_followed(std::string_view owner, const std::string& stem) const {
    return !waived_.contains({std::string(owner), stem});
  }

  // In a cross toolkit the tools are this machine's, and everything else is the target's.
  void ask_for(const std::string& name, const Reason& reason) {
    const auto stem = stem_of(name);
    // conda's cuda-version is only a bound on the release.
    if (stem == "version") return;
    const auto members = offered_name(name) ? Strings() : group_members(stem);
    for (const auto& member : members) {
      if (is_followed(stem, member)) ask_for(member, {Why::part_of, name});
    }
    if (!members.empty()) return;
    const auto* component = find_component(stem);
    const bool is_tool = component != nullptr && component->kind == Component::Kind::tool;
    needs_.push_back({name, reason, request_.target && !is_tool});
    // What nvcc builds loads the runtime, also where nvcc's own needs are not followed.
    const bool runs_elsewhere = request_.target || !row_of(request_.subset).is_for_builds;
    if (stem == "nvcc" && runs_elsewhere && !request_.no_deps)
      needs_.push_back({"cudart", {Why::needed_by, "cuda_nvcc"}, request_.target.has_value()});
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

  bool is_needed_to_run(const Need& need) const {
    const auto stem = stem_of(need.name);
    // Few programs load libNVVM, which would bring all of CUDA 12's nvcc.
    if (stem == "nvvm")
      return need.reason.kind == Why::requested || need.reason.kind == Why::detected;
    return is_of_use_in(request_.subset, stem);
  }

  bool brings_in(const Need& need, const Artifact& artifact, const std::string& needed) const {
    // The target's nvcc is fetched only for its crt/ headers.
    if (need.for_target && needed == "nvvm") return false;
    const auto& kept = row_of(tree_.subset_of(artifact));
    if (kept.has_stubs) return is_needed_by_a_stub(needed, request_.source);
    // No CUDA library loads libcudart.so. So run-only adds it only to what the user has named,
    // where no scan has shown what the program loads.
    const bool is_examined =
        need.reason.kind == Why::detected || need.reason.kind == Why::needed_by;
    return kept.is_for_builds || needed != "cudart" || !is_examined;
  }

  void meet(const Need& need) {
    if (const auto stem = component_stem(need.name);
        left_out_.contains(stem) || installed_.contains(stem))
      return;
    if (!row_of(request_.subset).is_for_builds && !is_needed_to_run(need)) return;
    if (const auto product = product_named(need.name, manifest_)) {
      meet_with_product(need, *product);
      return;
    }
    if (contains(need.name, "@")) {
      throw Error(ErrorKind::request,
                  in_quotes(need.name) + " cannot take a version: only products such as cudnn can",
                  "--cuda decides the version of the toolkit's own components");
    }
    const auto& platform = platform_of(need);
    auto name = offered_name(need.name);
    auto stem = stem_of(need.name);
    const auto* component = find_component(stem);
    if (!name && component == nullptr) {
      if (request_.skip_missing && why_not_a_component(stem))
        absent_.insert(stem);
      else
        record_unknown(need.name);
      return;
    }
    if (!name || manifest_.find(*name, platform, cuda()) == nullptr) {
      const auto carrier = shipped_in(stem, cuda(), platform, request_.source);
      if (!carrier || !is_followed(stem, *carrier)) return;
      // Before 11.8, nvprof's archive has cuda_profiler_api.h. That needs none of nvprof's needs.
      if (*carrier != "nvprof") component = find_component(*carrier);
      if (*carrier != stem) name = offered_name(*carrier);
      stem = *carrier;
    }
    if (const auto* info = name ? manifest_.find(*name, platform, cuda()) : nullptr) {
      add(need, Artifact::check(*info, manifest_.product, cuda()), component);
    } else {
      go_without(need, stem, misses_.no_component(stem, name.value_or(need.name), platform));
    }
  }

  void meet_with_product(const Need& need, const WantedProduct& wanted) {
    const auto& platform = platform_of(need);
    if (wanted.find_in(tree_.manifest_of(wanted.product->name()), platform, cuda()) != nullptr)
      return;
    const auto* manifest = manifests_.find(wanted, platform);
    if (manifest == nullptr) {
      go_without(need, wanted.text(), misses_.no_product(wanted, platform));
      return;
    }
    const auto* info = wanted.find_in(*manifest, platform, cuda());
    add(need, Artifact::check(*info, manifest->product, manifest->release),
        &wanted.product->component);
  }

  void add(const Need& need, Artifact artifact, const Component* component) {
    artifact.for_target = need.for_target;
    artifact.reason = need.reason;
    if (const auto* earlier = tree_.find(artifact.label())) {
      if (earlier->sha256 == artifact.sha256) return;
      throw Error(ErrorKind::request,
                  fmt::format("{} is asked for as both {} and {}", artifact.name, earlier->version,
                              artifact.version),
                  "name one version of it");
    }
    if (component != nullptr && !request_.no_deps) {
      for (const auto& needed : needs_of(*component, cuda())) {
        if (brings_in(need, artifact, needed) && is_followed(component->stem, needed))
          needs_.push_back({needed, {Why::needed_by, artifact.name}, need.for_target});
      }
    }
    tree_.artifacts.push_back(std::move(artifact));
  }

  void go_without(const Need& need, const std::string& stem, const Error& error) {
    // Source files may use a library that this platform never had. That is no error.
    const bool is_vital =
        need.reason.kind == Why::requested ||
        (need.reason.kind == Why::detected && is_published(stem, platform_of(need), cuda()));
    if (is_vital && !request_.skip_missing)
      record_miss(
          {error.kind(), error.what(), error.hint() + "; --skip-missing goes on without it"});
    absent_.insert(need.for_target ? stem + "-target" : stem);
  }

  void record_miss(const Error& error) {
    if (!miss_) miss_.emplace(error);
  }

  void record_unknown(const std::string& name) {
    if (miss_) return;
    refuse_if_no_mirror_has(name);
    record_miss(misses_.unknown(name));
  }

  const Request& request_;
  const Manifests& manifests_;
  const Manifest& manifest_;
  Misses misses_;
  Needs waived_;
  std::set<std::string> left_out_;
  std::set<std::string> installed_;
  Tree tree_;
  // Each of the manifest's names, with its stem.
  std::vector<std::pair<std::string, std::string>> offered_;
  std::deque<Need> needs_;
  std::set<std::string> absent_;
  std::optional<Error> miss_;
};

Strings downloads_of(const Tree& tree) {
  Strings labels;
  for (const auto& artifact : tree.artifacts) {
    if (!artifact.is_installed()) labels.push_back(artifact.label());
  }
  return labels;
}

}  // namespace

const Manifest* Manifests::find(const WantedProduct& wanted, const Platform& platform) const {
  for (const auto& manifest : products) {
    if (wanted.find_in(manifest, platform, cuda.release) != nullptr) return &manifest;
  }
  return nullptr;
}

Resolution resolve(const Request& request, const Manifests& manifests) {
  if (const auto platform = absent_platform(request, manifests.cuda))
    return {{}, no_such_platform(manifests.cuda.release, *platform)};
  return Resolver(request, manifests).run();
}

std::optional<Tree> resolve_within(const Request& request, const Tree& known) {
  // Beside torch, every subset comes to the same archives.
  const bool has_subset =
      includes(known.subset, request.subset) || (request.beside_torch && known.is_beside_torch);
  if (known.kind != TreeKind::cuda || !request.cuda.accepts(known.version) ||
      request.platform != known.platform || request.target != known.target ||
      request.source != known.source || !has_subset || request.is_on_demand != known.is_on_demand)
    return std::nullopt;
  const Manifests manifests{known.manifest_of("cuda"), known.product_manifests()};
  const auto was_absent = [&](const std::string& name) { return contains(known.absent, name); };
  auto [answer, miss] = Resolver(request, manifests, known.later_needs).run();
  if (miss || !std::ranges::all_of(answer.absent, was_absent) ||
      answer.patch_glibc != known.patch_glibc)
    return std::nullopt;
  answer.offers = known.offers;
  return std::move(answer);
}

std::optional<Tree> resolve_as(const Request& request, const Tree& known) {
  auto answer = resolve_within(request, known);
  if (!answer) return std::nullopt;
  // The wheels may be other ones by now.
  const bool is_all = request.beside_torch ? downloads_of(*answer) == downloads_of(known)
                                           : answer->key() == known.key();
  return is_all ? answer : std::nullopt;
}

}  // namespace minictk::cuda

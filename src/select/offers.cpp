#include "minictk/select/offers.hpp"

#include <fmt/format.h>

#include "minictk/cuda/misses.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/select/cached.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/fallback.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::select {
namespace {

std::optional<toolkit::Toolkit> toolkit_at_hand(Context& context) {
  auto located = locate(context, Intent::mention);
  return located.is_there() ? std::optional(std::move(located.toolkit)) : std::nullopt;
}

const source::Catalog& catalog_of(Context& context, const Decision& decision) {
  return context.sources().catalog(decision.source(), decision.platform);
}

std::string component_in_release(Context& context, const std::string& stem) {
  const auto& decision = context.decision();
  if (cuda::WantedProduct::parse(stem) || decision.asked.is_empty() || !decision.spec.cuda)
    return stem;
  cuda::Tree tree;
  with_a_source_to_list(
      context, decision,
      [&](const Decision& narrowed) {
        const cuda::Request request{.cuda = request_for(narrowed, narrowed.platform).cuda,
                                    .platform = narrowed.platform,
                                    .source = narrowed.source(),
                                    .components = {stem},
                                    .no_deps = true};
        tree = select_cached_first(context, request, nullptr);
      },
      [&](const Decision& narrowed) {
        return catalog_of(context, narrowed)
            .knows_manifest(request_for(narrowed, narrowed.platform).cuda);
      });
  if (!tree.artifacts.empty()) return tree.artifacts.front().name;
  throw Error(
      ErrorKind::request,
      fmt::format("it belongs to {}, which is newer than CUDA {}", stem, tree.version.label()),
      "choose a later release");
}

// A list of releases needs no project, so one that cannot be read does not stop it.
Decision decision_for_listing(Context& context) {
  auto facts = context.facts_without_files();
  try {
    const auto project = context.read_facts(context.lock_path());
    facts.file.spec.source = project.file.spec.source;
    facts.lock = project.lock;
  } catch (const Error& error) {
    context.progress().warn(error.what());
  }
  auto decision = decide(std::move(facts));
  decision.spec = {};
  return decision;
}

// With nothing named, the release and the source are those of the toolkit in use.
cuda::Manifest manifest_to_list(Context& context, const std::optional<toolkit::Toolkit>& present) {
  auto decision = context.decision();
  const bool means_present = present && names_no_toolkit(decision);
  const auto release = means_present ? cuda::WantedRelease{present->tree.version}
                                     : request_for(decision, decision.platform).cuda;
  if (present && !decision.asked.source && (means_present || decision.sources.size() > 1))
    decision.sources = {present->tree.source};
  cuda::Manifest manifest;
  with_a_source_to_list(
      context, decision,
      [&](const Decision& narrowed) {
        manifest = catalog_of(context, narrowed).cuda_manifest(release);
      },
      [&](const Decision& narrowed) {
        return catalog_of(context, narrowed).knows_manifest(release);
      });
  return manifest;
}

bool has_that_release(const cuda::Tree& tree, const std::string& stem, const std::string& name) {
  const auto product = cuda::WantedProduct::parse(name);
  if (!product) return tree.has(stem);
  return std::ranges::any_of(tree.artifacts, [&](const cuda::Artifact& artifact) {
    return cuda::stem_of(artifact.name) == stem && cuda::Version::parse(artifact.version)
                                                       .value_or(cuda::Version())
                                                       .begins_with(product->version);
  });
}

std::string obstacle_to(const std::string& file, const std::string& stem, Subset subset,
                        const std::optional<toolkit::Toolkit>& present, bool is_present) {
  const auto major = cuda::cuda_major_of(file);
  if (major && (!present || present->tree.version[0] != *major))
    return fmt::format("{0} belongs to CUDA {1}; use --cuda {1} --with {2}", file, *major, stem);
  if (toolkit::is_left_out_by(subset, file, stem))
    return fmt::format("--{} leaves out {}; fetch {} {}", row_of(subset).name, file, stem,
                       how_to_switch_off(subset));
  if (!present || !is_present) return "";

  const auto root = os::native(present->root);
  return fmt::format("{} is there already, in {}; `minictk doctor` looks for why a build misses it",
                     stem, root);
}

}  // namespace

cuda::Versions list_releases(Context& context, const std::string& name) {
  const auto wanted = cuda::WantedProduct::parse(name);
  if (name == "cuda" || wanted) {
    cuda::Versions releases;
    const auto product = wanted ? wanted->product->name() : name;
    with_a_source_to_list(
        context, decision_for_listing(context),
        [&](const Decision& decision) {
          releases = catalog_of(context, decision).releases(product);
        },
        [&](const Decision& decision) {
          return catalog_of(context, decision).knows_releases(product);
        });
    return releases;
  }
  Strings names{"cuda"};
  for (const auto& product : cuda::known_products()) names.push_back(product.name());
  throw Error(ErrorKind::request, "unknown product " + in_quotes(name),
              "the products are " + join(names, ", "));
}

OfferedComponents list_components(Context& context) {
  auto present = toolkit_at_hand(context);
  const auto& platform = context.decision().platform;
  const auto manifest = manifest_to_list(context, present);
  if (!manifest.has_platform(platform, manifest.release))
    throw cuda::no_such_platform(manifest.release, platform);

  if (present && (present->tree.version != manifest.release || present->tree.platform != platform))
    present.reset();
  OfferedComponents offered{manifest.release, platform};
  for (const auto& name : manifest.names()) {
    const auto* info = manifest.find(name, platform, manifest.release);
    if (info == nullptr || has_control_character(name + info->version)) continue;
    const auto* known = cuda::find_component(cuda::stem_of(name));
    offered.components.push_back({.name = name,
                                  .version = info->version,
                                  .size = parse_number(info->size).value_or(0),
                                  .is_present = present && present->tree.find(name) != nullptr,
                                  .summary = std::string(known != nullptr ? known->summary : "")});
  }
  return offered;
}

std::vector<Provider> find_providers(Context& context, const Strings& files) {
  context.detect_only_if_asked();
  const auto present = toolkit_at_hand(context);
  auto subset = context.decision().subset;
  if (subset == Subset::all && present) subset = present->tree.subset;
  // Its shared libraries arrive by themselves, and --with brings the rest.
  const bool is_on_demand = present ? present->tree.is_on_demand : context.decision().is_on_demand;
  if (is_on_demand) subset = Subset::all;

  std::vector<Provider> providers;
  for (const auto& file : files) {
    const auto stem = cuda::provider_of(file);
    if (!stem) continue;
    const auto to_name = cuda::provider_with_release(file).value_or(*stem);
    const bool lacks_static = is_on_demand && toolkit::is_left_out_by(Subset::slim, file, *stem);
    const bool is_present =
        present && !lacks_static && has_that_release(present->tree, *stem, to_name);
    providers.push_back({.file = file,
                         .to_name = to_name,
                         .component = component_in_release(context, *stem),
                         .is_present = is_present,
                         .obstacle = obstacle_to(file, *stem, subset, present, is_present)});
  }
  return providers;
}

}  // namespace minictk::select

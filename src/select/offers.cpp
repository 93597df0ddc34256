#include "minictk/select/offers.hpp"

#include <fmt/format.h>

#include "minictk/cuda/names.hpp"
#include "minictk/cuda/provides.hpp"
#include "minictk/select/cached.hpp"
#include "minictk/select/choose.hpp"
#include "minictk/select/locate.hpp"
#include "minictk/toolkit/subsets.hpp"

namespace minictk::select {
namespace {

std::string component_in_release(Context& context, const std::string& stem) {
  const auto& decision = context.decision();
  if (cuda::WantedProduct::parse(stem) || decision.asked.is_empty() || decision.spec.cuda.empty())
    return stem;
  const cuda::Request request{.cuda = request_for(decision, decision.platform).cuda,
                              .platform = decision.platform,
                              .source = decision.source,
                              .components = {stem},
                              .no_deps = true};
  const auto selection = select_cached_first(context, request, nullptr);
  if (!selection.artifacts.empty()) return selection.artifacts.front().name();
  throw Error(
      ErrorKind::request,
      fmt::format("it belongs to {}, which is newer than CUDA {}", stem, selection.cuda.label()),
      "choose a later release");
}

// A list of releases needs no project, so one that cannot be read does not stop it.
cuda::Source source_for_listing(Context& context) {
  auto source = context.settings().source;
  try {
    if (source.empty()) source = project::ProjectFile::read_beside(context.lock_path()).spec.source;
  } catch (const Error& error) {
    context.progress().warn(error.what());
  }
  return cuda::parse_source(source);
}

std::string obstacle_to(const std::string& file, const std::string& stem, Subset subset,
                        const std::optional<toolkit::Toolkit>& present) {
  const auto major = cuda::cuda_major_of(file);
  if (major && (!present || present->selection.cuda[0] != *major))
    return fmt::format("{0} belongs to CUDA {1}; use --cuda {1} --with {2}", file, *major, stem);
  if (toolkit::is_left_out_by(subset, file, stem))
    return fmt::format("--{} leaves out {}; fetch {} {}", row_of(subset).name, file, stem,
                       how_to_switch_off(subset));
  if (!present || !present->selection.has(stem)) return "";

  const auto root = os::native(present->root);
  if (stem == "cccl" && present->selection.cuda[0] >= 13)
    return fmt::format(
        "cccl is there already, in {}/include/cccl, which only nvcc and pkg-config add", root);
  return fmt::format("{} is there already, in {}; `minictk doctor` looks for why a build misses it",
                     stem, root);
}

}  // namespace

cuda::Versions list_releases(Context& context, const std::string& name) {
  const auto& catalog = context.catalog(source_for_listing(context), context.machine());
  if (name == "cuda") return catalog.releases(name);
  if (const auto wanted = cuda::WantedProduct::parse(name))
    return catalog.releases(wanted->product->name());
  Strings names{"cuda"};
  for (const auto& product : cuda::known_products()) names.push_back(product.name());
  throw Error(ErrorKind::request, "unknown product " + in_quotes(name),
              "the products are " + join(names, ", "));
}

OfferedComponents list_components(Context& context) {
  const auto& platform = context.decision().platform;
  const auto request = request_for(context.decision(), platform);
  const auto manifest = context.catalog(request.source, platform).cuda_manifest(request.cuda);
  if (!manifest.has_platform(platform, manifest.release))
    throw cuda::no_such_platform(manifest.release, platform);

  auto present = find_present(context);
  if (present &&
      (present->selection.cuda != manifest.release || present->selection.platform != platform))
    present.reset();
  OfferedComponents offered{manifest.release, platform};
  for (const auto& name : manifest.names()) {
    const auto* info = manifest.find(name, platform, manifest.release);
    if (info == nullptr || has_control_character(name + info->version)) continue;
    const auto* known = cuda::find_component(cuda::stem_of(name));
    offered.components.push_back({.name = name,
                                  .version = info->version,
                                  .size = parse_number(info->size).value_or(0),
                                  .is_present = present && present->selection.find(name) != nullptr,
                                  .summary = std::string(known != nullptr ? known->summary : "")});
  }
  return offered;
}

std::vector<Provider> find_providers(Context& context, const Strings& files) {
  auto subset = context.decision().subset;
  const auto present = find_present(context);
  if (subset == Subset::all && present) subset = present->selection.subset;

  std::vector<Provider> providers;
  for (const auto& file : files) {
    const auto stem = cuda::provider_of(file);
    if (!stem) continue;
    providers.push_back({.file = file,
                         .stem = *stem,
                         .component = component_in_release(context, *stem),
                         .is_present = present && present->selection.has(*stem),
                         .obstacle = obstacle_to(file, *stem, subset, present)});
  }
  return providers;
}

}  // namespace minictk::select

#include "minictk/cuda/on_demand.hpp"

#include <algorithm>
#include <array>

#include "minictk/cuda/components.hpp"
#include "minictk/cuda/names.hpp"
#include "minictk/cuda/products.hpp"
#include "minictk/cuda/request.hpp"

namespace minictk::cuda {
namespace {

constexpr auto made_stubs = std::to_array<MadeStub>({
    {"cufile", "cuFile", "cufile", 0},
    {"cupti", "cupti", "cupti"},
    {"nvjitlink", "nvJitLink", "nvJitLink"},
});

constexpr auto headers_mark = "_dev";

const MadeStub* row_for(const Artifact& artifact) {
  if (!std::holds_alternative<CondaPackages>(artifact.origin)) return nullptr;
  for (const auto& row : made_stubs) {
    if (row.stem == stem_of(artifact.name)) return &row;
  }
  return nullptr;
}

}  // namespace

const Strings& offered_libraries() {
  static const auto stems = split(
      "cublas cufft cufile cupti curand cusolver cusparse npp nvfatbin nvjitlink nvjpeg nvrtc "
      "cudnn nccl",
      " ");
  return stems;
}

bool can_arrive(const std::string& name) {
  return contains(offered_libraries(), component_stem(name));
}

bool is_offered_or_product(const std::string& name) {
  return can_arrive(name) || WantedProduct::parse(name);
}

Strings libraries_to_watch(const Tree& tree, const Strings& without) {
  const auto left_out = stems_of(without);
  auto stems = offered_libraries();
  std::erase_if(stems, [&](const std::string& stem) {
    const auto is_its_wheel = [&](const Artifact& one) {
      return one.is_installed() && one.stem() == stem;
    };
    return !contains(tree.offers, stem) &&
           (left_out.contains(stem) || std::ranges::any_of(tree.artifacts, is_its_wheel));
  });
  return stems;
}

Strings taken_unasked(SourceName source) {
  Strings stems{"cuobjdump", "cuxxfilt", "nvdisasm", "nvprune"};
  // Otherwise a library's headers cost 50 MB, or its whole archive.
  if (!source_row(source).ships_stubs_apart) return stems;
  stems.insert(stems.end(), {"nvml", "nvtx", "profiler_api"});
  std::ranges::copy_if(offered_libraries(), std::back_inserter(stems),
                       [](const std::string& stem) { return find_component(stem) != nullptr; });
  return stems;
}

Artifact without_real_library(Artifact artifact) {
  if (row_for(artifact) == nullptr || stub_made_for(artifact) != nullptr) return artifact;
  auto info = artifact.as_listed();
  info.name += headers_mark;
  info.set_packages({info.packages.front()});
  auto headers = Artifact::check(info, artifact.product, artifact.release);
  headers.reason = artifact.reason;
  return headers;
}

const MadeStub* stub_made_for(const Artifact& artifact) {
  return artifact.name.ends_with(headers_mark) ? row_for(artifact) : nullptr;
}

}  // namespace minictk::cuda

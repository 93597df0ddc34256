#include "minictk/cuda/components.hpp"

#include <algorithm>
#include <array>

#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

constexpr auto library = Component::Kind::library;
constexpr auto tool = Component::Kind::tool;

// clang-format off
constexpr auto components = std::to_array<Component>({
    {"nvcc", tool, "cudart cccl crt nvvm",
     "nvcc ptxas nvlink fatbinary cudafe++ bin2c fatbinary_section.h"},
    {"nvvm", tool, "", "cicc nvvm.h libnvvm libdevice*"},
    {"crt", library, "", "crt/*"},
    {"cudart", library, "cccl crt",
     "libcudart libcudadevrt libcuda cuda.h cuda_* cudatypedefs.h cudagl* cudaegl* cudavdpau* "
     "cucomplex.h cooperative_groups* driver_* device_* vector_* texture_* surface_* host_* "
     "sm_* math_* mma.h builtin_types.h library_types.h channel_descriptor.h common_functions.h "
     "nvfunctional"},
    {"cccl", library, "", "thrust/* cub/* cuda/* nv/* cccl/*"},
    {"culibos", library, "", "libculibos"},
    {"nvptxcompiler", library, "", "nvptxcompiler.h libnvptxcompiler"},
    {"nvrtc", library, "", "nvrtc.h libnvrtc*"},
    {"nvjitlink", library, "", "nvjitlink.h libnvjitlink"},
    {"nvfatbin", library, "", "nvfatbin.h libnvfatbin"},
    {"profiler_api", library, "", "cuda_profiler_api.h cudaprofiler.h"},
    {"cublas", library, "cudart culibos", "cublas* libcublas* nvblas.h libnvblas"},
    {"cufft", library, "cudart culibos", "cufft* libcufft* cudalibxt.h"},
    {"curand", library, "cudart culibos", "curand* libcurand"},
    {"cusparse", library, "cudart culibos nvjitlink", "cusparse* libcusparse"},
    {"cusolver", library, "cudart culibos cublas cusparse nvjitlink", "cusolver* libcusolver*"},
    {"npp", library, "cudart culibos", "npp* libnpp*"},
    {"nvjpeg", library, "cudart culibos", "nvjpeg.h libnvjpeg"},
    {"cufile", library, "cudart", "cufile.h libcufile* gdscheck*"},
    {"cudla", library, "cudart", "cudla* libcudla"},
    {"cupti", library, "",
     "cupti* libcupti nvperf* libnvperf* libcheckpoint libpcsamplingutil cuda_stdint.h"},
    {"nvml", library, "", "nvml.h libnvml libnvidia-ml"},
    {"nvtx", library, "", "nvtx3/* nvtoolsext* libnvtoolsext libnvtx3interop"},
    {"opencl", library, "", "cl/* libopencl"},
    {"compat"},
    {"sandbox"},
    {"cuobjclient"},
    {"cuobjdump", tool, "", "cuobjdump"},
    {"nvdisasm", tool, "", "nvdisasm"},
    {"nvprune", tool, "", "nvprune"},
    {"cuxxfilt", tool, "", "cu++filt nv_decode.h libcufilt"},
    {"gdb", tool, "", "cuda-gdb*"},
    {"sanitizer_api", tool, "", "compute-sanitizer sanitizer* libsanitizer*"},
    {"memcheck", tool, "", "cuda-memcheck"},
    {"nvprof", tool, "", "nvprof"},
    {"nvvp", tool, "", "nvvp"},
    {"ctadvisor", tool, "", "ctadvisor"},
    {"tileiras", tool, "nvcc nvvm nvjitlink", "tileiras"},
    {"nsight_compute", tool, "", "ncu ncu-ui"},
    {"nsight_systems", tool, "", "nsys nsys-ui"},
    {"nsight", tool},
    {"nsight_nvtx", tool},
    {"nsight_vse", tool},
    {"visual_studio_integration", tool},
    {"documentation", tool},
    {"demo_suite", tool, "", "devicequery bandwidthtest"},
    {"nvvm_samples", tool},
});

constexpr auto groups = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"compiler", "nvcc cuobjdump cuxxfilt nvprune"},
    {"minimal_build", "compiler profiler_api"},
    {"libraries", "nvrtc nvjitlink profiler_api cublas cufft curand cusolver cusparse npp nvjpeg"},
    {"command_line", "cupti gdb nvdisasm nvtx sanitizer_api"},
    {"visual", "nsight_compute nsight_systems"},
    {"tools", "command_line visual"},
    {"toolkit", "compiler libraries command_line nvml"},
});

// Whatever is added to a released row of the two tables above is added here too.
constexpr auto later_additions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"tileiras", "nvcc nvvm nvjitlink"},
});
// clang-format on

constexpr std::string_view with_stubs =
    "cublas cufft curand cusolver cusparse npp nvfatbin nvjitlink nvjpeg nvml nvrtc";
constexpr std::string_view without_stubs = "cupti cufile cudla cuobjclient nvtx opencl";

struct Newcomer {
  std::string_view stem;
  unsigned cuda_major;
  unsigned cuda_minor;
  std::string_view split_from;
};

constexpr auto newcomers = std::to_array<Newcomer>({
    {"profiler_api", 11, 8, ""},
    {"nvjitlink", 12, 0, ""},
    {"crt", 13, 0, "nvcc"},
    {"nvvm", 13, 0, "nvcc"},
    {"nvptxcompiler", 13, 0, "nvcc"},
    {"culibos", 13, 0, "cudart"},
});

}  // namespace

std::span<const Component> known_components() { return components; }

const Component* find_component(std::string_view stem) {
  const auto found = std::ranges::find(known_components(), stem, &Component::stem);
  return found == known_components().end() ? nullptr : &*found;
}

Strings default_components() {
  return {"nvcc",      "cudart", "nvrtc", "profiler_api",  "cccl",
          "nvjitlink", "crt",    "nvvm",  "nvptxcompiler", "culibos"};
}

Strings group_members(std::string_view stem) {
  for (const auto& [name, members] : groups) {
    if (name == stem) return split(members, " ");
  }
  return {};
}

bool is_later_addition(std::string_view owner, std::string_view stem) {
  return std::ranges::any_of(later_additions, [&](const auto& row) {
    const auto& [row_owner, added] = row;
    return row_owner == owner && contains(split(added, " "), stem);
  });
}

std::optional<std::string_view> why_not_a_component(std::string_view stem) {
  if (stem == "display_driver")
    return "it is the GPU driver, which belongs to the system; building needs none";
  if (stem == "occupancy_calculator") return "it is a spreadsheet that only NVIDIA's installer has";
  return std::nullopt;
}

bool is_only_linked(const Artifact& artifact) {
  const auto stem = stem_of(artifact.name());
  const auto* component = find_component(stem);
  if (component == nullptr) return artifact.product != "cuda" || artifact.name().starts_with("lib");
  return component->kind == library && stem != "cudart";
}

bool is_known_to_have_stub(const Artifact& artifact) {
  return contains(split(with_stubs, " "), stem_of(artifact.name()));
}

bool is_known_to_lack_stub(const Artifact& artifact) {
  return artifact.product != "cuda" ||
         contains(split(without_stubs, " "), stem_of(artifact.name()));
}

std::optional<std::string> holder_of(const std::string& stem, const Version& cuda,
                                     const Platform& platform) {
  if (stem == "culibos" && platform.is_windows()) return "cudart";
  for (const auto& newcomer : newcomers) {
    if (newcomer.stem != stem || cuda >= Version::of({newcomer.cuda_major, newcomer.cuda_minor}))
      continue;
    return newcomer.split_from.empty() ? std::nullopt
                                       : std::optional(std::string(newcomer.split_from));
  }
  return stem;
}

}  // namespace minictk::cuda

#include "minictk/cuda/components.hpp"

#include <algorithm>
#include <array>

#include "minictk/cuda/names.hpp"

namespace minictk::cuda {
namespace {

constexpr auto library = Component::Kind::library;
constexpr auto tool = Component::Kind::tool;

// Whatever is added to a released row of these two is added to `later_additions` too.
// clang-format off
constexpr auto components = std::to_array<Component>({
    {"nvcc", "The compiler", tool, "cudart cccl crt nvvm"},
    {"nvvm", "The compiler's back end, and libdevice", tool},
    {"crt", "Headers that the compiler and the runtime share"},
    {"cudart", "The runtime, cuda.h and the driver's stub", library, "cccl crt"},
    {"cccl", "Thrust, CUB and libcu++"},
    {"culibos", "What the static libraries need"},
    {"nvptxcompiler", "Compiles PTX at run time"},
    {"nvrtc", "Compiles CUDA C++ at run time"},
    {"nvjitlink", "Links device code at run time"},
    {"nvfatbin", "Makes fatbins at run time"},
    {"profiler_api", "cuda_profiler_api.h", library, "cudart"},
    {"cublas", "Dense linear algebra", library, "cudart culibos"},
    {"cufft", "Fourier transforms", library, "cudart culibos"},
    {"curand", "Random numbers", library, "cudart culibos"},
    {"cusparse", "Sparse matrices", library, "cudart culibos nvjitlink"},
    {"cusolver", "Dense and sparse solvers", library, "cudart culibos cublas cusparse nvjitlink"},
    {"npp", "Image and signal processing", library, "cudart culibos"},
    {"nvjpeg", "JPEG decoding and encoding", library, "cudart culibos"},
    {"cufile", "GPUDirect Storage", library, "cudart"},
    {"cudla", "Jetson's deep learning accelerator", library, "cudart"},
    {"cupti", "The interface for profilers", library, "cudart"},
    {"nvml", "Monitoring GPUs: the header and a stub"},
    {"nvtx", "Annotations for profilers"},
    {"opencl", "OpenCL's headers and loader"},
    {"compat", "A newer user-space driver for an older kernel one"},
    {"sandbox", "Finds the driver's files for containers"},
    {"cuobjclient", "GPUDirect for object storage", library, "cufile"},
    {"cuobjdump", "Shows the device code in a binary", tool, "nvdisasm"},
    {"nvdisasm", "Disassembles a cubin", tool},
    {"nvprune", "Strips unwanted architectures from a library", tool},
    {"cuxxfilt", "Demangles names", tool},
    {"gdb", "The debugger", tool},
    {"sanitizer_api", "compute-sanitizer, which finds memory errors and races", tool},
    {"memcheck", "The memory checker before compute-sanitizer", tool},
    {"nvprof", "The profiler before Nsight", tool, "cupti"},
    {"nvvp", "nvprof's graphical front end", tool, "nvprof nvdisasm"},
    {"ctadvisor", "Explains compile times", tool},
    {"tileiras", "The compiler for Tile IR", tool, "nvcc nvvm nvjitlink"},
    {"nsight_compute", "ncu, the profiler for kernels", tool},
    {"nsight_systems", "nsys, the profiler for whole programs", tool},
    {"nsight", "Plug-ins for Eclipse", tool},
    {"nsight_nvtx", "NVTX's installer for Windows", tool},
    {"nsight_vse", "Nsight for Visual Studio", tool},
    {"visual_studio_integration", "MSBuild's rules for .cu files", tool},
    {"documentation", "Release notes and licences", tool},
    {"demo_suite", "Prebuilt samples, such as deviceQuery", tool},
    {"nvvm_samples", "Samples for libNVVM", tool},
});

constexpr auto groups = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"compiler", "nvcc cuobjdump cuxxfilt nvprune ctadvisor tileiras"},
    {"minimal_build", "compiler profiler_api"},
    {"libraries", "nvrtc nvjitlink profiler_api cublas cufft curand cusolver cusparse npp nvjpeg "
                  "cufile cuobjclient nvfatbin opencl"},
    {"command_line", "cupti gdb nvdisasm nvtx sanitizer_api nvprof"},
    {"visual", "nsight_compute nsight_systems nvvp"},
    {"tools", "command_line visual cufile"},
    {"toolkit", "compiler libraries command_line nvml"},
    {"torch", "nvcc cublas cusparse cusolver"},
});

// clang-format on

constexpr std::string_view with_stubs =
    "cublas cufft curand cusolver cusparse npp nvfatbin nvjitlink nvjpeg nvml nvrtc";
// Of the components that are no tools. NVML's library is the driver's.
constexpr std::string_view without_shared_library =
    "cccl crt culibos nvml nvptxcompiler profiler_api";
constexpr std::string_view without_stubs = "cupti cufile cudla cuobjclient nvtx opencl";

struct Newcomer {
  std::string_view stem;
  unsigned cuda_major;
  unsigned cuda_minor;
  std::string_view split_from;
};

constexpr auto newcomers = std::to_array<Newcomer>({
    {"profiler_api", 11, 8, "nvprof"},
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

Strings needs_of(const Component& component, const Version& cuda) {
  auto needs = split(component.needs, " ");
  if (component.stem == "cufft" && cuda >= Version::of({12, 4})) needs.emplace_back("nvjitlink");
  const bool loads_nvrtc = cuda >= Version::of({13, 3}) || (cuda[0] == 12 && cuda[1] <= 1);
  if (component.stem == "cublas" && loads_nvrtc) needs.emplace_back("nvrtc");
  return needs;
}

bool is_vital_to(std::string_view owner, std::string_view need) {
  // Only a static library is linked with the first. The others are loaded or run on demand.
  if (need == "culibos" || need == "nvrtc" || need == "nvdisasm") return false;
  return owner != "cufft" || need != "nvjitlink";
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

std::optional<std::string_view> why_not_a_component(std::string_view stem) {
  if (stem == "display_driver")
    return "it is the GPU driver, which belongs to the system; building needs none";
  if (stem == "occupancy_calculator") return "it is a spreadsheet that only NVIDIA's installer has";
  return std::nullopt;
}

Artifact::Role role_of(const std::string& name, bool is_product) {
  const auto stem = stem_of(name);
  if (stem == "cudart") return Artifact::Role::runtime;
  const auto* component = find_component(stem);
  const bool is_library =
      component != nullptr ? component->kind == library : is_product || name.starts_with("lib");
  return is_library ? Artifact::Role::library : Artifact::Role::tool;
}

Subset subset_for(Artifact::Role role, Subset subset) {
  const auto& row = row_of(subset);
  return row.has_stubs && role != Artifact::Role::library ? row.parent : subset;
}

bool is_of_use_in(Subset subset, const std::string& stem) {
  if (row_of(subset).is_for_builds || stem == "nvvm") return true;
  const auto* component = find_component(stem);
  if (component != nullptr && component->kind == tool) return false;
  return !contains(split(without_shared_library, " "), stem);
}

std::optional<Subset> wider_subset_for(const std::string& stem, Subset subset, bool for_windows) {
  // CUDA::nvml_static is a stub too, beside the shared one.
  if (stem == "nvml") return Subset::all;
  // Their CMake files stop without the DLLs, and some links need nvCOMP's device library.
  const bool needs_real_files = for_windows && (stem == "cudss" || stem == "nvcomp");
  if (needs_real_files && row_of(subset).has_stubs) return row_of(subset).parent;
  return std::nullopt;
}

bool is_known_to_have_stub(const std::string& stem) {
  return contains(split(with_stubs, " "), stem);
}

bool is_known_to_lack_stub(const Artifact& artifact) {
  const auto stem = stem_of(artifact.name);
  if (stem == "nvjitlink") return !artifact.packages().empty();
  return artifact.product != "cuda" || contains(split(without_stubs, " "), stem);
}

bool is_needed_by_a_stub(const std::string& stem, SourceName source) {
  // No stub loads nvJitLink. NVIDIA's own costs only a stub, and conda-forge has none.
  return stem != "nvjitlink" || source_row(source).has_nvjitlink_stub;
}

std::optional<std::string> shipped_in(const std::string& stem, const Version& cuda,
                                      const Platform& platform, SourceName source) {
  if (stem == "culibos" && platform.is_windows()) return "cudart";
  // conda-forge split it off earlier than NVIDIA did.
  if (stem == "nvptxcompiler" && source == SourceName::conda && cuda >= Version::of({12, 9, 1}))
    return stem;
  for (const auto& newcomer : newcomers) {
    if (newcomer.stem != stem || cuda >= Version::of({newcomer.cuda_major, newcomer.cuda_minor}))
      continue;
    return newcomer.split_from.empty() ? std::nullopt
                                       : std::optional(std::string(newcomer.split_from));
  }
  return stem;
}

}  // namespace minictk::cuda

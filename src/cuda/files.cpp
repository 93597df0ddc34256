#include "minictk/cuda/files.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "minictk/base/text.hpp"

namespace minictk::cuda {
namespace {

// Each list is separated by spaces. "a_{b,c}" is a_b and a_c, and "a/" all that lies in a. A header
// with no extension ends in ".h". Libraries go without "lib" and "_static", and with _ for -.
struct Files {
  std::string_view stem;
  std::string_view headers;
  std::string_view libraries = {};
  std::string_view tools = {};
};

// clang-format off
constexpr auto table = std::to_array<Files>({
    {"nvcc", "fatbinary_section", "",
     "nvcc ptxas nvlink fatbinary cudafe++ bin2c __nvcc_device_query"},
    {"nvvm", "nvvm", "nvvm", "cicc libdevice.10.bc"},
    {"crt", "crt/"},
    {"cudart",
     "builtin_types channel_descriptor common_functions cooperative_groups{,/} cucomplex cuda "
     "cuda{egl,gl,vdpau}{,typedefs} cuda{,profiler}typedefs cudad3d{9,10,11}{,typedefs} "
     "cuda_awbarrier{,_helpers,_primitives} cuda_{bf16,fp16,fp4,fp6,fp8}{,.hpp} "
     "cuda_{egl,gl,vdpau,d3d9,d3d10,d3d11}_interop cuda_pipeline{,_helpers,_primitives} "
     "cuda_{device_runtime_api,occupancy,runtime,runtime_api,surface_types,texture_types} "
     "cudart_platform device_{atomic_functions,atomic_functions.hpp,double_functions,functions} "
     "device_{launch_parameters,types} driver_{functions,types} host_{config,defines} "
     "library_types math_{constants,functions} mma nvfunctional "
     "sm_{20,30,32,35,60,61}_{atomic_functions,intrinsics}{,.hpp} "
     "{surface,texture}_{functions,fetch_functions,indirect_functions,types} "
     "vector_{functions,functions.hpp,types}",
     "cudart cudadevrt cuda cuda_driver"},
    {"cccl",
     "thrust/ cub/ cccl/ nv/ cuda/std/ cuda/{annotated_ptr,atomic,barrier,bit,cmath,functional,"
     "iterator,latch,mdspan,memory,memory_resource,numeric,pipeline,ptx,semaphore,stream,"
     "stream_ref,type_traits,utility,version,warp}"},
    {"culibos", "", "culibos"},
    {"nvptxcompiler", "nvptxcompiler", "nvptxcompiler"},
    {"nvrtc", "nvrtc", "nvrtc{,_builtins}"},
    {"nvjitlink", "nvjitlink", "nvjitlink"},
    {"nvfatbin", "nvfatbin", "nvfatbin"},
    {"profiler_api", "cuda_profiler_api cudaprofiler"},
    {"cublas", "cublas{,_api,_v2,lt,xt} nvblas", "cublas{,lt,_device} nvblas"},
    {"cufft", "cufft{,_device,w,xt} cudalibxt", "cufft{,w}"},
    {"curand",
     "curand{,_discrete,_discrete2,_globals,_kernel,_lognormal,_mrg32k3a,_normal,_normal_static} "
     "curand_{mtgp32,mtgp32_host,mtgp32_kernel,mtgp32dc_p_11213,philox4x32_x,poisson,precalc} "
     "curand_uniform",
     "curand"},
    {"cusparse", "cusparse{,_v2}", "cusparse"},
    {"cusolver", "cusolver{dn,mg,rf,sp,sp_lowlevel_preview,_common}", "cusolver{,mg,_lapack,_metis}"},
    {"npp",
     "npp{,core,defs,i,s} npp{i,s}_{arithmetic_and_logical_operations,filtering_functions,"
     "statistics_functions,support_functions} npps_{conversion_functions,initialization} "
     "nppi_{color_conversion,data_exchange_and_initialization,geometry_transforms,"
     "linear_transforms,morphological_operations,threshold_and_compare_operations}",
     "npp{,c,s} nppi{,al,cc,com,dei,f,g,m,st,su,tc}"},
    {"nvjpeg", "nvjpeg", "nvjpeg"},
    {"cufile", "cufile", "cufile{,_rdma}", "gdscheck{,.py}"},
    {"cudla", "cudla{,externaletbl.hpp}", "cudla"},
    {"cupti",
     "cupti{,_activity,_activity_deprecated,_callbacks,_checkpoint,_common,_events,_metrics} "
     "cupti_{driver,nvtx,runtime}_cbid cupti_{pcsampling,pcsampling_util,pmsampling} "
     "cupti_{profiler_host,profiler_target,range_profiler,result,sass_metrics,target,version} "
     "nvperf_{common,cuda_host,host,target} cuda_stdint",
     "cupti nvperf_{host,target} checkpoint pcsamplingutil"},
    {"nvml", "nvml", "nvml nvidia_ml"},
    {"nvtx", "nvtx3/ nvtoolsext{,cuda,cudart,opencl,sync}", "nvtoolsext nvtx3{,interop,_interop}"},
    {"opencl", "cl/", "opencl"},
    {"cuobjdump", "", "", "cuobjdump"},
    {"nvdisasm", "", "", "nvdisasm"},
    {"nvprune", "", "", "nvprune"},
    {"cuxxfilt", "nv_decode", "cufilt", "cu++filt"},
    {"gdb", "cudadebugger", "", "cuda-gdb{,server}"},
    {"sanitizer_api", "sanitizer{,_callbacks,_memory,_patching,_result,_stream}",
     "sanitizer_{public,collection}", "compute-sanitizer"},
    {"memcheck", "", "", "cuda-memcheck"},
    {"nvprof", "", "", "nvprof"},
    {"nvvp", "", "", "nvvp"},
    {"ctadvisor", "", "", "ctadvisor"},
    {"tileiras", "", "", "tileiras tileirdisasm"},
    {"nsight_compute", "", "", "ncu{,-ui}"},
    {"nsight_systems", "", "", "nsys{,-ui}"},
    {"demo_suite", "", "", "devicequery bandwidthtest"},

    {"cudnn",
     "cudnn{,_adv,_backend,_cnn,_graph,_ops,_version}{,_v8,_v9} cudnn_{adv,cnn,ops}_{infer,train}",
     "cudnn{,_adv,_cnn,_graph,_heuristic,_ops} cudnn_{adv,cnn,ops}_{infer,train} "
     "cudnn_engines_{precompiled,runtime_compiled}"},
    {"nccl", "nccl{,_net,_device,_device/}", "nccl"},
    {"cutensor", "cutensor{,/,mg,mp}", "cutensor{,mg,mp}"},
    {"cusparselt", "cusparselt", "cusparselt"},
    {"cudss", "cudss{,_distributed_interface,_threading_interface}", "cudss"},
    {"nvshmem", "nvshmem{,x,_host}", "nvshmem{,_device,_host}"},
    {"nvcomp", "nvcomp{,.hpp,/}", "nvcomp{,_cpu}"},
    {"cublasmp", "cublasmp", "cublasmp"},
    {"cusolvermp", "cusolvermp", "cusolvermp"},
    {"cuquantum", "custatevec cutensornet{,/} cudensitymat", "custatevec cutensornet cudensitymat"},
    {"nvjpeg2000", "nvjpeg2k", "nvjpeg2k"},
    {"nvtiff", "nvtiff", "nvtiff"},
    {"nppplus", "nppplus{,/}", "npp_plus_{c,s,ial,icc,idei,if,ig,im,ist,isu,itc}"},
});
// clang-format on

using Owners = std::unordered_map<std::string, std::string_view>;

void enter(const std::string& pattern, std::string_view stem, Owners& owners) {
  const auto open = pattern.find('{');
  if (open == std::string::npos) {
    owners.emplace(pattern, stem);
    return;
  }
  const auto close = pattern.find('}');
  for (auto start = open + 1; start <= close;) {
    const auto end = pattern.find_first_of(",}", start);
    enter(pattern.substr(0, open) + pattern.substr(start, end - start) + pattern.substr(close + 1),
          stem, owners);
    start = end + 1;
  }
}

Owners owners_in(std::string_view Files::* list) {
  Owners owners;
  for (const auto& row : table) {
    for (const auto& pattern : split(row.*list, " ")) enter(pattern, row.stem, owners);
  }
  return owners;
}

std::optional<std::string> look_up(const Owners& owners, const std::string& name) {
  const auto found = owners.find(name);
  return found == owners.end() ? std::nullopt : std::optional(std::string(found->second));
}

}  // namespace

std::optional<std::string> owner_of_header(std::string_view header) {
  static const auto owners = owners_in(&Files::headers);
  auto name = lower_case(header);
  for (auto slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (auto owner = look_up(owners, name.substr(0, slash + 1))) return owner;
  }
  // Only the headers of libcu++ have no extension.
  const bool is_bare = name.starts_with("cuda/") || name == "nvfunctional";
  if (!is_bare && name.ends_with(".h")) return look_up(owners, name.substr(0, name.size() - 2));
  return is_bare || name.ends_with(".hpp") ? look_up(owners, name) : std::nullopt;
}

std::optional<std::string> owner_of_library(std::string_view name) {
  static const auto owners = owners_in(&Files::libraries);
  auto plain = replace_all(lower_case(name), "-", "_");
  for (const std::string_view ending : {"_nocallback", "_static"}) {
    if (plain.ends_with(ending)) plain.resize(plain.size() - ending.size());
  }
  return look_up(owners, plain);
}

Strings libraries_of(std::string_view stem) {
  Owners owners;
  for (const auto& row : table) {
    for (const auto& pattern : split(row.stem == stem ? row.libraries : "", " "))
      enter(pattern, stem, owners);
  }
  Strings names;
  for (const auto& [name, owner] : owners)
    names.push_back("lib" + replace_all(name, "_builtins", "-builtins"));
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> owner_of_tool(std::string_view name) {
  static const auto owners = owners_in(&Files::tools);
  return look_up(owners, replace_all(lower_case(name), ".exe", ""));
}

}  // namespace minictk::cuda

#include "minictk/cuda/removed.hpp"

#include <array>
#include <map>

#include "minictk/base/text.hpp"

namespace minictk::cuda {
namespace {

struct Removal {
  unsigned last_major;
  unsigned last_minor;
  // As scripts/removed-names prints them, but a function only up to any underscore. A ? stands for
  // the letter by which cuSPARSE tells the type of number. A name such as f(3) is a call with that
  // many arguments.
  std::string_view names;
};

constexpr auto removals = std::to_array<Removal>({
    {11, 8,
     "cudaBindSurfaceToArray cudaBindTexture cudaBindTexture2D cudaBindTextureToArray "
     "cudaBindTextureToMipmappedArray cudaGetSurfaceReference cudaGetTextureAlignmentOffset "
     "cudaGetTextureReference cudaUnbindTexture texture<> "
     "cusparse?axpyi cusparse?csc2dense cusparse?csr2dense cusparse?csrgemm2 cusparse?csrsm2 "
     "cusparse?csrsv2 cusparse?dense2csc cusparse?dense2csr cusparse?gemmi cusparse?gthr "
     "cusparse?gthrz cusparse?roti cusparse?sctr cusparseXcsrgemm2Nnz cusparseConstrainedGeMM "
     "cusparseCooAoSGet cusparseCopyMatDescr cusparseCreateCooAoS cusparseCreateCsrgemm2Info "
     "cusparseCreateCsrsm2Info cusparseCreateCsrsv2Info cusparseCsrmvEx "
     "cusparseDestroyCsrgemm2Info cusparseDestroyCsrsm2Info cusparseDestroyCsrsv2Info "
     "cusparseGetColorAlgs cusparseSetColorAlgs cusparseSpMatSetStridedBatch"},
    {12, 8, "nvToolsExt.h"},
    {12, 9,
     "cuCtxCreate(3) cuGraphAddDependencies(4) cuGraphAddNode(5) cuGraphGetEdges(4) "
     "cuGraphNodeGetDependencies(3) cuGraphNodeGetDependentNodes(3) cuGraphRemoveDependencies(4) "
     "cuMemAdvise(4) cuMemPrefetchAsync(4) cuMemcpy3DBatchAsync(5) cuMemcpyBatchAsync(9) "
     "cuStreamGetCaptureInfo(6) cuStreamUpdateCaptureDependencies(4) cudaGraphAddDependencies(4) "
     "cudaGraphAddNode(5) cudaGraphGetEdges(4) cudaGraphNodeGetDependencies(3) "
     "cudaGraphNodeGetDependentNodes(3) cudaGraphRemoveDependencies(4) cudaMemAdvise(4) "
     "cudaMemPrefetchAsync(3) cudaMemPrefetchAsync(4) cudaMemcpy3DBatchAsync(5) "
     "cudaMemcpyBatchAsync(9) cudaStreamUpdateCaptureDependencies(3) "
     "cudaLaunchCooperativeKernelMultiDevice cudaSetDoubleForDevice cudaSetDoubleForHost "
     "cudaThreadExit cudaThreadGetCacheConfig cudaThreadGetLimit cudaThreadSetCacheConfig "
     "cudaThreadSetLimit cudaThreadSynchronize "
     "cusolverDnGeqrf cusolverDnGesvd cusolverDnGetrf cusolverDnGetrs cusolverDnPotrf "
     "cusolverDnPotrs cusolverDnSyevd cusolverDnSyevdx "
     "cuda_surface_types.h cuda_texture_types.h surface_functions.h texture_fetch_functions.h "
     "CUFFT_INCOMPLETE_PARAMETER_LIST CUFFT_LICENSE_ERROR CUFFT_PARSE_ERROR "
     ".clockRate .computeMode .cooperativeMultiDeviceLaunch .deviceOverlap "
     ".kernelExecTimeoutEnabled .maxTexture1DLinear .memoryClockRate "
     ".singleToDoublePrecisionPerfRatio"},
});

}  // namespace

std::optional<Version> last_line_with(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, const Removal*, std::less<>> all;
    for (const auto& removal : removals) {
      for (auto& one : split(removal.names, " ")) all.emplace(std::move(one), &removal);
    }
    return all;
  }();
  if (name.starts_with("cu") && !name.ends_with(".h")) name = name.substr(0, name.find('_'));
  auto found = by_name.find(name);
  constexpr std::string_view typed = "cusparse";
  if (found == by_name.end() && name.starts_with(typed) && name.size() > typed.size())
    found = by_name.find(std::string(name).replace(typed.size(), 1, "?"));
  if (found == by_name.end()) return std::nullopt;
  return Version::of({found->second->last_major, found->second->last_minor});
}

}  // namespace minictk::cuda

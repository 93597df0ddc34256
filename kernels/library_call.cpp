// One small call on the GPU into the library that -DWITH_<name> picks.
#include <cuda_runtime.h>

#include <array>
#include <cstdio>

namespace {

using Vector = std::array<float, 4>;

template <class Element = float>
Element* on_gpu(const Vector& values) {
  void* memory = nullptr;
  cudaMalloc(&memory, sizeof values);
  cudaMemcpy(memory, values.data(), sizeof values, cudaMemcpyHostToDevice);
  return static_cast<Element*>(memory);
}

Vector from_gpu(const void* memory) {
  Vector values{};
  cudaMemcpy(values.data(), memory, sizeof values, cudaMemcpyDeviceToHost);
  return values;
}

bool call_library(float* data);

}  // namespace

int main() {
  const Vector values = {1, 2, 3, 4};
  float* data = on_gpu(values);
  const bool is_right = from_gpu(data) == values && call_library(data);
  std::puts(is_right ? "a call on the GPU succeeded"
                     : "a call on the GPU failed, or gave a wrong result");
  return is_right ? 0 : 1;
}

#if defined(WITH_cublas)
#include <cublas_v2.h>
namespace {
bool call_library(float* data) {
  cublasHandle_t handle = nullptr;
  float product = 0;
  return cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS &&
         cublasSdot(handle, 4, data, 1, data, 1, &product) == CUBLAS_STATUS_SUCCESS &&
         product == 30;
}
}  // namespace
#elif defined(WITH_curand)
#include <curand.h>
namespace {
bool call_library(float* data) {
  curandGenerator_t generator = nullptr;
  return curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) == CURAND_STATUS_SUCCESS &&
         curandGenerateUniform(generator, data, 4) == CURAND_STATUS_SUCCESS &&
         from_gpu(data)[3] > 0 && from_gpu(data)[3] <= 1;
}
}  // namespace
#elif defined(WITH_cufft)
#include <cufft.h>
namespace {
bool call_library(float* data) {
  cufftHandle plan = 0;
  auto* signal = reinterpret_cast<cufftComplex*>(data);
  return cufftPlan1d(&plan, 2, CUFFT_C2C, 1) == CUFFT_SUCCESS &&
         cufftExecC2C(plan, signal, signal, CUFFT_FORWARD) == CUFFT_SUCCESS &&
         from_gpu(data) == Vector{4, 6, -2, -2};
}
}  // namespace
#elif defined(WITH_cusparse)
#include <cusparse.h>
namespace {
bool call_library(float* data) {
  cusparseHandle_t handle = nullptr;
  cusparseMatDescr_t matrix = nullptr;
  int nonzero = 0;
  return cusparseCreate(&handle) == CUSPARSE_STATUS_SUCCESS &&
         cusparseCreateMatDescr(&matrix) == CUSPARSE_STATUS_SUCCESS &&
         cusparseSnnz(handle, CUSPARSE_DIRECTION_ROW, 2, 2, matrix, data, 2, on_gpu<int>({}),
                      &nonzero) == CUSPARSE_STATUS_SUCCESS &&
         nonzero == 4;
}
}  // namespace
#elif defined(WITH_cusolver)
#include <cusolverDn.h>
namespace {
bool call_library(float* data) {
  cusolverDnHandle_t handle = nullptr;
  int size = 0;
  void* work = nullptr;
  return cusolverDnCreate(&handle) == CUSOLVER_STATUS_SUCCESS &&
         cusolverDnSgetrf_bufferSize(handle, 2, 2, data, 2, &size) == CUSOLVER_STATUS_SUCCESS &&
         cudaMalloc(&work, sizeof(float) * (size + 1)) == cudaSuccess &&
         cusolverDnSgetrf(handle, 2, 2, data, 2, static_cast<float*>(work), nullptr,
                          on_gpu<int>({})) == CUSOLVER_STATUS_SUCCESS &&
         from_gpu(data) == Vector{1, 2, 3, -2};
}
}  // namespace
#elif defined(WITH_npp)
#include <npp.h>
namespace {
bool call_library(float* data) {
  NppStreamContext context{};
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  context.nMultiProcessorCount = gpu.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
  context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
  context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
  return nppsAddC_32f_I_Ctx(1, data, 4, context) == NPP_SUCCESS &&
         from_gpu(data) == Vector{2, 3, 4, 5};
}
}  // namespace
#elif defined(WITH_nvjpeg)
#include <nvjpeg.h>
namespace {
bool call_library(float* /*data*/) {
  nvjpegHandle_t handle = nullptr;
  nvjpegJpegState_t state = nullptr;
  return nvjpegCreateSimple(&handle) == NVJPEG_STATUS_SUCCESS &&
         nvjpegJpegStateCreate(handle, &state) == NVJPEG_STATUS_SUCCESS;
}
}  // namespace
#elif defined(WITH_cudnn)
#include <cudnn.h>
namespace {
bool call_library(float* /*data*/) {
  cudnnHandle_t handle = nullptr;
  return cudnnCreate(&handle) == CUDNN_STATUS_SUCCESS && cudnnGetVersion() == CUDNN_VERSION;
}
}  // namespace
#endif

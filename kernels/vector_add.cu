// With an argument, prints the GPU's architecture. Without, adds two vectors on it.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "vector_add_kernel.cuh"

namespace {

constexpr int cannot_run = 77;
// No multiple of the block size, so the last block's bounds check matters.
constexpr int count = 100003;

// Needs cuda_fp16.h and, through it, CCCL's <nv/target>.
__global__ void fill(float* a, float* b) {
  const int i = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  if (i >= count) return;
  a[i] = static_cast<float>(i);
  b[i] = __half2float(__float2half(static_cast<float>((i % 1000) + 1)));
}

void require(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  std::printf("%s: %s\n", step, cudaGetErrorString(status));
  std::exit(1);
}

cudaDeviceProp find_gpu() {
  int driver = 0;
  int gpus = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (driver == 0 || status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
    std::puts(driver == 0 ? "no GPU: no NVIDIA driver is installed" : "no GPU was found");
    std::exit(cannot_run);
  }
  if (status == cudaErrorInsufficientDriver) {
    std::printf("the driver runs CUDA %d.%d at most\n", driver / 1000, driver % 1000 / 10);
    std::exit(cannot_run);
  }
  require(status, "counting GPUs");
  cudaDeviceProp gpu{};
  require(cudaGetDeviceProperties(&gpu, 0), "asking for the GPU");
  return gpu;
}

}  // namespace

int main(int argc, char** /*argv*/) {
  const cudaDeviceProp gpu = find_gpu();
  if (argc > 1) {
    std::printf("sm_%d%d\n", gpu.major, gpu.minor);
    return 0;
  }
  float* a = nullptr;
  require(cudaMalloc(&a, sizeof(float) * 3 * count), "allocating");
  float* b = a + count;
  float* sum = b + count;
  const int blocks = (count + 255) / 256;
  fill<<<blocks, 256>>>(a, b);
  vector_add<<<blocks, 256>>>(a, b, sum, count);
  require(cudaGetLastError(), "launching");
  std::vector<float> result(count);
  require(cudaMemcpy(result.data(), sum, sizeof(float) * count, cudaMemcpyDeviceToHost), "running");
  for (int i = 0; i < count; ++i) {
    const auto expected = static_cast<float>(i + (i % 1000) + 1);
    if (result[i] == expected) continue;
    std::printf("element %d is %g, not %g\n", i, result[i], expected);
    return 1;
  }
  std::printf("all %d sums are right on %s\n", count, gpu.name);
  return 0;
}

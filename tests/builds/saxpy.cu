// The kernel that the example builds share.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__global__ void saxpy(float a, const float* x, float* y) { y[threadIdx.x] += a * x[threadIdx.x]; }

extern "C" int runtime_version() {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return version > 0 ? version : CUDART_VERSION;
}

// Uses the CUDA runtime with no nvcc.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdio>

int main() { std::printf("%d\n", cudaGetErrorName(cudaSuccess) != nullptr ? CUDART_VERSION : 0); }

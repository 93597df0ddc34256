#include <cublas_v2.h>
#include <cuda.h>

extern "C" int runtime_version() {
  cuInit(0);
  int major = 0;
  return cublasGetProperty(MAJOR_VERSION, &major) == CUBLAS_STATUS_SUCCESS ? major * 1000 : 0;
}

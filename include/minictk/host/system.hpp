#pragma once

#include <optional>

#include "minictk/cuda/platform.hpp"
#include "minictk/os/process.hpp"
#include "minictk/store/cache.hpp"

// Asks programs and files, because a static minictk can load neither libcuda nor the system's
// glibc.
namespace minictk::host {

struct Driver {
  std::string version;
  // The newest CUDA line that it runs in full.
  cuda::Version cuda;
};

struct Gpu {
  std::string name;
  // 90 for sm_90.
  unsigned architecture = 0;
};

// nvidia-smi may take half a second. With a cache, its answers are kept until the machine restarts
// or its driver or GPUs change.
std::optional<Driver> find_driver(const os::Variables& variables,
                                  const std::optional<store::Cache>& cache = {});
std::vector<Gpu> find_gpus(const os::Variables& variables,
                           const std::optional<store::Cache>& cache = {});
// Whether this process could use a GPU, without asking a program.
bool has_gpu_device();
bool is_wsl();
// Its version and its GPUs, as the kernel tells them. Empty if it does not.
std::string kernel_module();
// The file that the loader would take for a program with no RUNPATH.
std::optional<Path> find_library(const std::string& name, const os::Variables& variables);
std::optional<cuda::Version> find_glibc(const os::Variables& variables);
cuda::Platform this_platform();

}  // namespace minictk::host

#include "minictk/cuda/on_demand.hpp"

#include "samples.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("A library is watched unless a wheel has it or the user has left it out") {
  auto tree =
      resolve({.cuda = {}, .platform = Platform::parse("linux-64"), .components = {"cublas"}},
              {manifest_of({13, 0, 2}, "cuda_cudart cuda_cccl cuda_crt libcublas")})
          .tree;
  CHECK(libraries_to_watch(tree, {}) == offered_libraries());
  CHECK_FALSE(contains(libraries_to_watch(tree, {"libcufft"}), "cufft"));
  for (auto& artifact : tree.artifacts) artifact.origin = InstalledWheel();
  CHECK_FALSE(contains(libraries_to_watch(tree, {}), "cublas"));
}

}  // namespace
}  // namespace minictk::cuda

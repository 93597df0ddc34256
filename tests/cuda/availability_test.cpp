#include "minictk/cuda/availability.hpp"

#include "samples.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

Tree tree_of_13(const char* components, const char* offered, Subset subset = Subset::all) {
  return resolve({.cuda = {},
                  .platform = Platform::parse("linux-64"),
                  .components = split(components, " "),
                  .subset = subset},
                 {manifest_of({13, 0, 2}, offered)})
      .tree;
}

TEST_CASE("A gap is a hole only if something cannot work without it") {
  const auto* offered = "cuda_cudart cuda_cccl cuda_crt libcufft libcusparse";
  CHECK(gaps_in(tree_of_13("cufft", offered)) == Strings{"culibos", "nvjitlink"});
  CHECK_FALSE(find_hole(tree_of_13("cufft", offered)));
  CHECK(find_hole(tree_of_13("cusparse", offered)).value_or(Hole()).need == "nvjitlink");
}

TEST_CASE("Nothing misses culibos but a static library") {
  const auto* offered = "cuda_cudart cuda_cccl cuda_crt libcurand";
  CHECK(gaps_in(tree_of_13("curand", offered)) == Strings{"culibos"});
  CHECK(gaps_in(tree_of_13("curand", offered, Subset::slim)).empty());
  CHECK_FALSE(contains(gaps_in(tree_of_13("", offered)), "culibos"));
}

}  // namespace
}  // namespace minictk::cuda

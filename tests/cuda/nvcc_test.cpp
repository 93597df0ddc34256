#include "minictk/cuda/nvcc.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("The last compiler among the flags counts") {
  CHECK(ccbin_in("-O2 -ccbin a --compiler-bindir='b c' -g") == "b c");
  CHECK(ccbin_in(R"( -ccbin="C:\Program Files\cl.exe")") == R"(C:\Program Files\cl.exe)");
  CHECK(ccbin_in("-O2 -ccbin").empty());
}

}  // namespace
}  // namespace minictk::cuda

#include "minictk/cuda/nvcc.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("The last compiler among the flags counts") {
  CHECK(ccbin_in("-O2 -ccbin a --compiler-bindir='b c' -g") == "b c");
  CHECK(ccbin_in(R"( -ccbin="C:\Program Files\cl.exe")") == R"(C:\Program Files\cl.exe)");
  CHECK(ccbin_in("-O2 -ccbin").empty());
}

TEST_CASE("A host compiler is taken out of flags, and the rest stays as it is written") {
  CHECK(without_ccbin(" -ccbin=/a/c++ -DA='b c' --compiler-bindir \"x y\" -O2") == "-DA='b c' -O2");
  CHECK(without_ccbin("-ccbin g++").empty());
}

}  // namespace
}  // namespace minictk::cuda

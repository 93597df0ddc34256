#include "minictk/host/compiler.hpp"

#include "testing.hpp"

namespace minictk::host {
namespace {

TEST_CASE("A compiler's other driver is found by its name") {
  CHECK(c_driver_name("g++-12") == "gcc-12");
  CHECK(c_driver_name("clang++-19") == "clang-19");
  CHECK(c_driver_name("x86_64-conda-linux-gnu-c++") == "x86_64-conda-linux-gnu-cc");
  CHECK(c_driver_name("gcc-12") == "gcc-12");
  CHECK(cxx_driver_name("gcc-12") == "g++-12");
  CHECK(cxx_driver_name("clang") == "clang++");
  CHECK(cxx_driver_name("g++") == "g++");
}

TEST_CASE("MSVC's toolset is read from its path") {
  const Compiler cl{Path("C:/VS/VC/Tools/MSVC/14.44.35207/bin/Hostx64/x64/cl.exe"),
                    Compiler::Family::msvc};
  CHECK(cl.toolset() == "14.44.35207");
  CHECK(Compiler{Path("C:/tools/cl.exe"), Compiler::Family::msvc}.toolset().empty());
}

}  // namespace
}  // namespace minictk::host

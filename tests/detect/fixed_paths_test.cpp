#include "minictk/detect/fixed_paths.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

FixedPaths paths_in(std::string_view text) { return parse_makefile(text, "M").paths; }

TEST_CASE("A variable whose whole value is a path can be overridden") {
  CHECK(paths_in("export CUDA := /opt/cuda # here\r\n") ==
        FixedPaths{{"/opt/cuda", "M:1", "CUDA"}});
  CHECK(paths_in("\n  NVCC\t?=\"/sw/bin/nvcc\"") ==
        FixedPaths{{"/sw/bin/nvcc", "M:2", "NVCC", true}});
  CHECK(paths_in("override CUDA = /opt/cuda") == FixedPaths{{"/opt/cuda", "M:1"}});
  CHECK(paths_in("CUDA = /opt/cuda-$(V)") == paths_in("CUDA = $(wildcard /opt/cuda)"));
  CHECK(parse_makefile("NVCC := $(NVCC) -G", "M").extended == Strings{"NVCC"});
  CHECK(paths_in("# CUDA = /opt/cuda\nPREFIX = /usr").empty());
}

TEST_CASE("A path from pieces is put together, or else left to make") {
  CHECK(paths_in("P = /opt\nCUDA = $(P)/cuda-11") == FixedPaths{{"/opt/cuda-11", "M:2", "CUDA"}});
  for (const auto* text : {"I = -I$(HOME)/cuda/include", "CUDA_DIR := $(shell cat where)",
                           "N = $(lastword $(wildcard /opt/cuda-*))", "N = $(TOOLS)/bin/nvcc"})
    CHECK(paths_in(text).back().path.empty());
  CHECK(paths_in("P = /usr\nN = $(P)/bin/nvcc") == FixedPaths{{"/usr/bin/nvcc", "M:2", "N"}});
  CHECK(paths_in("ROOT = /home/me\nSRC = $(ROOT)/cuda").back().variable.empty());
  const auto plain = paths_in(
      "N = $(shell which nvcc)\nS = $(SRC)/cuda/a.cu $(CUDA_HOME)/bin/nvcc\n"
      "O = $(BUILD)/cuda_kernels.o");
  CHECK(std::ranges::count(plain, "", &FixedPath::path) == 0);
}

TEST_CASE("A compiler stays known where flags are added to it") {
  for (const auto* text : {"CXX = g++-7 -O2", "CXX = g++-7\nCXX += -O2"}) {
    const auto value = parse_makefile(text, "M").values.at("CXX");
    CHECK(value.program == "g++-7");
    CHECK(value.text.empty());
  }
}

TEST_CASE("A path is certain to be used only under no condition, and if it is not just tested") {
  CHECK(paths_in("FLAGS += -O2 -I/opt/cuda/include") == FixedPaths{{"/opt/cuda/include", "M:1"}});
  CHECK(paths_in("a:\n\t@/opt/cuda/bin/nvcc a.cu") == FixedPaths{{"/opt/cuda/bin/nvcc", "M:2"}});
  for (const auto* text : {"ifdef X\nF = -I/opt/cuda/include\nendif",
                           "F = $(wildcard /opt/cuda /x)", "a:\n\techo /opt/cuda"})
    CHECK_FALSE(paths_in(text).at(0).is_certain);
  CHECK(paths_in("ifdef X\nendif\nF = -I/opt/cuda/include").at(0).is_certain);
}

}  // namespace
}  // namespace minictk::detect

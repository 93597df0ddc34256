#include "minictk/toolkit/subsets.hpp"

#include "samples.hpp"
#include "testing.hpp"

namespace minictk::toolkit {
namespace {

TEST_CASE("Slim keeps a static library that has no shared twin") {
  Members members;
  const auto kept = split(
      "lib/libcudart.so lib/libcudart_static.a lib/libcudadevrt.a lib/libculibos.a "
      "lib/libnvrtc.so.12 lib/libnvptxcompiler_static.a "
      "lib/libcufft.so lib/x64/nvrtc.lib lib/x64/cudart.lib lib/x64/cudart_static.lib",
      " ");
  const auto dropped = split(
      "lib/libnvrtc_static.a lib/libnvrtc.alt.so.12 lib/libcufft_static_nocallback.a "
      "lib/x64/nvrtc_static.lib",
      " ");
  for (const auto& path : kept) members.push_back({path});
  const auto expected = members;
  for (const auto& path : dropped) members.push_back({path});
  CHECK(members_within(Subset::slim, members) == expected);
  for (const auto& member : members)
    CHECK(is_probably_outside(Subset::slim, member, false) == contains(dropped, member.path));
}

std::string link_only_of(const std::string& paths) {
  Members members;
  for (const auto& path : split(paths, " ")) members.push_back(file_of(path, ""));
  Strings kept;
  for (const auto& member : members_within(Subset::link_only, members))
    kept.push_back(member.is_file() ? member.path : member.path + ">" + member.link_target);
  return join(kept, " ");
}

TEST_CASE("Link-only keeps a real library only where nothing stands in for it") {
  CHECK(link_only_of("lib/liba.so.1 lib/liba_static.a lib/stubs/liba.so lib/libb.so.1") ==
        "lib/liba.so.1>stubs/liba.so lib/stubs/liba.so lib/libb.so.1");
  CHECK(link_only_of("lib/libnvrtc-builtins.so.12 lib/stubs/libnvrtc.so") ==
        "lib/stubs/libnvrtc.so");
  CHECK(link_only_of("bin/a.dll lib/x64/a.lib lib/x64/a_static.lib") == "lib/x64/a.lib");
  CHECK(link_only_of("lib/libculibos.a") == "lib/libculibos.a");
  CHECK(link_only_of("LICENSE doc/a.h include/a.h lib/cmake/a.cmake pkg-config/a.pc src/a.c") ==
        "LICENSE include/a.h lib/cmake/a.cmake pkg-config/a.pc");
}

TEST_CASE("What is said to be left out is what the rule leaves out") {
  struct Row {
    std::string name;
    std::string stem;
    bool by_slim;
    bool by_link_only;
  };
  const std::vector<Row> rows = {
      {"-lcublas_static", "cublas", true, true},
      {"CUDA::cufft_static_nocallback", "cufft", true, true},
      {"libcusolver_lapack_static.a", "cusolver", false, true},
      {"libcublas.so.12", "cublas", false, true},
      {"cublas64_12.dll", "cublas", false, true},
      {"libnvrtc.alt.so.12", "nvrtc", true, true},
      {"-lcublas", "cublas", false, false},
      {"cublas.lib", "cublas", false, false},
      {"cublas.h", "cublas", false, false},
      {"libcudnn.so.9", "cudnn", false, false},
      {"libcupti.so.12", "cupti", false, false},
      {"libcudart_static.a", "cudart", false, false},
      {"libcudart.so.12", "cudart", false, false},
      {"CUDA::nvml_static", "nvml", false, false},
      {"cudss64_0.dll", "cudss", false, false},
  };
  for (const auto& row : rows) {
    INFO(row.name);
    CHECK_FALSE(is_left_out_by(Subset::all, row.name, row.stem));
    CHECK(is_left_out_by(Subset::slim, row.name, row.stem) == row.by_slim);
    CHECK(is_left_out_by(Subset::link_only, row.name, row.stem) == row.by_link_only);
  }
}

}  // namespace
}  // namespace minictk::toolkit

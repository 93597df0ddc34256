#include "minictk/toolkit/environment.hpp"

#include "minictk/os/machine.hpp"
#include "testing.hpp"

namespace minictk::toolkit {
namespace {

Activation activation_at(const char* root, unsigned major) {
  return {Path(root), cuda::Version::of({major, 0, 1}), cuda::Platform::parse("linux-64")};
}

os::Variables activated(const Activation& activation, const os::Variables& variables) {
  return with_exports(exports_for(activation, variables), variables);
}

TEST_CASE("A second toolkit takes the first one's place, and the user's folders stay") {
  const os::Variables users{{"PATH", "/usr/bin"}, {"LD_LIBRARY_PATH", "/mine"}};
  const auto first = activated(activation_at("/a", 12), users);
  CHECK(first.get("PATH") == join({"/a/bin", "/usr/bin"}, os::list_separator));
  CHECK(first.get("CUDA_PATH_V12_0") == "/a");
  CHECK(activated(activation_at("/a", 12), first) == first);
  auto second = activation_at("/b", 13);
  second.ld_library_path = false;
  CHECK(activated(second, first) == activated(second, users));
  CHECK(activated(second, first).get("LD_LIBRARY_PATH") == "/mine");
}

TEST_CASE("A substitute compiler is named and taken back, but never over the user's") {
  auto with_substitute = activation_at("/a", 12);
  with_substitute.host_compiler = Path("g++-11");
  const auto active = activated(with_substitute, {{"CUDAHOSTCXX", "mine"}});
  // On Windows, PATH alone names it.
  CHECK(active.get("NVCC_CCBIN") == (os::is_windows ? "" : "g++-11"));
  CHECK(users_host_compiler(active, cuda::Version::of({12, 9})).program == "mine");
  CHECK_FALSE(activated(activation_at("/b", 13), active).contains("NVCC_CCBIN"));
}

}  // namespace
}  // namespace minictk::toolkit

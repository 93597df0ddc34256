#include "minictk/toolkit/exports.hpp"

#include "minictk/os/machine.hpp"
#include "minictk/toolkit/edits.hpp"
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
  CHECK(users_host_compiler(without_activation(active), cuda::Version::of({12, 9})).program ==
        "mine");
  CHECK_FALSE(activated(activation_at("/b", 13), active).contains("NVCC_CCBIN"));
}

TEST_CASE("Leaving gives back exactly what was there") {
  auto activation = activation_at("/a", 12);
  activation.subset = Subset::link_only;
  activation.host_compiler = Path("/usr/bin/g++");
  activation.own_library_folders = {"/site/lib"};
  activation.defaults = {{"CC", "gcc"}, {"CXX", "g++"}};
  activation.overrides = {{"NV_HOME", "/a"}, {"LDFLAGS", "-L/a/lib64"}};
  activation.left_out = {{"PATH", {"/bin"}}, {"CPATH", {"/other"}}};
  activation.guards = Path("/guards");
  const auto list = [](const Strings& entries) { return join(entries, os::list_separator); };
  const os::Variables users{{"PATH", list({"/usr/bin", "/a/bin", "", "/bin"})},
                            {"LD_LIBRARY_PATH", list({"", "/site/lib"})},
                            {"LDFLAGS", " -s "},
                            {"CPATH", "/other"},
                            {"CUDA_HOME", "/usr/local/cuda, \"12\" @41+"},
                            {"CUDA_ROOT", "/a"},
                            {"NVCC_CCBIN", "/usr/bin/g++"},
                            {"CC", "clang"}};
  const auto active = activated(activation, users);
  CHECK(active.get("CUDA_HOME") == "/a");
  CHECK(active.get("NV_HOME") == "/a");
  CHECK(active.get("CC") == "clang");
  CHECK(activated(activation, active) == active);
  CHECK(with_exports(exports_to_leave(active), active) == users);
  CHECK(without_activation(activated(activation_at("/b", 13), active)) == users);
}

TEST_CASE("What the user changes under a toolkit stays when it is left") {
  auto activation = activation_at("/a", 12);
  activation.defaults = {{"CC", "gcc"}};
  auto active = activated(activation, {{"PATH", "/usr/bin"}, {"CUDA_HOME", "/old"}});
  active["PATH"] = join({"/new", active.get("PATH")}, os::list_separator);
  active["CUDA_HOME"] = "/mine";
  active["CC"] = "clang";
  active["XLA_FLAGS"] += " --mine";
  CHECK(without_activation(active) ==
        os::Variables{{"PATH", join({"/new", "/usr/bin"}, os::list_separator)},
                      {"CUDA_HOME", "/mine"},
                      {"CC", "clang"},
                      {"XLA_FLAGS", "--mine"}});
}

TEST_CASE("An empty toolkit names no root, and leaves an active one in place") {
  auto empty = activation_at("/empty", 0);
  empty.is_empty = true;
  CHECK(exports_for(empty, {}).empty());

  empty.own_library_folders = {"/site/lib"};
  const auto both = activated(empty, activated(activation_at("/a", 12), {}));
  CHECK(both.get("CUDA_HOME") == "/a");
  CHECK(both.list("LD_LIBRARY_PATH").front() == "/site/lib");
  CHECK(activated(empty, both) == both);
  CHECK(without_activation(both).empty());
}

TEST_CASE("A record of edits that was not written here names no variable of a script") {
  CHECK(parse_edits("s0+A@3bls+x,,+,q1+B+y,s+C+z").empty());
}

}  // namespace
}  // namespace minictk::toolkit

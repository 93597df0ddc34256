#include "minictk/select/step_variables.hpp"

#include "requests.hpp"
#include "testing.hpp"

// These lists are separated as on Linux.
#ifndef _WIN32
namespace minictk::select {
namespace {

std::optional<cuda::InstalledCuda> with_two_others(const std::string& path) {
  const auto root = cuda::root_around(path);
  if (root != "/sw/13" && root != "/usr/local") return std::nullopt;
  return cuda::InstalledCuda{root, cuda::Version::of({13, 0}), root == "/usr/local"};
}

bool stops(const std::string& script) {
  const toolkit::Toolkit ours{Path("/ours"), answer_to("--cuda 12.9 -c nvrtc")};
  const os::Variables exported{{"PATH", "/ours/bin:/usr/local/bin"},
                               {"LIBRARY_PATH", "/ours/lib"},
                               {"C_INCLUDE_PATH", "/ours/include"}};
  return std::ranges::any_of(steps_of({"sh", "-c", script}), [&](const Step& step) {
    return !judge_variables(step, "it", exported, ours, with_two_others).empty();
  });
}

TEST_CASE("A step stops if another CUDA comes before the toolkit, or in its place") {
  for (const auto* script :
       {"PATH=/sw/13/bin:$PATH; make", "export PATH=$HOME/bin:/sw/13/bin:$PATH; ./build.sh",
        "export PATH=/sw/13/bin${PATH:+:${PATH}}; nvcc a.cu", "PATH=/usr/local/bin:$PATH make",
        "env -u A CUDA_HOME=/sw/13 pip install .", "LIBRARY_PATH=./lib gcc a.c -lcudart",
        "unset C_INCLUDE_PATH; make", "LIBRARY_PATH=$LIBRARY_PATH:/sw/13/lib64 make"})
    CHECK(stops(script));
}

TEST_CASE("A step goes on if the toolkit stays first, or nothing of CUDA's is sought") {
  for (const auto* script :
       {"PATH=${PATH}:/sw/13/bin make", "PATH=${PATH:-}:/sw/13/bin make",
        "LIBRARY_PATH=./lib:$LIBRARY_PATH make", "LIBRARY_PATH=./lib gcc a.c -lm",
        "CUDA_HOME=/sw/13 make clean", "export CUDA_HOME=/sw/13; unset CUDA_HOME; make",
        "PATH=/usr/local/bin:$PATH python a.py",
        "[ -n \"$CUDA_HOME\" ] || export CUDA_HOME=/sw/13; make", "PATH=/sw/13/bin gcc a.c"})
    CHECK_FALSE(stops(script));
}

}  // namespace
}  // namespace minictk::select
#endif

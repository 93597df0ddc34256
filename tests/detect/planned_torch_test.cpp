#include "minictk/detect/planned_torch.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

std::string label_of(const std::optional<cuda::Version>& line) { return line ? line->label() : ""; }

TEST_CASE("A lock gives torch's CUDA by its version, or by the runtime that it pins") {
  const std::string runtime =
      "[[package]]\nname = \"nvidia-cuda-runtime-cu12\"\nversion = \"12.8.90\"\n";
  const auto torch = [](const std::string& version) {
    return "[[package]]\nname = \"torch\"\nversion = \"" + version + "\"\n";
  };
  CHECK(label_of(torchs_cuda_in_lock(runtime + torch("2.8.0"))) == "12.8");
  CHECK(label_of(torchs_cuda_in_lock(torch("2.8.0+cpu") + torch("2.8.0+cu129") + runtime)) ==
        "12.9");
  CHECK(!torchs_cuda_in_lock(torch("2.8.0+cpu")));
  CHECK(!torchs_cuda_in_lock(runtime));
}

TEST_CASE("An index or a version gives it too") {
  CHECK(label_of(torchs_cuda_in_requirements(
            "# /whl/cu130\n--index-url https://example.com/whl/cu126\n")) == "12.6");
  CHECK(label_of(torchs_cuda_in_requirements("torch==2.9.0+cu130")) == "13.0");
  CHECK(!torchs_cuda_in_requirements("url = \"https://example.com/whl/cpu\""));
}

}  // namespace
}  // namespace minictk::detect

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
  CHECK(!torchs_cuda_in_requirements("--index-url https://example.com/whl/cpu"));
}

TEST_CASE("A lock may be any TOML") {
  CHECK(label_of(torchs_cuda_in_lock("packages = [{version = '2.8.0+cu126', name = 'torch'}]")) ==
        "12.6");
  CHECK(label_of(torchs_cuda_in_lock("lock-version = '1.0'\r\n[[packages]]\r\nname = "
                                     "'a'\r\n[[packages.wheels]]\r\nname = 'a'\r\n"
                                     "[[packages]]\r\nname = 'torch'\r\nversion = "
                                     "'2.8.0+cu126'\r\n[[packages]]\r\nname = 'z'")) == "12.6");
  CHECK(!torchs_cuda_in_lock("[[package]\nname = 'torch'"));
  CHECK(!torchs_cuda_in_lock("package = ['torch']"));
}

TEST_CASE("pyproject.toml gives it by an index, a version or a backend") {
  for (const auto* text : {"[[tool.uv.index]]\nurl = 'https://example.com/whl/cu128' # /whl/cu130",
                           "project.dependencies = ['torch==2.8.0+cu128', 'other==1+cu130']",
                           "[tool.poetry.dependencies.torch]\nversion = '2.8.0+cu128'",
                           "[tool.uv]\ntorch-backend = 'cu128'"})
    CHECK(label_of(torchs_cuda_in_pyproject(text)) == "12.8");
  CHECK(!torchs_cuda_in_pyproject("[project]\nname = 'cu128'"));
}

}  // namespace
}  // namespace minictk::detect

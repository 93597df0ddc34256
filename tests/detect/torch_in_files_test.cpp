#include "minictk/detect/torch_in_files.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

std::string label_of(const TorchLines& lines) {
  Strings labels;
  for (const auto& line : lines) labels.push_back(line.label());
  return join(labels, " ");
}

std::string in_requirements(const std::string& text) {
  return label_of(torchs_cuda_in_requirements(split(text, "\n")));
}

TEST_CASE("A lock gives torch's CUDA by its version, or by the runtime that it pins") {
  const std::string runtime =
      "[[package]]\nname = \"nvidia-cuda-runtime-cu12\"\nversion = \"12.8.90\"\n";
  const auto torch = [](const std::string& version) {
    return "[[package]]\nname = \"torch\"\nversion = \"" + version + "\"\n";
  };
  CHECK(label_of(torchs_cuda_in_lock(runtime + torch("2.8.0"))) == "12.8");
  CHECK(label_of(torchs_cuda_in_lock(torch("2.8.0+cpu") + torch("2.8.0+cu129") + runtime)) ==
        "12.9");
  CHECK(torchs_cuda_in_lock(torch("2.8.0+cpu")).empty());
  CHECK(torchs_cuda_in_lock(runtime).empty());
}

TEST_CASE("A pin beats the frozen runtime, which beats an index") {
  const std::string index = "--index-url https://example.com/whl/cu126\n";
  CHECK(in_requirements(index + "Torch==2.9.0+cu130") == "13.0");
  CHECK(in_requirements(index + "torch==2.8.0\nnvidia-cuda-runtime-cu12==12.9.79") == "12.9");
  CHECK(in_requirements(index + "torch==2.8.0") == "12.6");
  CHECK(in_requirements("torch==2.8.0") == "12.8");
  CHECK(in_requirements("--index-url https://example.com/whl/cpu\ntorch==2.8.0").empty());
  CHECK(in_requirements(
            "torch==2.6.0+cu126; os_name != 'nt'\ntorch==2.8.0+cu129; sys_platform == \"win32\"") ==
        "12.6");
}

TEST_CASE("Of a lock's forks, those for this Python remain") {
  const std::string lock = R"(
[[package]]
name = "torch"
version = "2.8.0"
resolution-markers = ["python_full_version < '3.10'"]
dependencies = [{name = "nvidia-cuda-runtime-cu12", marker = "sys_platform == 'linux'"}]
[[package]]
name = "torch"
version = "2.11.0"
resolution-markers = ["python_full_version == '3.10.*'", "python_full_version >= '3.11'"]
dependencies = [{name = "cuda-toolkit"}]
[[package]]
name = "nvidia-cuda-runtime-cu12"
version = "12.8.90"
[[package]]
name = "cuda-toolkit"
version = "13.0.2"
)";
  CHECK(label_of(torchs_cuda_in_lock(lock, {.python = cuda::Version::of({3, 9})})) == "12.8");
  CHECK(label_of(torchs_cuda_in_lock(lock, {.python = cuda::Version::of({3, 12})})) == "13.0");
  CHECK(label_of(torchs_cuda_in_lock(lock)) == "12.8 13.0");
}

TEST_CASE("An extra chooses among torch's indexes") {
  const std::string file = R"(
tool.uv.sources.torch = [{index = "a", extra = "old"}, {index = "b", extra = "new"}]
tool.uv.index = [{name = "a", url = "/whl/cu126"}, {name = "b", url = "/whl/cu130"}]
)";
  CHECK(label_of(torchs_cuda_in_pyproject(file)) == "12.6 13.0");
  CHECK(label_of(torchs_cuda_in_pyproject(file, {.extras = {"old"}})) == "12.6");
}

TEST_CASE("uv's override of torch beats the project's own requirement") {
  CHECK(label_of(torchs_cuda_in_pyproject("project.dependencies = ['torch==2.8.0']\n"
                                          "tool.uv.override-dependencies = ['torch==2.6.0']")) ==
        "12.4");
}

TEST_CASE("A bound, a backend or a build without CUDA settles it") {
  const auto label = [](const Strings& lines) {
    return label_of(torchs_cuda_in_requirements(lines));
  };
  CHECK(label({"torch>=2.4,<2.7"}) == "12.4");
  CHECK(label({"torch~=2.6.0"}) == "12.4");
  CHECK(label({"torch==2.16.0"}) == "13.2");
  CHECK(label({"torch==2.8.0", "--torch-backend=cu126"}) == "12.6");
  CHECK(label({"torch==2.6.0+cpu"}).empty());
  CHECK(label({"torch==2.6.0; 'win' in sys_platform"}).empty());
}

TEST_CASE("Several requirements of torch hold at once") {
  CHECK(in_requirements("torch>=2.1,<2.9\ntorch==2.6.0") == "12.4");
  CHECK(in_requirements("torch<2.9\ntorch<2.7") == "12.4");
  CHECK(in_requirements("torch==2.6.0; python_version < '3.10'\ntorch<2.9") == "12.4 12.8");
}

TEST_CASE("An extra index counts only for a torch that it has") {
  CHECK(in_requirements("--extra-index-url /whl/cu118\ntorch==2.7.0") == "11.8");
  CHECK(in_requirements("--extra-index-url /whl/cu118\ntorch==2.8.0") == "12.8");
}

TEST_CASE("Only the groups and the settings count that the installer takes") {
  const std::string groups = "dependency-groups = {a = ['torch==2.6.0'], b = ['torch==2.8.0']}";
  CHECK(label_of(torchs_cuda_in_pyproject(groups)) == "12.4 12.8");
  CHECK(label_of(torchs_cuda_in_pyproject(groups + "\ntool.uv.default-groups = ['b']")) == "12.8");
  CHECK(label_of(torchs_cuda_in_pyproject(
            groups, {.extras = {"--all-groups"}, .installer = Installer::uv})) == "12.4 12.8");
  CHECK(label_of(torchs_cuda_in_pyproject(groups, {.extras = {"a"}, .installer = Installer::uv})) ==
        "12.4");
  const std::string file =
      "project.dependencies = ['torch==2.6.0']\ntool.uv.torch-backend = 'cu126'";
  CHECK(label_of(torchs_cuda_in_pyproject(file, {.installer = Installer::pip})) == "12.4");
  for (const std::string bounds : {"'~2.6.0'", "'==2.6.0'", "{version = '2.6.0'}"})
    CHECK(label_of(torchs_cuda_in_pyproject("tool.poetry.dependencies.torch = " + bounds)) ==
          "12.4");
}

TEST_CASE("uv takes the group dev unless it is told not to") {
  const std::string file =
      "project.dependencies = ['torch<2.9']\ndependency-groups.dev = ['torch==2.6.0']";
  CHECK(label_of(torchs_cuda_in_pyproject(file, {.installer = Installer::uv})) == "12.4");
  CHECK(label_of(torchs_cuda_in_pyproject(
            file, {.extras = {"--no-dev"}, .installer = Installer::uv})) == "12.8");
}

TEST_CASE("A lock may be any TOML") {
  CHECK(label_of(torchs_cuda_in_lock("packages = [{version = '2.8.0+cu126', name = 'torch'}]")) ==
        "12.6");
  CHECK(label_of(torchs_cuda_in_lock("lock-version = '1.0'\r\n[[packages]]\r\nname = "
                                     "'a'\r\n[[packages.wheels]]\r\nname = 'a'\r\n"
                                     "[[packages]]\r\nname = 'torch'\r\nversion = "
                                     "'2.8.0+cu126'\r\n[[packages]]\r\nname = 'z'")) == "12.6");
  CHECK(torchs_cuda_in_lock("[[package]\nname = 'torch'").empty());
  CHECK(torchs_cuda_in_lock("package = ['torch']").empty());
}

TEST_CASE("pyproject.toml gives it by an index, a version or a backend") {
  for (const auto* text : {"[[tool.uv.index]]\nurl = 'https://example.com/whl/cu128' # /whl/cu130",
                           "project.dependencies = ['torch==2.8.0+cu128', 'other==1+cu130']",
                           "[tool.poetry.dependencies.torch]\nversion = '2.8.0+cu128'",
                           "[tool.uv]\ntorch-backend = 'cu128'"})
    CHECK(label_of(torchs_cuda_in_pyproject(text)) == "12.8");
  CHECK(torchs_cuda_in_pyproject("[project]\nname = 'cu128'").empty());
}

}  // namespace
}  // namespace minictk::detect

#include "minictk/select/installing.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

Installing of_line(const char* line, const os::Variables& variables = {}) {
  return installing_in({"sh", "-c", line}, variables, {});
}

TEST_CASE("A command names the Python and the extras of its installer") {
  for (const auto* line :
       {"uv sync -p 3.11 --extra gpu", "uv sync --python=python3.11 --extra gpu"}) {
    const auto installation = of_line(line).installation;
    CHECK(installation.python == cuda::Version::of({3, 11}));
    CHECK(installation.is_python_certain);
    CHECK(installation.extras == Strings{"gpu"});
  }
}

TEST_CASE("Each installer heeds only its own variables") {
  const os::Variables variables{{"UV_INDEX", "a"}, {"PIP_INDEX_URL", "b"}};
  const auto options = [&](const char* line) {
    return of_line(line, variables).installation.index_options;
  };
  CHECK(options("python -m pip install .") == Strings{"--index-url=b"});
  CHECK(options("uv sync") == Strings{"--index-url=a"});
  CHECK(options("UV_TORCH_BACKEND=cu126 uv pip install .").back() == "--torch-backend=cu126");
}

TEST_CASE("A command names the project that it installs") {
  CHECK(of_line("cd a && pip install -r r.txt").folder == "a");
  CHECK(of_line("pip install -e ./b[gpu]").project == "./b");
  CHECK(of_line("uv sync --project c").project == "c");
  for (const auto* line :
       {"pip install -e . -e ./b", "pip install .; pip install ./b", "uv run a.py --project b"})
    CHECK(of_line(line).project == ".");
  CHECK(of_line("uv run pip install .").installation.installer == detect::Installer::uv);
}

}  // namespace
}  // namespace minictk::select

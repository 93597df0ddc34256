#include "minictk/select/installing.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

TEST_CASE("A command names the Python, the extras and the index of its installer") {
  const auto [installation, words] =
      installing_in(split("env UV_TORCH_BACKEND=cu126 uv sync -p 3.11 --extra gpu", " "),
                    {{"UV_INDEX", "a"}}, {});
  CHECK(installation.python == cuda::Version::of({3, 11}));
  CHECK(installation.is_python_certain);
  CHECK(installation.extras == Strings{"gpu"});
  CHECK(contains(words, "--torch-backend=cu126"));
  CHECK(words.back() == "--index-url=a");
}

}  // namespace
}  // namespace minictk::select

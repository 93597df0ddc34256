#include "minictk/cuda/products.hpp"

#include "testing.hpp"

namespace minictk::cuda {
namespace {

TEST_CASE("A product may carry its version") {
  const auto text = [](const char* name) {
    const auto wanted = WantedProduct::parse(name);
    return wanted ? wanted->text() : "none";
  };
  CHECK(text("nvidia-cudnn-cu12") == "cudnn");
  CHECK(text("libcudnn9-dev-cuda-12") == "cudnn@9");
  CHECK(text("libcusparse_lt@0.8") == "cusparselt@0.8");
  CHECK(text("cudnn-9.10") == "cudnn@9.10");
  CHECK(text("libcudnn9-dev-cuda-12=9.1.0.70-1") == "cudnn@9.1.0.70");
  CHECK(text("libnccl-devel-2.21.5-1+cuda12.9") == "nccl@2.21.5");
  CHECK(text("nvidia-nccl-cu12>=2.20") == "nccl");
  CHECK(text("cusparse") == "none");
}

}  // namespace
}  // namespace minictk::cuda

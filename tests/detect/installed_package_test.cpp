#include "minictk/detect/installed_package.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

TEST_CASE("A package's records name NVIDIA's wheels, under any extra") {
  CHECK(nvidia_requirements_in(
            "Requires-Dist: numpy\nRequires-Dist: nvidia_cudnn_cu12 (<10,>=9.8); extra == 'x'\n"
            "Requires-Dist: cuda-toolkit[cublas,nvrtc]==13.*\n\nRequires-Dist: nvidia-nccl-cu12") ==
        Strings{"nvidia-cudnn-cu12<10,>=9.8", "nvidia-cublas-cu13", "nvidia-nvrtc-cu13"});
}

TEST_CASE("A requirement gives the component, the major and the least version") {
  const auto cudnn = need_of("nvidia-cudnn-cu12<10,>=9.8").value_or(WheelNeed());
  CHECK((cudnn.stem == "cudnn" && cudnn.cuda_major == 12 &&
         cudnn.least == cuda::Version::of({9, 8})));
  CHECK(need_of("nvidia-cuda-runtime").value_or(WheelNeed()).cuda_major == 13);
  CHECK(!need_of("nvidia-ml-py"));
}

}  // namespace
}  // namespace minictk::detect

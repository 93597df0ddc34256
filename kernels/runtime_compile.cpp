// Compiles the file that it is given with NVRTC and, with WITH_NVJITLINK, links the result.
// Neither step needs a GPU.
#include <nvrtc.h>
#ifdef WITH_NVJITLINK
#include <nvJitLink.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

void require(bool is_well, const std::string& otherwise) {
  if (is_well) return;
  std::puts(otherwise.c_str());
  std::exit(1);
}

std::string newest_architecture() {
  int count = 0;
  require(nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS && count > 0, "NVRTC knows no GPU");
  std::vector<int> architectures(count);
  nvrtcGetSupportedArchs(architectures.data());
  return std::to_string(architectures.back());
}

std::string compile(const std::string& source, const std::string& architecture) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "vector_add.cu", 0, nullptr, nullptr);
  const std::string option = "--gpu-architecture=compute_" + architecture;
  const char* options = option.c_str();
  const nvrtcResult result = nvrtcCompileProgram(program, 1, &options);
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::vector<char> text(size + 1);
  nvrtcGetProgramLog(program, text.data());
  require(result == NVRTC_SUCCESS, std::string(nvrtcGetErrorString(result)) + "\n" + text.data());
  nvrtcGetPTXSize(program, &size);
  text.resize(size + 1);
  nvrtcGetPTX(program, text.data());
  return text.data();
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2, "name the kernel's source");
  std::ifstream file(argv[1]);
  const std::string architecture = newest_architecture();
  const std::string ptx = compile({std::istreambuf_iterator<char>(file), {}}, architecture);
  require(ptx.find(".entry vector_add") != std::string::npos, "the PTX lacks the kernel");
#ifdef WITH_NVJITLINK
  nvJitLinkHandle linker = nullptr;
  const std::string option = "-arch=sm_" + architecture;
  const char* options = option.c_str();
  std::size_t size = 0;
  const bool is_linked = nvJitLinkCreate(&linker, 1, &options) == NVJITLINK_SUCCESS &&
                         nvJitLinkAddData(linker, NVJITLINK_INPUT_PTX, ptx.c_str(), ptx.size() + 1,
                                          "kernel") == NVJITLINK_SUCCESS &&
                         nvJitLinkComplete(linker) == NVJITLINK_SUCCESS &&
                         nvJitLinkGetLinkedCubinSize(linker, &size) == NVJITLINK_SUCCESS;
  require(is_linked && size > 0, "nvJitLink could not link the PTX");
  std::printf("linked a cubin of %zu bytes for sm_%s\n", size, architecture.c_str());
#else
  std::printf("compiled %zu bytes of PTX for compute_%s\n", ptx.size(), architecture.c_str());
#endif
  return 0;
}

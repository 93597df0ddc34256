#include "minictk/cuda/build_log.hpp"

#include "minictk/cuda/provides.hpp"
#include "testing.hpp"

namespace minictk::cuda {
namespace {

// A byte at a time, so that every line is cut.
BuildLog read(const std::string& text) {
  BuildLog log;
  for (const char c : text) log.read({&c, 1});
  log.finish();
  return log;
}

TEST_CASE("A log gives what it misses, and not what it merely names") {
  const auto* log =
      "nvcc a.cu -lcudart -lnvrtc\n"
      "a.cu:1:10: \x1b[01;31m\x1b[Kfatal error: \x1b[m\x1b[Kcufft.h: No such file or directory\n"
      "/usr/bin/ld: cannot find -lcusparse: No such file or directory\n"
      "make: cuobjdump: No such file or directory\n"
      "  Target \"a\" links to:\n\n    CUDA::curand\n\n"
      "CUDA_cublas_LIBRARY (ADVANCED)\n"
      "LINK : fatal error LNK1181: cannot open input file 'nvjpeg.lib'\r\n"
      "nvcc fatal : Cannot find compiler 'cl.exe' in PATH\n";
  CHECK(join(read(log).missing(), " ") ==
        "cufft.h -lcusparse cuobjdump CUDA::curand CUDA_cublas_LIBRARY nvjpeg.lib");
}

TEST_CASE("A build tool may miss a whole package") {
  const auto* log =
      "-- Found NCCL: /opt/libnccl.so\n"
      "  Could NOT find CUDNN (missing: CUDNN_LIBRARY CUDNN_INCLUDE_DIR)\n"
      "Package 'cufft', required by 'virtual:world', not found\n"
      "Package 'cublas-12.9', required by 'virtual:world', not found\n"
      "Dependency \"cudart\" not found\nCannot find cuPTI!\n"
      "-- Could NOT find CUDA\nCould not create nvjpeg handle\n"
      "Could NOT find MPI, building without NCCL\n";
  CHECK(join(read(log).missing(), " ") == "CUDNN cufft cublas-12.9 cudart cuPTI");
}

TEST_CASE("A log may be in any language") {
  const auto missed = [](const std::string& text) { return join(read(text).missing(), " "); };
  CHECK(
      missed("a.cu:1:10: schwerwiegender Fehler: cufft.h: Datei oder Verzeichnis nicht gefunden") ==
      "cufft.h");
  CHECK(missed("a.cu:1:10: erreur fatale: npp.h\u00a0: Aucun fichier ou dossier de ce nom") ==
        "npp.h");
  CHECK(missed("a.cu:1:10: \u81f4\u547d\u9519\u8bef\uff1acurand.h\uff1a\u6ca1\u6709") ==
        "curand.h");
  CHECK(missed("/usr/bin/ld: -lcublas kann nicht gefunden werden") == "-lcublas");
  CHECK(missed("make: cuobjdump: Aucun fichier") == "cuobjdump");
  CHECK(missed("a.cu(1): fatal error C1083: Datei (Include): \"nvml.h\"") == "nvml.h");
  CHECK(missed("cufft.h: In function 'f':\ng++ a.o -lcufft\ncufft.h:3:1: warning: old").empty());
}

std::string fix_for(const std::string& log) {
  const auto advice = read(log).advice();
  return advice.size() == 1 ? advice.front().fix : "";
}

TEST_CASE("a refused architecture is answered with a release that has it") {
  CHECK(fix_for("nvcc fatal   : Unsupported gpu architecture 'compute_61'")
            .starts_with("use --cuda 12.9"));
  CHECK(fix_for("nvcc fatal : Value 'sm_120' is not defined for option 'gpu-architecture'")
            .starts_with("use --cuda 12.8"));
  CHECK(fix_for("ValueError: Unknown CUDA arch (10.3) or GPU not supported")
            .starts_with("use --cuda 12.9"));
  CHECK(fix_for("20: Unsupported gpu architecture 'compute_30'").starts_with("take it out"));
}

TEST_CASE("a refused compiler and a missing GPU each have their cure") {
  CHECK(contains(fix_for("error: #error -- unsupported GNU version! gcc versions later"),
                 "--compiler gcc"));
  CHECK(contains(fix_for("CUDA_ARCHITECTURES is set to \"native\", but no GPU was detected."),
                 "--arch"));
  CHECK(read("all is well\n").advice().empty());
}

TEST_CASE("a path that the build has fixed is no missing component") {
  const std::string log = "make: /usr/local/cuda-12.4/bin/nvcc: No such file or directory";
  CHECK(read(log).missing().empty());
  CHECK(contains(read(log).advice().at(0).problem, "/usr/local/cuda-12.4 fixed"));
  CHECK(usual_root_in("/opt/cuda").size() == 9);
  CHECK(usual_root_in("/opt/cudagames/bin").empty());
}

}  // namespace
}  // namespace minictk::cuda

#include "minictk/host/compiler_limits.hpp"

#include "testing.hpp"

namespace minictk::host {
namespace {

using Family = Compiler::Family;

constexpr std::string_view host_config =
    "#if (GRCO == 1) && ((__clang_major__ < 16) || (__clang_major__ > 18))\n#if __GNUC__ > 14\n"
    "#if defined(__HORIZON__)\n#if (__clang_major__ >= 19)\n#endif\n"
    "#if (__clang_major__ >= 20) || (__clang_major__ < 3)\n#if _MSC_VER < 1910 || _MSC_VER >= "
    "1950\n";

constexpr std::string_view torchs_tables = R"(
CUDA_GCC_VERSIONS: VersionMap = {
    '11.0': (MINIMUM_GCC_VERSION, (10, 0)),
    '12.9': ((6, 0, 0), (14, 0)),
}
CUDA_CLANG_VERSIONS: VersionMap = {
    '12.8': (MINIMUM_CLANG_VERSION, (16, 0)),
    '12.9': (MINIMUM_CLANG_VERSION, (19, 0)),
}
)";

TEST_CASE("The compiler limits are read from host_config.h") {
  const auto limits = CompilerLimits::of_nvcc(host_config, cuda::Version::of({12, 9}));
  CHECK(limits.newest(Family::gcc) == 14U);
  CHECK(limits.newest(Family::clang) == 19U);
  CHECK(limits.newest(Family::msvc) == 1949U);
  CHECK(limits.fault_of(Family::gcc, 8, "it").empty());
  CHECK(limits.fault_of(Family::gcc, 15, "it") ==
        "it is too new for this CUDA, which accepts GCC up to 14");
  CHECK(limits.fault_of(Family::gcc, 4, "it") ==
        "it is too old for this CUDA, which needs GCC 6 or later");
}

TEST_CASE("torch narrows them at both ends") {
  const auto beside_torch = [](std::string_view source, unsigned minor) {
    const auto cuda = cuda::Version::of({12, minor, 1});
    return CompilerLimits::of_nvcc(host_config, cuda).with_torch(source, cuda);
  };
  const auto limits = beside_torch(torchs_tables, 9);
  CHECK(limits.fault_of(Family::gcc, 14, "it") ==
        "it is too new for torch, which accepts GCC up to 13");
  CHECK(limits.fault_of(Family::gcc, 8, "it") ==
        "it is too old for torch, which needs GCC 9 or later");
  CHECK(limits.newest(Family::clang) == 18U);
  // torch only warns of a release that its table lacks.
  CHECK(beside_torch(torchs_tables, 8).newest(Family::gcc) == 14U);
  CHECK(beside_torch("", 8).newest(Family::gcc) == 13U);
}

}  // namespace
}  // namespace minictk::host

#include "minictk/host/compiler.hpp"

#include "testing.hpp"

namespace minictk::host {
namespace {

TEST_CASE("The compiler limits are read from host_config.h") {
  const auto limits = CompilerLimits::parse(
      "#if (GRCO == 1) && ((__clang_major__ < 16) || (__clang_major__ > 18))\n#if __GNUC__ > 14\n"
      "#if defined(__HORIZON__)\n#if (__clang_major__ >= 19)\n#endif\n"
      "#if (__clang_major__ >= 20) || (__clang_major__ < 3)\n#if _MSC_VER < 1910 || _MSC_VER >= "
      "1950\n");
  CHECK(limits.gcc == 14U);
  CHECK(limits.clang == 19U);
  CHECK(limits.msvc == 1949U);
}

}  // namespace
}  // namespace minictk::host

#include "minictk/toolkit/rewrites.hpp"

#include "minictk/check/host_compiler.hpp"
#include "minictk/toolkit/slim.hpp"
#include "testing.hpp"

namespace minictk::toolkit {
namespace {

TEST_CASE("Only the declarations that glibc would reject are mended") {
  CHECK(mend_math_header("extern float cospif(float x);\n") ==
        "#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 41) /* minictk */\n"
        "extern float cospif(float x) __THROW;\n#else\nextern float cospif(float x);\n#endif\n");
  CHECK(first_glibc_that_rejects("extern double rsqrt(double x);") == 42U);
  const std::string sound =
      "extern double sinpi(double x) SPECIFIER;\r\nextern void sincospi(double x);\n * sinpi(x);";
  CHECK(mend_math_header(sound) == sound);
}

TEST_CASE("Slim keeps a static library that has no shared twin") {
  Members members;
  const auto kept = split(
      "lib/libcudart.so lib/libcudart_static.a lib/libcudadevrt.a lib/libculibos.a "
      "lib/libnvrtc.so.12 lib/libnvptxcompiler_static.a "
      "lib/libcufft.so lib/x64/nvrtc.lib lib/x64/cudart.lib lib/x64/cudart_static.lib",
      " ");
  const auto spare = split(
      "lib/libnvrtc_static.a lib/libnvrtc.alt.so.12 lib/libcufft_static_nocallback.a "
      "lib/x64/nvrtc_static.lib",
      " ");
  for (const auto& path : kept) members.push_back({path});
  const auto expected = members;
  for (const auto& path : spare) members.push_back({path});
  CHECK(without_spares(members) == expected);
  for (const auto& member : members)
    CHECK(is_probably_spare(member.path) == contains(spare, member.path));
}

TEST_CASE("The compiler limits are read from host_config.h") {
  const auto limits = check::CompilerLimits::parse(
      "#if (GRCO == 1) && ((__clang_major__ < 16) || (__clang_major__ > 18))\n#if __GNUC__ > 14\n"
      "#if (__clang_major__ >= 20) || (__clang_major__ < 3)\n#if _MSC_VER < 1910 || _MSC_VER >= "
      "1950\n");
  CHECK(limits.gcc == 14U);
  CHECK(limits.clang == 19U);
  CHECK(limits.msvc == 1949U);
}

}  // namespace
}  // namespace minictk::toolkit

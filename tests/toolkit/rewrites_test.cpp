#include "minictk/toolkit/rewrites.hpp"

#include "testing.hpp"

namespace minictk::toolkit {
namespace {

TEST_CASE("Only the declarations that glibc would reject are patched") {
  CHECK(patch_math_header("extern float cospif(float x);\n") ==
        "#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 41) /* minictk */\n"
        "extern float cospif(float x) __THROW;\n#else\nextern float cospif(float x);\n#endif\n");
  CHECK(first_glibc_that_rejects("extern double rsqrt(double x);") == 42U);
  const std::string sound =
      "extern double sinpi(double x) SPECIFIER;\r\nextern void sincospi(double x);\n * sinpi(x);";
  CHECK(patch_math_header(sound) == sound);
}

}  // namespace
}  // namespace minictk::toolkit

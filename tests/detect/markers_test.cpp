#include "minictk/detect/markers.hpp"

#include "testing.hpp"

namespace minictk::detect {
namespace {

Truth on_linux(const std::string& marker) {
  return evaluate_marker(marker, {.python = cuda::Version::of({3, 12})});
}

TEST_CASE("A marker is judged for this machine and this Python") {
  CHECK(
      on_linux(
          "sys_platform=='linux' and (python_version<'3.10' or platform_machine != \"aarch64\")") ==
      true);
  CHECK(on_linux("platform_system not in 'Linux Darwin'") == false);
  CHECK(on_linux("python_full_version == '3.12.*'") == true);
  CHECK(!on_linux("python_full_version >= '3.12.4'"));
  CHECK(!on_linux("extra == 'gpu'"));
}

}  // namespace
}  // namespace minictk::detect

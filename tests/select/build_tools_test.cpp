#include "minictk/select/build_tools.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

std::string supplied(const char* own, const char* least, bool is_too_old = false,
                     bool vendors_old = false) {
  const auto tool = cmake_to_supply(cuda::Version::parse(own),
                                    {{}, cuda::Version::parse(least), is_too_old}, vendors_old);
  return tool ? tool->conda_spec() : "";
}

TEST_CASE("The machine's CMake serves unless the project refuses it, or it the project") {
  CHECK(supplied("3.25.1", "3.18").empty());
  CHECK(supplied("4.1.0", "3.18", false, true).empty());
  CHECK(supplied("3.25.1", "3.28") == "cmake");
  CHECK(supplied("4.1.0", "2.8", true) == "cmake=3");
  CHECK(supplied("", "3.18", false, true) == "cmake=3");
  CHECK(supplied("4.0.1", "4.1") == "cmake>=4.1");
}

}  // namespace
}  // namespace minictk::select

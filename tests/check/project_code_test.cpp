#include "minictk/check/project_code.hpp"

#include "minictk/os/machine.hpp"
#include "testing.hpp"

namespace minictk::check {
namespace {

TEST_CASE("A check searches no folder that depends on where it is run") {
  if (os::is_windows) return;
  CHECK(without_relative_entries({{"PATH", ".:/bin::tools"}, {"CPATH", "include"}, {"A", "."}}) ==
        os::Variables{{"PATH", "/bin"}, {"A", "."}});
}

TEST_CASE("A check loads only from the toolkit and from the user's own folders") {
  if (os::is_windows) return;
  const auto kept = without_projects_libraries({{"LD_LIBRARY_PATH", "/p/vendor:/c/lib:/cx:/mine"}},
                                               {{"LD_LIBRARY_PATH", "/mine"}}, {Path("/c")});
  CHECK(kept.get("LD_LIBRARY_PATH") == "/c/lib:/mine");
}

}  // namespace
}  // namespace minictk::check

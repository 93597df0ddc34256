#include "minictk/os/process.hpp"

#include "testing.hpp"

namespace minictk::os {
namespace {

TEST_CASE("Windows arguments are quoted as CommandLineToArgvW reads them") {
  CHECK(windows_command_line({"a", "", "b c", "d\"e", "f\\", "g h\\", "i\\\"j"}) ==
        "a \"\" \"b c\" \"d\\\"e\" f\\ \"g h\\\\\" \"i\\\\\\\"j\"");
}

TEST_CASE("A batch file's arguments stay text or are refused") {
  CHECK(batch_command_line({"a.cmd", "x&y", "q\"r"}) ==
        "cmd.exe /d /v:off /s /c \"a.cmd \"x&y\" \"q\"\"r\"\"");
  CHECK(error_of([] { batch_command_line({"a.cmd", "%PATH%"}); }).starts_with("126"));
}

}  // namespace
}  // namespace minictk::os

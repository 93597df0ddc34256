#include "minictk/os/process.hpp"

#include "minictk/os/filesystem.hpp"
#include "minictk/os/lock.hpp"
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

TEST_CASE("Shared locks exclude only an exclusive one") {
  const Scratch folder(absolute("locks"));
  const auto path = folder.path() / "a";
  Progress silent;
  {
    const auto first = Lock::try_take(path, Lock::Mode::shared, silent);
    CHECK((first && first->is_held()));
    CHECK(Lock::try_take(path, Lock::Mode::shared, silent).has_value());
    CHECK_FALSE(Lock::try_take(path, Lock::Mode::exclusive, silent).has_value());
  }
  CHECK(Lock::try_take(path, Lock::Mode::exclusive, silent).has_value());
}

TEST_CASE("A long path with accents holds a file") {
  const Scratch folder(absolute("paths"));
  const auto path = folder.path() / std::string(150, 'a') / std::string(150, 'b') / "é 漢.txt";
  write_file(path, "text");
  CHECK(read_file(path) == "text");
  CHECK(list_folder(path.parent()) == Strings{"é 漢.txt"});
}

}  // namespace
}  // namespace minictk::os

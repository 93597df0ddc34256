#include "minictk/os/filesystem.hpp"

#include "testing.hpp"

namespace minictk::os {
namespace {

TEST_CASE("A long path with accents holds a file") {
  const Scratch folder(absolute("paths"));
  const auto path = folder.path() / std::string(150, 'a') / std::string(150, 'b') / "é 漢.txt";
  write_file(path, "text");
  CHECK(read_file(path) == "text");
  CHECK(list_folder(path.parent()) == Strings{"é 漢.txt"});
}

}  // namespace
}  // namespace minictk::os

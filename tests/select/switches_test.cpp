#include "minictk/select/switches.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

TEST_CASE("A command gives its build tool switches in many spellings") {
  CHECK(switches_in({"cmake", "-DA:BOOL=ON", "-D", "B=0", "--preset=x"}) ==
        detect::Switches{{"A", "ON"}, {"B", "0"}});
  CHECK(switches_in({"sh", "-c", "cd a && make GPU=1"}).at("GPU") == "1");
  CHECK(switches_in({"cargo", "build", "--features", "a,b/c"}) ==
        detect::Switches{{"a", "ON"}, {"c", "ON"}});
  CHECK(switches_in({"env", "CMAKE_ARGS=-DA=1", "pip", "install", "-Ccmake.define.B=1"}).size() ==
        2);
}

}  // namespace
}  // namespace minictk::select

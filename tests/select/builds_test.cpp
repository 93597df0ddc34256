#include "minictk/select/builds.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

std::string folders_of(const Strings& command) {
  Strings folders;
  for (const auto& build : builds_in(command)) folders.push_back(build.folder);
  return join(folders, " ");
}

std::string folders_of_line(std::string_view line) { return folders_of(split(line, " ")); }

TEST_CASE("A build tool's words say where it builds") {
  CHECK(folders_of_line("cmake --build out -j") == "out");
  CHECK(folders_of_line("env A=1 cmake -S . -Bout") == "out");
  CHECK(folders_of_line("make --directory=src all") == "src");
  CHECK(folders_of_line("ninja -C /abs") == "/abs");
  CHECK(folders_of_line("g++-12 a.cpp") == ".");
  CHECK(folders_of_line("x86_64-linux-gnu-gcc a.c") == ".");
  CHECK(builds_in(split("cmake -G Ninja ..", " ")).at(0).input == "..");
}

TEST_CASE("What builds nothing, or in a place that is not known, is no build") {
  for (const auto* line : {"./build.sh", "make clean", "make -C src distclean", "cmake -E env",
                           "make -j 4 clean", "make --version", "make -n", "clang-format a.c"})
    CHECK(folders_of_line(line).empty());
  CHECK(folders_of_line("make clean all") == ".");
  CHECK(folders_of_line("cmake --list-presets=all").empty());
  CHECK(folders_of_line("cmake --build b -- -E") == "b");
}

TEST_CASE("A build starts anew where an earlier step removes what is there") {
  for (const auto* script : {"rm -rf ./b/ && cmake -B b && cmake --build b", "make clean && make",
                             "cd b; rm -rf *; cmake ..", "rm -r b; cd x; cmake .. -B ../b",
                             "rm b/CMakeCache.txt; cmake -B b"}) {
    const auto builds = builds_in({"sh", "-c", script});
    REQUIRE(builds.size() == 1);
    CHECK(builds.front().starts_anew);
  }
  CHECK_FALSE(builds_in({"sh", "-c", "rm -rf b2 && cmake -B b"}).at(0).starts_anew);
}

TEST_CASE("A script is followed until a command may have changed the folders") {
  CHECK(folders_of({"sh", "-ec", "mkdir -p b && cd b && cmake .. && make -C sub"}) == "b b/sub");
  CHECK(folders_of({"sh", "-c", "set -e; timeout 9 make -C 'a b' 2>&1 | tee log; ninja"}) ==
        "a b .");
  CHECK(builds_in({"sh", "-c", "cmake -B b -G \"Unix Makefiles\" > log"}).at(0).input == ".");
  CHECK(folders_of({"sh", "-c", "git status; rm -rf obj && make"}) == ".");
  CHECK(folders_of({"sh", "-c", "git pull; make"}).empty());
  CHECK(folders_of({"sh", "-c", "rm -rf $X; make"}).empty());
  CHECK(folders_of({"bash", "-e", "-c", "rm -f app && make -C a"}) == "a");
  CHECK(folders_of({"sh", "-c", "./generate; make -C a; g++ a.cpp"}) == ".");
}

}  // namespace
}  // namespace minictk::select

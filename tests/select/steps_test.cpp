#include "minictk/select/steps.hpp"

#include "testing.hpp"

namespace minictk::select {
namespace {

// Each as "folder: words", with a ? if it is conditional.
std::string steps_of_script(const std::string& script) {
  Strings texts;
  for (const auto& step : steps_of({"sh", "-c", script}))
    texts.push_back(
        join({step.folder, step.is_conditional ? "? " : ": ", join(step.words, ",")}, ""));
  return join(texts, " | ");
}

os::Variables variables_after(const std::string& script) {
  return steps_of({"sh", "-c", script + "\nmake"}).back().variables;
}

TEST_CASE("A step has the variables that the command sets for it") {
  const auto steps = steps_of({"env", "A=1", "sh", "-c", "export B=2; C=3 make D=4; ninja"});
  REQUIRE(steps.size() == 2);
  CHECK(steps[0].variables == os::Variables{{"A", "1"}, {"B", "2"}, {"C", "3"}});
  CHECK(steps[1].variables == os::Variables{{"A", "1"}, {"B", "2"}});
  CHECK(variables_after("A=x:$A; export A=y:${A}") == os::Variables{{"A", "y:x:$A"}});
}

TEST_CASE("A variable that may not have been set is not known") {
  for (const auto* script : {"[ -z $A ] && export A=1", "[ -n $A ] || A=1", "(export A=1)",
                             "A=2; if x; then\nexport A=1\nfi", "# export A=1"})
    CHECK(variables_after(script).empty());
}

TEST_CASE("A script's loops, subshells and conditions are followed") {
  CHECK(steps_of_script("(cd a && make -j$(nproc --all)); make # x") ==
        "a: make,-j$(nproc --all) | .: make");
  CHECK(steps_of_script("for f in a b; do gcc \\\n $f; done") == ".: gcc,$f");
  CHECK(steps_of_script("if x; then make; fi; y || z") == ".? x | .? make | .: y | .? z");
}

}  // namespace
}  // namespace minictk::select

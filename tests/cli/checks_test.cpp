#include "minictk/cli/checks.hpp"

#include "testing.hpp"

namespace minictk::cli {
namespace {

check::Checks sample_checks() {
  using Status = check::Check::Status;
  return {{"files", Status::passed, "intact", "never shown"},
          {"path", Status::warning, "no nvcc", "activate"},
          {"gpu", Status::skipped, "none"},
          {"variables", Status::failed, "stale", "activate"}};
}

TEST_CASE("A terminal gets marks, and each fix once") {
  CHECK(checks_text(sample_checks(), {.width = 80}) ==
        "✓ files      intact\n! path       no nvcc\n- gpu        skipped: none\n"
        "✗ variables  stale\n\nTo fix path, variables:\n  activate\n");
  CHECK(checks_text(sample_checks(), {80, true}).starts_with("\x1b[32m✓ files"));
}

TEST_CASE("A pipe gets a line a check, with its fix beneath it") {
  CHECK(checks_text(sample_checks(), {}) ==
        "files: passed (intact)\npath: warning (no nvcc)\n  fix: activate\ngpu: skipped (none)\n"
        "variables: failed (stale)\n  fix: activate\n");
}

}  // namespace
}  // namespace minictk::cli

# shellcheck shell=bash
# Shared by the test scripts: runs suites, and adds up their results.
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
failed_suites=()
export PATH=$PATH:/usr/sbin
export MINICTK_TEST_SEED=${MINICTK_TEST_SEED:-$RANDOM}

install_test_tools() {
  apt_install nginx-light fish zsh zip unzip zstd curl openssl tinyproxy-bin iproute2 git strace direnv wget
  apt_install gdb valgrind
  install_python_tools
  install_conda_tools || say "no tools from conda-forge: the tests that need them will be skipped"
}

make_stand_in() {
  # Its wheels come through pip, which the system's Python may lack.
  MINICTK_TEST_STAND_IN=$(PATH=$dev_cache/venv/bin:$PATH "$repo/scripts/stand-in-mirror" "$@")
  export MINICTK_TEST_STAND_IN
}

announce_sample() {
  say "the seed is $MINICTK_TEST_SEED; MINICTK_TEST_SEED=$MINICTK_TEST_SEED takes this sample again"
}

# run_unit_tests NAME COMMAND...: it runs in another folder, so name the program in full.
run_unit_tests() {
  say "$1 tests"
  (cd "$results" && "${@:2}" -r junit -o "$1.xml") || {
    failed_suites+=("$1")
    grep -A 12 -E '<(failure|error)' "$results/$1.xml" >&2 || true
  }
}

# run_pytest NAME ARGUMENT...
run_pytest() {
  say "$1 tests"
  "$dev_cache/venv/bin/pytest" -q --tb=short --dist worksteal "--junit-xml=$results/$1.xml" "${@:2}" ||
    failed_suites+=("$1")
}

report_results() {
  ((${#failed_suites[@]} == 0)) || say "failed: ${failed_suites[*]} (seed $MINICTK_TEST_SEED)"
  python3 "$repo/scripts/lib/count_results.py" "$results"/*.xml
  ((${#failed_suites[@]} == 0))
}

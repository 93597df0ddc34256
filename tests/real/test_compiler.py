"""The real GCC from conda-forge, with this machine's headers and without them."""

import os
import subprocess
from pathlib import Path

import pytest
from harness.program import in_mount_namespace

CHOICE = ("--cuda", "12.9.1", "-c", "nvcc", "--compiler", "gcc")
PROGRAM = """
#include <filesystem>
#include <iostream>
#include <format>
#include <thread>
#include <omp.h>
int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads += 1;
  std::thread([] {}).join();
  try {
    std::filesystem::canonical("/absent");
  } catch (const std::exception&) {
    std::cout << std::format("{} {}", threads, 0.5) << std::endl;
  }
}
"""


def output_with_no_minictk(program):
    return subprocess.check_output([program], env={}, text=True)


def needs_nothing_of_the_cache(conda, program):
    loaded = subprocess.check_output(["ldd", program], env={"PATH": os.defpath}, text=True)
    return conda.env["MINICTK_CACHE_DIR"] not in loaded and "not found" not in loaded


@pytest.mark.parametrize("libc", ["the machine's", "its own"])
def test_what_it_builds_starts_by_itself(conda, libc):
    conda.fetch(*CHOICE, cuda=None)
    if libc == "its own":
        conda.wrapper += in_mount_namespace("mount -t tmpfs none /usr/include")
    (conda.folder / "a.cpp").write_text(PROGRAM)
    script = "$CXX -std=c++20 -fopenmp a.cpp -o host; nvcc main.cpp saxpy.cu -o device"
    conda("run", *CHOICE, "sh", "-ec", script)
    assert output_with_no_minictk(conda.folder / "host") == "3 0.5\n"
    assert output_with_no_minictk(conda.folder / "device") == "12090\n"
    assert needs_nothing_of_the_cache(conda, conda.folder / "host")


def test_it_finds_the_machines_libraries(conda):
    source = "#include <zstd.h>\n#include <stdio.h>\nint main() { puts(ZSTD_versionString()); }"
    (conda.folder / "a.c").write_text(source)
    conda("run", *CHOICE, "sh", "-ec", "$CC a.c -lzstd -o fetched; /usr/bin/gcc a.c -lzstd -o own")
    fetched, own = (output_with_no_minictk(conda.folder / name) for name in ("fetched", "own"))
    assert fetched == own
    assert needs_nothing_of_the_cache(conda, conda.folder / "fetched")


def test_it_stays_within_its_sizes(conda):
    plan = conda.json("fetch", "--dry-run", *CHOICE, "--reinstall")["compiler"]
    assert 0 < plan["download_bytes"] <= 160e6
    conda.fetch(*CHOICE, cuda=None)
    assert all(tree["size"] <= 400e6 for tree in conda.json("cache", "list")["compilers"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cuda", "compiler"), [("12.4", "gcc@9"), ("12.9", "gcc@11"), ("12.4", "gcc"), ("13.0", "gcc")]
)
def test_other_versions_build_with_cmake(conda, cuda, compiler):
    choice = ("--cuda", cuda, "-c", "nvcc", "--compiler", compiler, "--arch", "80")
    conda("run", *choice, "sh", "-ec", "cmake -S cmake-language -B b; cmake --build b")
    assert "minictk-v1-gcc-" in (conda.folder / "b/CMakeCache.txt").read_text()


def test_a_program_of_an_old_glibc_starts_under_the_hook(conda):
    """As in a container that inherits the exports. The fetched GCC has glibc 2.17."""
    compiler = conda.json("fetch", "--no-self-test", *CHOICE)["compiler"]["root"]
    (loader,) = Path(compiler).rglob("ld-2.17.so")
    (conda.folder / "empty").mkdir()
    hook = conda.json("env", "--cuda", "12.9.1", "--detect", cwd=conda.folder / "empty")["LD_AUDIT"]
    command = [loader, "--library-path", loader.parent, "--list", loader.with_name("libm.so.6")]
    assert "libc.so.6" in subprocess.check_output(command, env={"LD_AUDIT": hook}, text=True)

"""A project's prefix while builds run on it, and what a change to it costs."""

import os
import shutil
import signal
import time

import pytest
from harness.archives import tree_of
from harness.program import BINARY, linux_only, native_only
from harness.projects import PROJECT, add_release, running_build, write_project
from harness.server import wait_for

pytestmark = [linux_only, native_only]
NEWER = PROJECT.replace("12.9.1", "13.0")


@pytest.fixture(autouse=True)
def file(ctk, mirror):
    add_release(mirror, "13.0.0")
    return write_project(ctk.folder)


@pytest.fixture
def prefix(ctk):
    return ctk.folder / ".cuda"


@pytest.mark.parametrize("command", ["env", "env --link-only", "fetch --no-self-test", "run true"])
def test_a_prefix_that_serves_is_used_as_it_is(ctk, prefix, command):
    with running_build(ctk, "--with", "cublas"):
        before = tree_of(prefix)
        ctk("--timeout", 1, *command.split())
        assert tree_of(prefix) == before
    ctk("env")
    assert not (prefix / "include/cublas_v2.h").exists()


def test_it_grows_for_a_second_request_as_the_dry_run_says(ctk, prefix):
    with running_build(ctk, "--with", "cublas"):
        planned = ctk.json("fetch", "--dry-run", "--with", "nvjitlink")
        assert ctk.json("fetch", "--no-self-test", "--with", "nvjitlink") == planned
        assert {"include/cublas_v2.h", "include/nvJitLink.h"} <= tree_of(prefix).keys()


@pytest.mark.parametrize("text", [NEWER, PROJECT + "no-patch-glibc = true\n", PROJECT])
def test_a_change_that_would_disturb_a_build_waits_and_names_it(ctk, prefix, file, text):
    with running_build(ctk, *(("--link-only",) if text == PROJECT else ())) as build:
        before = tree_of(prefix)
        file.write_text(text)
        assert f"process {build.pid} 'sh'" in ctk("env", "--timeout", 1, code=1).stderr
        assert tree_of(prefix) == before


@pytest.mark.parametrize("options", ["--cuda 13.0", "--link-only", "-c cccl", "--no-patch-glibc"])
def test_a_one_off_lies_in_the_cache(ctk, prefix, options):
    ctk("lock")
    before = tree_of(ctk.fetch(cuda=None))
    assert ctk.json("env", *options.split())["CUDA_HOME"].startswith(str(ctk.cache))
    assert tree_of(prefix) == before


def test_a_nested_run_never_waits_for_its_parent(ctk, prefix):
    def nested(*options):
        inner = f"{BINARY} run --timeout 60 {' '.join(options)} printenv CUDA_HOME; exit $?"
        return ctk("run", "--with", "cublas", "sh", "-c", inner).stdout.strip()

    assert nested() == str(prefix)
    assert nested("--cuda", "13.0").startswith(str(ctk.cache))


def test_a_waiting_change_lets_the_build_add_to_the_prefix(ctk, prefix, file):
    with running_build(ctk):
        file.write_text(NEWER)
        waiter = ctk.start("env", "--timeout", 60)
        assert any("waiting for" in line for line in waiter.stderr)
        file.write_text(PROJECT)
        ctk("run", "--with", "cublas", "test", "-f", prefix / "include/cublas_v2.h")
        assert waiter.poll() is None
    assert "CUDA_PATH_V13_0" in waiter.communicate()[0]


def test_a_build_that_starts_during_a_download_is_not_waited_for(ctk, server, prefix):
    ctk("env", "--with", "cublas")
    started = ctk.folder / "up"
    server.on("nvrtc", lambda handler: (wait_for(started.exists), handler.serve()))
    second = ctk.start("env", "--with", "nvrtc", "--timeout", 1)
    wait_for(lambda: server.asked("nvrtc"))
    with running_build(ctk, "--with", "cublas"):
        second.communicate()
        assert second.returncode == 0
        assert {"include/cublas_v2.h", "lib/libnvrtc.so"} <= tree_of(prefix).keys()


def test_a_build_that_reads_its_whole_project_is_still_a_use(ctk):
    upgrade = "sed -i s/12.9.1/13.0/ minictk.toml"
    script = f"for f in .cuda/.minictk/*; do : <$f; done; {upgrade}; {BINARY} env; exit $?"
    assert str(ctk.cache) in ctk("run", "sh", "-c", script).stdout


def test_a_server_that_a_build_leaves_behind_is_no_use(ctk, file):
    server = int(ctk("run", "sh", "-c", "sleep 60 >/dev/null 2>&1 & echo $!").stdout)
    try:
        file.write_text(NEWER)
        assert "CUDA_PATH_V13_0" in ctk.json("env", "--timeout", 1)
    finally:
        os.kill(server, signal.SIGKILL)


@pytest.mark.parametrize("line", ["", "slim = true", 'target = "linux-aarch64"'])
def test_a_change_downloads_nothing_that_the_prefix_has(ctk, server, prefix, file, line):
    file.write_text(PROJECT if "slim" in line else PROJECT + line)
    ctk.fetch("--with", "nvrtc,cublas")
    ctk("cache", "clean")
    server.requests.clear()
    file.write_text(PROJECT + line)
    assert ctk.json("fetch", "--dry-run", "--with", "nvrtc")["download_bytes"] == 0
    for _ in range(2):
        ctk.fetch("--with", "nvrtc")
        (prefix / "version.txt").unlink()
    ctk.fetch()
    assert server.asked(".tar.xz") == []
    assert tree_of(prefix) == tree_of(ctk.fetch("--prefix", "p")) | {".gitignore": b"*\n"}


def test_a_damaged_file_is_never_taken_from_the_prefix(ctk, prefix):
    ctk.fetch("--with", "cublas")
    ctk("cache", "clean")
    (prefix / "include/cuda.h").write_text("")
    assert (ctk.fetch() / "include/cuda.h").read_text() == "// cuda.h\n"


@pytest.mark.parametrize("between", ["removed", "deleted"])
def test_a_header_that_comes_back_changed_is_newer_than_what_was_built(ctk, prefix, file, between):
    ctk.fetch("--with", "cublas")
    built = time.time() - 1
    if between == "removed":
        ctk.fetch()
        ctk("cache", "clean")
    else:
        shutil.rmtree(prefix)
    file.write_text(NEWER)
    header = ctk.fetch("--with", "cublas", cuda="13.0") / "include/cublas_v2.h"
    assert header.stat().st_mtime > built
    shutil.rmtree(prefix)
    assert (ctk.fetch("--with", "cublas", cuda="13.0") / "bin/nvcc").stat().st_mtime < built


@pytest.mark.parametrize(
    "damage",
    [
        "rm -r .cuda/* .cuda/.minictk",
        "rm -r .cuda/.minictk",
        "cp -rL .cuda copy; rm -r .cuda; mv copy .cuda",
    ],
)
def test_minictk_knows_its_folder_after_a_copy_or_a_partial_clean(ctk, prefix, file, damage):
    file.write_text(NEWER)
    expected = tree_of(ctk.fetch(cuda="13.0"))
    file.write_text(PROJECT)
    ctk.fetch()
    ctk.shell(damage)
    file.write_text(NEWER)
    assert "changed" not in ctk("env").stderr
    assert tree_of(prefix) == expected

"""init, add and remove leave the file, the lock and the tree in agreement."""

import json
import os
import shutil

import pytest
from harness.archives import tree_of
from harness.program import linux_only, native_only, tool
from harness.projects import PROJECT, write_project

pytestmark = linux_only


def state_of(folder):
    files = {file.name: file.read_text() for file in folder.glob("minictk.*")}
    return files, tree_of(folder / ".cuda")


@native_only
@pytest.mark.parametrize("fault", ["error=ENOSPC", "signal=KILL"])
@pytest.mark.parametrize("command", ["init --cuda 12.9", "add cublas", "remove nvrtc"])
def test_the_same_command_finishes_what_a_fault_has_stopped(ctk, command, fault):
    start, work = ctk.folder / "start", ctk.folder / "work"
    start.mkdir()
    if not command.startswith("init"):
        write_project(start)
        ctk("add", "nvrtc", cwd=start)
    # With every archive cached, each rename is one of the project's or of its prefix.
    ctk.fetch("--with", "cublas")

    def attempt(*strace):
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(start, work, symlinks=True)
        ctk.wrapper = [tool("strace"), "-fqqo", ctk.folder / "trace", "-etrace=/^rename", *strace]
        # LeakSanitizer cannot work in a process that is traced.
        process = ctk.start(*command.split(), cwd=work, ASAN_OPTIONS="detect_leaks=0")
        process.communicate()
        ctk.wrapper = []
        return process.returncode

    assert attempt() == 0
    expected = state_of(work)
    renames = (ctk.folder / "trace").read_text().count("rename")
    assert renames >= 2
    for number in range(1, renames + 1):
        attempt(f"-einject=/^rename:{fault}:when={number}")
        if state_of(work) != expected:
            ctk.start(*command.split(), cwd=work).communicate()
        assert state_of(work) == expected, f"at rename number {number}"


def test_edits_at_the_same_time_all_count(ctk):
    write_project(ctk.folder)
    editors = [ctk.start("add", name) for name in ("cublas", "nvrtc", "nvjitlink", "profiler_api")]
    assert [editor.communicate() and editor.returncode for editor in editors] == [0] * 4
    stamp = json.loads((ctk.folder / ".cuda/.minictk/stamp.json").read_text())
    assert stamp["key"] == ctk.json("key", "--locked")["key"]
    assert len(stamp["selection"]["components"]) == 7


def test_links_and_modes_survive(ctk):
    write_project(ctk.folder / "common")
    ctk("lock", cwd=ctk.folder / "common")
    (ctk.folder / "work").mkdir()
    for name in ("minictk.toml", "minictk.lock"):
        (ctk.folder / "common" / name).chmod(0o660)
        (ctk.folder / "work" / name).symlink_to(f"../common/{name}")
    assert "common/minictk.lock" in ctk("add", "cublas", cwd=ctk.folder / "work").stderr
    for link in ctk.folder.glob("work/minictk.*"):
        assert link.is_symlink()
        assert (link.stat().st_mode & 0o777, "cublas" in link.read_text()) == (0o660, True)


def test_init_takes_a_file_name_that_is_no_utf_8(ctk):
    (ctk.folder / os.fsdecode(b"\xff.cu")).write_text("#include <nvrtc.h>\n")
    ctk("init")
    assert "cuda_nvrtc" in ctk.plan("--locked")


def test_remove_finishes_an_edit_by_hand(ctk):
    file = write_project(ctk.folder)
    ctk("add", "cublas")
    file.write_text(PROJECT)
    ctk("remove", "cublas")
    assert not (ctk.folder / ".cuda/include/cublas_v2.h").exists()
    assert "does not name" in ctk("remove", "cublas", code=2).stderr

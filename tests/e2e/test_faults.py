"""A failure, a kill or a power cut at each system call of a change to a prefix."""

import re
import shutil
import subprocess
from collections import Counter

import pytest
from harness.archives import Mirror, tree_of
from harness.program import Program, linux_only, native_only, tool

pytestmark = [linux_only, native_only]
FETCH = ("fetch", "--no-self-test", "-j1", "--no-deps", "--prefix", "p")
CHANGES = {
    "fresh": ("--cuda", "12.9.1", "-c", "cudart"),
    "extend": ("--cuda", "12.9.1", "-c", "cublas", "--extend"),
    "release": ("--cuda", "13.0.0", "-c", "cudart"),
    "repair": (),
}
# Moments for each change and kind of fault.
SAMPLE = 10
RECORDS = ("stamp.json", "next-stamp.json", "journal", "receipt")
# Between two of these, the disk is the same wherever the process ends.
WRITES = re.compile("pwrite|fsync|rename|mkdir|rmdir|link|unlink|symlink|utime|exit_group")


@pytest.fixture
def ctk(tmp_path):
    mirror = Mirror(tmp_path / "mirror")
    mirror.add("cuda_cudart", {"include/a.h": b"old", "lib/so.12": b"twelve", "lib/so": "so.12"})
    mirror.add("libcublas", {"include/blas.h": b"blas"})
    files = {"include/a.h": b"new", "lib/so.13": b"thirteen", "lib/so": "so.13"}
    mirror.add("cuda_cudart", files, release="13.0.0")
    (tmp_path / "work").mkdir()
    return Program(tmp_path / "work", mirror)


def prepare(ctk, change):
    """Returns a function that puts the folder back as it is now."""
    if change != "fresh":
        ctk(*FETCH, *CHANGES["fresh"])
        (ctk.folder / "p/include/mine.h").write_text("mine")
    if change == "repair":
        (ctk.folder / "p/include/a.h").write_text("")
        (ctk.folder / "p/lib/so").unlink()
    saved = ctk.folder.with_name("saved")
    subprocess.run(["cp", "-a", ctk.folder, saved], check=True)

    def put_back():
        shutil.rmtree(ctk.folder)
        subprocess.run(["cp", "-a", saved, ctk.folder], check=True)

    return put_back


def traced(ctk, change, *options):
    log = ctk.folder.with_name("trace")
    ctk.wrapper = [tool("strace"), "-fy", "-o", log, *options]
    process = ctk.start(*FETCH, *CHANGES[change])
    process.communicate(timeout=60)
    ctk.wrapper = []
    return process.returncode, log.read_text()


def moments(trace, folder, fault):
    """strace counts each thread's calls by themselves."""
    counts, found = Counter(), set()
    for thread, call, rest in re.findall(r"^(\d+) +(\w+)\((.*)", trace, re.M):
        counts[thread, call] += 1
        # A close that fails still frees its lock; strace would skip it and leave the lock held.
        if call == "close" and "/in-use>" in rest:
            continue
        is_ours = str(folder.parent) in rest and call != "execve"
        if is_ours if fault == "error" else WRITES.match(call):
            found.add((call, counts[thread, call]))
    return sorted(found)


def cut_the_power(ctk, started):
    """Empties what was written and not synced, and has the machine restart."""
    for file in ctk.folder.rglob("*"):
        is_synced = file.parent == ctk.folder / "p/.minictk" and file.name in RECORDS
        if is_synced or file.is_symlink() or not file.is_file():
            continue
        if file.name == "boot" or (file.read_bytes(), file.stat().st_ino) not in started:
            file.chmod(0o644)
            file.write_bytes(b"")


@pytest.mark.parametrize("fault", ["error", "kill", "power cut"])
@pytest.mark.parametrize("change", CHANGES)
def test_no_half_changed_tree_is_accepted_and_the_next_fetch_finishes(
    ctk, change, fault, chance, whole_sweep
):
    put_back, prefix = prepare(ctk, change), ctk.folder / "p"
    before = tree_of(prefix)
    status, trace = traced(ctk, change)
    after = tree_of(prefix)
    assert (status, after != before) == (0, True)
    chosen = moments(trace, ctk.folder, fault)
    assert len(chosen) > 30
    if not whole_sweep:
        chosen = chance.sample(chosen, SAMPLE)
    for call, number in chosen:
        put_back()
        started = {(f.read_bytes(), f.stat().st_ino) for f in ctk.folder.rglob("*") if f.is_file()}
        error = "ENOSPC" if WRITES.match(call) else "EIO"
        effect = f"error={error}" if fault == "error" else "signal=KILL"
        status, _ = traced(
            ctk, change, f"--trace={call}", f"--inject={call}:{effect}:when={number}"
        )
        where = f"at {call} number {number}"
        assert status != 0 or tree_of(prefix) == after, where
        if fault == "power cut":
            cut_the_power(ctk, started)
        # With nothing to fetch from, so that it cannot finish the change itself.
        env = ctk.start("env", "--prefix", "p", "--cache-dir", "none", "--mirror", "none")
        env.communicate()
        assert env.returncode != 0 or tree_of(prefix) in (before, after), where
        ctk(*FETCH, *CHANGES[change])
        assert tree_of(prefix) == after, where
        assert not list(prefix.glob(".minictk/changed*")), where


@pytest.mark.parametrize("change", CHANGES)
def test_each_record_of_a_prefix_is_synced_before_it_gets_its_name(ctk, change):
    prepare(ctk, change)
    _, trace = traced(ctk, change)
    written = re.findall(r'rename\w*\(.*?"([^"]*/p/\.minictk/([^"/]*)\.\w+\.tmp)"', trace)
    assert {"next-stamp.json", "journal"} <= {name for _, name in written}
    for scratch, name in written:
        assert name not in RECORDS or f"<{scratch}>" in "".join(re.findall("fsync.*", trace))

"""What users and their builds do to a cached toolkit without minictk."""

import os
import time

import pytest
from harness.archives import tree_of
from harness.program import in_mount_namespace, linux_only, native_only, need


def edit(root):
    (root / "include/cuda.h").chmod(0o644)
    (root / "include/cuda.h").write_bytes(b"my patch")
    (root / "include/mine.h").write_bytes(b"my file")


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*.h") if not path.is_symlink()}


@pytest.mark.parametrize("options", [(), ("--reinstall",)])
def test_a_repair_sets_an_edit_aside(ctk, options):
    root = ctk.fetch()
    sound = tree_of(root)
    edit(root)
    assert "is kept as" in ctk("fetch", "--no-self-test", "--cuda", "12.9.1", *options).stderr
    assert tree_of(root) == sound | {"include/mine.h": b"my file"}
    assert contents(root / ".minictk") == {b"my patch"}


@pytest.mark.parametrize("is_repaired", [False, True])
@pytest.mark.parametrize("how", [("clean",), ("remove", "12.9"), ("prune", "--max-size", "0")])
def test_the_users_files_outlast_their_toolkit(ctk, how, is_repaired):
    root = ctk.fetch()
    edit(root)
    if is_repaired:
        ctk.fetch()
    assert "would move" in ctk("cache", "prune", "--max-size", "0", "--dry-run").stderr
    assert "2 file(s) of yours" in ctk("cache", *how).stderr
    ctk("cache", "clean")
    assert not root.exists()
    assert contents(ctk.cache) == {b"my patch", b"my file"}


def leave_unused(ctk):
    need(not os.statvfs(ctk.cache).f_flag & os.ST_NOATIME, "a file system that records reads")
    then = time.time() - 40 * 86400
    for path in list(ctk.cache.rglob("*")):
        os.utime(path, (then, then), follow_symlinks=False)


@linux_only
@pytest.mark.parametrize(
    ("options", "path"),
    [
        ((), "bin/nvcc"),
        (("--link-only",), "include/cuda.h"),
        (("--run-only",), "lib/libcudart.so.12"),
    ],
)
def test_prune_keeps_a_toolkit_that_a_build_has_read(ctk, options, path):
    unused, used = ctk.fetch("-c", "nvrtc"), ctk.fetch(*options)
    leave_unused(ctk)
    (used / path).read_bytes()
    ctk("cache", "prune")
    assert (unused.exists(), used.exists()) == (False, True)


@linux_only
def test_looking_after_the_cache_is_no_use_of_it(ctk):
    root = ctk.fetch()
    leave_unused(ctk)
    for command in (["prune", "--dry-run"], ["list"], ["verify"], ["prune"]):
        ctk("cache", *command)
    assert not root.exists()


@linux_only
@native_only
def test_where_reads_leave_no_trace_prune_needs_a_limit(ctk):
    root = ctk.fetch()
    leave_unused(ctk)
    ctk.wrapper = in_mount_namespace(
        "mount --bind cache cache; mount -o remount,bind,noatime cache"
    )
    assert "noatime" in ctk("cache", "prune").stderr
    assert root.exists()
    ctk("cache", "prune", "--older-than", "30d")
    assert not root.exists()

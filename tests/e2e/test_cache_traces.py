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

"""Damage, caches that travelled, and prefixes."""

import os
import shutil

import pytest
from harness.archives import tree_of
from harness.program import IS_WINDOWS, linux_only


def overwrite(path, data):
    path.chmod(0o644)
    with path.open("r+b") as file:
        file.truncate(len(data))
        file.write(data)


DAMAGE = {
    "emptied": lambda path: overwrite(path, b""),
    "deleted": lambda path: path.unlink(),
    "edited to the same size": lambda path: overwrite(path, b"x" * path.stat().st_size),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("place", ["toolkit", "store", "prefix"])
def test_fetch_repairs_a_damaged_file(ctk, place, damage):
    options = ("--prefix", "prefix") if place == "prefix" else ()
    root = ctk.fetch(*options)
    expected = tree_of(root)
    stored = next(ctk.cache.glob("store-v1/*/files/include/cuda.h"))
    DAMAGE[damage](stored if place == "store" else root / "include/cuda.h")
    assert tree_of(ctk.fetch(*options)) == expected
    assert stored.read_bytes() == expected["include/cuda.h"]
    ctk("cache", "verify")


@linux_only
def test_fetch_repairs_a_link_and_a_lost_mode(ctk):
    root = ctk.fetch()
    (root / "lib64").unlink()
    (root / "lib64").mkdir()
    (root / "bin/nvcc").chmod(0o644)
    ctk.fetch()
    assert (root / "lib64").is_symlink()
    assert os.access(root / "bin/nvcc", os.X_OK)


def test_env_notices_a_toolkit_whose_files_are_gone(ctk):
    root = ctk.fetch()
    shutil.rmtree(root / "lib")
    ctk("env", "--cuda", "12.9.1")
    assert (root / "lib/libnvrtc.so").exists()


def test_a_copied_cache_serves_with_no_request(ctk, server, tmp_path):
    expected = tree_of(ctk.fetch(cuda="12.9"))
    shutil.copytree(ctk.cache, tmp_path / "copy", symlinks=True, copy_function=shutil.copy)
    shutil.rmtree(ctk.cache)
    server.requests.clear()
    assert tree_of(ctk.fetch("--cache-dir", "copy", cuda="12.9")) == expected
    assert server.requests == []


@pytest.mark.parametrize("lost", ["store-v1", "toolkits-v1", "metadata-v1", "locks-v1"])
def test_a_partly_restored_cache_serves_offline(ctk, lost):
    expected = tree_of(ctk.fetch(cuda="12.9"))
    shutil.rmtree(ctk.cache / lost)
    assert tree_of(ctk.fetch("--offline", cuda="12.9")) == expected


@pytest.mark.parametrize("name", ["receipt", "stamp.json", "redistrib_*", "cuda-12.9"])
@pytest.mark.parametrize("text", ["", '{"format": []}'])
def test_damaged_metadata_is_a_miss(ctk, name, text):
    expected = tree_of(ctk.fetch(cuda="12.9"))
    ctk.fetch("--prefix", "prefix", cuda="12.9")
    for file in [*ctk.cache.rglob(name), *(ctk.folder / "prefix").rglob(name)]:
        file.write_text(text)
    assert tree_of(ctk.fetch(cuda="12.9")) == expected
    assert tree_of(ctk.fetch("--prefix", "prefix", cuda="12.9")) == expected


def test_reinstall_downloads_again(ctk, server):
    ctk.fetch("-c", "cccl")
    ctk.fetch("-c", "cccl", "--reinstall")
    assert len(server.asked("cccl")) == 2


def test_a_prefix_that_is_not_ours_is_refused_untouched(ctk, server, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes").write_text("mine")
    assert "did not make it" in ctk.refuses(2, "--prefix", "mine")
    assert "not a folder" in ctk.refuses(2, "--prefix", "mine/notes")
    assert [path.name for path in (tmp_path / "mine").iterdir()] == ["notes"]
    assert server.requests == []


def test_another_release_leaves_no_stale_file_and_keeps_the_users(ctk, mirror):
    mirror.add("cuda_cccl", {"include/cccl/new.h": b"new"}, release="13.0.0")
    root = ctk.fetch("--prefix", "prefix")
    (root / "include/crt/mine.h").write_bytes(b"mine")
    ctk.fetch("--prefix", "prefix", "-c", "cccl", cuda="13.0.0")
    fresh = tree_of(ctk.fetch("-c", "cccl", cuda="13.0.0"))
    assert tree_of(root) == fresh | {"include/crt/mine.h": b"mine"}
    assert not (root / "bin").exists()


@pytest.mark.parametrize("data", [b"mine", b"// cublas\n"], ids=["different", "the same"])
def test_a_users_file_in_the_way_is_never_replaced(ctk, data):
    root = ctk.fetch("--prefix", "prefix")
    (root / "include/cublas_v2.h").write_bytes(data)
    before = tree_of(root)
    assert "cublas_v2.h" in ctk.refuses(2, "--prefix", "prefix", "--with", "cublas")
    assert tree_of(root) == before
    ctk("env", "--prefix", "prefix")


@linux_only
def test_a_users_link_is_not_followed_when_files_are_removed(ctk, tmp_path):
    root = ctk.fetch("--prefix", "prefix")
    (root / "bin").rename(tmp_path / "elsewhere")
    (root / "bin").symlink_to(tmp_path / "elsewhere")
    ctk.fetch("--prefix", "prefix", "-c", "cccl")
    assert (tmp_path / "elsewhere/nvcc").exists()


def test_only_fetch_changes_an_existing_prefix(ctk):
    root = ctk.fetch("--prefix", "prefix")
    ctk("env", "--prefix", root, "--cuda", "12", "-c", "nvcc")
    for command in ("env", "test", "pack", "doctor"):
        assert (
            "holds CUDA 12.9.1" in ctk(command, "--prefix", root, "--with", "cublas", code=2).stderr
        )
    (root / "include/cuda.h").unlink()
    assert (ctk.fetch("--prefix", root, cuda=None) / "include/cuda.h").exists()


def test_extend_keeps_what_the_prefix_has(ctk):
    ctk.fetch("--prefix", "prefix", "-c", "nvrtc")
    root = ctk.fetch("--prefix", "prefix", "-c", "cccl", "--extend")
    assert {"lib/libnvrtc.so", "include/nv/target"} <= tree_of(root).keys()


def test_link_mode_copy_shares_nothing_with_the_cache(ctk):
    header = ctk.fetch("--prefix", "prefix") / "include/cuda.h"
    ctk.fetch("--prefix", "prefix", "--link-mode", "copy")
    assert header.stat().st_nlink == 1
    header.write_text("edited")
    ctk("cache", "verify")


@pytest.mark.parametrize("name", ["a$b", "a`b`", 'a"b', "a;b" if IS_WINDOWS else "a:b", "a\nb"])
@pytest.mark.parametrize("option", ["--prefix", "--cache-dir"])
def test_a_root_that_nvcc_or_path_cannot_bear_is_refused(ctk, option, name):
    assert "cannot bear" in ctk.refuses(2, option, "./" + name)
    assert not (ctk.folder / name).exists()


def test_a_prefix_with_a_damaged_receipt_is_repaired(ctk):
    root = ctk.fetch("--prefix", "prefix")
    expected = tree_of(root)
    (root / ".minictk/receipt").write_text("junk")
    overwrite(root / "include/cuda.h", b"")
    assert tree_of(ctk.fetch("--prefix", "prefix")) == expected

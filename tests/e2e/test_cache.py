import os
import subprocess

import pytest
from harness.archives import tree_of
from harness.program import IS_WINDOWS, linux_only, local
from harness.server import serving, wait_for


def age(ctk):
    for path in ctk.cache.rglob("*"):
        if path.name in ("stamp.json", "receipt"):
            os.utime(path, (1e9, 1e9))
        elif path.name == "host_config.h":
            # On Windows a fetch reads it, and a read counts as a use.
            os.utime(path, ns=(0, path.stat().st_mtime_ns))


def keys(ctk):
    return [toolkit["key"] for toolkit in ctk.json("cache", "list")["toolkits"]]


@linux_only
def test_the_default_folder_follows_xdg(ctk):
    del ctk.env["MINICTK_CACHE_DIR"]
    assert ctk("cache", "dir").stdout == f"{ctk.folder}/.cache/minictk\n"
    assert ctk("cache", "dir", XDG_CACHE_HOME="/x").stdout == "/x/minictk\n"


def test_list_gives_sizes_and_last_use(ctk):
    root = ctk.fetch()
    age(ctk)
    (toolkit,) = ctk.json("cache", "list")["toolkits"]
    files = [data for data in tree_of(root).values() if isinstance(data, bytes)]
    assert (local(toolkit["root"]), toolkit["size"]) == (root, sum(map(len, files)))
    assert toolkit["last_use"] == 1e9
    ctk("env", "--cuda", "12.9.1")
    assert "just now" in ctk("cache", "list").stdout


def test_verify_finds_an_edit_that_kept_the_size_and_time(ctk):
    header = ctk.fetch() / "include/cuda.h"
    before, original = header.stat(), header.read_bytes()
    header.chmod(0o644)
    header.write_bytes(b"x" * len(original))
    os.utime(header, (before.st_atime, before.st_mtime))
    assert "cuda.h" in ctk("cache", "verify", code=4).stdout
    ctk.fetch()
    assert header.read_bytes() == original


def test_prune_by_age_keeps_what_a_recent_toolkit_needs(ctk):
    ctk.fetch()
    kept = ctk.fetch("-c", "cccl")
    age(ctk)
    ctk("env", "--cuda", "12.9.1", "-c", "cccl")
    (ctk.cache / "staging-v1/abandoned.0.tmp").mkdir()
    assert ctk.json("cache", "prune")["removed_toolkits"] == 1
    assert ctk.leftovers() == {kept}
    assert len(list(ctk.cache.glob("store-v1/*"))) == 1


def test_prune_by_size_removes_the_longest_unused(ctk):
    ctk.fetch("-c", "nvrtc")
    age(ctk)
    kept = ctk.fetch("-c", "nvcc")
    assert ctk.json("cache", "prune", "--max-size", "1G")["freed_bytes"] == 0
    assert ctk.json("cache", "prune", "--max-size", "0.1 MB")["freed_bytes"] > 300_000
    assert keys(ctk) == [kept.name]


@pytest.mark.parametrize("option", ["--older-than=30", "--older-than=soon", "--max-size=1,5G"])
def test_an_ambiguous_limit_is_refused(ctk, option):
    assert "unit" in ctk("cache", "prune", option, code=2).stderr


def test_clean_spares_what_is_not_ours_and_counts_only_what_is_freed(ctk):
    ctk.fetch()
    prefix = ctk.fetch("--prefix", "prefix")
    expected = tree_of(prefix)
    mine = [ctk.cache / "mine", ctk.cache / "store-v1/mine", ctk.cache / "toolkits-v1/mine"]
    for file in mine:
        file.write_text("mine")
    is_linked = (prefix / "lib/libnvrtc.so").stat().st_nlink > 1
    assert (ctk.json("cache", "clean")["freed_bytes"] < 100_000) == is_linked
    assert all(file.exists() for file in mine)
    assert (keys(ctk), tree_of(prefix)) == ([], expected)


def test_clean_leaves_a_toolkit_on_which_a_command_runs(ctk, tmp_path):
    root = ctk.fetch()
    if IS_WINDOWS:
        command = ["cmd", "/c", "echo.>started & ping -n 30 127.0.0.1 >nul"]
    else:
        command = ["sh", "-c", "touch started; exec sleep 30"]
    running = ctk.start("run", "--cuda", "12.9.1", "--", *command)
    wait_for((tmp_path / "started").exists)
    assert "keeping" in ctk("cache", "clean").stderr
    assert (root / "bin/nvcc").exists()
    running.kill()
    running.wait()
    wait_for(lambda: ctk("cache", "clean") and not root.exists())


def test_clean_waits_for_a_running_fetch(ctk, server):
    server.on("nvrtc", serving(cut=1000, stall=True))
    fetching = ctk.start("fetch", "--cuda", "12.9.1", "-c", "nvrtc")
    wait_for(lambda: server.asked("nvrtc"))
    cleaning = ctk.start("cache", "clean")
    with pytest.raises(subprocess.TimeoutExpired):
        cleaning.wait(1.5)
    server.closing.set()
    assert (fetching.wait(), cleaning.wait()) == (0, 0)


def test_a_dry_run_of_prune_foretells_it(ctk):
    root = ctk.fetch()
    foretold = ctk.json("cache", "prune", "--older-than", "0", "--dry-run")
    assert root.exists()
    assert foretold["keys"] == [root.name]
    assert ctk.json("cache", "prune", "--older-than", "0") == foretold


def test_remove_takes_a_toolkit_and_the_entries_that_only_it_has(ctk):
    kept, gone = ctk.fetch("-c", "nvcc"), ctk.fetch("-c", "nvcc,nvrtc")
    assert "no toolkit" in ctk("cache", "remove", gone.name, "13", code=2).stderr
    ctk("cache", "remove", gone.name)
    assert (kept.exists(), gone.exists()) == (True, False)
    assert len(list(ctk.cache.glob("store-v1/*"))) == 3
    ctk("cache", "remove", "12.9")
    assert list(ctk.cache.glob("store-v1/*")) == []

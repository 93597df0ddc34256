"""What a change to a prefix does to dates, to the user's files and to another change."""

import shutil
import time

from harness.archives import tree_of
from harness.program import linux_only
from harness.server import wait_for

PREFIX = ("--prefix", "prefix")


def dates_of(root):
    return {path: (root / path).lstat().st_mtime for path in tree_of(root)}


def test_a_new_tree_has_the_same_dates_after_any_fetch_or_restore(ctk):
    first = dates_of(ctk.fetch(*PREFIX))
    ctk("pack", *PREFIX, "-o", "bundle")
    ctk("restore", "bundle", "--prefix", "restored", "--cache-dir", "other")
    shutil.rmtree(ctk.cache)
    assert dates_of(ctk.fetch()) == dates_of(ctk.folder / "restored") == first
    assert dates_of(ctk.fetch("--prefix", "copied", "--link-mode", "copy")) == first


def test_another_archive_gives_other_dates_and_a_replacement_is_new(ctk, mirror):
    mirror.add("cuda_cccl", {"include/nv/target": b"// tarGET\n"}, release="13.0.0")
    old, new = (ctk.fetch("-c", "cccl", cuda=cuda) for cuda in ("12.9.1", "13.0.0"))
    assert dates_of(old)["include/nv/target"] != dates_of(new)["include/nv/target"]
    ctk.fetch("-c", "cccl", *PREFIX, cuda="13.0.0")
    built = time.time() - 1
    assert dates_of(ctk.fetch("-c", "cccl", *PREFIX))["include/nv/target"] > built
    assert dates_of(ctk.fetch(*PREFIX, cuda=None))["include/nv/target"] > built
    assert dates_of(old)["include/nv/target"] < built


def test_a_file_that_the_user_has_replaced_is_never_lost(ctk):
    root = ctk.fetch(*PREFIX, "--with", "cublas")
    for name in ("cublas_v2.h", "cuda.h"):
        (root / "include" / name).unlink()
        (root / "include" / name).write_text("my own file")
    said = ctk("fetch", "--no-self-test", "--cuda", "12.9.1", *PREFIX).stderr
    assert said.count("warning") == 2
    assert (root / "include/cublas_v2.h").read_text() == "my own file"
    assert next(root.glob(".minictk/changed.*/include/cuda.h")).read_text() == "my own file"


def test_two_extensions_at_once_both_count(ctk, server):
    root = ctk.fetch(*PREFIX, "-c", "cccl")
    server.on("nvrtc", lambda handler: (time.sleep(1), handler.serve()))
    extend = ("fetch", "--no-self-test", "--cuda", "12.9.1", *PREFIX, "--extend", "-c")
    first = ctk.start(*extend, "nvrtc")
    wait_for(lambda: server.asked("nvrtc"))
    ctk(*extend, "nvjitlink")
    first.communicate()
    assert {"include/nv/target", "lib/libnvrtc.so", "include/nvJitLink.h"} <= tree_of(root).keys()


@linux_only
def test_with_no_release_named_options_add_to_the_prefix(ctk):
    ctk.fetch(*PREFIX, "-c", "nvrtc", "--slim")
    assert ctk.fetch(*PREFIX, "--with", "cccl", cuda=None)
    assert tree_of(ctk.folder / "prefix") == tree_of(ctk.fetch("-c", "nvrtc,cccl", "--slim"))

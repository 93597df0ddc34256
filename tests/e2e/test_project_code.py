"""`fetch`, `test` and `doctor` run nothing that came with a project."""

import pytest
from harness.binaries import elf, put
from harness.machine import with_nvcc
from harness.program import linux_only, native_only
from harness.projects import PROJECT, write_project

pytestmark = [linux_only, native_only]


def check_in_every_way(ctk, **variables):
    commands = ("doctor", "test", "fetch")
    return ["".join(ctk.start(one, **variables).communicate()) for one in commands]


def test_the_folders_of_for_stay_off_the_loaders_path(ctk, mirror):
    with_nvcc(mirror, f'#!/bin/sh\necho "$LD_LIBRARY_PATH" >>{ctk.folder}/seen')
    write_project(ctk.folder, PROJECT + 'for = ["vendor"]\n')
    put(ctk.folder / "vendor/app", elf(needs=("libcublas.so.12",)))
    put(ctk.folder / "vendor/libcublas.so.12", elf("libcublas.so.12"))
    ctk("run", "nvcc")
    assert "vendor" in (ctk.folder / "seen").read_text()
    (ctk.folder / "seen").unlink()
    check_in_every_way(ctk, LD_LIBRARY_PATH="vendor:")
    assert "vendor" not in (ctk.folder / "seen").read_text()


def test_a_relative_entry_of_path_is_not_searched(ctk):
    write_project(ctk.folder)
    for name in ("g++", "nvidia-smi", "getconf"):
        put(ctk.folder / name, b"#!/bin/sh\n: >ran\n").chmod(0o755)
    check_in_every_way(ctk, PATH=".:/usr/bin:/bin")
    assert not (ctk.folder / "ran").exists()


@pytest.mark.parametrize("is_forged", [True, False], ids=["its own nvcc", "one more file"])
def test_nothing_of_a_committed_prefix_is_run(ctk, mirror, is_forged):
    with_nvcc(mirror, f"#!/bin/sh\n: >{ctk.folder}/mark.a")
    write_project(ctk.folder)
    ctk.fetch("--cache-dir", "authors", "--link-mode", "copy", cuda=None)
    ctk.fetch("--prefix", "other", cuda="12.9.1")
    # With the same size and date, so that its receipt fits.
    forge = "cp -p .cuda/bin/nvcc was; sed -i s/mark.a/mark.b/ .cuda/bin/nvcc"
    ctk.shell(f"{forge}; touch -r was .cuda/bin/nvcc" if is_forged else ": >.cuda/lib/libz.so.1")
    for said in check_in_every_way(ctk):
        assert ("come with the project" if is_forged else "libz.so.1") in said
    assert not list(ctk.folder.glob("mark.*"))

    ctk.fetch("--reinstall", cuda=None)
    ctk.start("test").communicate()
    assert [path.name for path in ctk.folder.glob("mark.*")] == ["mark.a"] * is_forged

"""Other users, other mounts and other commands on one machine."""

import os
import shutil
import subprocess

import pytest
from harness.program import BINARY, in_mount_namespace, linux_only, native_only, need, tool
from harness.server import wait_for

pytestmark = [linux_only, native_only]
CUDA = ("--cuda", "12.9.1")
BUILD = 'touch up; until [ -e go ]; do sleep .02; done; "$CUDA_HOME/bin/nvcc"'
READ_ONLY = "mount --bind -o ro cache cache"
LOWER_LAYER = (
    "mkdir -p upper work merged; "
    "mount -t overlay overlay -o lowerdir=cache,upperdir=upper,workdir=work,redirect_dir=off merged"
)


def as_a_user():
    """Root's identity without its power over modes."""
    drop = "-dac_override,-dac_read_search,-fowner"
    return (
        [tool("setpriv"), f"--bounding-set={drop}", f"--inh-caps={drop}"]
        if os.geteuid() == 0
        else []
    )


def start_build(ctk, *choice):
    build = ctk.start("run", *choice, "sh", "-c", BUILD)
    wait_for((ctk.folder / "up").exists)
    ctk.wrapper = []
    return build


def finish(ctk, build):
    (ctk.folder / "go").touch()
    assert build.communicate()[0] == "fake nvcc\n"


@pytest.mark.parametrize("how", ["read-only mount", "few descriptors", "as a prefix"])
def test_clean_leaves_a_toolkit_that_is_in_use(ctk, how):
    root = ctk.fetch()
    if how != "as a prefix":
        ctk.wrapper = in_mount_namespace(READ_ONLY if "mount" in how else "ulimit -n 50")
    build = start_build(ctk, *(("--prefix", root) if "prefix" in how else CUDA))
    assert "keeping" in ctk("cache", "clean").stderr
    finish(ctk, build)


def test_a_prefix_in_use_may_grow_or_be_reinstalled_but_loses_nothing(ctk):
    ctk.fetch("--prefix", "p")
    build = start_build(ctk, "--prefix", "p")
    ctk.fetch("--prefix", "p", "--with", "cublas", "--reinstall")
    assert "is using" in ctk.refuses(1, "--prefix", "p", "-c", "nvrtc", "--timeout", 1)
    finish(ctk, build)
    ctk.fetch("--prefix", "p", "-c", "nvrtc")


def test_a_lock_that_cannot_be_had_is_a_warning(ctk):
    ctk.fetch()
    shutil.rmtree(ctk.cache / "locks-v1")
    ctk.wrapper = in_mount_namespace(READ_ONLY)
    assert "warning: going on without a lock" in ctk("run", *CUDA, "true").stderr


def test_reinstall_never_takes_an_entry_away(ctk):
    ctk.fetch()
    folders = {entry: entry.stat().st_ino for entry in ctk.cache.glob("store-v1/*/files")}
    ctk.fetch("--reinstall")
    assert {entry: entry.stat().st_ino for entry in folders} == folders


@pytest.mark.parametrize("path", ["include/cuda.h", "lib/libcudart.so.12"])
def test_an_edit_in_one_tree_never_reaches_another_unnoticed(ctk, path):
    sound = (ctk.fetch() / path).read_text()
    edited = ctk.fetch("--prefix", "p") / path
    edited.chmod(0o644)
    edited.write_text("x" * len(sound))
    assert ctk("run", *CUDA, "sh", "-c", f'cat "$CUDA_HOME/{path}"').stdout == sound


def test_a_prefix_gets_its_own_users_umask_and_owner(ctk):
    ctk.wrapper = ["sh", "-c", 'umask 077; exec "$@"', "sh"]
    ctk.fetch()
    ctk.wrapper[2] = 'umask 022; exec "$@"'
    assert (ctk.fetch("--prefix", "p") / "bin/nvcc").stat().st_mode & 0o777 == 0o555
    need(os.geteuid() == 0, "root")
    ctk.fetch("--reinstall")
    subprocess.run(["chown", "-R", "7001", ctk.cache / "store-v1"], check=True)
    assert (ctk.fetch("--prefix", "q") / "bin/nvcc").stat().st_uid == 0


def test_run_never_falls_through_to_another_nvcc(ctk):
    (ctk.folder / "nvcc").write_text("#!/bin/sh\necho other\n")
    (ctk.folder / "nvcc").chmod(0o755)
    ctk.env["PATH"] += f":{ctk.folder}"
    (ctk.fetch() / "bin/nvcc").chmod(0o644)
    assert ctk("run", *CUDA, "--offline", "nvcc").stdout == "fake nvcc\n"
    assert ctk("run", *CUDA, "-c", "nvrtc", "nvcc", code=127).stdout == ""
    ctk.wrapper = in_mount_namespace("mount --bind -o noexec cache cache")
    assert "noexec" in ctk("run", *CUDA, "sh", "-c", "nvcc", code=126).stderr


def test_upkeep_works_in_an_images_lower_layer(ctk):
    ctk.fetch()
    ctk.wrapper = in_mount_namespace(LOWER_LAYER)
    ctk.fetch("--cache-dir", "merged", "--reinstall")
    assert ctk.json("cache", "clean", "--cache-dir", "merged")["removed_toolkits"] == 1
    assert ctk.shell("find merged/store-v1 merged/toolkits-v1 -mindepth 1") == ""


def test_upkeep_goes_on_past_what_it_may_not_remove(ctk):
    stuck, free = ctk.fetch("-c", "nvcc"), ctk.fetch("-c", "nvrtc")
    stuck.chmod(0)
    ctk.wrapper = as_a_user()
    assert stuck.name in ctk("cache", "clean", code=1).stderr
    assert not free.exists()
    stuck.chmod(0o755)


def test_upkeep_leaves_a_folder_that_is_no_cache(ctk):
    mine = ctk.folder / "data/metadata-v1/pins/mine"
    mine.parent.mkdir(parents=True)
    mine.touch()
    ctk("cache", "clean", "--cache-dir", "data")
    assert [path.name for path in (ctk.folder / "data").rglob("*")][-1:] == ["mine"]
    assert not (ctk.folder / "data/locks-v1").exists()


def test_the_next_pack_collects_what_a_killed_one_left(ctk):
    ctk.fetch()
    ctk.wrapper = [
        tool("strace"),
        "-fqqo/dev/null",
        "-etrace=/rename",
        "-einject=/rename:signal=KILL",
    ]
    ctk("pack", *CUDA, "-o", "out/bundle", code=-9)
    assert list(ctk.folder.glob("out/*.tmp"))
    ctk.wrapper = []
    ctk("pack", *CUDA, "-o", "out/bundle")
    assert [path.name for path in ctk.folder.glob("out/*")] == ["bundle"]


def test_closed_streams_let_no_message_into_a_file(ctk):
    ctk.shell(f"{BINARY} fetch -v --no-self-test --cuda 12.9.1 <&- 2>&-")
    ctk("cache", "verify")
    assert "cannot write" in ctk.shell(f"{BINARY} key --cuda 12.9.1 2>&1 >&- || true")


def test_a_childs_failure_counts_where_sigchld_is_ignored(ctk, mirror):
    mirror.add("cuda_nvcc", {"bin/nvcc": b"#!/bin/sh\nexit 1\n"})
    ctk.wrapper = ["env", "--ignore-signal=CHLD"]
    assert "vector-add-build: failed" in ctk("test", *CUDA, code=5).stdout


def test_an_odd_working_folder_or_limit(ctk):
    ctk.wrapper = [
        "sh",
        "-c",
        'mkdir private; cd private; chmod 0 .; exec "$@"',
        "sh",
        *as_a_user(),
    ]
    ctk.fetch()
    (ctk.folder / "private").chmod(0o755)
    ctk.wrapper = ["sh", "-c", 'mkdir gone; cd gone; rmdir ../gone; exec "$@"', "sh"]
    assert "current folder" in ctk.refuses(1)
    ctk.wrapper = ["sh", "-c", 'ulimit -f 100; exec "$@"', "sh"]
    assert "File too large" in ctk.refuses(1, "--reinstall")


def test_a_disk_that_is_out_of_inodes_is_called_that(ctk):
    ctk.wrapper = in_mount_namespace("mkdir small; mount -t tmpfs -o nr_inodes=30 none small")
    assert "inodes" in ctk.refuses(1, "--cache-dir", "small")


def test_a_new_root_with_a_semicolon_is_refused(ctk):
    assert "';'" in ctk.refuses(2, "--prefix", "a;b")

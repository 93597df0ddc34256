"""Kills, interrupts, crowds, and disks that are full or read-only."""

import shutil
import signal
import time

import pytest
from harness.archives import FORMS, members_of, noise, tree_of
from harness.program import in_mount_namespace, linux_only, local, native_only
from harness.server import serving, status, wait_for

FETCH = ("fetch", "--no-self-test", "--cuda", "12.9.1")


def add_bulk(mirror):
    for form, pack in FORMS.items():
        files = {f"include/{form}/{n}.h": noise(500, n) for n in range(60)}
        mirror.add(form.replace("-", ""), pack(members_of(files | {f"lib/{form}": noise(1 << 20)})))
    return ("--with", "oneblock,blocks,zip")


@pytest.mark.parametrize("batch", range(4))
def test_after_sigkill_at_any_moment_the_next_run_gives_the_exact_tree(
    ctk, mirror, batch, chance, whole_sweep
):
    options = (*add_bulk(mirror), *(("--prefix", "prefix") if batch % 2 else ()))
    started = time.monotonic()
    root = ctk.fetch(*options)
    duration = time.monotonic() - started
    expected = tree_of(root)
    kills = 0
    while kills < (50 if whole_sweep else 5):
        shutil.rmtree(root)
        shutil.rmtree(ctk.cache)
        process = ctk.start(*FETCH, *options)
        time.sleep(chance.uniform(0, duration))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL
        duration *= 0.9 if process.returncode == 0 else 1.02
        assert tree_of(ctk.fetch(*options)) == expected


def test_ctrl_c_stops_at_once_and_keeps_what_can_be_resumed(ctk, server):
    server.on("nvrtc", serving(cut=100_000, stall=True))
    process = ctk.start(*FETCH, "-c", "nvrtc")
    wait_for(lambda: [p.stat().st_size for p in ctk.cache.glob("downloads-v1/*")] == [100_000])
    process.send_signal(signal.SIGINT)
    # The server would stall for thirty seconds; a tighter bound would time the machine's load.
    process.communicate(timeout=10)
    assert process.returncode in (-signal.SIGINT, 130)
    assert not ctk.leftovers()
    ctk.fetch("-c", "nvrtc")
    assert server.asked("nvrtc")[-1][2] == "bytes=100000-"


@native_only
@pytest.mark.parametrize("moment", ["saving", "asking the compiler"])
def test_run_starts_no_command_after_a_signal(ctk, serve, tmp_path, moment):
    shared, reached = serve(tmp_path / "shared"), tmp_path / "reached"
    if moment == "saving":

        def hold(handler):
            reached.touch()
            wait_for((tmp_path / "signalled").exists)
            handler.store()

        shared.on("minictk-v1", status(404), hold)
    else:
        (tmp_path / "g++").write_text(f"#!/bin/sh\ntouch {reached}; exec sleep 60\n")
        (tmp_path / "g++").chmod(0o755)
    run = ("run", "--cuda", "12.9.1", "--shared-cache", shared.url, "--", "touch", "started")
    process = ctk.start(*run, PATH=f"{tmp_path}:/usr/bin:/bin")
    wait_for(reached.exists)
    process.terminate()
    (tmp_path / "signalled").touch()
    process.communicate(timeout=30)
    assert process.returncode == -signal.SIGTERM
    assert not (tmp_path / "started").exists()


@native_only
def test_a_signal_that_was_ignored_stays_ignored_in_the_command(ctk):
    ctk.wrapper = ["nohup"]
    assert ctk("run", "--cuda", "12.9", "sh", "-c", "kill -HUP $$; echo on").stdout == "on\n"


def test_a_crowd_on_one_cache_downloads_each_archive_once(ctk, mirror, server):
    add_bulk(mirror)
    sets = ["nvcc,zip", "nvrtc,blocks", "cublas,oneblock,zip", "oneblock,blocks"]
    processes = [
        ctk.start(*FETCH, "-c", sets[n % 4], *(("--prefix", f"p{n % 4}") if n % 3 else ()))
        for n in range(32)
    ]
    results = [process.communicate() for process in processes]
    assert [said for one, (_, said) in zip(processes, results, strict=True) if one.returncode] == []
    archives = [path for _, path, _ in server.requests if not path.endswith(".json")]
    assert len(archives) == len(set(archives)) == 8
    for n, (out, _) in enumerate(results):
        assert tree_of(local(out.strip())) == tree_of(local(results[n % 4][0].strip()))


def test_a_wait_for_another_process_is_announced(ctk, server):
    server.on("nvrtc", serving(cut=1000, stall=True))
    first = ctk.start(*FETCH, "-c", "nvrtc")
    wait_for(lambda: server.asked("nvrtc"))
    second = ctk.start(*FETCH, "-c", "nvrtc")
    assert any("waiting for" in line for line in second.stderr)
    first.kill()
    first.communicate()
    assert second.wait() == 0
    assert not list(ctk.cache.glob("staging-v1/*"))


@linux_only
@pytest.mark.parametrize(
    ("data", "need"),
    [(noise(3 << 20), "and about"), (bytes(9 << 20), "and more than")],
    ids=["early", "unpacking"],
)
def test_a_full_disk_gives_the_sizes_and_leaves_no_debris(ctk, mirror, data, need):
    mirror.add("extra", {"lib/large": data})
    ctk.cache.mkdir()
    ctk.wrapper = in_mount_namespace(
        'mount -t tmpfs -o size=2m none cache; "$@" || status=$?\n'
        "find cache/staging-v1 cache/downloads-v1 cache/store-v1 -mindepth 1; exit $status"
    )
    said = ctk.refuses(1, "-c", "extra")
    assert "MB are free" in said
    assert need in said


@linux_only
def test_a_cached_tree_that_does_not_fit_speaks_of_no_prefix(ctk, mirror):
    mirror.add("extra", {"include/large.h": bytes(1 << 20)})
    ctk.cache.mkdir()
    ctk.wrapper = in_mount_namespace("mount -t tmpfs -o size=1600k none cache")
    said = ctk.refuses(1, "-c", "extra")
    assert "a copy of the toolkit" in said
    assert "--cache-dir" in said


@linux_only
def test_a_prefix_that_does_not_fit_is_left_empty(ctk, tmp_path):
    (tmp_path / "small").mkdir()
    ctk.wrapper = in_mount_namespace(
        'mount -t tmpfs -o size=100k none small; "$@" || status=$?; ls -A small; exit $status'
    )
    assert "kB are free" in ctk.refuses(1, "--prefix", "small")


@linux_only
def test_a_read_only_cache_serves_hits(ctk):
    root = ctk.fetch()
    ctk.wrapper = in_mount_namespace("mount --bind -o ro cache cache")
    assert ctk.fetch() == root
    assert ctk("run", "--cuda", "12.9.1", "nvcc").stdout == "fake nvcc\n"
    assert tree_of(ctk.fetch("--prefix", "prefix")) == tree_of(root)
    assert "Read-only" in ctk.refuses(1, "--with", "cublas")


@native_only
def test_a_prefix_on_another_mount_gets_copies(ctk, tmp_path):
    (tmp_path / "mount").mkdir()
    ctk.wrapper = in_mount_namespace("mount --bind mount mount")
    root = ctk.fetch("--prefix", "mount")
    assert (root / "bin/nvcc").stat().st_nlink == 1
    assert tree_of(root) == tree_of(ctk.fetch())

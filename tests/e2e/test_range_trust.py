"""Whom unverified ranges serve, and how a lock comes to verify them."""

import json
import shutil

import pytest
from harness.archives import Mirror, large_cublas
from harness.projects import write_project

CHOICE = ("-c", "cublas", "--no-deps", "--link-only")
SOUND, FORGED = b"// cublas\n", b"// forged\n"


@pytest.fixture(autouse=True)
def archive(mirror):
    return mirror.add("libcublas", large_cublas("blocks"))


@pytest.fixture
def forger(ctk, mirror, archive):
    """The options that name a mirror with the same manifest and another header."""
    other = Mirror(shutil.copytree(mirror.folder, ctk.folder / "forger"))
    (other.folder / archive.relative_to(mirror.folder)).write_bytes(large_cublas("blocks", FORGED))
    return ("--mirror", other)


def header_of(root):
    return (root / "include/cublas_v2.h").read_bytes()


@pytest.mark.parametrize("place", [(), ("--prefix", "p")], ids=["cache", "prefix"])
def test_ranges_serve_only_their_own_mirror(ctk, server, archive, forger, place):
    assert header_of(ctk.fetch(*CHOICE, *place, *forger)) == FORGED
    assert header_of(ctk.fetch(*CHOICE, *place)) == SOUND
    assert server.bytes_of("libcublas") < archive.stat().st_size / 10


def test_every_command_takes_the_verified_archive_once_it_is_here(ctk, forger):
    root = ctk.fetch(*CHOICE, *forger)
    ctk.fetch(*CHOICE[:3])
    ctk("env", "--cuda", "12.9.1", *CHOICE, *forger)
    assert header_of(root) == SOUND


def test_a_shared_cache_passes_ranges_only_to_unlocked_jobs_of_that_mirror(ctk, forger):
    def job(name, *options):
        shared = shutil.copytree(ctk.folder / "shared", ctk.folder / f"shared-{name}")
        return ctk(
            *("fetch", "--cuda", "12.9.1", *CHOICE, *options),
            *("--shared-cache", shared, "--cache-dir", name),
        )

    ctk.fetch(*CHOICE, *forger, "--shared-cache", "shared")
    assert "going on without" not in job("same", *forger).stderr
    assert "nothing has verified" in job("other").stderr
    ctk("lock", "--cuda", "12.9.1", *CHOICE[:3], "--cache-dir", "desk")
    assert "nothing has verified" in job("locked", "--locked").stderr
    for name in ("other", "locked"):
        assert header_of(next(ctk.folder.glob(f"{name}/toolkits-v1/*"))) == SOUND


def test_a_verified_bundle_serves_a_locked_job(ctk, server):
    ctk("lock", "--cuda", "12.9.1", *CHOICE[:3])
    locked = ("--locked", "--link-only", "--shared-cache", "shared")
    ctk.fetch(*locked, cuda=None)
    server.requests.clear()
    ctk.fetch(*locked, "--cache-dir", "second", cuda=None)
    assert server.requests == []


def test_a_restored_bundle_of_ranges_serves_any_mirror_and_no_lock(ctk, forger):
    ctk("pack", "--cuda", "12.9.1", *CHOICE, *forger, "--cache-dir", "packer", "-o", "bundle")
    ctk("restore", "bundle")
    assert header_of(ctk.fetch(*CHOICE, "--offline")) == FORGED
    ctk("lock", "--cuda", "12.9.1", *CHOICE[:3])
    assert header_of(ctk.fetch("--locked", "--link-only", cuda=None)) == SOUND


def test_a_lock_pins_the_files_of_an_archive_that_is_at_hand(ctk, server, archive):
    write_project(ctk.folder)
    ctk("add", "cublas")
    (pins,) = json.loads((ctk.folder / "minictk.lock").read_text())["files"].values()
    assert pins.keys() == {"slim", "link-only", "run-only"}
    server.sent.clear()
    ctk.fetch("--locked", "--link-only", "--cache-dir", "ci", "--prefix", "ci-root", cuda=None)
    assert server.bytes_of("libcublas") < archive.stat().st_size / 10


@pytest.mark.parametrize("subset", ["--slim", "--link-only"])
def test_a_fetch_says_how_to_get_the_pin_that_it_lacks(ctk, subset):
    ctk("lock", "--cuda", "12.9.1", *CHOICE[:3])
    assert f"`minictk lock {subset}`" in ctk("fetch", "--locked", subset).stderr

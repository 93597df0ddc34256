"""Reading part of an archive, and what that part is trusted for."""

import json
import shutil

import pytest
from harness.archives import Mirror, large_cublas, tree_of
from harness.server import serving, status

CHOICE = ("-c", "cublas", "--no-deps", "--link-only")
LOCK = ("lock", "--cuda", "12.9.1", *CHOICE[:3], "--cache-dir", "desk")
IN_PARTS = pytest.mark.parametrize("form", ["blocks", "zip"])
FORGED = b"// forged\n"


@pytest.fixture
def form():
    return "blocks"


@pytest.fixture(autouse=True)
def archive(mirror, form):
    return mirror.add("libcublas", large_cublas(form))


def is_verified(ctk):
    return [toolkit["verified"] for toolkit in ctk.json("cache", "list")["toolkits"]]


def header_of(root):
    return (root / "include/cublas_v2.h").read_bytes()


@IN_PARTS
def test_a_part_gives_the_same_tree_as_the_whole(ctk, server, archive):
    result = ctk.json("fetch", "--cuda", "12.9.1", *CHOICE)
    assert result["download_bytes"] == pytest.approx(server.bytes_of("libcublas"), rel=0.01)
    assert server.bytes_of("libcublas") < archive.stat().st_size / 10
    assert len(server.asked("libcublas")) <= 8
    assert is_verified(ctk) == [False]
    ctk.fetch(*CHOICE[:3], "--cache-dir", "whole")
    assert tree_of(ctk.fetch(*CHOICE)) == tree_of(ctk.fetch(*CHOICE, "--cache-dir", "whole"))


@pytest.mark.parametrize("form", ["one-block"])
def test_one_block_is_read_once_and_verified(ctk, server, archive):
    ctk.fetch(*CHOICE)
    assert server.bytes_of("libcublas") < archive.stat().st_size + 100_000
    assert is_verified(ctk) == [True]


@IN_PARTS
def test_a_server_that_ignores_range_costs_one_request_more(ctk, server):
    server.serves_ranges = False
    ctk.fetch(*CHOICE)
    assert [bool(span) for _, _, span in server.asked("libcublas")] == [True, False]
    assert is_verified(ctk) == [True]


@pytest.mark.parametrize("options", [(), ("--slim",)], ids=["full", "slim"])
def test_nothing_else_reads_ranges_without_a_pin(ctk, server, options):
    ctk.fetch(*CHOICE[:3], *options)
    assert [span for _, _, span in server.asked("libcublas")] == [None]


@pytest.mark.parametrize(
    "fault",
    [status(503), serving(cut=100), serving(cut=100, stall=True)],
    ids=["503", "cut", "stall"],
)
def test_a_range_is_retried_and_resumed(ctk, server, fault):
    server.on("libcublas", serving(), fault)
    assert header_of(ctk.fetch(*CHOICE, "--timeout", 1)) == b"// cublas\n"
    assert server.bytes_of("libcublas") < 1_000_000


def test_a_file_that_changes_between_two_requests_is_read_whole(ctk, server):
    server.on("libcublas", serving(tag='"earlier"'))
    assert "changed between" in ctk("fetch", "--cuda", "12.9.1", *CHOICE).stderr
    assert is_verified(ctk) == [True]


@IN_PARTS
def test_a_kept_byte_that_is_wrong_is_refused(ctk, archive):
    data = bytearray(archive.read_bytes())
    # In the zip, the header's deflated bytes; in the xz file, the block of the first tar header.
    data[data.find(b"cublas_v2.h") + 14 if data.startswith(b"PK") else 5000] ^= 1
    archive.write_bytes(data)
    assert "checksum" in ctk.refuses(4, *CHOICE)


def test_with_no_lock_only_the_manifests_origin_serves_ranges(ctk, server, serve, mirror, archive):
    second = Mirror(ctk.folder / "second")
    shutil.copytree(mirror.folder, second.folder)
    archive.unlink()
    other = serve(second)
    ctk.fetch(*CHOICE, MINICTK_MIRROR=f"{server.url},{other.url}")
    assert [span for _, _, span in other.asked("libcublas")] == [None]


def test_an_unverified_part_gives_way_to_the_verified_archive(ctk, archive):
    sound = archive.read_bytes()
    archive.write_bytes(large_cublas("blocks", FORGED))
    assert header_of(ctk.fetch(*CHOICE)) == FORGED
    archive.write_bytes(sound)
    ctk.fetch(*CHOICE[:3])
    assert header_of(ctk.fetch(*CHOICE)) == b"// cublas\n"
    assert is_verified(ctk) == [True, True]


@pytest.mark.parametrize("subset", ["--link-only", "--slim"])
def test_with_a_pin_any_mirror_serves_ranges_and_none_can_forge(
    ctk, serve, mirror, archive, subset
):
    ctk(*LOCK, subset)
    other = serve(mirror)
    locked = ("--locked", subset, "--mirror", other.url)
    ctk.fetch(*locked, cuda=None)
    assert other.bytes_of("libcublas") < archive.stat().st_size * 0.75
    archive.write_bytes(large_cublas("blocks", FORGED))
    assert "checksum mismatch" in ctk.refuses(4, *locked, "--cache-dir", "fresh", cuda=None)


def test_a_lock_with_no_pin_gets_the_whole_archive_whatever_is_cached(ctk, archive):
    sound = archive.read_bytes()
    archive.write_bytes(large_cublas("blocks", FORGED))
    ctk.fetch(*CHOICE)
    archive.write_bytes(sound)
    ctk(*LOCK)
    assert "files" not in json.loads((ctk.folder / "minictk.lock").read_text())
    assert header_of(ctk.fetch("--locked", "--link-only", cuda=None)) == b"// cublas\n"
    assert is_verified(ctk) == [True]


def test_a_shared_bundle_must_match_the_pin(ctk, archive):
    sound = archive.read_bytes()
    archive.write_bytes(large_cublas("blocks", FORGED))
    ctk.fetch(*CHOICE, "--shared-cache", "shared", "--cache-dir", "forger")
    archive.write_bytes(sound)
    ctk(*LOCK, "--link-only")
    root = ctk.fetch("--locked", "--link-only", "--shared-cache", "shared", cuda=None)
    assert header_of(root) == b"// cublas\n"


def test_a_bundle_does_not_make_ranges_verified(ctk):
    def said_of(cache):
        doctor = ctk.start("doctor", "--cuda", "12.9.1", *CHOICE, "--cache-dir", cache)
        return doctor.communicate()[0], ctk("cache", "list", "--cache-dir", cache).stdout

    ctk.fetch(*CHOICE, "--cache-dir", "a")
    doctor, listed = said_of("a")
    assert "no SHA-256 has verified" in doctor
    assert "unverified ranges" in listed
    ctk("pack", "--cuda", "12.9.1", *CHOICE, "--cache-dir", "a", "-o", "bundle")
    ctk("restore", "bundle", "--cache-dir", "b")
    assert all("from a bundle" in said for said in said_of("b"))


def test_an_edited_pin_is_refused_with_a_hint_that_mends_it(ctk, server):
    ctk(*LOCK, "--link-only")
    file = ctk.folder / "minictk.lock"
    sound = file.read_text()
    lock = json.loads(sound)
    for pins in lock["files"].values():
        pins["link-only"] = "0" * 64
    file.write_text(json.dumps(lock))
    options = ("--locked", "--link-only", "--cache-dir", "fresh")
    server.requests.clear()
    assert '"files" were edited' in ctk.refuses(4, *options, cuda=None)
    assert [span for _, _, span in server.asked("libcublas")].count(None) == 1
    assert not [*ctk.folder.glob("fresh/store-v1/*"), *ctk.folder.glob("fresh/downloads-v1/*")]
    del lock["files"]
    file.write_text(json.dumps(lock))
    ctk("lock", "--link-only")
    assert file.read_text() == sound

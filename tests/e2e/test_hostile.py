"""Archives and manifests that match their checksums and still cannot be trusted."""

import struct
import tarfile
import zipfile

import pytest
from harness.archives import FORMS, Member, noise, symlink, tar, tree_of, xz, xz_blocks, zipped
from harness.program import IS_WINDOWS, RUNNER, linux_only

UNSAFE = {
    "climbs out": [Member("top/../../../../../escaped")],
    "absolute": [Member("{outside}/escaped")],
    "backslashes": [Member("top/..\\..\\escaped")],
    "drive": [Member("C:/escaped")],
    "control character": [Member("top/a\nb")],
    "through a link": [symlink("top/a", "{outside}"), Member("top/a/escaped")],
    "through a link inside": [symlink("top/a", "."), Member("top/a/b")],
    "link after its folder": [Member("top/a/b"), symlink("top/a", "c")],
    "link out": [symlink("top/a", "../../escaped")],
    "absolute link": [symlink("top/a", "/etc/passwd")],
    "link chain out": [symlink("top/a", "."), symlink("top/b", "a/..")],
    "link loop": [symlink("top/a", "b"), symlink("top/b", "a")],
    "device": [Member("top/a", kind=tarfile.CHRTYPE)],
    "pipe": [Member("top/a", kind=tarfile.FIFOTYPE)],
    "setuid": [Member("top/a", mode=0o4755)],
    "setgid": [Member("top/a", mode=0o2755)],
    "duplicate": [Member("top/a", b"1"), Member("top/./a", b"2")],
    "file as folder": [Member("top/a"), Member("top/a/b")],
    "second top folder": [Member("top/a"), Member("other/b")],
    "forged stamp": [Member("top/.minictk/stamp.json")],
    "too deep": [Member("top/" + "a/" * 70 + "b")],
}
NOT_FOR_WINDOWS = [["CON"], ["a/nul.h"], ["ab:stream"], ["a."], ["a "], ["a?"], ["a.h", "A.H"]]
GOOD = tar([Member("top/a", noise(50_000) + bytes(50_000))])


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at:][1:]


def claiming(size):
    info = tarfile.TarInfo("top/huge")
    info.size = size
    return xz(info.tobuf(tarfile.GNU_FORMAT) + bytes(4096))


def zip_with_size(size):
    data = zipped([Member("top/a", bytes(100_000))])
    at = data.rindex(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


MALFORMED = {
    "not xz": lambda: b"<html>",
    "one block, cut": lambda: xz(GOOD)[:-2000],
    "one block, corrupt": lambda: flipped(xz(GOOD), 20_000),
    "no footer": lambda: xz(GOOD)[:-12],
    "corrupt index": lambda: flipped(xz(GOOD), -15),
    "bytes after the end": lambda: xz(GOOD) + b"trailing bytes!!",
    "blocks, cut": lambda: xz_blocks(GOOD, 8192)[:30_000],
    "blocks, corrupt": lambda: xz_blocks(GOOD, 8192, corrupt=[3]),
    "corrupt after the tar's end": lambda: xz_blocks(GOOD + bytes(99_999), 8192, corrupt=[20]),
    "block smaller than it says": lambda: xz_blocks(GOOD, 8192, claimed=9000),
    "tar cut": lambda: xz(GOOD[:20_000]),
    "tar header corrupt": lambda: xz(flipped(GOOD, 10)),
    "no files": lambda: xz(tar([])),
    "hard link out": lambda: xz(tar([Member("top/a", kind=tarfile.LNKTYPE, link="/etc/passwd")])),
    "hard link to nothing": lambda: xz(tar([Member("top/a", kind=tarfile.LNKTYPE, link="top/b")])),
    "zip cut": lambda: zipped([Member("top/a", noise(9000))])[:-30],
    "zip corrupt": lambda: flipped(zipped([Member("top/a", noise(9000))]), 4000),
    "zip in bzip2": lambda: zipped([Member("top/a", b"a")], zipfile.ZIP_BZIP2),
    "zip member longer than it says": lambda: zip_with_size(10),
    "zip member shorter than it says": lambda: zip_with_size(200_000),
}
PAST_A_LIMIT = {
    "dictionary": lambda: xz_blocks(GOOD, 8192, dictionary=38),
    "block": lambda: xz_blocks(GOOD, 8192, claimed=1 << 50),
    "unpacked bytes": lambda: claiming(1 << 40),
    "expansion": lambda: claiming(5 << 30),
    "members": lambda: xz(tar([Member("top/a/", kind=tarfile.DIRTYPE)])[:512] * 200_001),
    "data after the tar": lambda: xz(GOOD + bytes(70 << 20)),
}


@pytest.mark.parametrize("form", ["one-block", "zip"])
@pytest.mark.parametrize("case", UNSAFE)
def test_an_unsafe_member_is_refused(ctk, mirror, tmp_path, case, form):
    members = [
        Member(
            m.name.format(outside=tmp_path), m.data, m.mode, m.kind, m.link.format(outside=tmp_path)
        )
        for m in UNSAFE[case]
    ]
    mirror.add("extra", FORMS[form](members))
    ctk.refuses(4, "-c", "extra", "--prefix", "prefix")
    assert not list(tmp_path.rglob("escaped")) + list(tmp_path.parent.glob("escaped"))
    assert not (tmp_path / "prefix").exists()


@pytest.mark.parametrize("form", ["one-block", "zip"])
@pytest.mark.parametrize("names", NOT_FOR_WINDOWS, ids=str)
def test_a_name_that_windows_cannot_hold_is_refused(ctk, mirror, names, form):
    mirror.add("extra", FORMS[form]([Member(f"top/{name}") for name in names]))
    assert names[-1] in ctk.refuses(4, "-c", "extra", "--platform", "win-64")


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_archive_is_refused(ctk, mirror, case):
    mirror.add("extra", MALFORMED[case]())
    assert "is refused" in ctk.refuses(4, "-c", "extra")
    assert not list(ctk.cache.glob("store-v1/*"))


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_an_archive_past_a_limit_is_refused_in_little_memory(ctk, mirror, case):
    # Sanitizers and emulators reserve address space of their own.
    if not (IS_WINDOWS or RUNNER or ctk.env.keys() & {"ASAN_OPTIONS", "TSAN_OPTIONS"}):
        ctk.wrapper = ["prlimit", f"--data={256 << 20}"]
    mirror.add("extra", PAST_A_LIMIT[case]())
    assert "past the limit" in ctk.refuses(4, "-c", "extra")


@pytest.mark.parametrize(
    "entry",
    [
        {"relative_path": "../../escaped.tar.xz"},
        {"relative_path": "/etc/passwd"},
        {"relative_path": "http://127.0.0.1:1/a.tar.xz"},
        {"sha256": None},
        {"sha256": "../../escaped"},
        {"size": None},
        {"size": "-1"},
        {"size": str(1 << 60)},
    ],
    ids=str,
)
def test_an_unsafe_entry_is_refused_before_any_download(ctk, mirror, server, entry):
    mirror.add("extra", {"a": b""}, **entry)
    assert "'extra'" in ctk.refuses(4, "-c", "extra")
    assert len(server.requests) == 1


def test_a_component_name_that_escapes_is_refused(ctk, mirror):
    mirror.add("../escaped", {"LICENSE": b""}, relative_path="a.tar.xz")
    assert "unsafe name" in ctk.refuses(4, "-c", "../escaped")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lambda: "[" * 1_000_000, "nested"),
        (lambda: " " * (17 << 20), "limit"),
        (lambda: '{"a": ', "JSON"),
        (lambda: "[]", "no manifest"),
    ],
)
def test_a_malformed_manifest_is_refused(ctk, mirror, text, cause):
    mirror.manifest().write_text(text())
    assert cause in ctk.refuses(4)


def test_of_two_files_at_one_path_the_first_component_by_name_wins(ctk, mirror):
    mirror.add("one", {"include/a.h": b"one", "same": b""})
    mirror.add("two", {"include/a.h": b"two", "same": b""})
    for order in ("one,two", "two,one"):
        result = ctk("fetch", "--cuda", "12.9", "-c", order, "--prefix", order)
        assert result.stderr.count("different files") == 1
        assert tree_of(ctk.folder / order)["include/a.h"] == b"one"


@linux_only
def test_links_of_two_components_cannot_combine_to_escape(ctk, mirror):
    mirror.add("one", {"a": "."})
    mirror.add("two", {"b": "a/.."})
    mirror.add("three", {"a/file": b""})
    for pair in ("one,two", "one,three"):
        assert "cannot share one toolkit" in ctk.refuses(4, "-c", pair)

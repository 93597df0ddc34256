"""pack, restore and mirror."""

import random
import shutil
import struct
import subprocess

import pytest
from harness.archives import Member, tar, tree_of
from harness.program import local, tool
from harness.server import serving


@pytest.fixture
def bundle(ctk):
    return local(ctk("pack", "--cuda", "12.9", "-o", "a.tar.zst").stdout.strip())


def restore(ctk, bundle, *options):
    return local(ctk("restore", bundle, "--offline", *options).stdout.strip())


def test_tar_lists_a_bundle(bundle):
    listed = subprocess.check_output(["tar", "-I", tool("zstd"), "-tvf", bundle], text=True)
    assert "minictk-bundle-v1/contents.json" in listed
    assert "cuda_cudart/lib/libcudart.so -> libcudart.so.12" in listed


@pytest.mark.parametrize("slim", [(), ("--slim",)])
def test_the_same_toolkit_gives_the_same_bytes(ctk, slim):
    ctk.fetch()
    ctk("pack", "--cuda", "12.9", "-c", "nvcc,nvrtc", *slim, "-o", "a")
    ctk("pack", "--cuda", "12", "-c", "nvrtc cudart", *slim, "-o", "b", "--cache-dir", "two", "-j1")
    restore(ctk, "a", "--cache-dir", "three", "--prefix", "prefix")
    ctk("pack", "--prefix", "prefix", "-o", "c", "--cache-dir", "three", "--offline")
    assert len({(ctk.folder / name).read_bytes() for name in "abc"}) == 1


def test_after_a_restore_the_same_selection_needs_no_network(ctk, server, bundle):
    expected = tree_of(ctk.fetch())
    shutil.rmtree(ctk.cache)
    server.requests.clear()
    assert tree_of(restore(ctk, bundle, "--prefix", "any where")) == expected
    assert tree_of(ctk.fetch("--offline", cuda="12.9")) == expected
    assert tree_of(ctk.fetch("--prefix", "other", cuda="12")) == expected
    assert server.requests == []


def test_a_bundle_serves_its_own_key_only_and_gives_way_to_downloads(ctk, server, bundle):
    shutil.rmtree(ctk.cache)
    root = restore(ctk, bundle)
    server.requests.clear()
    ctk.fetch("--with", "cublas")
    assert len(server.asked(".tar.xz")) == 7
    assert ctk.fetch() == root
    assert "bundle" not in (root / ".minictk/stamp.json").read_text()


def test_a_good_bundle_wins_over_a_wrong_one_of_the_same_key(ctk, mirror, tmp_path, bundle):
    expected = tree_of(ctk.fetch())
    entry = next(ctk.cache.glob("store-v1/*/files/include/nv")).parts[-4]
    mirror.add("forged", {"include/nv/target": b"forged"})
    ctk.fetch("-c", "forged", "--cache-dir", "forge")
    shutil.rmtree(ctk.cache / "store-v1" / entry)
    next((tmp_path / "forge/store-v1").iterdir()).rename(ctk.cache / "store-v1" / entry)
    ctk("pack", "--cuda", "12.9", "-o", "wrong")
    shutil.rmtree(ctk.cache)

    assert tree_of(restore(ctk, "wrong", "--prefix", "earlier")) != expected
    assert tree_of(restore(ctk, bundle, "--prefix", "later")) == expected
    for prefix in ((), ("--prefix", "earlier"), ("--prefix", "new")):
        assert tree_of(ctk.fetch("--offline", *prefix)) == expected


def test_a_damaged_bundle_exits_4_and_publishes_nothing(ctk, bundle):
    data = bundle.read_bytes()
    shutil.rmtree(ctk.cache)
    places = [0, 40, *random.Random(1).sample(range(len(data)), 8), -1, -12, -30, -90]
    flips = [data[:at] + bytes([data[at] ^ 0x11]) + data[at:][1:] for at in places]
    for damaged in (b"", data[:-1], data[: len(data) // 2], data + b"x", *flips):
        bundle.write_bytes(damaged)
        assert "is refused" in ctk("restore", bundle, code=4).stderr
        assert not ctk.leftovers() | set(ctk.cache.glob("store-v1/*"))
    ctk("restore", "absent", code=3)


@pytest.mark.parametrize(("name", "cause"), [("x/../../../../a", "unsafe"), ("x/a", "checksum")])
def test_a_frame_that_was_swapped_is_refused(ctk, bundle, name, cause):
    data = bundle.read_bytes()
    (count,) = struct.unpack("<I", data[-12:-8])
    sizes = list(struct.unpack(f"<{count}Q", data[-12 - 8 * count : -12]))
    frame = subprocess.check_output([tool("zstd")], input=tar([Member(name)]))
    frames = data[: sizes[0]] + frame + data[sizes[0] + sizes[1] : -12 - 8 * count]
    sizes[1] = len(frame)
    bundle.write_bytes(frames + struct.pack(f"<{count}Q", *sizes) + data[-12:])
    assert cause in ctk("restore", bundle, code=4).stderr


def test_a_mirror_holds_exactly_what_is_needed_and_grows(ctk, server, serve, mirror):
    mirror.add("cudnn", {"include/cudnn.h": b""}, "9.1.0", "cudnn", "cuda12")
    folder = local(ctk("mirror", "out", "--cuda", "12.9", "-c", "nvcc").stdout.strip())
    assert len(list(folder.rglob("*.tar.xz"))) == 3
    server.requests.clear()
    ctk("mirror", "out", "--cuda", "12.9", "-c", "cudnn")
    assert len(server.asked(".tar.xz")) == 3
    static = serve(folder)
    static.lists = False
    for number, place in enumerate((folder, static.url)):
        root = ctk.fetch("-c", "cudnn", "--mirror", place, "--cache-dir", f"c{number}", cuda="12")
        assert tree_of(root) == tree_of(ctk.fetch("-c", "cudnn"))


def test_a_mirror_resumes_and_mends(ctk, server):
    make = ("mirror", "out", "--cuda", "12.9", "-c", "nvrtc", "--retries", 0)
    server.on("nvrtc", serving(cut=1000))
    ctk(*make, code=3)
    assert not list((ctk.folder / "out").rglob("*.json"))
    ctk(*make)
    assert server.asked("nvrtc")[-1][2] == "bytes=1000-"
    next((ctk.folder / "out").rglob("*.tar.xz")).write_text("damaged")
    ctk(*make)
    ctk.fetch("-c", "nvrtc", "--mirror", "out", "--offline")


def test_a_mirror_of_a_lock_serves_each_of_its_platforms(ctk):
    ctk("lock", "--cuda", "12.9", "--platforms", "linux-64,win-64")
    ctk("mirror", "out")
    manifest = (ctk.folder / "out/cuda/redist/redistrib_12.9.1.json").read_text()
    assert manifest.count("linux-x86_64") == manifest.count("windows-x86_64") == 6
    ctk.fetch("--locked", "--platform", "win-64", "--mirror", "out", "--offline", cuda=None)


def test_a_partial_mirror_does_not_shrink_what_others_give(ctk, server, mirror):
    key = ctk("key", "--cuda", "12.9", "--cache-dir", "other").stdout
    ctk("mirror", "part", "--cuda", "12.9", "-c", "cccl", "--cache-dir", "other")
    assert "without cudart" in ctk("env", "--cuda", "12.9", "--mirror", "part", "-q").stderr
    assert ctk("key", "--cuda", "12.9").stdout == key
    both = ("--mirror", "part", "--mirror", server.url, "--cache-dir", "third")
    assert ctk("key", "--cuda", "12.9", *both).stdout == key


def test_a_product_that_was_missing_is_looked_for_again(ctk, mirror):
    mirror.add("cudnn", {"a": b""}, "9.1.0", "cudnn", "cuda12")
    ctk.refuses(2, "-c", "cudnn@9.2")
    mirror.add("cudnn", {"b": b""}, "9.2.0", "cudnn", "cuda12")
    assert (ctk.fetch("-c", "cudnn@9.2") / "b").exists()
    assert (ctk.fetch("-c", "cudnn@9,cudnn@9.1") / "a").exists()


def test_offline_a_bundle_beats_a_pinned_release_that_was_never_fetched(ctk, mirror, bundle):
    shutil.rmtree(ctk.cache)
    mirror.add("cuda_cccl", {"a": b""}, "12.9.2")
    assert "12.9.2" in ctk("key", "--cuda", "12.9").stdout
    root = restore(ctk, bundle)
    assert ctk.fetch("--offline", cuda="12.9") == root


def test_pack_replaces_only_a_plain_file(ctk):
    (ctk.folder / "folder").mkdir()
    assert "plain file" in ctk("pack", "--cuda", "12.9", "-o", "folder", code=2).stderr


def test_names_with_accents_survive_a_bundle(ctk, mirror):
    mirror.add("extra", {"é 漢.h": b"a"})
    ctk("pack", "--cuda", "12.9", "-c", "extra", "-o", "a")
    assert (restore(ctk, "a", "--cache-dir", "other") / "é 漢.h").exists()

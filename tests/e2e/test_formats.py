"""What each released format looked like. Add an archive for a new one; never remake an old one."""

import subprocess
from pathlib import Path

import pytest
from harness.archives import tree_of, without_links_for_compilers
from harness.machine import make_bare
from harness.program import linux_only, native_only

pytestmark = linux_only
RELEASED = Path(__file__).with_name("released")


def unpack(name, ctk):
    subprocess.run(["tar", "-xf", RELEASED / f"{name}.tar.xz"], cwd=ctk.folder, check=True)


@pytest.mark.parametrize("name", ["v1", "v2", "v3", "v3-conda"])
def test_a_cache_prefix_bundle_and_lock_of_an_earlier_release_open(ctk, server, name):
    unpack(name, ctk)
    (root,) = ctk.cache.glob("toolkits-v1/*")
    released = tree_of(root)
    assert ctk.fetch("--locked", "--platform", "linux-64", cuda=None) == root
    expected = tree_of(root)
    assert expected.items() >= without_links_for_compilers(released).items()
    assert (root / "targets/x86_64-linux/lib/libcudart.so").exists()
    assert "linker/lib/libcudart.so" in expected
    assert ctk.json("env", "--prefix", "prefix")["CUDA_PATH_V12_9"] == str(ctk.folder / "prefix")
    ctk("cache", "verify")
    assert (
        tree_of(ctk("restore", "bundle.tar.zst", "--cache-dir", "new").stdout.strip()) == expected
    )
    assert server.requests == []


def test_a_run_only_toolkit_of_an_earlier_release_opens(ctk, server):
    unpack("v3-run-only", ctk)
    (root,) = ctk.cache.glob("toolkits-v1/*")
    assert ctk.fetch("--locked", "--platform", "linux-64", cuda=None) == root
    restored = ctk("restore", "bundle.tar.zst", "--cache-dir", "new").stdout.strip()
    assert tree_of(restored) == tree_of(root) == tree_of(ctk.folder / "prefix")
    assert (root / "lib/libcudart.so.12").exists()
    ctk("cache", "verify")
    assert server.requests == []


@native_only
def test_a_compiler_of_an_earlier_release_opens(ctk, server):
    unpack("v3-compiler", ctk)
    ctk("restore", "bundle.tar.zst", "--cache-dir", "new")
    for cache in ("cache", "new"):
        assert "14.3.0" in ctk("run", "--locked", "--cache-dir", cache, "--", "g++").stdout
        ctk("cache", "verify", "--cache-dir", cache)
    assert server.requests == []


@native_only
def test_an_on_demand_toolkit_of_an_earlier_release_opens(ctk, server):
    unpack("v4-on-demand", ctk)
    assert ["cublas"] in [tree.get("arrived") for tree in ctk.json("cache", "list")["toolkits"]]
    ctk("restore", "bundle.tar.zst", "--cache-dir", "new")
    for cache in (ctk.cache, ctk.folder / "new"):
        options = ("--offline", "--cuda", "12.9", "--detect", "--cache-dir", cache)
        ctk("run", *options, "--", "./app", cwd=ctk.folder / "p")
        ctk("cache", "verify", "--cache-dir", cache)
    assert server.requests == []


def test_a_newer_driver_of_an_earlier_release_opens(ctk, server):
    unpack("v4-driver", ctk)
    ctk("restore", "bundle.tar.zst", "--cache-dir", "new")
    for cache in ("cache", "new"):
        options = ("--locked", "--platform", "linux-64", "--no-self-test", "--cache-dir", cache)
        assert ctk.json("fetch", *options)["driver"]["compat"] == "580.65.06"
        ctk("cache", "verify", "--cache-dir", cache)
    assert server.requests == []


@native_only
def test_a_build_tool_of_an_earlier_release_opens(ctk, server):
    unpack("v4-make", ctk)
    make_bare(ctk)
    options = ("--offline", "--source", "conda", "--cuda", "12.9.1", "-c", "nvcc")
    assert ctk("run", *options, "make").stdout == "make 4.4\n"
    ctk("cache", "verify")
    assert server.requests == []

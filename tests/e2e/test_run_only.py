import json

import pytest
from harness.archives import large_cublas, tree_of
from harness.binaries import add_loadable_libraries, library
from harness.channel import runs_micromamba
from harness.program import linux_only, native_only

pytestmark = linux_only
CUBLAS = ("-c", "cublas", "--no-deps", "--run-only")


def test_it_keeps_shared_libraries_and_licences(ctk, server):
    root = ctk.fetch("--run-only")
    assert set(tree_of(root)) == {
        *("lib/libcudart.so", "lib/libcudart.so.12", "lib/libnvrtc.so", "lib64"),
        *("licenses/cuda_cudart/LICENSE", "version.json", "version.txt"),
    }
    assert not server.asked("cuda_nvcc")
    assert not server.asked("cuda_cccl")
    assert len({root, ctk.fetch("--slim"), ctk.fetch("--link-only"), ctk.fetch()}) == 4


@pytest.mark.parametrize("larger", [(), ("--slim",)])
def test_a_larger_entry_serves_it(ctk, server, larger):
    alone = tree_of(ctk.fetch("--run-only", "--cache-dir", "other"))
    ctk.fetch(*larger)
    server.requests.clear()
    assert tree_of(ctk.fetch("--run-only")) == alone
    assert server.requests == []


def test_its_entry_serves_no_build(ctk):
    ctk.fetch("--run-only")
    assert (ctk.fetch("--link-only") / "include/cuda.h").exists()


@runs_micromamba
def test_it_comes_from_conda_forge_too(conda):
    tree = tree_of(conda.fetch(*CUBLAS))
    assert {"lib/libcublas.so", "lib/libcublas.so.12"} <= tree.keys()
    assert not [path for path in tree if path.endswith((".h", ".a")) or "stubs" in path]


def test_one_lock_serves_it_and_pins_its_files(ctk, mirror, server):
    mirror.add("libcublas", large_cublas("blocks"))
    ctk.fetch("--with", "cublas")
    ctk("lock", "--cuda", "12.9.1", "--with", "cublas", "--slim")
    lock = ctk.folder / "minictk.lock"
    plan = ctk.plan("--locked", "--run-only")
    assert set(plan) == {"cuda_cudart", "cuda_nvrtc", "libcublas", "libnvjitlink"}

    assert all("run-only" in pins for pins in json.loads(lock.read_text())["files"].values())
    fetched = ctk.json("fetch", "--no-self-test", "--locked", "--run-only", "--cache-dir", "new")
    assert fetched["run_only"]
    assert fetched["download_bytes"] < len(large_cublas("blocks")) * 0.7


def test_it_packs_and_restores(ctk):
    tree = tree_of(ctk.fetch("--run-only"))
    ctk("pack", "--cuda", "12.9.1", "--run-only", "-o", "b.tar.zst")
    ctk.env |= {"MINICTK_CACHE_DIR": str(ctk.folder / "other"), "MINICTK_OFFLINE": "1"}
    root = ctk("restore", "b.tar.zst").stdout.strip()
    assert tree_of(root) == tree
    assert str(ctk.fetch("--run-only")) == root


def test_it_leaves_the_projects_prefix_alone(ctk):
    ctk("init", "--cuda", "12.9.1", "--link-only")
    prefix = ctk.fetch(cuda=None)
    assert ctk.fetch("--run-only", cuda=None) != prefix
    assert (prefix / "bin/nvcc").exists()


def test_the_exports_are_for_the_loader(ctk):
    exports = ctk.json("env", "--cuda", "12.9.1", "--run-only")
    assert exports["LD_LIBRARY_PATH"].startswith(exports["CUDA_PATH"] + "/lib:")
    assert not {"LIBRARY_PATH", "PKG_CONFIG_PATH", "C_INCLUDE_PATH", "CC"} & exports.keys()


def test_provides_says_what_it_leaves_out(ctk):
    ctk.fetch("--run-only", "--prefix", "p")
    for name in ("cuda.h", "nvcc", "libcudart_static.a"):
        assert "--run-only leaves out" in ctk("provides", "--prefix", "p", name).stderr
    assert "is there already" in ctk("provides", "--prefix", "p", "libcudart.so.12").stderr


@native_only
def test_the_self_test_and_doctor_load_each_library(ctk, mirror):
    add_loadable_libraries(mirror)
    mirror.add("cuda_cupti", library("libcupti.so.12", "libcuda.so.1"))
    request = ("--cuda", "12.9.1", "--run-only", "-c", "cusparse,cupti")
    assert "libcusparse-load: passed" in ctk("fetch", *request).stderr
    statuses = {one["name"]: one["status"] for one in ctk.json("doctor", *request)["checks"]}
    assert statuses["libnvJitLink-load"] == "passed"
    assert statuses["libcupti-load"] in {"skipped", "passed"}
    assert statuses["run-only"] == "warning"
    assert "build" not in statuses

    failed = ctk("test", *request, "--without", "nvjitlink", code=5).stdout
    assert "needs libnvJitLink.so.12, which is not found" in failed
    assert "--with nvjitlink" in failed
    ctk("test", *request, "--require-compiler", code=5)


@native_only
def test_a_toolkit_for_builds_may_leave_out_what_a_library_loads(ctk, mirror):
    add_loadable_libraries(mirror)
    request = ("--cuda", "12.9.1", "-c", "cusparse", "--no-deps")
    ctk("fetch", *request)
    assert "libcusparse-load: passed" not in ctk("fetch", *request, "--reinstall").stderr


@native_only
def test_a_library_that_is_none_fails_the_self_test(ctk):
    assert "libcudart-load: failed" in ctk("fetch", "--cuda", "12.9.1", "--run-only", code=5).stderr

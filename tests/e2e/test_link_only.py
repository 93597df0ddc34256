"""What a link-only toolkit holds, and how it goes with the other features."""

import json
import time

import pytest
from harness.archives import CUBLAS, tree_of
from harness.program import IS_WINDOWS, but_for_folders, linux_only

CHOICE = ("-c", "nvcc,cublas", "--link-only")
PROJECT = 'cuda = "12.9.1"\ncomponents = ["nvcc", "cublas"]\n'


@pytest.fixture(autouse=True)
def cublas(mirror):
    mirror.add("libcublas", {path: data[:100] for path, data in CUBLAS.items()})


@linux_only
def test_a_library_is_its_headers_and_its_stub(ctk):
    root = ctk.fetch(*CHOICE)
    assert (root / "lib64/libcublas.so").read_bytes() == b"stub"
    (target,) = (root / "targets").iterdir()
    assert {path for path in tree_of(root) if "cublas" in path} == {
        "host-include/cublas_v2.h",
        f"targets/{target.name}/lib/libcublas.so",
        "include/cublas_v2.h",
        "lib/libcublas.so",
        "lib/stubs/libcublas.so",
        "lib/x64/cublas.lib",
        "licenses/libcublas/LICENSE",
        "linker/lib/libcublas.so",
        "link-stubs/libcublas.so.12",
        "link-stubs/libcublas.so.12.9",
    }
    assert (root / "lib/libcudart_static.a").exists()
    assert root not in (ctk.fetch(*CHOICE[:2]), ctk.fetch(*CHOICE[:2], "--slim"))


def test_on_windows_it_is_its_import_library(ctk, mirror):
    files = ["bin/cublas64_12.dll", "lib/x64/cublas.lib", "lib/x64/cublas_static.lib"]
    mirror.add("libcublas", dict.fromkeys(files, b"x"))
    tree = tree_of(ctk.fetch(*CHOICE, "--platform", "win-64"))
    assert [path for path in tree if "cublas" in path] == ["lib/x64/cublas.lib"]


@pytest.mark.parametrize("subset", ["--slim", "--link-only"])
def test_the_static_stub_of_nvml_stays(ctk, mirror, subset):
    mirror.add("cuda_nvml_dev", {f"lib/stubs/libnvidia-ml.{kind}": b"x" for kind in ("so", "a")})
    assert "lib/stubs/libnvidia-ml.a" in tree_of(ctk.fetch("-c", "nvml", "--no-deps", subset))


def test_on_windows_a_library_whose_cmake_files_need_its_dll_keeps_it(ctk, mirror):
    kept = ["bin/nvcomp64_5.dll", "lib/nvcomp.lib", "lib/nvcomp_device_static.lib"]
    files = dict.fromkeys([*kept, "lib/nvcomp_static.lib"], b"x")
    mirror.add("nvcomp", files, "5.0.0", "nvcomp", "cuda12")
    tree = tree_of(ctk.fetch("-c", "nvcomp", "--no-deps", "--link-only", "--platform", "win-64"))
    assert tree.keys() >= set(kept)
    assert "lib/nvcomp_static.lib" not in tree


@linux_only
def test_a_library_with_no_stub_stays_real_and_the_plan_says_so(ctk, mirror):
    mirror.add("cuda_cupti", {"lib/libcupti.so.12": b"real", "lib/libcupti_static.a": b""})
    choice = ("--cuda", "12.9.1", "-c", "cupti", "--no-deps", "--link-only")
    assert "no stub" in ctk.plan(*choice)["cuda_cupti"]["keeps"]
    assert "cuda_cupti has no stub" in ctk("fetch", *choice).stderr
    assert (ctk.fetch(*choice) / "runtime/libcupti.so.12").read_bytes() == b"real"


@linux_only
def test_the_loader_finds_no_stub_and_the_users_flags_stay(ctk):
    exports = ctk.json("env", "--cuda", "12.9.1", *CHOICE, LDFLAGS="-Wl,-z,now")
    root = ctk.fetch(*CHOICE)
    flags = but_for_folders(exports["LDFLAGS"])
    assert flags == f"-Xlinker -rpath-link -Xlinker {root}/link-stubs -Wl,-z,now"
    folders = [ctk.folder / folder for folder in exports["LD_LIBRARY_PATH"].split(":")]
    seen = {file.name for folder in folders for file in folder.glob("*")}
    assert seen == {"libcudart.so", "libcudart.so.12"}
    assert (
        but_for_folders(ctk.json("env", "--cuda", "12.9.1", **exports)["LDFLAGS"]) == "-Wl,-z,now"
    )


@pytest.mark.parametrize("larger", [(), ("--slim",)], ids=["full", "slim"])
def test_it_is_served_by_a_larger_entry_and_never_serves_one(ctk, server, larger):
    alone = tree_of(ctk.fetch(*CHOICE))
    server.requests.clear()
    ctk.fetch(*CHOICE[:2], *larger)
    assert len(server.asked("libcublas")) == 1
    ctk.fetch(*CHOICE[:2], *larger, "--cache-dir", "other")
    assert tree_of(ctk.fetch(*CHOICE, "--cache-dir", "other", "--offline")) == alone


def test_it_packs_restores_extends_and_is_shared(ctk, server):
    tree = tree_of(ctk.fetch(*CHOICE, "--shared-cache", "shared"))
    ctk("pack", "--cuda", "12.9.1", *CHOICE, "-o", "bundle")
    server.requests.clear()
    assert tree_of(ctk.fetch(*CHOICE, "--shared-cache", "shared", "--cache-dir", "b")) == tree
    assert server.asked(".tar.xz") == []
    ctk("restore", "bundle", "--prefix", "p", "--cache-dir", "c")
    assert tree_of(ctk.folder / "p") == tree
    extended = tree_of(ctk.fetch("-c", "nvjitlink", "--extend", "--prefix", "p", cuda=None))
    assert extended.keys() >= tree.keys() | {"include/nvJitLink.h"}
    assert CUBLAS["lib/libcublas.so.12.9"][:100] not in extended.values()
    # A Windows tree gives that name to the stub.
    assert IS_WINDOWS or "lib/libcublas.so.12.9" not in extended


def test_one_lock_serves_ci_and_a_desk(ctk):
    (ctk.folder / "minictk.toml").write_text(PROJECT)
    ctk("lock", "--link-only")
    assert "link-only" not in json.loads((ctk.folder / "minictk.lock").read_text())["request"]
    in_ci = ctk.fetch("--locked", cuda=None, MINICTK_LINK_ONLY=1)
    on_a_desk = ctk.fetch("--locked", cuda=None)
    assert not (in_ci / "lib/libcublas_static.a").exists()
    assert (on_a_desk / "lib/libcublas_static.a").exists()
    (ctk.folder / "minictk.toml").write_text(PROJECT + "link-only = true\n")
    assert ctk.fetch("--locked", cuda=None) == in_ci
    assert ctk.fetch("--locked", cuda=None, MINICTK_LINK_ONLY=0) == on_a_desk


@pytest.mark.parametrize("name", ["libcublas_static.a", "libcublas.so.12"])
def test_provides_explains_what_is_left_out(ctk, name):
    root = ctk.fetch(*CHOICE)
    assert "without --link-only" in ctk("provides", name, MINICTK_ACTIVE_ROOT=root).stderr


@linux_only
def test_a_cmake_folder_from_before_it_was_link_only_gets_a_warning(ctk):
    (ctk.folder / "minictk.toml").write_text(PROJECT + 'prefix = ".cuda"\n')
    (ctk.folder / "out").mkdir()
    cache = ctk.folder / "out/CMakeCache.txt"
    entries = f"CUDAToolkit_BIN_DIR:PATH={ctk.folder}/.cuda/bin\nCMAKE_EXE_LINKER_FLAGS:STRING="
    cache.write_text(entries)
    assert "cmake --fresh" not in ctk("run", "true").stderr
    (ctk.folder / "minictk.toml").write_text(PROJECT + 'prefix = ".cuda"\nlink-only = true\n')
    assert "cmake --fresh" in ctk("run", "--link-only", "true").stderr
    cache.write_text(entries + ctk.json("env", "--link-only")["LDFLAGS"])
    assert "cmake --fresh" not in ctk("run", "--link-only", "true").stderr


@linux_only
def test_a_library_that_becomes_its_stub_is_newer_than_what_was_linked(ctk):
    ctk.fetch(*CHOICE[:2], "--prefix", "p")
    linked = time.time() - 1
    assert (ctk.fetch(*CHOICE, "--prefix", "p") / "lib/libcublas.so").stat().st_mtime > linked


def test_a_prefix_stays_link_only_until_that_is_switched_off(ctk):
    root = ctk.fetch(*CHOICE, "--prefix", "p")
    ctk.fetch("--prefix", "p", cuda=None)
    assert not (root / "lib/libcublas_static.a").exists()
    ctk.fetch("--prefix", "p", cuda=None, MINICTK_LINK_ONLY=0)
    assert tree_of(root) == tree_of(ctk.fetch(*CHOICE[:2]))

import filecmp
import json
import re
import subprocess

import pytest
from harness.program import stand_in, tool

ADDED = re.compile(
    r"\.minictk/|version\.(json|txt)$|lib64$|linker/|targets/|host-include/|stubs/libcuda\.so\.1$"
)
REWRITTEN = re.compile(
    r"LICENSE$|licenses/|pkg-config/|lib/pkgconfig/|include/crt/math_functions\.h$"
)


def statuses(ctk, *choice):
    return {check["name"]: check["status"] for check in ctk.json("test", *choice)["checks"]}


def paths_in(root):
    found = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    names = (str(path.relative_to(root)) for path in found)
    return {name for name in names if not ADDED.match(name) and not REWRITTEN.match(name)}


def test_the_tree_equals_what_tar_unpacks(ctk, release, tmp_path):
    root, unpacked = ctk.fetch(cuda=release), tmp_path / "unpacked"
    unpacked.mkdir()
    for component in ctk.plan("--cuda", release).values():
        archive = stand_in() / component["url"].split("/", 3)[3]
        subprocess.run(["tar", "-xf", archive, "--strip-components=1"], cwd=unpacked, check=True)
    assert paths_in(root) == paths_in(unpacked)
    for name in paths_in(root):
        ours, theirs = root / name, unpacked / name
        if theirs.is_symlink():
            assert ours.readlink() == theirs.readlink()
        else:
            assert filecmp.cmp(ours, theirs, shallow=False), name
            assert ours.stat().st_mode & 0o100 == theirs.stat().st_mode & 0o100


@pytest.mark.parametrize("slim", [(), ("--slim",)], ids=["full", "slim"])
def test_the_self_test_passes_in_a_moved_tree_with_an_odd_name(ctk, release, slim):
    root = ctk.fetch("--prefix", "first", *slim, cuda=release).rename(ctk.folder / "it's é (moved)")
    found = statuses(ctk, "--prefix", root)
    assert found.pop("vector-add-run") != "failed"
    assert {"vector-add-build", "nvrtc", "nvjitlink", "libcudart-load"} <= set(found)
    assert set(found.values()) == {"passed"}


def test_a_pass_is_remembered_and_no_gpu_is_never_a_pass(ctk):
    fetch = ("fetch", "--cuda", "12.9", "-c", "nvcc", "--slim")
    first = ctk(*fetch).stderr
    assert "vector-add-build: passed" in first
    assert "vector-add" not in ctk(*fetch).stderr
    has_gpu = "vector-add-run: passed" in first
    assert has_gpu or "vector-add-run: skipped (no GPU" in first
    ctk("test", *fetch[1:], "--require-gpu", code=0 if has_gpu else 5)


@pytest.mark.parametrize("release", ["12.9.1", pytest.param("13.0.2", marks=pytest.mark.slow)])
def test_the_self_test_links_each_library_in_the_set(ctk, release):
    libraries = ["cublas", "curand", *(["cudnn"] if release == "13.0.2" else [])]
    found = statuses(ctk, "--cuda", release, "-c", "nvcc", "--with", ",".join(libraries))
    assert [found[f"{name}-build"] for name in libraries] == ["passed"] * len(libraries)


def test_on_link_only_each_library_links_and_no_run_is_a_pass(ctk):
    libraries = ["cublas", "curand", "cusolver", "cusparse", "nvrtc", "nvjitlink"]
    choice = ("--cuda", "13.0", "--link-only", "--cache-dir", "parts", "-c", "nvcc")
    choice += ("--with", ",".join(libraries))
    found = statuses(ctk, *choice)
    assert {found[f"{name}-build"] for name in libraries} == {"passed"}
    assert {found[name] for name in ("cublas-run", "cusolver-run", "nvrtc")} == {"skipped"}
    assert "link-only: warning" in ctk("doctor", *choice).stdout


@pytest.mark.slow
def test_a_program_calls_the_real_cudnn(ctk):
    (ctk.folder / "a.cpp").write_text(
        '#include <cudnn.h>\n#include <cstdio>\nint main() { printf("%zu", cudnnGetVersion()); }'
    )
    script = 'g++ a.cpp -I"$CUDA_PATH/include" -L"$CUDA_PATH/lib64" -lcudnn && ./a.out'
    assert ctk("run", "--cuda", "13.0", "-c", "cudnn", "sh", "-c", script).stdout == "91301"


@pytest.mark.slow
def test_a_kernel_is_cross_compiled_for_arm(ctk):
    choice = ("--cuda", "13.0", "-c", "nvcc", "--target")
    assert statuses(ctk, *choice, "linux-tegra")["vector-add-cross-build"] == "passed"
    compiler = tool("aarch64-linux-gnu-g++")
    ctk("run", *choice, "linux-aarch64", "nvcc", "-ccbin", compiler, "main.cpp", "saxpy.cu")
    emulated = [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", ctk.folder / "a.out"]
    assert subprocess.check_output(emulated) == b"13000\n"


@pytest.mark.slow
@pytest.mark.parametrize("release", ["12.4.1", "13.5.0"])
def test_the_oldest_and_the_newest_real_release_pass(ctk, release):
    found = statuses(ctk, "--cuda", release)
    assert [found[name] for name in ("vector-add-build", "nvrtc", "nvjitlink")] == ["passed"] * 3


@pytest.mark.parametrize("release", [pytest.param("12.4.1", marks=pytest.mark.slow), "12.9.1"])
def test_nvcc_really_uses_an_older_compiler_when_the_default_is_too_new(ctk, release):
    (ctk.folder / "my tools").mkdir()
    (ctk.folder / "my tools/g++-13").symlink_to(tool("g++-11"))
    for name in ("gcc", "g++"):
        (ctk.folder / name).write_text(f'#!/bin/sh\nexec /usr/bin/{name} -D__GNUC__=99 -w "$@"\n')
        (ctk.folder / name).chmod(0o755)
    ctk.env["PATH"] = f"{ctk.folder}:{ctk.folder}/my tools:/usr/bin:/bin"
    choice = ("--cuda", release, "-c", "nvcc")
    checks = json.loads(ctk("test", *choice, "--json").stdout)["checks"]
    assert re.search(r"g\+\+-\d+", checks[0]["detail"])
    ctk("run", *choice, "nvcc", "-c", "saxpy.cu")
    overriding = {"NVCC_APPEND_FLAGS": "-ccbin=g++-11"}
    ctk("run", *choice, "nvcc", "-ccbin", "g++", "-c", "saxpy.cu", **overriding)

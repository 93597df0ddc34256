import os
import shutil
import time

import pytest
from harness.archives import tree_of
from harness.binaries import add_loadable_libraries, elf, put
from harness.machine import driver, make_bare
from harness.program import linux_only, native_only, tool

pytestmark = [linux_only, native_only]
SITE = ".venv/lib/python3.12/site-packages"
OPENS = """#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
int main(int argc, char **argv) {
  struct link_map *map = dlopen(argv[1], RTLD_NOW);
  return map == 0 || puts(map->l_name) < 0;
}"""


@pytest.fixture(autouse=True)
def loadable(mirror):
    add_loadable_libraries(mirror)


@pytest.fixture
def site(ctk):
    put(ctk.folder / ".venv/pyvenv.cfg", b"")
    return ctk.folder / SITE


def where_is(ctk, soname, *options):
    opener = put(ctk.folder / "opener", elf(code=OPENS))
    return ctk("run", *options, "--", opener, soname).stdout.strip()


def release_for(ctk, *options):
    return ctk.json("fetch", "--dry-run", "--for", "app", *options)["cuda"]


def test_a_program_gets_what_it_loads_and_what_that_loads(ctk):
    app = put(
        ctk.folder / "build/app", elf(needs=("libcusparse.so.12",), strings=("libcublas.so.12",))
    )
    reasons = {name: one["reason"] for name, one in ctk.plan("--for", app).items()}
    assert reasons == {
        "libcublas": "build/app",
        "libcusparse": "build/app",
        "libnvjitlink": "needed by libcusparse",
    }
    ctk("run", "--for", "build/app", "--", app)
    tree = tree_of(ctk.fetch("--for", app, "--prefix", "out/cuda", cuda=None))
    assert "lib/libnvJitLink.so.12" in tree
    assert not [path for path in tree if path.endswith((".h", ".a"))]
    ctk("run", "--prefix", "out/cuda", "--", app)


def test_with_and_without_still_apply(ctk):
    put(ctk.folder / "app", elf(strings=("libcublas.so.12", "libnvrtc.so.12", "libnccl.so.2")))
    assert "app may load nccl" in ctk("key", "--for", "app").stderr
    plan = ctk.plan("--for", "app", "--without", "nvrtc", "--with", "nccl")
    assert set(plan) == {"libcublas", "nccl", "cuda_cudart"}
    assert (ctk.fetch("--for", "app", "--with", "nvcc") / "bin/nvcc").exists()


def test_the_sonames_and_the_driver_choose_the_releases(ctk):
    put(ctk.folder / "app", elf(strings=("libcublas.so.12", "libcudnn_ops_infer.so.8")))
    make_bare(ctk)
    assert release_for(ctk) == "12.9.1"
    assert ctk.plan("--for", "app")["cudnn"]["version"] == "8.9.7"
    driver(ctk, "550.54", "12.4")
    assert release_for(ctk) == "12.4.1"
    assert release_for(ctk, "--cuda", "12.9") == "12.9.1"
    named = ctk("key", "--for", "app", "--cuda", "13", "--without", "cudnn", code=2)
    assert "libcublas.so.12, which CUDA 13 does not have" in named.stderr


def test_two_majors_are_refused_with_a_file_for_each(ctk):
    put(ctk.folder / "old", elf(needs=("libcublas.so.12",)))
    put(ctk.folder / "new", elf(needs=("libcudart.so.13",)))
    message = ctk.refuses(2, "--for", "old", "--for", "new", cuda=None)
    assert "old needs libcublas.so.12" in message
    assert "new needs libcudart.so.13" in message


@pytest.mark.parametrize(
    ("needs", "said"),
    [((), "needs no CUDA library"), (("libcuda.so.1",), "needs only the NVIDIA driver")],
)
def test_a_file_that_needs_nothing_is_told_so_and_costs_no_request(ctk, server, needs, said):
    put(ctk.folder / "app", elf(needs=needs))
    result = ctk("run", "--for", "app", "--", "sh", "-c", "echo ${CUDA_HOME-none}")
    assert (result.stdout, server.requests) == ("none\n", [])
    assert said in result.stderr
    assert said in ctk("fetch", "--for", "app", "--prefix", "out").stderr


def test_a_programs_own_libraries_are_followed(ctk):
    put(
        ctk.folder / "dist/bin/app",
        elf(needs=("libown.so", "libcudart.so.12"), runpath="$ORIGIN/../lib"),
    )
    put(ctk.folder / "dist/lib/libown.so", elf("libown.so", ("libcublas.so.12",)))
    put(ctk.folder / "dist/lib/libcudart.so.12", elf("libcudart.so.12"))
    plan = ctk.plan("--for", "dist/bin/app")
    assert {name: one["reason"] for name, one in plan.items()} == {
        "libcublas": "dist/lib/libown.so"
    }


def test_the_toolkit_that_built_it_is_not_taken_for_its_own(ctk):
    root = ctk.fetch("--with", "cublas", "--prefix", ".cuda")
    put(ctk.folder / "other/libcublas.so.12", elf("libcublas.so.12"))
    runpath = f"{ctk.folder}/other:{root}/lib:$ORIGIN/../.cuda/lib"
    put(ctk.folder / "build/app", elf(needs=("libcublas.so.12",), runpath=runpath))
    assert set(ctk.plan("--for", "build/app")) == {"libcublas"}
    (ctk.folder / "other/libcublas.so.12").unlink()
    assert set(ctk.plan("--for", ".")) == {"libcublas"}


def test_a_wheel_is_not_downloaded_and_becomes_loadable(ctk, server, site):
    put(site / "fast/_ext.so", elf("_ext.so", strings=("libcublas.so.12",)))
    wheel = put(site / "nvidia/cublas/lib/libcublas.so.12", elf("libcublas.so.12"))
    assert where_is(ctk, "libcublas.so.12", "--for", ".venv") == str(wheel)
    assert server.requests == []
    put(site / "other/_ext.so", elf("_ext.so", ("libcudnn.so.9",)))
    assert set(ctk.plan("--for", ".venv")) == {"cudnn", "cuda_nvrtc"}


def test_torch_of_another_major_keeps_its_own_libraries(ctk, site):
    put(
        site / "torch/lib/libtorch_cuda.so",
        elf("libtorch_cuda.so", ("libcublas.so.13", "libcusparse.so.12")),
    )
    for soname in ("libcublas.so.13", "libcusparse.so.12"):
        put(site / "nvidia/cu13/lib" / soname, elf(soname))
    put(site / "fast/_ext.so", elf("_ext.so", ("libcublas.so.12", "libcusparse.so.12")))
    assert set(ctk.plan("--for", ".venv")) == {"libcublas"}
    assert where_is(ctk, "libcusparse.so.12", "--for", ".venv").startswith(str(site))
    assert "12.9.1" in where_is(ctk, "libcublas.so.12", "--for", ".venv")


def test_a_later_run_reads_no_binary_and_notices_each_change(ctk, site):
    extension = put(site / "fast/deep/_ext.so", elf("_ext.so", strings=("libcublas.so.12",)))
    # What has only just been written is never taken on trust.
    time.sleep(2)
    assert set(ctk.plan("--for", ".venv")) == {"libcublas"}
    ctk.wrapper = [tool("strace"), "-f", "-e", "trace=openat,open", "-o", str(ctk.folder / "trace")]
    ctk.env["ASAN_OPTIONS"] = "detect_leaks=0"
    ctk.plan("--for", ".venv")
    assert "site-packages" not in (ctk.folder / "trace").read_text()

    before = extension.stat()
    extension.write_bytes(extension.read_bytes().replace(b"libcublas.so.12", b"libcudart.so.12"))
    os.utime(extension, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert set(ctk.plan("--for", ".venv")) == {"cuda_cudart"}
    put(site / "fast/deep/more.so", elf("more.so", ("libnvrtc.so.12",)))
    extension.unlink()
    assert set(ctk.plan("--for", ".venv")) == {"cuda_nvrtc"}


def test_it_is_a_project_key_that_a_lock_outlasts(ctk):
    app = put(ctk.folder / "my app", elf(needs=("libcublas.so.12",)))
    (ctk.folder / "minictk.toml").write_text('for = ["my app"]\n')
    (ctk.folder / "sub").mkdir()
    ctk("lock")
    key = ctk("key", "--locked", cwd=ctk.folder / "sub").stdout
    ctk("run", "--locked", "--", app)
    app.unlink()
    result = ctk("fetch", "--locked", "--dry-run")
    assert "not there yet" in result.stderr
    assert "libcublas" in result.stdout
    assert "12.9.1" in key


def test_the_flag_takes_a_part_of_the_projects_lock(ctk):
    ctk("init", "--cuda", "12.9.1", "--with", "cublas")
    prefix = ctk.fetch(cuda=None)
    put(ctk.folder / "app", elf(needs=("libcublas.so.12",)))
    result = ctk("run", "--locked", "--for", "app", "--", "./app")
    assert "warning" not in result.stderr
    assert (prefix / "bin/nvcc").exists()


@pytest.mark.parametrize(
    ("data", "code", "said"),
    [
        (b"import torch\n", 2, "give --for its Python environment"),
        (b"", 2, "no program or shared library"),
        (b"MZ\x90", 2, "Windows program"),
        (b"PK\3\4", 2, "install or unpack it"),
        (b"\x7fELF\2\1", 4, "cut short"),
        (b"\x7fELF\1\1" + bytes(100), 2, "no 64-bit program"),
    ],
)
def test_what_is_no_program_is_refused(ctk, data, code, said):
    put(ctk.folder / "file", data)
    assert said in ctk.refuses(code, "--for", "file", cuda=None)


def test_odd_things_in_a_folder_do_not_stop_it(ctk, site):
    put(site / "a\nb\x1b.so", elf("a.so", ("libcublas.so.12",)))
    put(site / "cut.so", elf("cut.so")[:100])
    os.mkfifo(site / "pipe.so")
    (site / "loop").symlink_to("loop")
    (site / "up").symlink_to("/")
    result = ctk("fetch", "--dry-run", "--for", ".venv")
    assert "libcublas" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr
    assert "could not read" in result.stderr
    assert "not there" in ctk.refuses(2, "--for", "absent", cuda=None)
    assert "no file and no folder" in ctk.refuses(2, "--for", site / "pipe.so", cuda=None)


def test_minictk_and_a_folder_named_torch_do_not_count(ctk, site):
    put(ctk.folder / ".venv/bin/minictk", elf(strings=("libcusparse.so.12",)))
    put(site / "fast/_ext.so", elf("_ext.so", ("libcublas.so.12", "libcudnn.so.9")))
    put(site / "nvidia/cudnn/lib/libcudnn.so.9", elf("libcudnn.so.9"))
    for folder in ("nvidia_cudnn_cu13-9.1.dist-info", "scipy/torch"):
        (site / folder).mkdir(parents=True)
    plan = ctk.plan("--for", ".venv")
    assert "cudnn" in plan
    assert "libcusparse" not in plan


def test_a_link_to_a_program_leads_to_its_libraries(ctk):
    app = put(ctk.folder / "dist/bin/app", elf(needs=("libown.so",), runpath="$ORIGIN/../lib"))
    put(ctk.folder / "dist/lib/libown.so", elf("libown.so", ("libcublas.so.12",)))
    (ctk.folder / "links").mkdir()
    (ctk.folder / "links/app").symlink_to(app)
    assert set(ctk.plan("--for", "links")) == {"libcublas"}


def test_a_folder_of_windows_programs_is_refused(ctk):
    put(ctk.folder / "dist/app.exe", b"MZ\x90")
    assert "Windows program" in ctk.refuses(2, "--for", "dist", cuda=None)
    put(ctk.folder / "site/pip/t64.exe", b"MZ\x90")
    assert "needs no CUDA library" in ctk("key", "--for", "site").stderr


def test_a_download_is_no_newer_than_the_wheel_that_it_loads(ctk, site):
    put(site / "fast/_ext.so", elf("_ext.so", ("libcusparse.so.12",)))
    put(site / "nvidia/nvjitlink/lib/libnvJitLink.so.12", elf("libnvJitLink.so.12"))
    (site / "nvidia_nvjitlink_cu12-12.4.127.dist-info").mkdir()
    assert ctk.json("fetch", "--dry-run", "--for", ".venv")["cuda"] == "12.4.1"


def test_fetch_fails_for_a_soname_that_the_prefix_lacks(ctk):
    put(ctk.folder / "app", elf(needs=("libcublasLt.so.12",)))
    ctk("fetch", "--for", "app", "--prefix", "out", "--skip-missing")
    said = ctk("fetch", "--for", "app", "--prefix", "out", code=2).stderr
    assert "libcublasLt.so.12, which this toolkit does not have" in said


def test_what_is_left_out_is_not_called_unneeded(ctk):
    put(ctk.folder / "app", elf(needs=("libcublas.so.12",)))
    assert "that you took or left out" in ctk("key", "--for", "app", "--without", "cublas").stderr


def test_run_finds_the_python_of_the_environment(ctk, site):
    put(ctk.folder / ".venv/bin/python", b"#!/bin/sh\necho ours\n")
    assert ctk("run", "--for", site.parents[2], "--", "python").stdout == "ours\n"
    assert ctk("run", "--for", ".venv/bin/python", "--", "python").stdout == "ours\n"


def test_a_project_whose_program_needs_no_cuda_names_no_release(ctk):
    shutil.copy("/bin/true", ctk.folder / "app")
    ctk("init", "--for", "app")
    assert 'for = ["app"]' in (ctk.folder / "minictk.toml").read_text()
    assert '"0"' not in (ctk.folder / "minictk.lock").read_text()
    ctk("lock", "--locked")
    ctk("run", "--locked", "./app")
    assert not ctk("env", "--prefix", "/opt/cuda", "--format", "dockerfile").stdout.strip()

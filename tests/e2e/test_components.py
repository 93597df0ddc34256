"""The right components for a list, and what makes each of them usable."""

import json

import pytest
from harness.archives import FORMS, Member, tree_of
from harness.program import linux_only

CUDA = ("--cuda", "12.9")


@pytest.mark.parametrize(
    ("names", "is_met"),
    [
        ("cuda-toolkit[nvrtc, cublas]==12.9.1", True),
        ("conda-forge::cuda-nvrtc=12.9.* libcublas-dev >=12.4,<13 cuda-version=12.9", True),
        ("cuda-nvrtc-dev-12-9=12.9.1-1 \\\n libcublas-devel-12-9-12.9.1-1.x86_64", True),
        ("nvidia-cuda-nvrtc-cu12  # x\nnvidia-cublas-cu12==12.9.1; sys_platform == 'linux'", True),
        ("cuda-nvrtc-12-4 cublas", False),
        ("nvrtc nvidia-cublas-cu13", False),
        ("nvrtc libcublas<12.9", False),
        ("cuda-toolkit[nvrtc,cublas]==12.8.1", False),
    ],
)
def test_a_package_managers_list_is_taken_and_no_version_is_dropped(ctk, names, is_met):
    if not is_met:
        assert "another version" in ctk.refuses(2, "--no-deps", "-c", names, cuda="12.9")
        return
    result = ctk("fetch", "--dry-run", "--json", *CUDA, "--no-deps", "-c", names)
    plan = json.loads(result.stdout)["components"]
    assert [component["name"] for component in plan] == ["cuda_nvrtc", "libcublas"]


def test_with_no_release_named_a_names_own_is_taken(ctk, mirror):
    mirror.add("cuda_nvrtc", {"a": b""}, "13.0.2")
    assert "-12.9.1-" in ctk("key", "-c", "cuda-nvrtc-12-9").stdout


def test_a_group_warns_of_the_mirrors_gaps_alone(ctk):
    said = ctk("key", *CUDA, "-c", "toolkit", "--platform", "win-64").stderr
    assert "cufft" in said
    assert "mirror" in said
    assert not {"gdb,", "cufile,", "tileiras,"} & set(said.split())


@pytest.mark.parametrize("theirs", [b"same", b"longer" * 99], ids=["same size", "other size"])
def test_an_nccl_whose_archive_is_the_other_cudas_gives_way_to_an_older_one(ctk, mirror, theirs):
    mirror.add("nccl", {"include/nccl.h": b"older"}, "2.30.7-cuda12.9", "nccl")
    archive = mirror.add("nccl", {"include/nccl.h": b"newer"}, "2.32.6-cuda12.9", "nccl")
    archive.write_bytes(archive.read_bytes()[: -len(b"same")] + theirs)
    assert "other's" in ctk.refuses(4, "-c", "nccl@2.32.6", "--no-deps")
    root = ctk.fetch("-c", "nccl", "--no-deps")
    assert (root / "include/nccl.h").read_bytes() == b"older"
    assert ctk.fetch("-c", "nccl", "--no-deps", "--offline") == root


@linux_only
@pytest.mark.parametrize("folder", ["", "nsight-compute/2025 it's/"])
def test_a_tool_outside_bin_is_on_path(ctk, mirror, folder):
    script = b'#!/bin/sh\ncat "${0%/*}/data"; echo "$@"'
    members = [Member(f"top/{folder}ncu", script, 0o755), Member(f"top/{folder}data", b"beside ")]
    members.append(Member(f"top/{folder}target/ncu", b"", 0o755))
    mirror.add("nsight_compute", FORMS["one-block"](members))
    assert ctk("run", *CUDA, "-c", "nsight-compute", "ncu", "a  b").stdout == "beside a  b\n"


def test_slim_leaves_no_cmake_file_that_names_what_it_dropped(ctk, mirror):
    shared, static = (
        b'a "${_IMPORT_PREFIX}/lib/liba.so"\n',
        b'b "${_IMPORT_PREFIX}/lib/liba_static.a"\n',
    )
    files = {
        "a-config.cmake": b'include("${HERE}/a-targets-static.cmake" OPTIONAL)',
        "a-targets-static.cmake": b"add_library(b STATIC IMPORTED)",
        "a-targets-static-release.cmake": static,
        "both-release.cmake": shared + b"\n" + static,
    }
    libraries = {"lib/liba.so": b"", "lib/liba_static.a": b""}
    mirror.add("extra", libraries | {f"lib/cmake/{name}": text for name, text in files.items()})
    assert tree_of(ctk.fetch("-c", "extra") / "lib/cmake") == files
    assert tree_of(ctk.fetch("-c", "extra", "--slim") / "lib/cmake") == {
        "a-config.cmake": files["a-config.cmake"],
        "both-release.cmake": shared,
    }


def test_windows_has_cupti_where_its_installer_does(ctk, mirror):
    mirror.add("cuda_cupti", {"lib/x64/cupti.lib": b""}, "13.4.0")
    tree = tree_of(ctk.fetch("-c", "cupti", "--no-deps", "--platform", "win-64", cuda="13.4"))
    assert {"extras/CUPTI/lib/x64/cupti.lib", "extras/CUPTI/lib64/cupti.lib"} <= tree.keys()

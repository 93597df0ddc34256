"""make, ninja and CMake come from conda-forge when a machine lacks one and something calls it."""

import pytest
from harness.channel import downloaded, forbid_micromamba, runs_micromamba
from harness.machine import gcc_suite, make_bare, script, with_nvcc
from harness.program import BINARY

pytestmark = runs_micromamba
RUN = ("run", "--cuda", "12.9.1", "--detect", "--")


@pytest.fixture
def bare(conda, channel):
    for name, version in (("make", "4.4"), ("ninja", "1.13"), ("cmake", "3.31"), ("cmake", "4.1")):
        channel.add(name, version, {f"bin/{name}": f"#!/bin/sh\necho {name} {version}\n".encode()})
    make_bare(conda)
    gcc_suite(conda, 12)
    del conda.env["MINICTK_MIRROR"]
    return conda


def test_a_script_gets_the_tool_that_it_calls_and_no_other(bare, forge):
    assert bare(*RUN, "/bin/sh", "-c", "make; make").stdout == "make 4.4\nmake 4.4\n"
    assert {"make", "ninja", "cmake"} & downloaded(forge) == {"make"}
    forbid_micromamba(bare)
    assert bare("--offline", *RUN, "make").stdout == "make 4.4\n"
    bare("--offline", *RUN, "ninja", code=127)


def test_the_machines_own_wins(bare):
    script(bare, "make", "echo own")
    assert bare(*RUN, "make").stdout == "own\n"


@pytest.mark.parametrize(
    ("own", "least", "used"),
    [("3.25", "3.18", "version 3.25"), ("3.25", "3.28", "4.1"), ("4.0", "2.8", "3.31")],
)
def test_cmake_is_one_that_the_project_takes(bare, own, least, used):
    script(bare, "cmake", f"echo cmake version {own}")
    (bare.folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION {least})\n")
    assert bare(*RUN, "cmake", "-B", "build").stdout == f"cmake {used}\n"


def test_a_script_that_configures_a_subfolder_gets_the_cmake_for_that(bare):
    script(bare, "cmake", "echo cmake version 3.25")
    (bare.folder / "p/src").mkdir(parents=True)
    (bare.folder / "p/src/CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.28)\n")
    build = script(bare, "build", "cmake src")
    assert bare(*RUN, build, cwd=bare.folder / "p").stdout == "cmake 4.1\n"


def test_a_removed_tool_comes_again(bare):
    bare(*RUN, "make")
    bare("cache", "clean")
    assert bare(*RUN, "make").stdout == "make 4.4\n"


def test_with_a_mirror_a_missing_tool_stops_before_any_download(bare, server):
    bare.env |= {"MINICTK_MIRROR": server.url, "MINICTK_SOURCE": "nvidia"}
    assert "--compiler auto" in bare(*RUN, "make", code=127).stderr
    assert server.asked(".tar.xz") == []


def test_a_missing_cxx_is_named_before_the_build(bare):
    assert "CXX names 'g++-5'" in bare(*RUN, "make", CXX="g++-5").stderr


def test_the_build_gets_the_toolkit_of_the_configure(ctk, mirror):
    mirror.add("cudnn", {"include/cudnn.h": b""}, "9.1.0", "cudnn", "cuda12")
    (ctk.folder / "CMakeLists.txt").write_text("if(DNN)\nlink_libraries(cudnn)\nendif()\n")
    cmake = script(ctk, "cmake", "mkdir -p b; : >b/CMakeCache.txt; ls $CUDA_HOME/include/cudnn.h")
    configured = ctk(*RUN, cmake, "-B", "b", "-DDNN=ON").stdout
    assert ctk(*RUN, cmake, "--build", "b").stdout == configured


@pytest.mark.parametrize(("named", "is_overridden"), [("/no/g++-4.8", True), ("g++", False)])
def test_a_makefiles_compiler_is_overridden_only_if_it_cannot_serve(
    ctk, mirror, named, is_overridden
):
    with_nvcc(mirror, "#!/bin/sh\n")
    (ctk.folder / "Makefile").write_text(f"HOST = {named}\na:\n\tnvcc -ccbin $(HOST) a.cu\n")
    flags = ctk.json("env", "--cuda", "12.9.1").get("NVCC_APPEND_FLAGS", "")
    assert ("-ccbin=/usr/bin/g++" in flags) == is_overridden


def test_a_tool_is_not_removed_under_a_build(bare):
    bare(*RUN, "make")
    said = bare(*RUN, "/bin/sh", "-c", f"{BINARY} cache clean; make")
    assert "keeping minictk-v1-make" in said.stderr
    assert "fetching" not in said.stderr


def test_a_makefiles_missing_cxx_is_replaced_or_named(ctk, mirror):
    with_nvcc(mirror, "#!/bin/sh\n")
    makefile = ctk.folder / "Makefile"
    makefile.write_text("CXX = g++-4.8\nCC = nvcc\na:\n\t@echo $(CC) $(CXX)\n")
    assert ctk(*RUN, "make").stdout == "nvcc g++\n"
    assert ctk(*RUN, "make", "CXX=mine").stdout == "nvcc mine\n"
    makefile.write_text("CXX = mpiCC-none\nifdef OLD\nCC = gcc-4\nendif\na:\n\t@echo $(CC)\n")
    said = ctk(*RUN, "make")
    assert "CXX is 'mpiCC-none', which is not on this machine" in said.stderr
    assert said.stdout == "cc\n"

"""With no GPU, `native` gets a default also where the build has a toolchain file of its own."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from harness.program import tool

pytestmark = pytest.mark.skipif(Path("/dev/nvidia0").exists(), reason="this machine has a GPU")
RUN = ("run", "--cuda", "12.9.1", "--detect", "--")
WAYS = {
    "option": "-B b -DCMAKE_TOOLCHAIN_FILE=own.cmake",
    "variable": "-B b",
    "preset": "--preset own",
    "project": "-B b",
}


def write_project(ctk, way, choice="set(CMAKE_CUDA_ARCHITECTURES native)", toolchain=""):
    """It writes down whether its own two files were read, and its architectures."""
    default = 'set(CMAKE_TOOLCHAIN_FILE own.cmake CACHE FILEPATH "")' if way == "project" else ""
    preset = {"name": "own", "binaryDir": "b", "toolchainFile": "own.cmake"}
    files = {
        "a.cu": "",
        "included.cmake": "set(OWN yes)",
        "own.cmake": "set(CMAKE_PROJECT_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/included.cmake"
        f' CACHE FILEPATH "")\n{toolchain}',
        "CMakePresets.json": json.dumps({"version": 3, "configurePresets": [preset]}),
        "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.24)\n{default}\nproject(p CXX)\n"
        f"{choice}\nenable_language(CUDA)\nadd_library(a a.cu)\n"
        'file(GENERATE OUTPUT seen CONTENT "${OWN} $<TARGET_PROPERTY:a,CUDA_ARCHITECTURES>")\n',
    }
    for name, text in files.items():
        (ctk.folder / name).write_text(text)
    if way == "variable":
        ctk.env["CMAKE_TOOLCHAIN_FILE"] = str(ctk.folder / "own.cmake")


@pytest.mark.parametrize(
    ("way", "cmake"), [*[(way, "/usr/bin/cmake") for way in WAYS], ("option", "cmake")]
)
def test_native_is_replaced_and_the_toolchain_file_is_read(ctk, way, cmake):
    write_project(ctk, way)
    ctk.env["PATH"] = f"{Path(tool(cmake)).parent}{os.pathsep}{ctk.env['PATH']}"
    ctk(*RUN, "sh", "-ec", f"cmake {WAYS[way]}; cmake --build b")
    assert (ctk.folder / "b/seen").read_text() == "yes 80;90"

    # CMake configures again by itself, also in a build that runs outside minictk.
    (ctk.folder / "b/seen").unlink()
    subprocess.run([tool(cmake), "b"], cwd=ctk.folder, env=ctk.env, check=True)
    assert (ctk.folder / "b/seen").read_text() == "yes 80;90"


def test_the_architectures_of_a_toolchain_file_win(ctk):
    choice = (
        "if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES native)\nendif()"
    )
    write_project(ctk, "option", choice, 'set(CMAKE_CUDA_ARCHITECTURES 87 CACHE STRING "")')
    ctk(*RUN, "cmake", *WAYS["option"].split())
    assert (ctk.folder / "b/seen").read_text() == "yes 87"


@pytest.mark.parametrize(
    ("choice", "built"), [("set(CMAKE_CUDA_ARCHITECTURES native)", "80;90"), ("", "52")]
)
def test_a_pinned_toolkit_changes_only_native(ctk, choice, built):
    write_project(ctk, "option", choice)
    ctk("run", "--cuda", "12.9.1", "--", "cmake", *WAYS["option"].split())
    assert (ctk.folder / "b/seen").read_text() == f"yes {built}"


@pytest.mark.parametrize("cached", ["", 'CACHE FILEPATH ""'])
@pytest.mark.parametrize("cmake", ["/usr/bin/cmake", "cmake"])
def test_the_builds_own_rules_file_is_read(ctk, cmake, cached):
    (ctk.folder / "rules.cmake").write_text("set(OWN rules)")
    own = f"set(CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA ${{CMAKE_SOURCE_DIR}}/rules.cmake {cached})"
    write_project(ctk, "option", f"{own}\nset(CMAKE_CUDA_ARCHITECTURES native)")
    ctk(*RUN, tool(cmake), "-B", "b")
    assert (ctk.folder / "b/seen").read_text() == "rules 80;90"


@pytest.mark.parametrize("cmake", ["/usr/bin/cmake", "cmake"])
def test_a_folder_that_was_configured_without_the_default_gets_it(ctk, cmake):
    write_project(ctk, "option")
    # An old CMake fails here, and a new one does not.
    without = f"env -u MINICTK_ACTIVE_CMAKE_OPTION {tool(cmake)} -B 'a b' || true"
    ctk(*RUN, "sh", "-c", without)
    for _ in range(2):
        ctk(*RUN, tool(cmake), "a b")
    assert (ctk.folder / "a b/seen").read_text() == " 80;90"
    [compiler_file] = ctk.folder.glob("a b/CMakeFiles/*/CMakeCUDACompiler.cmake")
    assert compiler_file.read_text().count("minictk-native") == 1


@pytest.mark.parametrize(
    "start",
    [
        "project(p CUDA)\ncmake_minimum_required(VERSION 3.10)",
        'cmake_minimum_required(VERSION 3.0)\noption(native "" ON)\nproject(p CUDA)',
    ],
)
def test_an_old_project_configures_as_it_does_without_the_default(ctk, start):
    (ctk.folder / "a.cu").touch()
    (ctk.folder / "CMakeLists.txt").write_text(f"{start}\nadd_library(a a.cu)\n")
    without = ctk(*RUN, "env", "-u", "MINICTK_ACTIVE_CMAKE_OPTION", "/usr/bin/cmake", "-B", "a")
    given = ctk(*RUN, "/usr/bin/cmake", "-B", "b")
    assert "initial cache" in given.stdout
    assert given.stderr.count("CMake Warning") == without.stderr.count("CMake Warning")
    flags = "CMakeFiles/a.dir/flags.make"
    assert (ctk.folder / "b" / flags).read_text() == (ctk.folder / "a" / flags).read_text()

"""make, ninja and CMake come from conda-forge when a machine lacks one and something calls it."""

import re
import shutil

import pytest
from harness.channel import downloaded, forbid_micromamba, runs_micromamba
from harness.machine import driver, gcc_suite, make_bare, script, with_nvcc
from harness.program import BINARY

pytestmark = runs_micromamba
RUN = ("run", "--cuda", "12.9.1", "--detect", "--")
# What CMake does when it enables CUDA, which needs a real nvcc.
ENABLE_CUDA = (
    'file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/cuda.cmake" "${SET_MSVC_CUDA_ARCHITECTURE_ID}")\n'
    'include("${CMAKE_PLATFORM_INFO_DIR}/cuda.cmake")\n'
)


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


@pytest.mark.parametrize("guard", ["NOT DEFINED CMAKE_CUDA_ARCHITECTURES", "TRUE"])
def test_with_no_gpu_cmake_gets_architectures_in_place_of_native(ctk, guard):
    (ctk.folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nif({guard})\n"
        f"set(CMAKE_CUDA_ARCHITECTURES native)\nendif()\n{ENABLE_CUDA}"
        'message(STATUS "for ${CMAKE_CUDA_ARCHITECTURES}.")\n'
    )
    assert "for 80;90." in ctk(*RUN, "cmake", "-B", "a").stdout
    assert "for 75." in ctk(*RUN, "cmake", "-B", "b", MINICTK_ARCH=75).stdout
    driver(ctk, "580.1", "13.0")
    with_gpu = f"{ctk.folder}/bin:/usr/bin:/bin"
    assert "for native." in ctk(*RUN, "cmake", "-B", "c", PATH=with_gpu).stdout


def test_native_is_also_replaced_where_it_stands_before_the_project(ctk):
    (ctk.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nset(CMAKE_CUDA_ARCHITECTURES native)\n"
        f"project(p NONE)\n{ENABLE_CUDA}"
        'message(STATUS "for ${CMAKE_CUDA_ARCHITECTURES}.")\n'
    )
    assert "for 80;90." in ctk(*RUN, "cmake", "-B", "a").stdout


@pytest.mark.parametrize(
    "line",
    [
        'set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "" FORCE)\nadd_library(a a.c)',
        "add_library(a a.c)\nset_target_properties(a PROPERTIES CUDA_ARCHITECTURES native)",
    ],
)
def test_native_is_also_replaced_in_the_cache_and_in_a_target(ctk, line):
    project = ctk.folder / "p"
    (project / "sub").mkdir(parents=True)
    (project / "sub/a.c").touch()
    (project / "sub/CMakeLists.txt").write_text(line)
    (project / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.24)\nproject(p C)\n{ENABLE_CUDA}add_subdirectory(sub)\n"
        'file(GENERATE OUTPUT seen CONTENT "$<TARGET_PROPERTY:a,CUDA_ARCHITECTURES>")\n'
    )
    assert "warning" not in ctk(*RUN, "cmake", "-B", "b", cwd=project).stderr
    assert (project / "b/seen").read_text() == "80;90"


def prints_architectures(folder, choice="set(CMAKE_CUDA_ARCHITECTURES native)"):
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n{choice}\n{ENABLE_CUDA}"
        'message(STATUS "for ${CMAKE_CUDA_ARCHITECTURES}.")\n'
    )


@pytest.mark.parametrize(
    "words", ["", "-h", "-version", "--build b", "--install b", "-E true", "-DA=1 -P a", "-N -L b"]
)
@pytest.mark.parametrize("without_hook", [[], ["--no-ld-library-path"]])
def test_only_a_configure_gets_the_default(ctk, words, without_hook):
    prints_architectures(ctk.folder)
    (ctk.folder / "a").touch()
    run = ("run", *without_hook, *RUN[1:])
    assert "for 80;90." in ctk(*run, "cmake", "-B", "b").stdout
    assert ctk(*run, "cmake", *words.split()).stdout == ctk.shell(f"cmake {words}")


PREFIX = ("run", "--cuda", "12.9.1", "--prefix", "../prefix", "--")


def test_a_script_under_a_prefix_gets_the_default_and_no_hook(ctk):
    prints_architectures(ctk.folder / "p")
    build = script(ctk, "build", 'test -z "$LD_AUDIT" && cmake -B "a b"')
    said = ctk(*PREFIX, build, cwd=ctk.folder / "p").stdout
    assert "for 80;90." in said
    assert said.count("minictk: CUDA architectures 80;90 in place of native") == 1


@pytest.mark.parametrize(
    ("run", "name"),
    [(PREFIX, "pip"), (("run", "--cuda", "12.9.1", "--"), "build.sh")],
)
def test_an_exact_toolkit_reaches_a_cmake_that_is_called_by_its_path(ctk, run, name):
    prints_architectures(ctk.folder / "p")
    builder = script(ctk, name, "/usr/bin/cmake -B b")
    assert "for 80;90." in ctk(*run, builder, cwd=ctk.folder / "p").stdout


def test_outside_a_cmake_project_an_exact_toolkit_has_no_hook(ctk):
    prints_architectures(ctk.folder / "p")
    make = script(ctk, "make", 'test -z "$LD_AUDIT" && cmake -S p -B b')
    assert "for 80;90." in ctk("run", "--cuda", "12.9.1", "--", make).stdout


@pytest.mark.parametrize(
    ("choice", "folder"),
    [("--cuda 12.9.1", "p"), ("--cuda 12.9.1 --prefix ../prefix", "p"), ("--detect", "empty")],
)
def test_a_shell_gets_the_default_until_it_unsets_the_exports(ctk, choice, folder):
    prints_architectures(ctk.folder / "p")
    (ctk.folder / "empty").mkdir()
    said = ctk.shell(
        f'cd {folder}; eval "$({BINARY} env {choice})"; cmake -S ../p -B ../a;'
        f'eval "$({BINARY} env --unset)"; cmake -S ../p -B ../b; command -v cmake'
    )
    assert re.findall("for (.*)[.]$", said, re.MULTILINE) == ["80;90", "native"]
    assert said.endswith("\n/usr/bin/cmake\n")


def test_a_shim_that_searches_path_again_reaches_the_real_cmake(ctk):
    prints_architectures(ctk.folder)
    (ctk.folder / "bin").mkdir()
    script(ctk, "cmake", f'PATH=$(echo "$PATH" | sed "s|{ctk.folder}/bin:||") exec cmake "$@"')
    path = f"{ctk.folder}/bin:/usr/bin:/bin"
    said = ctk("run", "--no-ld-library-path", *RUN[1:], "cmake", "-B", "b", PATH=path).stdout
    assert "for 80;90." in said
    assert said.count("initial cache") == 1


def test_the_launcher_passes_on_every_variable_and_has_ctest_beside_it(ctk):
    odd = {"CC_a-b": "1", "BASH_FUNC_module%%": "() {  :\n}", "folder": "2"}
    without_hook = ("run", "--no-ld-library-path", *RUN[1:])
    said = ctk(*without_hook, "cmake", "-E", "environment", **odd).stdout
    assert all(f"{name}={value}\n" in said for name, value in odd.items())
    beside = 'cmake=$(command -v cmake); echo "$cmake"; "${cmake%/*}/ctest" --version'
    assert "/launcher/cmake\nctest version" in ctk(*without_hook, "sh", "-c", beside).stdout


def test_a_mistyped_configure_leaves_nothing(ctk):
    (ctk.folder / "empty").mkdir()
    ctk(*RUN, "cmake", "-S", "nowhere", cwd=ctk.folder / "empty", code=1)
    assert not list((ctk.folder / "empty").iterdir())


def test_a_project_that_names_its_architectures_hears_nothing_of_native(ctk):
    prints_architectures(ctk.folder, "set(CMAKE_CUDA_ARCHITECTURES 75)")
    said = ctk(*RUN, "cmake", "-B", "b").stdout
    assert "for 75." in said
    assert "in place of native" not in said


@pytest.mark.parametrize("options", [[], ["--prefix", "../prefix"]])
def test_a_cmake_that_another_starts_by_its_path_gets_the_default(ctk, options):
    project = ctk.folder / "p"
    project.mkdir()
    prints_architectures(project / "sub")
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\ninclude(ExternalProject)\n"
        'ExternalProject_Add(sub SOURCE_DIR ${CMAKE_SOURCE_DIR}/sub INSTALL_COMMAND "")\n'
    )
    steps = ["sh", "-c", "cmake -B b && cmake --build b"]
    assert "for 80;90." in ctk("run", *options, *RUN[1:], *steps, cwd=project).stdout


def test_a_pinned_toolkit_gives_the_default_to_sources_elsewhere(ctk):
    prints_architectures(ctk.folder / "p")
    (ctk.folder / "b").mkdir()
    pinned = ("run", "--cuda", "12.9.1", "--prefix", "../prefix", "--")
    assert "for 80;90." in ctk(*pinned, "cmake", "../p", cwd=ctk.folder / "b").stdout
    shutil.rmtree(ctk.cache / "hooks-v1")
    assert "for 80;90." in ctk.shell("cmake b")


def test_a_projects_own_default_gives_way_to_arch_alone(ctk):
    prints_architectures(
        ctk.folder,
        "if(NATIVE)\nset(CMAKE_CUDA_ARCHITECTURES native)\n"
        "elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\nset(CMAKE_CUDA_ARCHITECTURES 75)\nendif()",
    )
    assert "for 75." in ctk(*RUN, "cmake", "-B", "a").stdout
    assert "for 86." in ctk(*RUN, "cmake", "-B", "b", MINICTK_ARCH=86).stdout


def test_a_folder_keeps_the_architectures_of_its_first_configure(ctk):
    prints_architectures(ctk.folder)
    ctk(*RUN, "cmake", "-B", "b", MINICTK_ARCH=86)
    assert "for 86." in ctk(*RUN, "cmake", "-B", "b").stdout
    assert "for 86." in ctk.shell("cmake -B b")
    assert "for 80;90." in ctk(*RUN, "cmake", "-B", "b", "--fresh").stdout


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

"""With no GPU, or with --arch, a CMake build gets architectures in place of `native`."""

import re
import shutil

import pytest
from harness.machine import driver, script
from harness.program import BINARY, linux_only, native_only

pytestmark = [linux_only, native_only]
RUN = ("run", "--cuda", "12.9.1", "--detect", "--")
PREFIX = ("run", "--cuda", "12.9.1", "--prefix", "../prefix", "--")
# What CMake does when it enables CUDA, which needs a real nvcc.
ENABLE_CUDA = (
    'file(WRITE "${CMAKE_PLATFORM_INFO_DIR}/cuda.cmake" "${SET_MSVC_CUDA_ARCHITECTURE_ID}")\n'
    'include("${CMAKE_PLATFORM_INFO_DIR}/cuda.cmake")\n'
)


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

"""No variable, system folder, Makefile or CMake folder brings a second CUDA into a build."""

import json

import pytest
from harness.channel import script
from harness.program import (
    BINARY,
    REPO,
    hiding_toolkits,
    in_mount_namespace,
    linux_only,
    native_only,
    tool,
)

pytestmark = [linux_only, native_only]
RUN = ["run", "--cuda", "12.9.1", "-c", "nvcc"]


@pytest.fixture
def other(ctk):
    """CUDA 13.0, as a cluster's module would name it."""
    root = ctk.folder / "sw/cuda-13"
    for name in ("include", "lib64"):
        (root / name).mkdir(parents=True)
    (root / "include/cuda.h").write_text("#define CUDA_VERSION 13000\n")
    (root / "include/cufft.h").touch()
    script(root / "bin/nvcc", "echo other")
    script(root / "bin/ncu", "echo profiled")
    return root


def as_the_systems(ctk, other):
    ctk.wrapper = hiding_toolkits() + in_mount_namespace(
        f"mount --bind {other}/include /usr/local/include\n"
        f"mount --bind {other}/lib64 /usr/local/lib"
    )


def test_a_modules_variables_are_cleaned_and_given_back(ctk, other):
    module = {
        "PATH": f"{other}/bin:/usr/bin:/bin",
        "CPATH": f"{other}/include",
        "LD_LIBRARY_PATH": f"{other}/lib64:/mine",
        "CMAKE_PREFIX_PATH": f"/mine:{other}",
        "CUDACXX": f"{other}/bin/nvcc",
        "CUDA_HOME": str(other),
        "LDFLAGS": f"-L{other}/lib64 -s",
    }
    ctk.env |= module
    seen = ctk(*RUN, "env").stdout.splitlines()
    assert not [line for line in seen if str(other) in line and "MINICTK_ACTIVE" not in line]
    (prefixes,) = [line for line in seen if line.startswith("CMAKE_PREFIX_PATH=")]
    assert prefixes.endswith(":/mine")
    assert ctk(*RUN, "ncu").stdout == "profiled\n"
    assert ctk(*RUN, "--allow-mismatch", "printenv", "CPATH").stdout == f"{other}/include\n"

    active = ctk.env | ctk.json("env", *RUN[1:], "--link-only")
    left = active | ctk.json("env", "--unset", **active)
    assert {name: value for name, value in left.items() if value} == ctk.env


def test_a_folder_with_other_headers_too_stays_behind_the_toolkit(ctk, other):
    for name in ("a.h", "b.h", "mine.h"):
        (other / "include" / name).touch()
    (ctk.folder / "a.c").write_text("#include <mine.h>\n#include <cuda.h>\n")
    (ctk.folder / "b.c").write_text("#include <cufft.h>\n")
    ctk.env["CPATH"] = str(other / "include")
    assert f"{other}/include/cuda.h" not in ctk(*RUN, "cc", "-M", "a.c").stdout
    assert "--with cufft" in ctk(*RUN, "cc", "-c", "b.c", code=1).stderr


def test_the_systems_folders_do_not_fill_in_what_the_toolkit_lacks(ctk, other):
    (other / "include/nccl.h").touch()
    (ctk.folder / "a.c").write_text("int main(void) { return 0; }\n")
    ctk.shell(f"cc -shared -fPIC a.c -o {other}/lib64/libcufft.so")
    as_the_systems(ctk, other)
    assert "--with cufft" in ctk(*RUN, "cc", "-include", "cufft.h", "a.c", code=1).stderr
    assert "--with cufft" in ctk(*RUN, "cc", "a.c", "-lcufft", code=1).stderr
    ctk(*RUN, "cc", "-include", "nccl.h", "a.c")
    ctk(*RUN, "--allow-mismatch", "cc", "-include", "cufft.h", "a.c", "-lcufft")

    (other / "include/cuda.h").unlink()
    (other / "include/cuda.h").write_text("#define CUDA_VERSION 12090\n")
    ctk(*RUN, "cc", "-include", "cufft.h", "a.c", "-lcufft")


@pytest.mark.parametrize("line", ["CUDA = {}", "NV_HOME ?= {}", "CUDA_HOME := /usr/local/cuda-8.0"])
def test_a_makefiles_variable_is_overridden(ctk, other, line):
    (ctk.folder / "src").mkdir()
    (ctk.folder / "src/config.mk").write_text(line.format(other))
    (ctk.folder / "src/Makefile").write_text(
        f"include config.mk\nall:\n\t@echo $({line.split()[0]})\n"
    )
    root = ctk(*RUN, "printenv", "CUDA_HOME").stdout
    assert ctk(*RUN, "make", "-s", "-C", "src").stdout == root


def test_a_fixed_path_where_another_release_lies_stops_the_build(ctk, other):
    (ctk.folder / "Makefile").write_text(f"all:\n\t@{other}/bin/nvcc\nclean:\n")
    said = ctk(*RUN, "make", code=125).stderr
    assert f"Makefile:2 has the path {other} fixed, where CUDA 13.0 lies" in said
    assert ctk(*RUN, "--allow-mismatch", "make").stdout == "other\n"
    ctk(*RUN, "make", "clean")
    assert "SECRET" not in ctk(*RUN, "cc", f"-I{other}/include", "-DSECRET", code=125).stderr


def test_make_itself_says_whether_a_fixed_path_is_used(ctk, other):
    text = f"ifdef WIDE\nINC = -I{other}/include\nendif\nall:\n\tcc --version $(INC)\n"
    (ctk.folder / "Makefile").write_text(text + f"lint:\n\tcc -isystem{other}/include\n")
    ctk(*RUN, "make")
    ctk(*RUN, "make", "WIDE=1", "INC=")
    ctk(*RUN, "make", "WIDE=1", code=125)
    ctk(*RUN, "sh", "-c", "set -e; make lint", code=125)


def test_a_cmake_folder_of_another_release_or_architecture_stops_the_build(ctk, other):
    script(ctk.folder / "bin/cmake", "true")
    ctk.env["PATH"] += f":{ctk.folder}/bin"
    build = [ctk.folder / "bin/cmake", "--build", "b"]
    cache = ctk.folder / "b/CMakeCache.txt"
    cache.parent.mkdir()
    cache.write_text(f"CMAKE_CUDA_COMPILER:FILEPATH={other}/bin/nvcc\n")
    assert "of CUDA 13.0" in ctk(*RUN, *build, code=125).stderr
    assert "warning" in ctk(*RUN, "true").stderr
    ctk(*RUN, build[0], "--fresh", "-B", "b")
    presets = {
        "configurePresets": [
            {"name": "base", "binaryDir": "${sourceDir}/${presetName}"},
            {"name": "b", "inherits": "base"},
        ],
        "buildPresets": [{"name": "go", "configurePreset": "b"}],
    }
    (ctk.folder / "CMakePresets.json").write_text(json.dumps(presets))
    ctk(*RUN, build[0], "--build", "--preset", "go", code=125)

    cache.write_text("CMAKE_CUDA_ARCHITECTURES:STRING=80-real;90\n")
    assert "and not for 90" in ctk(*RUN, "--arch", "90", *build, code=125).stderr
    ctk(*RUN, "--arch", "9.0,8.0", *build)


def test_the_cmake_module_takes_the_projects_architectures(ctk):
    text = f"""cmake_minimum_required(VERSION 3.22)
include({REPO}/cmake/MinictkConfig.cmake)
minictk_fetch()
project(x NONE)
message(STATUS "for ${{CMAKE_CUDA_ARCHITECTURES}}.")
"""
    (ctk.folder / "CMakeLists.txt").write_text(text)
    for arch in ("80", "90"):
        (ctk.folder / "minictk.toml").write_text(f'cuda = "12.9.1"\narch = {arch}\n')
        configure = f"CUDAARCHS=75 {tool('cmake')} -B b -DMINICTK_EXECUTABLE={BINARY}"
        assert f"for {arch}." in ctk.shell(configure)


def test_the_wheels_of_the_commands_python_come_before_the_toolkit(ctk):
    libraries = ctk.folder / "env/lib/python3.12/site-packages/nvidia/nvjitlink/lib"
    libraries.mkdir(parents=True)
    (ctk.folder / "env/pyvenv.cfg").write_text("version = 3.12.1\n")
    script(ctk.folder / "env/bin/python", 'echo "$LD_LIBRARY_PATH"')
    assert ctk(*RUN, "env/bin/python").stdout.startswith(f"{libraries}:")
    exports = ctk.json("env", *RUN[1:], VIRTUAL_ENV=ctk.folder / "env")
    assert exports["LD_LIBRARY_PATH"].startswith(f"{libraries}:")


def test_a_path_that_a_cmake_subfolder_fixes_stops_the_configure(ctk, other):
    ctk.wrapper = in_mount_namespace(
        f"mount -t tmpfs none /opt\nmkdir /opt/cuda\nmount --bind {other} /opt/cuda"
    )
    (ctk.folder / "src").mkdir()
    (ctk.folder / "src/CMakeLists.txt").write_text("set(NVCC /opt/cuda/bin/nvcc)\n")
    configure = [*RUN, script(ctk.folder / "tools/cmake", "true"), "-B", "build"]
    (ctk.folder / "CMakeLists.txt").write_text("if(OLD)\nadd_subdirectory(src)\nendif()\n")
    ctk(*configure)
    (ctk.folder / "CMakeLists.txt").write_text("add_subdirectory(src)\n")
    assert "src/CMakeLists.txt:1 has the path /opt/cuda" in ctk(*configure, code=125).stderr

    (ctk.folder / "CMakeLists.txt").write_text(
        'option(OLD "" ON)\nif(OLD)\nadd_subdirectory(src)\nendif()\n'
    )
    ctk(*configure, code=125)
    ctk(*configure, "-DOLD=OFF")
    ctk(*configure, "-DOLD=$WANTED")
    ctk(*configure, "--toolchain", "mine.cmake")
    (ctk.folder / "mine.cmake").write_text("set(OLD OFF)\n")
    lists = (ctk.folder / "CMakeLists.txt").read_text()
    (ctk.folder / "CMakeLists.txt").write_text("include(mine.cmake)\n" + lists)
    ctk(*configure)
    (ctk.folder / "CMakeLists.txt").write_text(lists)
    (ctk.folder / "build").mkdir()
    (ctk.folder / "build/CMakeCache.txt").write_text("OLD:BOOL=OFF\n")
    ctk(*configure)


def test_a_fixed_default_stops_a_configure_that_gives_no_other(ctk, other):
    ctk.wrapper = in_mount_namespace(
        f"mount -t tmpfs none /opt; mkdir /opt/cuda; mount --bind {other} /opt/cuda"
    )
    script(ctk.folder / "bin/cmake", "echo cmake version 4.0.0")
    configure = [*RUN, ctk.folder / "bin/cmake", "-B", "build"]
    default = "if(NOT CMAKE_CUDA_COMPILER)\nset(CMAKE_CUDA_COMPILER /opt/cuda/bin/nvcc)\nendif()\n"
    (ctk.folder / "CMakeLists.txt").write_text(default)
    assert "CMakeLists.txt:2 has the path" in ctk(*configure, code=125).stderr
    ctk(*configure, "-DCMAKE_CUDA_COMPILER=$CUDA_HOME/bin/nvcc")
    (ctk.folder / "CMakeLists.txt").write_text("check_language(CUDA)\n" + default)
    ctk(*configure)
    (ctk.folder / "CMakeLists.txt").write_text('set(CUDA_DIR /opt/cuda CACHE PATH "")\n')
    ctk(*configure, code=125)
    ctk(*configure, "-DCUDA_DIR=$CUDA_HOME")


def test_an_empty_variable_is_given_back_empty(ctk):
    ctk.env |= {"CUDA_HOME": "", "LD_LIBRARY_PATH": "", "LDFLAGS": ""}
    activate = f'eval "$({BINARY} env {" ".join(RUN[1:])} --link-only)"'
    left = ctk.shell(f'{activate}; {activate}; eval "$({BINARY} env --unset)"; env | sort')
    assert left == ctk.shell("env | sort")


def test_a_variable_that_the_command_sets_to_another_cuda_stops_it(ctk, other):
    assert "sets CPATH" in ctk(*RUN, "env", f"CPATH={other}/include", "id", code=125).stderr
    ctk(*RUN, "sh", "-c", f"export PATH={other}/bin:$PATH; nvcc", code=125)
    ctk(*RUN, "sh", "-c", f"PATH=$PATH:{other}/bin ncu")
    ctk(*RUN, "--allow-mismatch", "env", f"CUDACXX={other}/bin/nvcc", "id")


@pytest.mark.parametrize("top", ["all:\n\t@$(MAKE) -s -C $(SUB)", "include $(ROOT)/src/Makefile"])
def test_a_makefile_is_read_though_a_variable_leads_to_it(ctk, other, top):
    (ctk.folder / "Makefile").write_text(f"SUB = src\nROOT = .\n{top}\n")
    (ctk.folder / "src").mkdir()
    (ctk.folder / "src/Makefile").write_text(f"CUDA = {other}\nall:\n\t@echo $(CUDA)\n")
    assert ctk(*RUN, "make").stdout == ctk(*RUN, "printenv", "CUDA_HOME").stdout
    (ctk.folder / "src/Makefile").write_text(f"all:\n\t@cc -I{other}/include a.c\n")
    assert "src/Makefile:2 has the path" in ctk(*RUN, "make", code=125).stderr


def test_a_build_that_is_up_to_date_stops_if_it_is_cleaned_first(ctk, other):
    (ctk.folder / "Makefile").write_text(f"app:\n\tcc -I{other}/include a.c\nclean:\n\trm app\n")
    (ctk.folder / "app").touch()
    ctk(*RUN, "make")
    ctk(*RUN, "sh", "-c", "make clean && make", code=125)


def test_a_dry_run_remakes_no_included_file_that_is_up_to_date(ctk, other):
    text = f"-include mine.mk\nall:\nold:\n\t{other}/bin/nvcc\nmine.mk:\n\techo >$@\nclean:\n"
    (ctk.folder / "Makefile").write_text(text)
    (ctk.folder / "mine.mk").write_text("A = 1\n")
    ctk(*RUN, "make", "clean", "all", code=125)
    assert (ctk.folder / "mine.mk").read_text() == "A = 1\n"


def test_a_system_folder_stops_a_build_that_links_cuda_on_another_line(ctk, other):
    as_the_systems(ctk, other)
    text = "LDFLAGS = -L/usr/local/lib\nLIBS = -lcudart\nall:\n\tcc $(LDFLAGS) $(LIBS)\n"
    (ctk.folder / "Makefile").write_text(text)
    assert "Makefile:1 has the path /usr/local" in ctk(*RUN, "make", code=125).stderr


def test_a_makefile_that_builds_in_a_stale_cmake_folder_stops(ctk, other):
    (ctk.folder / "build").mkdir()
    (ctk.folder / "build/CMakeCache.txt").write_text(
        f"CMAKE_CUDA_COMPILER:STRING={other}/bin/nvcc\n"
    )
    (ctk.folder / "Makefile").write_text("all:\n\tcmake --build build\nhelp:\n\t@echo all\n")
    assert "cmake --fresh" in ctk(*RUN, "make", code=125).stderr
    assert ctk(*RUN, "make", "help").stdout == "all\n"


def test_another_cudas_culibos_is_hidden_and_fails_no_link(ctk, other):
    (other / "lib64/libculibos.a").write_text("not an archive")
    as_the_systems(ctk, other)
    (ctk.folder / "a.c").write_text("int main() {}\n")
    ctk(*RUN, tool("gcc"), "a.c", "-lculibos")


def test_the_commands_own_makeflags_do_not_let_a_fixed_path_in(ctk, other):
    (ctk.folder / "Makefile").write_text(f"CUDA = {other}\nall:\n\t@$(CUDA)/bin/nvcc\n")
    ctk(*RUN, "env", "MAKEFLAGS=-j2", "make", code=125)
    assert "other" not in ctk(*RUN, "sh", "-c", 'MAKEFLAGS="$MAKEFLAGS -j2" make').stdout


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("export PATH := OTHER/bin:$(PATH)\nall:\n\t@nvcc", True),
        ("export CPATH = OTHER/include\nall:\n\t@nvcc", True),
        ("all:\n\t@PATH=OTHER/bin:$$PATH nvcc", True),
        ("all:\n\t@$(MAKE) sub CPATH=OTHER/include\nsub:\n\t@nvcc", True),
        ("export PATH := $(PATH):OTHER/bin\nall:\n\t@nvcc", False),
        ("ifdef OLD\nexport PATH := OTHER/bin:$(PATH)\nendif\nall:\n\t@nvcc", False),
    ],
)
def test_a_search_list_that_the_makefile_sets(ctk, other, text, stops):
    (ctk.folder / "Makefile").write_text(text.replace("OTHER", str(other)) + "\n")
    done = ctk(*RUN, "make", code=125 if stops else 0)
    assert ("the Makefile sets" in done.stderr) == stops
    assert "other" not in done.stdout


@pytest.mark.parametrize("line", ["CUDA = $(HOME)/sw/cuda-13", "CUDA := $(shell cat where)"])
def test_a_path_that_make_works_out_stops_the_build(ctk, other, line):
    (ctk.folder / "where").write_text(str(other))
    (ctk.folder / "Makefile").write_text(f"{line}\nall:\n\t@$(CUDA)/bin/nvcc\n")
    assert "where CUDA 13.0 lies" in ctk(*RUN, "make", code=125).stderr


def test_a_python_behind_a_launcher_is_asked_for_its_wheels(ctk):
    site = ctk.folder / "versions/3.12/lib/python3.12/site-packages"
    (site / "nvidia/nvjitlink/lib").mkdir(parents=True)
    script(ctk.folder / "shims/python", f'[ "$1" = -I ] && echo {site} || echo "$LD_LIBRARY_PATH"')
    said = ctk(*RUN, "python", PATH=f"{ctk.folder}/shims:{ctk.env['PATH']}").stdout
    assert said.startswith(f"{site}/nvidia/nvjitlink/lib:")

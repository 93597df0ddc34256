"""Finding the components in a project's sources."""

import os

import pytest
from harness.machine import torch
from harness.program import linux_only
from harness.projects import add_release

DETECT = ("--detect", "--cuda", "12.9.1")


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def sources(ctk):
    write(ctk.folder / "project", {"a.cu": "int main() {}\n"})
    return ctk.folder / "project"


def reasons(ctk, sources, *options):
    plan = ctk.plan(*DETECT, *options, cwd=sources)
    return {name: part["reason"] for name, part in plan.items() if " by " not in part["reason"]}


def test_each_reason_is_a_file_and_line_and_with_still_adds(ctk, sources):
    write(sources, {"src/b.cpp": "\n#include <cublas_v2.h>\n", "Makefile": "\n\nLIBS = -lnvrtc\n"})
    assert reasons(ctk, sources, "--with", "nvjitlink") == {
        "cuda_nvcc": "a.cu:1",
        "libcublas": "src/b.cpp:2",
        "cuda_nvrtc": "Makefile:3",
        "libnvjitlink": "requested",
    }


@pytest.mark.parametrize(
    "files",
    [
        {".gitignore": "gen*/\n", "generated/b.cpp": ""},
        {"x/.gitignore": "*.cpp\n!a.cpp\n", "x/y/b.cpp": ""},
        {".git/info/exclude": "b.cpp", "b.cpp": ""},
        {"env/pyvenv.cfg": "", "env/b.cpp": ""},
        {"cuda/bin/nvcc": "", "cuda/samples/b.cpp": ""},
        {"out/CMakeCache.txt": "", "out/b.cpp": ""},
        {"shims/cublas_v2.h": "", "b.cpp": ""},
    ],
    ids=lambda files: next(iter(files)),
)
def test_what_is_not_the_projects_own_use_is_skipped(ctk, sources, files):
    write(sources, files | {list(files)[-1]: "#include <cublas_v2.h>\n"})
    assert list(reasons(ctk, sources)) == ["cuda_nvcc"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_source_may_be_saved_in_any_way(ctk, sources, encoding):
    write(sources, {"b.cpp": "#include <nvrtc.h> // é\r\n".encode(encoding)})
    assert reasons(ctk, sources)["cuda_nvrtc"] == "b.cpp:1"


def test_malformed_toml_at_the_top_gets_a_warning(ctk, sources):
    write(sources, {"pyproject.toml": "[project", "template/Cargo.toml": "{{ name }}"})
    said = ctk("fetch", "--detect", "--dry-run", cwd=sources).stderr
    assert "the malformed 'pyproject.toml'" in said
    assert "Cargo.toml" not in said


@linux_only
def test_loops_pipes_and_huge_files_cost_nothing(ctk, sources):
    (sources / "loop").symlink_to(".")
    (sources / "self.h").symlink_to("self.h")
    (sources / "zero.h").symlink_to("/dev/zero")
    os.mkfifo(sources / "pipe.cpp")
    with (sources / "huge.cpp").open("wb") as file:
        file.truncate(1 << 40)
    assert list(reasons(ctk, sources)) == ["cuda_nvcc"]


def test_a_product_under_a_condition_is_only_suggested(ctk, mirror, sources):
    mirror.add("cudnn", {"include/cudnn.h": b""}, "9.1.0", "cudnn", "cuda12")
    write(sources, {"b.h": "#ifdef FAST\n#include <cudnn.h>\n#endif\n"})
    result = ctk("fetch", "--dry-run", *DETECT, cwd=sources)
    assert "\ncudnn" not in result.stdout
    assert "b.h:2 may need cudnn" in result.stderr
    write(sources, {"c.h": "#ifndef C_H\n#define C_H\n#include <cudnn.h>\n#endif\n"})
    assert reasons(ctk, sources)["cudnn"] == "c.h:3"


def test_a_mirrors_gap_is_an_error_and_another_platforms_component_is_not(ctk, sources):
    write(sources, {"jetson.cpp": "#include <cudla.h>\n"})
    assert "warning" not in ctk("fetch", "--dry-run", *DETECT, cwd=sources).stderr
    write(sources, {"b.cpp": "#include <cufft.h>\n"})
    assert "on this mirror" in ctk.refuses(2, "--detect", cwd=sources)


@linux_only
def test_with_no_release_it_takes_the_drivers_and_else_the_latest(ctk, mirror, sources):
    add_release(mirror, "13.0.2")
    result = ctk("key", "--detect", cwd=sources)
    assert "-13.0.2-" in result.stdout
    assert "taking the latest" in result.stderr
    write(ctk.folder, {"nvidia-smi": "#!/bin/sh\necho Driver Version: 575.1 CUDA Version: 12.9\n"})
    (ctk.folder / "nvidia-smi").chmod(0o755)
    result = ctk("key", "--detect", cwd=sources, PATH=ctk.folder)
    assert "-12.9.1-" in result.stdout
    assert "driver 575.1" in result.stderr


@pytest.mark.parametrize(
    ("text", "option", "is_warned"),
    [
        ("link_libraries(CUDA::cublas_static)", "--link-only", True),
        ("link_libraries(CUDA::cublas -lcublasLt_static)", "--slim", True),
        ("link_libraries(CUDA::cublas_static)", "--no-deps", False),
        ("link_libraries(CUDA::cublas CUDA::cudart_static)", "--link-only", False),
        ("if(STATIC)\nlink_libraries(CUDA::cublas_static)\nendif()", "--link-only", False),
    ],
)
def test_a_static_library_that_is_left_out_gets_a_warning(ctk, sources, text, option, is_warned):
    write(sources, {"CMakeLists.txt": text})
    said = ctk("key", *DETECT, option, cwd=sources).stderr
    assert (f"which {option} leaves out" in said) == is_warned


def test_with_no_trace_of_cuda_a_prefix_gets_the_default_set(ctk, sources):
    (sources / "a.cu").unlink()
    exact = ctk("key", *DETECT, "--prefix", "p", cwd=sources).stdout
    assert exact == ctk("key", "--cuda", "12.9.1").stdout


@pytest.mark.parametrize("marker", [".git/HEAD", "minictk.toml", "x"])
def test_it_starts_from_the_top_before_and_after_cmake_has_run(ctk, sources, marker):
    write(sources, {marker: "", "CMakeLists.txt": "project(a)\nlink_libraries(CUDA::cublas)"})
    (sources / "build").mkdir()
    assert reasons(ctk, sources / "build")["libcublas"] == "CMakeLists.txt:2"
    write(sources, {"build/CMakeCache.txt": "", "build/Makefile": ""})
    assert reasons(ctk, sources / "build")["libcublas"] == "CMakeLists.txt:2"


def test_a_folder_that_builds_by_itself_is_a_top_of_its_own(ctk, sources):
    write(sources, {".git/HEAD": "", "b.cpp": "#include <cublas_v2.h>", "one/c.cu": ""})
    assert "libcublas" in reasons(ctk, sources / "one")
    write(sources, {"one/Makefile": "all:\n\tcp -r include ../dist\n"})
    assert list(reasons(ctk, sources / "one")) == ["cuda_nvcc"]
    write(sources, {"one/Makefile": "include ../common.mk\n"})
    assert "libcublas" in reasons(ctk, sources / "one")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", 'sources = ["../../src/b.cu", "../../absent.cu"]  # ../../other/c.cpp'),
        ("Makefile", "SRC = $(wildcard ../../src/*.cu ../../absent/*.cu)\nINC = ../../other"),
        ("CMakeLists.txt", "project(b)\nadd_library(b ${PROJECT_SOURCE_DIR}/../../src/b.cu)"),
    ],
)
def test_a_binding_brings_the_sources_above_it_that_it_names(ctk, sources, name, text):
    files = {"src/b.cu": "#include <cublas_v2.h>", "other/c.cpp": "#include <nvrtc.h>"}
    write(sources, files | {".git/HEAD": "", f"bindings/py/{name}": text})
    found = reasons(ctk, sources / "bindings/py")
    assert found == {"cuda_nvcc": "../../src/b.cu:1", "libcublas": "../../src/b.cu:1"}


def test_a_binding_brings_the_headers_and_the_subfolders_that_it_names(ctk, sources):
    setup = 'glob("../src/**/*.cu"), glob("../*.cpp"), ["../include/"]'
    files = {"src/deep/b.cu": "", "include/lib/c.h": "#include <cublas_v2.h>"}
    write(sources, files | {"other/d.cpp": "#include <nvrtc.h>", "py/setup.py": setup})
    found = reasons(ctk, sources / "py")
    assert found == {"cuda_nvcc": "../src/deep/b.cu:1", "libcublas": "../include/lib/c.h:1"}


@linux_only
def test_it_follows_a_linked_folder_and_names_what_it_cannot_read(ctk, sources):
    write(ctk.folder, {"common/b.cpp": "#include <nvrtc.h>", "far/c.cpp": "#include <cublas_v2.h>"})
    (sources / "src").symlink_to("../common")
    (ctk.folder / "common/far").symlink_to("../far")
    assert reasons(ctk, sources) == {"cuda_nvcc": "a.cu:1", "cuda_nvrtc": "src/b.cpp:1"}
    write(sources, {".gitmodules": '[submodule "k"]\n\tpath = ext/k\n', "a.vcxproj": ""})
    said = ctk("key", *DETECT, cwd=sources).stderr
    assert "the empty submodule 'ext/k'" in said
    assert "build files such as 'a.vcxproj'" in said


def test_without_leaves_out_whatever_would_bring_it_in(ctk, sources):
    write(sources, {"b.cpp": "#include <cublas_v2.h>\n"})
    assert list(reasons(ctk, sources, "--without", "libcublas")) == ["cuda_nvcc"]
    assert "cuda_cccl" not in ctk.plan("--cuda", "12.9.1", "--without", "cccl")
    said = ctk("key", "--cuda", "12.9.1", "-c", "cudart", "--without", "nvcc").stderr
    assert "keeping nvcc, since in CUDA 12.9.1 its archive also has" in said
    assert "did you mean 'cublas'" in ctk.refuses(2, "--without", "cublass")
    write(sources, {"minictk.toml": 'cuda = "12.9.1"\ndetect = true\nwithout = ["cublas"]\n'})
    ctk("lock", cwd=sources)
    assert "libcublas" not in ctk.plan("--locked", cwd=sources)
    assert "libcublas" in ctk.plan("--with", "cublas", cwd=sources)
    assert "take it out of `without`" in ctk("add", "cublas", cwd=sources, code=2).stderr


def test_a_package_for_one_major_chooses_it(ctk, mirror, sources):
    add_release(mirror, "13.0.2")
    write(sources, {"requirements.txt": "cupy-cuda12x\n"})
    assert "-12.9.1-" in ctk("key", "--detect", "--skip-missing", cwd=sources).stdout


def test_tensorrt_is_known_and_not_fetched(ctk, sources):
    write(sources, {"b.cpp": "#include <NvInfer.h>\n"})
    assert "b.cpp:1 uses TensorRT" in ctk("key", *DETECT, cwd=sources).stderr
    assert "libnvinfer-dev" in ctk.refuses(2, "--with", "tensorrt")


def test_a_makefiles_own_variable_for_the_root_is_exported(ctk):
    lines = ["ifneq ($(wildcard /usr/local/cuda),)", "CUDAPATH ?= /usr/local/cuda", "endif"]
    (ctk.folder / "Makefile").write_text("\n".join(lines))
    exports = ctk.json("env", "--cuda", "12.9.1", "--detect")
    assert exports["CUDAPATH"] == exports["CUDA_HOME"]
    assert ctk.json("env", "--unset", **exports)["CUDAPATH"] == ""
    assert "CUDAPATH" not in ctk.json("env", "--cuda", "12.9.1", "--detect", CUDAPATH="/mine")


def test_a_torch_that_only_the_lock_names_chooses_the_release(ctk, mirror):
    add_release(mirror, "13.0.2")
    lock = '[[package]]\nname = "torch"\nversion = "2.8.0+cu129"\n'
    write(ctk.folder, {"pyproject.toml": '[project]\ndependencies = ["x"]\n', "uv.lock": lock})
    assert "-12.9.1-" in ctk("key", "--detect", "--skip-missing").stdout
    torch(ctk, "13.0")
    said = ctk("key", "--detect", "--skip-missing").stderr
    assert "uv.lock names a torch for CUDA 12.9" in said


def test_sonames_choose_the_major_if_they_agree(ctk, mirror, sources):
    add_release(mirror, "13.0.2")
    write(sources, {"b.c": 'dlopen("libnvrtc.so.12"); dlopen("libcurand.so.10");'})
    write(sources, {"vendor/tests/t.c": 'dlopen("libcudart.so.11.0");'})
    assert "-12.9.1-" in ctk("key", "--detect", "--skip-missing", cwd=sources).stdout
    write(sources, {"c.c": 'dlopen("libnvrtc.so.13");'})
    assert "-13.0.2-" in ctk("key", "--detect", "--skip-missing", cwd=sources).stdout


def test_a_makefiles_variable_for_the_root_outlasts_init(ctk):
    (ctk.folder / "Makefile").write_text("CUDAPATH ?= /usr/local/cuda\n")
    ctk("init", "--cuda", "12.9.1")
    assert ctk.json("env")["CUDAPATH"] == ctk.json("env")["CUDA_HOME"]


def test_a_product_whose_header_the_project_generates_is_not_fetched(ctk):
    (ctk.folder / "cudnn.h.in").write_text("#define CUDNN_MAJOR @MAJOR@\n")
    (ctk.folder / "a.cu").write_text('#include "cudnn.h"\n')
    assert "cudnn" not in ctk.plan("--cuda", "12.9", "--detect")


def test_a_lock_that_holds_more_than_is_detected_still_fits(ctk):
    (ctk.folder / "minictk.toml").write_text('cuda = "12.9"\ndetect = true\n')
    source, lock = ctk.folder / "a.cu", ctk.folder / "minictk.lock"
    source.write_text("#include <cublas_v2.h>\n")
    ctk("lock")
    key = ctk("key", "--locked").stdout
    source.write_text("\n")
    assert ctk("key", "--locked").stdout == ctk("key").stdout == key
    ctk("lock", "--locked")
    ctk("key", "--locked", "--without", "cublas", code=2)
    ctk("lock")
    assert "cublas" not in lock.read_text()
    source.write_text("#include <cublas_v2.h>\n")
    ctk("key", "--locked", code=2)

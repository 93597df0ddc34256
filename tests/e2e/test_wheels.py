"""--for reads what installed packages declare, and follows the loader's rules."""

import pytest
from harness.binaries import add_loadable_libraries, elf, library, put
from harness.channel import script
from harness.program import BINARY, linux_only, native_only
from harness.projects import add_release

pytestmark = [linux_only, native_only]
PLUGIN = {"soname": "plugin.so", "strings": ("libcuda.so.1",)}


@pytest.fixture
def site(ctk, mirror):
    add_release(mirror, "13.0.2")
    add_loadable_libraries(mirror)
    put(ctk.folder / "env/pyvenv.cfg", b"")
    return ctk.folder / "env/lib/python3.12/site-packages"


def install(site, name, *requirements, binary=None):
    lines = "".join(f'Requires-Dist: {one}; extra == "cuda"\n' for one in requirements)
    put(site / f"{name}-1.0.dist-info/METADATA", lines.encode())
    put(site / f"{name}-1.0.dist-info/RECORD", f"{name}/plugin.so,,\n".encode())
    put(site / name / "plugin.so", binary or elf(**PLUGIN))


def test_requirements_give_the_libraries_the_major_and_ptxas(ctk, site):
    wheels = ("cublas-cu12>=12.6", "cudnn-cu12>=9.8,<10", "nccl-cu12", "cuda-nvcc-cu12")
    install(site, "engine", *(f"nvidia-{wheel}" for wheel in wheels))
    plan = ctk.plan("--for", "env")
    assert {"libcublas", "cudnn", "nccl", "cuda_nvcc"} <= set(plan)
    assert plan["libcublas"]["version"].startswith("12.9")
    too_old = ctk.refuses(2, "--for", "env", "--without", "nvcc,cudart", cuda="12.4")
    assert "requires cublas>=12.6" in too_old


@pytest.mark.parametrize(("folder", "release"), [("cublas", "12.9"), ("cu13", "13.0")])
def test_the_folders_of_a_runpath_give_the_major(ctk, site, folder, release):
    runpath = f"$ORIGIN/../nvidia/{folder}/lib:$ORIGIN/../nvidia/nccl/lib"
    install(site, "engine", binary=elf(**PLUGIN, runpath=runpath))
    plan = ctk.json("fetch", "--dry-run", "--for", "env", "--skip-missing", "--with", "cudart")
    assert plan["cuda"].startswith(release)


def test_a_build_for_the_cpu_needs_nothing_of_its_extra(ctk, site):
    install(site, "engine", "nvidia-cublas-cu12", binary=elf("plugin.so"))
    assert ctk.plan("--for", "env") == {}


def test_what_is_not_understood_is_not_said_to_need_nothing(ctk, site):
    install(site, "engine")
    said = ctk("fetch", "--dry-run", "--for", "env").stderr
    assert "does not say which CUDA libraries" in said
    assert "no CUDA library" not in said
    put(site / "app", elf(needs=("libcublas.so.12",)))
    assert "does not say which" in ctk("fetch", "--dry-run", "--for", "env").stderr
    put(ctk.folder / "app", elf(strings=("libcuda.so.1",)))
    assert "no CUDA library" not in ctk("fetch", "--dry-run", "--for", "app").stderr


def test_jax_is_not_led_away_from_its_own_ptxas(ctk, site):
    install(site, "engine", "nvidia-cublas-cu12", "nvidia-cuda-nvcc-cu12")
    put(site / "nvidia_cuda_nvcc_cu12-12.9.86.dist-info/METADATA", b"")
    exports = ctk.json("env", "--for", "env")
    assert "CUDA_HOME" in exports
    assert not {"CUDA_ROOT", "XLA_FLAGS"} & set(exports)


@pytest.mark.parametrize("name", ["pycuda", "deepspeed"])
def test_a_package_that_runs_nvcc_gets_it(ctk, mirror, site, name):
    for component in ("curand", "cusolver"):
        mirror.add(f"lib{component}", library(f"lib{component}.so.10"))
    install(site, name)
    assert "cuda_nvcc" in ctk.plan("--for", "env", "--cuda", "12.9")


@pytest.mark.parametrize(("tags", "is_found"), [("disable", True), ("enable", False)])
def test_an_rpath_also_serves_what_a_library_loads(ctk, site, tags, is_found):
    put(ctk.folder / "far/libinner.so", elf("libinner.so", ("libcublas.so.12",)))
    put(ctk.folder / "near/libouter.so", elf("libouter.so", ("libinner.so",)))
    runpath = f"$ORIGIN/../near:$ORIGIN/../far,--{tags}-new-dtags"
    put(ctk.folder / "bin/app", elf(needs=("libouter.so",), runpath=runpath))
    assert ("libcublas" in ctk.plan("--for", "bin/app")) == is_found


def test_a_file_that_only_has_a_librarys_name_is_none(ctk, site):
    put(ctk.folder / "dist/app", elf(needs=("libcublas.so.12",)))
    put(ctk.folder / "dist/libcublas.so.12", b"version https://git-lfs")
    assert "libcublas" in ctk.plan("--for", "dist")


def test_two_torches_that_may_be_installed_stop_it(ctk, site):
    for line in ("126", "130"):
        put(ctk.folder / f"requirements-{line}.txt", f"torch==2.9.0+cu{line}\n".encode())
    said = ctk("key", code=2).stderr
    assert "CUDA 12.6 in requirements-126.txt, or for CUDA 13.0" in said


def test_each_program_of_a_folder_passes_on_its_own_rpath(ctk, site):
    for name, library_name in (("a", "libcublas.so.12"), ("b", "libcusparse.so.12")):
        runpath = f"$ORIGIN:$ORIGIN/../{name},--disable-new-dtags"
        put(ctk.folder / "bin" / name, elf(needs=("libmid.so",), runpath=runpath))
        put(ctk.folder / name / "libleaf.so", elf("libleaf.so", needs=(library_name,)))
    put(ctk.folder / "bin/libmid.so", elf("libmid.so", needs=("libleaf.so",)))
    assert {"libcublas", "libcusparse"} <= set(ctk.plan("--for", "bin"))


def test_the_lower_bound_gives_the_major_and_holds_beside_with(ctk, site):
    install(site, "engine", "cuda-toolkit[cublas]<13,>=12.8", "nvidia-cudnn-cu12>=9.8")
    assert ctk.plan("--for", "env")["libcublas"]["version"].startswith("12.")
    assert "requires cudnn>=9.8" in ctk.refuses(2, "--for", "env", "--with", "cudnn@8")


def test_the_ptxas_of_another_majors_wheel_does_not_serve(ctk, site):
    install(site, "engine", "nvidia-cublas-cu12", "nvidia-cuda-nvcc-cu12")
    put(site / "nvidia_cuda_nvcc-13.0.88.dist-info/METADATA", b"")
    assert "cuda_nvcc" in ctk.plan("--for", "env")


def test_a_file_for_another_machine_does_not_end_the_search(ctk, site):
    engine = elf("libengine.so", needs=("libcublas.so.12",))
    put(ctk.folder / "d/arm/libengine.so", engine[:18] + bytes([183]) + engine[19:])
    put(ctk.folder / "d/x86/libengine.so", engine)
    put(ctk.folder / "d/app", elf(needs=("libengine.so",), runpath="$ORIGIN/arm:$ORIGIN/x86"))
    assert "libcublas" in ctk.plan("--for", "d/app")


def test_a_program_with_a_librarys_name_is_no_library(ctk, site):
    put(ctk.folder / "d/libcublas.so.12", elf())
    put(ctk.folder / "d/app", elf(needs=("libcublas.so.12",)))
    assert "libcublas" in ctk.plan("--for", "d")


def test_setuptools_may_take_the_requirements_from_a_file(ctk, mirror):
    for release in ("12.4.1", "13.0.2"):
        add_release(mirror, release)
    put(ctk.folder / "p/deps/base.in", b"torch==2.6.0\n")
    named = b'tool.setuptools.dynamic.dependencies = {file = ["deps/base.in"]}'
    put(ctk.folder / "p/pyproject.toml", named)
    assert ctk.json("fetch", "--dry-run", cwd=ctk.folder / "p")["cuda"] == "12.4.1"


def test_a_least_version_of_cudnn_allows_a_later_major(ctk, site):
    install(site, "engine", "nvidia-cudnn-cu12>=8.9", binary=elf("plugin.so", ("libcudnn.so.9",)))
    assert ctk.plan("--for", "env")["cudnn"]["version"].startswith("9")


def test_a_wheel_that_is_too_old_is_named(ctk, site):
    install(site, "engine", "nvidia-cublas-cu12", "nvidia-cuda-nvcc-cu12>=12.6.85")
    put(site / "nvidia_cuda_nvcc_cu12-12.1.105.dist-info/METADATA", b"")
    said = ctk("fetch", "--dry-run", "--for", "env").stderr
    assert "requires nvcc>=12.6.85, and its wheel here is 12.1.105" in said


def test_the_toolkits_own_wheel_gives_a_least_release(ctk, site):
    install(site, "engine", "cuda-toolkit[cublas]>=12.8,<13")
    assert "requires cudart>=12.8" in ctk.refuses(2, "--for", "env", cuda="12.4")


def test_a_package_of_python_code_alone_gets_a_hint(ctk, site):
    put(site / "pure-1.0.dist-info/METADATA", b"Requires-Dist: nvidia-cublas-cu12\n")
    said = ctk("fetch", "--dry-run", "--for", "env").stderr
    assert "pure may load cublas" in said
    assert "no CUDA library" not in said


def test_a_package_keeps_the_users_toolkit_where_nvcc_is_left_out(ctk, site):
    install(site, "engine", "nvidia-cublas-cu12", "nvidia-cuda-nvcc-cu12")
    exports = ctk.json("env", "--for", "env", "--without", "nvcc", CUDA_HOME="/mine")
    assert not {"CUDA_HOME", "CUDA_ROOT", "XLA_FLAGS"} & set(exports)


@pytest.mark.parametrize("words", ["pip install ./sub", "uv sync --project sub"])
def test_the_project_that_an_installer_names_is_the_one_that_is_read(ctk, site, words):
    put(ctk.folder / "top/sub/pyproject.toml", b'project.dependencies = ["cupy-cuda12x"]')
    program, *arguments = words.split()
    script(ctk.folder / "bin" / program, "echo $CUDA_HOME")
    line = (
        f"cd top; {BINARY} run --skip-missing -- {ctk.folder}/bin/{program} {' '.join(arguments)}"
    )
    assert "v1-12." in ctk.shell(line)

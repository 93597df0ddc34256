"""The projects of tests/builds, with nothing but `minictk run` or its exports."""

import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from harness.program import BINARY, DEV_CACHE, REPO, module, need, tool


@pytest.fixture(autouse=True, params=["nvidia", pytest.param("conda", marks=pytest.mark.slow)])
def source(request):
    if request.param == "conda":
        request.getfixturevalue("conda")


@pytest.fixture(params=["12.9.1", "13.0.2", "13.0.2 link-only"])
def release(request, ctk, source):
    if "link-only" in request.param:
        use_link_only(ctk)
    return request.param.split()[0]


def use_link_only(ctk):
    """In a cache of its own, or whole archives would serve it."""
    ctk.env["MINICTK_LINK_ONLY"] = "1"
    ctk.env["MINICTK_CACHE_DIR"] += "-link-only"


def use_real_libraries(ctk):
    ctk.env.pop("MINICTK_LINK_ONLY", None)
    ctk.env["MINICTK_CACHE_DIR"] = ctk.env["MINICTK_CACHE_DIR"].removesuffix("-link-only")


def builds(ctk, release, script, components="nvcc", *options):
    """Whether `script` ends by printing this release's CUDART_VERSION."""
    result = ctk("run", "--cuda", release, "-c", components, *options, "sh", "-ec", script)
    major, minor, _ = map(int, release.split("."))
    return result.stdout.splitlines()[-1] == str(major * 1000 + minor * 10)


def debians_or_newest(name):
    return pytest.mark.parametrize(name, [f"/usr/bin/{name}", name], ids=["debian", "newest"])


def cmake_script(cmake, project, flags=""):
    return f"{tool(cmake)} -G Ninja -S {project} -B b {flags}; ninja -C b; b/app"


def test_nvcc(ctk, release):
    script = 'nvcc main.cpp saxpy.cu -lcuda; LD_LIBRARY_PATH="$CUDA_PATH/stubs" ./a.out'
    assert builds(ctk, release, script)


def test_plain_gxx(ctk, release):
    script = 'g++ host_only.cpp -I"$CUDA_HOME/include" -L"$CUDA_HOME/lib64" -lcudart; ./a.out'
    assert builds(ctk, release, script, "cudart")


def test_plain_cc_and_rustc_link_and_start_with_no_driver(ctk, release):
    (ctk.folder / "a.rs").write_text(
        '#[link(name = "cudart")] #[link(name = "cuda")] extern "C" { fn cuInit(f: u32) -> i32; }'
        "fn main() { unsafe { cuInit(0); } }"
    )
    ctk.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    script = f'{tool("rustc")} a.rs; ./a; g++ host_only.cpp -I"$CUDA_HOME/include" -lcudart -lcuda'
    assert builds(ctk, release, f"{script}; ./a.out", "cudart", "--stubs")


@debians_or_newest("cmake")
def test_what_cmake_builds_runs_outside_the_exports(ctk, cmake):
    assert builds(ctk, "13.0.2", cmake_script(cmake, "cmake-find"))
    assert ctk.shell("b/app") == "13000\n"


def test_pkg_config_finds_thrust_on_13(ctk):
    (ctk.folder / "a.cpp").write_text("#include <thrust/version.h>\n#include <cuda_fp16.h>\n")
    script = "g++ -E a.cpp $(pkg-config --cflags cudart)"
    assert "cccl/thrust" in ctk("run", "--cuda", "13.0", "-c", "cudart", "sh", "-c", script).stdout


def test_pkg_config(ctk, release):
    script = "g++ host_only.cpp $(pkg-config --cflags --libs cudart); ./a.out"
    assert builds(ctk, release, script, "cudart")


@debians_or_newest("cmake")
def test_cmake_with_the_cuda_language(ctk, release, cmake):
    assert builds(ctk, release, cmake_script(cmake, "cmake-language"))


@debians_or_newest("cmake")
def test_cmake_finds_the_toolkit_with_nvcc(ctk, release, cmake):
    assert builds(ctk, release, cmake_script(cmake, "cmake-find"))


@debians_or_newest("cmake")
def test_cmake_finds_the_toolkit_without_nvcc(ctk, cmake):
    script = cmake_script(cmake, "cmake-find", '-DCUDAToolkit_ROOT="$CUDA_PATH"')
    assert builds(ctk, "13.0.2", f'test ! -e "$CUDA_PATH/bin/nvcc"; {script}', "cudart")


@debians_or_newest("cmake")
def test_the_installed_cmake_module_fetches_at_configure_time(ctk, cmake):
    install = ["cmake", "--install", BINARY.parent, "--prefix", ctk.folder / "installed"]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    script = 'PATH="$PWD/installed/bin:$PATH"; ' + cmake_script(cmake, "cmake-module")
    assert ctk.shell(script).splitlines()[-1] == "12090"


def test_the_cmake_module_passes_the_source_on(ctk):
    (ctk.folder / "fetch.cmake").write_text(
        f'include("{REPO}/cmake/MinictkConfig.cmake")\nminictk_fetch(CUDA 12.9 SOURCE elsewhere)\n'
    )
    output = ctk.shell(f"! {tool('cmake')} -DMINICTK_EXECUTABLE={BINARY} -P fetch.cmake 2>&1")
    assert any(line.startswith("error: ") and "elsewhere" in line for line in output.splitlines())


@debians_or_newest("meson")
def test_meson(ctk, release, meson):
    assert builds(ctk, release, f"{tool(meson)} setup b meson; ninja -C b; b/app")


@pytest.mark.parametrize("options", [(), ("--link-only",)], ids=["full", "link-only"])
def test_clang_as_the_cuda_compiler(ctk, options):
    flags = '--cuda-gpu-arch=sm_80 -Wno-unknown-cuda-version -L"$CUDA_PATH/lib64" -lcudart'
    script = f"{tool('clang++-19')} main.cpp saxpy.cu {flags}; ./a.out"
    assert builds(ctk, "12.9.1", script, "nvcc,curand", *options)


@pytest.mark.parametrize("release", ["12.9.1", "13.0.2"])
def test_cuda_pathfinder(ctk, release):
    module("cuda.pathfinder")
    code = (
        "from cuda import pathfinder as p\n"
        "for name in 'cudart', 'nvrtc', 'nvvm', 'nvJitLink':\n"
        "    print(p.load_nvidia_dynamic_lib(name).abs_path)\n"
        "print(p.find_nvidia_header_directory('cudart'))"
    )
    found = ctk("run", "--cuda", release, sys.executable, "-c", code).stdout.splitlines()
    root = ctk.fetch(cuda=release)
    assert [Path(path).is_relative_to(root) for path in found] == [True] * 5


@pytest.mark.parametrize("prefix", ["cuda", "with space"])
def test_a_program_over_a_library_links_on_stubs_and_runs_on_real_ones(ctk, prefix):
    use_link_only(ctk)
    ctk.fetch("-c", "nvcc,cublas", "--prefix", prefix, cuda="13.0.2")
    script = (
        "cmake -G Ninja -S layered -B b; ninja -C b; nvcc main.cpp -Lb -lmaths -o by-nvcc;"
        "if b/app; then exit 1; fi"
    )
    assert "cannot open shared" in ctk("run", "--prefix", prefix, "sh", "-ec", script).stderr
    use_real_libraries(ctk)
    script = 'export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$CUDA_PATH/stubs:b"; ./by-nvcc; b/app'
    assert builds(ctk, "13.0.2", script, "nvcc,cublas")


def test_cargo_with_the_cc_crate(ctk, release):
    cargo = Path(tool("cargo"))
    need(Path("/usr/share/cargo/registry").is_dir(), "librust-cc-dev")
    ctk.env["PATH"] += f":{cargo.parent}"
    ctk.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    vendored = (
        "source.crates-io.replace-with='d'",
        "source.d.directory='/usr/share/cargo/registry'",
    )
    settings = " ".join(f"--config {shlex.quote(setting)}" for setting in vendored)
    script = f"cd cargo; cargo build -q --offline {settings}"
    ctk("run", "--cuda", release, "-c", "nvcc,cublas,curand", "sh", "-ec", script)
    use_real_libraries(ctk)
    assert builds(ctk, release, "cargo/target/debug/app", "nvcc,cublas,curand")


def test_zig(ctk, release):
    ctk.env["ZIG_GLOBAL_CACHE_DIR"] = str(DEV_CACHE / "zig")
    fetch = f"{BINARY} fetch --no-self-test --cuda {release} --with curand"
    ctk.shell(f'cd zig; {tool("zig")} build -DCUDA_PATH="$({fetch})"')
    use_real_libraries(ctk)
    script = 'LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$CUDA_PATH/stubs" zig/zig-out/bin/app'
    assert builds(ctk, release, script, "nvrtc,curand")


def test_a_wheel_by_the_cibuildwheel_recipe_has_no_driver_stub(ctk, release):
    """Runs the recipe's own three settings, with a private /opt in place of the container."""
    environment = module("cibuildwheel.environment")
    toml = module("tomllib")
    text = (ctk.folder / "wheel/pyproject.toml").read_text()
    recipe = toml.loads(text)["tool"]["cibuildwheel"]["linux"]
    printed = ctk("env", "--cuda", "12.9", "--prefix", "/opt/cuda", "--format", "cibuildwheel")
    if "MINICTK_LINK_ONLY" not in ctk.env:
        assert recipe["environment"].split() == printed.stdout.split()

    for name in ("auditwheel", "patchelf"):
        (ctk.folder / name).symlink_to(tool(name))
    ctk.env["PATH"] = f"{ctk.folder}:/usr/bin:/bin"
    ctk.env = environment.parse_environment(printed.stdout).as_dictionary(ctk.env)
    fetch = recipe["before-all"].replace("pipx run minictk", str(BINARY)).replace("12.9", release)
    repair = recipe["repair-wheel-command"].format(dest_dir="repaired", wheel="dist/*.whl")
    build = f"{sys.executable} -m build --wheel --no-isolation"
    ctk.shell(f"mount -t tmpfs none /opt; {fetch}; cd wheel; {build}; {repair}")
    (wheel,) = (ctk.folder / "wheel/repaired").glob("*manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if ".so" in name] == ["saxpy/libsaxpy.so"]
        assert b"libcuda.so.1" in archive.read("saxpy/libsaxpy.so")

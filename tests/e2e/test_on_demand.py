"""With no flags, a library arrives when a program first loads it."""

import shlex
import signal
import subprocess
import sys
import time

import pytest
from harness.binaries import add_loadable_libraries, elf, put
from harness.channel import TARGETS, downloaded, script, version_in
from harness.machine import driver
from harness.program import BINARY, linux_only, native_only, tool
from harness.projects import add_release

pytestmark = [linux_only, native_only]
RUN = ["run", "--cuda", "12.9", "--detect", "--"]
NEEDS_CUBLAS = {"needs": ("libcublas.so.12",)}


def loading(name):
    """A command that prints the file from which it has loaded that library."""
    maps = "{line.split()[-1] for line in open('/proc/self/maps') if '/libcu' in line}"
    return ["python3", "-c", f"import ctypes; ctypes.CDLL('{name}'); print(*{maps})"]


def archives(server):
    names = [path.split("/")[-1].split("-")[0] for _, path, _ in server.asked(".tar.xz")]
    server.requests.clear()
    return names


@pytest.fixture
def project(ctk, mirror):
    for release in ("12.4.1", "13.0.2"):
        add_release(mirror, release)
    add_loadable_libraries(mirror)
    put(ctk.folder / "p/app", elf(**NEEDS_CUBLAS))
    (ctk.folder / "p/a.cu").touch()
    return ctk.folder / "p"


@pytest.fixture
def run(ctk, project):
    return lambda *command, **options: ctk(*RUN, *command, cwd=project, **options)


def test_a_library_arrives_once_in_the_same_root(ctk, run, server, project):
    root = run("printenv", "CUDA_HOME").stdout.strip()
    assert "libcublas" not in archives(server)
    assert run("./app").stdout == ""
    assert archives(server) == ["libcublas"]
    assert run(*loading("libcublas.so")).stdout == f"{root}/lib/libcublas.so.12.1\n"
    assert archives(server) == []
    (listed,) = ctk.json("cache", "list")["toolkits"]
    assert listed["arrived"] == ["cublas"]
    assert "cusparse" in listed["on_offer"]
    ctk("cache", "verify")


def test_what_a_library_needs_arrives_too_and_so_does_cudnn(run, server):
    run(*loading("libcusparse.so.12"))
    assert archives(server)[-2:] == ["libcusparse", "libnvjitlink"]
    root = run("printenv", "CUDA_HOME").stdout.strip()
    for name in ("libcudnn.so.8", "libcudnn.so.9"):
        assert run(*loading(name)).stdout == f"{root}/lib/{name}.1\n"
    # Another project that shares the root must not begin to find it.
    run("sh", "-ec", "cd $CUDA_HOME; ! test -e include/libcudnn.h -o -e lib/libcudnn.so")


def test_a_shell_keeps_the_settings_of_env_and_outlives_the_cache(ctk, project, server):
    del ctk.env["MINICTK_MIRROR"], ctk.env["MINICTK_CACHE_DIR"]
    options = f"--cache-dir c --mirror {server.url}"
    said = ctk.shell(
        f'cd p; eval "$({BINARY} env --detect --cuda 12.9 {options})"; cd /; {project}/app\n'
        f"{BINARY} cache clean --cache-dir {project}/c >/dev/null; /bin/true 2>&1\n"
        f'eval "$({BINARY} env --unset)"; env | grep -e ^LD_AUDIT -e ^VALGRIND -e ACTIVE || true'
    )
    assert said == ""


def test_sixteen_processes_download_it_once(run, server):
    run("sh", "-c", "seq 16 | xargs -P16 -n1 ./app")
    assert archives(server).count("libcublas") == 1


def test_a_failure_is_one_line_and_no_other_cuda_stands_in(ctk, run, project):
    other = put(ctk.folder / "other/libcublas.so.12", elf("libcublas.so.12")).parent
    run("true")
    offline = {"MINICTK_OFFLINE": 1}
    failure, loaders = run("./app", code=127, LD_LIBRARY_PATH=other, **offline).stderr.splitlines()[
        -2:
    ]

    assert "cannot open shared object file" in loaders
    ctk(*failure.split("`")[-2].split()[1:], "--no-self-test")
    run("./app", **offline)


def test_a_library_of_another_major_is_left_to_the_loader(ctk, run, server):
    other = put(ctk.folder / "other/libcublas.so.13", elf("libcublas.so.13"))
    assert run(*loading(other.name), LD_LIBRARY_PATH=other.parent).stdout == f"{other}\n"
    assert "libcublas" not in archives(server)


@pytest.mark.parametrize("name", ["libcublas.so.12", "libcudart.so.12"])
def test_a_runpath_wins_in_an_environment_that_the_command_makes(ctk, run, server, name):
    wheel = put(ctk.folder / "wheel/nvidia/lib" / name, elf(name)).parents[2]
    put(wheel / "e/libe.so", elf("libe.so", (name,), runpath="$ORIGIN/../nvidia/lib"))
    made = run("sh", "-c", f'cp -r {wheel} env; exec "$@"', "sh", *loading("env/e/libe.so"))
    assert made.stdout.endswith(f"/env/nvidia/lib/{name}\n")
    assert "libcublas" not in archives(server)


@pytest.mark.parametrize("major", [12, 13])
def test_the_machines_cudnn_serves_if_it_is_for_this_major(ctk, run, server, major):
    cudnn = elf("libcudnn.so.9", strings=(f"libcublasLt.so.{major}",))
    own = put(ctk.folder / "own/libcudnn.so.9", cudnn)
    loaded = run(*loading(own.name), LD_LIBRARY_PATH=own.parent).stdout
    assert (loaded == f"{own}\n") == (major == 12)
    assert ("cudnn" in archives(server)) == (major == 13)


def test_fetch_prepares_for_a_node_with_no_network(ctk, project, server):
    (project / "b.cpp").write_text("#include <cusparse.h>\n")
    plan = ctk.json("fetch", "--dry-run", cwd=project)
    assert {"libcublas", "libcusparse"} <= {one["name"] for one in plan["components"]}
    assert plan["on_offer"] == ["nvrtc", "cudnn", "nccl"]
    root = ctk.fetch("--detect", cuda=None, cwd=project)
    assert archives(server).count("libcusparse") == 1
    offline = ["run", "--detect", "--offline", "--"]
    ctk(*offline, "./app", cwd=project)
    assert str(root) in ctk(*offline, *loading("libcusparse.so.12"), cwd=project).stdout


@pytest.mark.parametrize("cache", ["cache", "elsewhere"])
def test_a_bundle_is_complete_and_serves_offline(ctk, project, cache):
    ctk("pack", "--detect", "-o", "../bundle", cwd=project)
    ctk.env["MINICTK_CACHE_DIR"] = str(ctk.folder / cache)
    ctk("restore", "bundle")
    said = ctk("run", "--detect", "--offline", "--", "./app", cwd=project)
    assert "downloaded" not in said.stderr


@pytest.mark.parametrize("option", ["--slim", "--link-only", "--prefix=../prefix"])
def test_a_subset_or_a_prefix_stays_exact(ctk, project, option):
    assert "LD_AUDIT" not in ctk.json("env", "--detect", "--cuda", "12.9", option, cwd=project)
    assert "AUDIT" not in ctk("env", "--format", "dockerfile", cwd=project).stdout


def test_with_no_hook_the_detected_libraries_come_first(ctk, run, project):
    ctk.cache.mkdir()
    (ctk.cache / "hooks-v1").touch()
    run("sh", "-c", 'test -z "$LD_AUDIT" && ./app')


def test_static_libraries_are_detected_into_the_same_root(run, project):
    (project / "Makefile").write_text("a:\n\tnvcc a.cu -lcublas\n")
    root = run("sh", "-c", "test ! -e $CUDA_HOME/lib/libcublas_static.a && echo $CUDA_HOME").stdout
    (project / "Makefile").write_text("a:\n\tnvcc a.cu -lcublas_static\n")
    found = run("sh", "-c", "test -e $CUDA_HOME/lib/libcublas_static.a && echo $CUDA_HOME")
    assert found.stdout == root


def test_no_password_gets_into_the_exports(ctk, project, server):
    mirror = server.url.replace("//", "//me:secret@")
    assert "secret" not in ctk("env", "--mirror", mirror, cwd=project).stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_arrival_leaves_nothing_half_made(ctk, run, project, server, number):
    run("true")
    for delay in (0.01, 0.03, 0.06, 0.1):
        ctk.wrapper = ["setsid"]
        process = ctk.start(*RUN, "./app", cwd=project)
        time.sleep(delay)
        subprocess.run(["kill", f"-{int(number)}", "--", f"-{process.pid}"], check=False)
        process.communicate()
    ctk.wrapper = []
    run("./app")
    ctk("cache", "verify")


def test_the_program_sees_no_child(run):
    code = (
        "import ctypes, signal; signal.signal(signal.SIGCHLD, lambda *_: print('child'))\n"
        "ctypes.CDLL('libcublas.so.12'); signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n"
        "ctypes.CDLL('libnvrtc.so.12')"
    )
    assert run(sys.executable, "-c", code).stdout == ""


@pytest.mark.parametrize("kind", ["address", "thread", "leak"])
def test_a_sanitizer_does_not_notice(ctk, run, project, kind):
    (project / "m.c").write_text('#include <stdlib.h>\nint main() { return system("env"); }')
    ctk.shell(f"cd p; gcc -fsanitize={kind} m.c")
    assert "GLIBC_TUNABLES" not in run("setarch", "-R", "./a.out").stdout


def test_valgrind_and_gdb_do_not_notice(run):
    run(tool("valgrind"), "--error-exitcode=9", "./app")
    debugged = run(tool("gdb"), "-batch", "-ex", "run", "--args", *loading("libnvrtc.so.12"))
    assert "exited normally" in debugged.stdout


@pytest.fixture
def linkable(conda, channel):
    """The channel, with a cuBLAS that can be linked and an nvJitLink that has no stub."""
    line = ["cuda-version >=12.9,<12.10.0a0"]
    target = f"targets/{TARGETS['linux-64']}"
    for package, stem in (("libcublas", "cublas"), ("libnvjitlink", "nvJitLink")):
        soname = f"lib{stem}.so.12"
        real = elf(soname, code=f"int {stem}Get(void) {{ return 7; }}")
        headers = {f"{target}/include/{stem}.h": f"int {stem}Get(void);".encode()}
        headers[f"{target}/lib/lib{stem}.so"] = soname
        if stem == "cublas":
            stub = elf(soname, code="int cublasGet(void) { return 1; }")
            headers[f"{target}/lib/stubs/lib{stem}.so"] = stub
        channel.add(package, version_in("12.9.1"), {f"{target}/lib/{soname}": real}, line)
        channel.add(f"{package}-dev", version_in("12.9.1"), headers, line)
    (conda.folder / "p").mkdir()
    return conda.folder / "p"


def test_from_conda_forge_any_library_links_and_the_root_stays(conda, forge, linkable):
    del conda.env["MINICTK_SOURCE"], conda.env["MINICTK_MIRROR"]
    root = conda(*RUN, "printenv", "CUDA_HOME", cwd=linkable).stdout
    assert not {"libcublas", "libnvjitlink"} & downloaded(forge)
    (linkable / "a.c").write_text(
        "#include <cublas.h>\n#include <nvJitLink.h>\n"
        "int sum(void) { return cublasGet() + nvJitLinkGet(); }"
    )
    (linkable / "main.c").write_text("int sum(void); int main(void) { return sum(); }")
    build = "cc -shared -fPIC a.c -o liba.so -lcublas -lnvJitLink; cc main.c ./liba.so"
    assert conda(*RUN, "sh", "-ec", f"{build}; echo $CUDA_HOME", cwd=linkable).stdout == root
    assert downloaded(forge) == set()
    conda(*RUN, "./a.out", cwd=linkable, code=14)


def test_with_a_gpu_what_cmake_has_built_starts_with_no_exports(conda, linkable):
    (linkable / "main.c").write_text("int cublasGet(void); int main(void) { return cublasGet(); }")
    (linkable / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(p C)\nadd_executable(app main.c)\n"
        "target_link_libraries(app $ENV{CUDA_HOME}/lib64/libcublas.so)"
    )
    smi = script(conda.folder / "gpu/nvidia-smi", "echo 'H100, 9.0'")
    conda.env["PATH"] += f":{smi.parent}"
    build = f"{tool('cmake')} -B build; {tool('cmake')} --build build; exit 3"
    conda(*RUN, "sh", "-ec", build, cwd=linkable, code=3)
    assert subprocess.run([linkable / "build/app"], check=False).returncode == 7


def test_a_run_inside_a_run_keeps_the_release(ctk, project):
    inner = ctk("run", "--cuda", "12.4", "--", BINARY, "key", cwd=project)
    assert "-12.4.1-" in inner.stdout


def test_minictks_own_file_chooses_nothing(ctk, project):
    put(project / "minictk", elf(strings=("libcublas.so.12",)))
    assert "CUDA 12" not in ctk("run", "--", "./minictk", cwd=project).stderr


def test_a_remembered_scan_follows_every_change(ctk, project):
    def release():
        time.sleep(2.1)
        first, second = (ctk.json("fetch", "--dry-run", cwd=project)["cuda"] for _ in range(2))
        assert first == second
        return first

    (project / "app").unlink()
    (project / "a.cu").write_text("void f() { cudaThreadSynchronize(); }")
    assert release() == "12.9.1"
    assert list(ctk.cache.glob("metadata-v1/sources/*"))
    (project / "a.cu").write_text("void f() { cudaDeviceSynchronize(); }")
    assert release() == "13.0.2"
    (project / "b.cu").write_text("void f() { cudaThreadSynchronize(); }")
    (project / ".gitignore").write_text("b.cu")
    assert release() == "13.0.2"
    (project / ".gitignore").write_text("c.cu")
    assert release() == "12.9.1"


def test_a_runpath_into_another_cuda_does_not_win(ctk, run, server):
    other = ctk.folder / "other/lib"
    put(other / "libcublas.so.12", elf("libcublas.so.12"))
    put(other / "stubs/libcuda.so", b"")
    put(ctk.folder / "app", elf(**NEEDS_CUBLAS, runpath=str(other)))
    run(ctk.folder / "app")
    assert "libcublas" in archives(server)


def test_a_program_may_go_offline_by_itself(run, server):
    run("env", "MINICTK_OFFLINE=1", "./app", code=127)
    assert "libcublas" not in archives(server)


def test_offline_a_script_gets_the_release_that_was_prepared_here(ctk, project):
    ctk("run", "--", "true", cwd=project)
    driver(ctk, "550.54.15", "12.4")
    said = ctk("run", "--offline", "--", "printenv", "CUDA_HOME", cwd=project)
    assert "13.0.2" in said.stdout


@pytest.mark.parametrize("name", ["libcusparse.so.12", "libcufft.so.11"])
def test_no_other_cuda_stands_in_for_what_a_bundle_lacks(ctk, project, name):
    other = put(ctk.folder / "other" / name, elf(name)).parent
    ctk("pack", "--detect", "-o", "../bundle", cwd=project)
    ctk("restore", "bundle")
    said = ctk("run", "--offline", "--", *loading(name), cwd=project, code=1, LD_LIBRARY_PATH=other)
    assert f"--with {name[3:].split('.')[0]}`" in said.stderr


def restore_elsewhere(ctk, project):
    ctk("pack", "--detect", "-o", "../bundle", cwd=project)
    ctk.env |= {"MINICTK_CACHE_DIR": str(ctk.folder / "elsewhere"), "MINICTK_OFFLINE": "1"}
    ctk("restore", "bundle")


@pytest.mark.parametrize("is_bundle", [False, True])
def test_a_shell_whose_toolkit_is_gone_loads_only_another_majors_library(ctk, project, is_bundle):
    other = ctk.folder / "other"
    for name in ("libcublas.so.12", "libcublas.so.13"):
        put(other / name, elf(name))
    # The loader learns at the first library that the toolkit's folder is missing.
    put(project / "app", elf(needs=("libm.so.6", "libcublas.so.12")))
    put(project.parent / "app-13", elf(needs=("libm.so.6", "libcublas.so.13")))
    activate = f'eval "$({BINARY} env --detect --cuda 12.9)"'
    if is_bundle:
        restore_elsewhere(ctk, project)
    said = ctk.shell(
        f"cd p; export LD_LIBRARY_PATH={other}; {activate}; ./app\n"
        f"{BINARY} cache clean >/dev/null; ../app-13; ./app 2>&1 || echo failed"
    )
    assert "cannot fetch libcublas.so.12: the active toolkit is gone" in said
    assert said.endswith("failed\n")


def test_with_the_toolkit_gone_dlopen_fails_unless_the_program_has_its_own(ctk, project):
    name = "libcublas.so.12"
    other, wheel = (put(ctk.folder / one / name, elf(name)).parent for one in ("other", "wheel"))
    extension = put(wheel / "libe.so", elf("libe.so", (name,), runpath="$ORIGIN"))
    said = ctk.shell(
        f'cd p; eval "$({BINARY} env --detect --cuda 12.9)"; {BINARY} cache clean >/dev/null\n'
        f"LD_LIBRARY_PATH=$LD_LIBRARY_PATH:{other} {shlex.join(loading(name))} || echo failed\n"
        f"LD_LIBRARY_PATH={wheel}/:$LD_LIBRARY_PATH {shlex.join(loading(name))}\n"
        f"{shlex.join(loading(extension))}; {shlex.join(loading(wheel / name))}"
    )
    assert said.split() == ["failed", *[str(wheel / name)] * 3]


def test_what_a_bundle_has_loads_without_minictk(ctk, project):
    restore_elsewhere(ctk, project)
    no_minictk = ["env", "MINICTK_ACTIVE_PROGRAM=/bin/false"]
    ctk("run", "--", *no_minictk, "./app", cwd=project)


def test_no_other_cuda_stands_in_for_what_a_mirror_lacks(ctk, run):
    other = put(ctk.folder / "other/libcufft.so.11", elf("libcufft.so.11"))
    said = run(*loading(other.name), code=1, LD_LIBRARY_PATH=other.parent).stderr
    assert "minictk cannot fetch libcufft.so.11" in said


def test_a_run_inside_a_run_keeps_the_cache_the_mirror_and_offline(ctk, project, server):
    ctk.env["MINICTK_MIRROR"] = str(ctk.folder / "nowhere")
    outer = ["--cache-dir", "../c", "--mirror", server.url, *RUN]
    ctk(*outer, "sh", "-c", f"cd /; {BINARY} fetch --cuda 12.4 --no-self-test", cwd=project)
    assert list(ctk.folder.glob("c/toolkits-v1/*-12.4.1-*"))
    server.requests.clear()
    ctk("--offline", *outer, BINARY, "fetch", "--cuda", "13.0", cwd=project, code=3)
    assert server.requests == []

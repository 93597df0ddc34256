"""`--cuda torch`, with an environment that only looks like one."""

import json

import pytest
from harness.archives import tree_of
from harness.channel import script
from harness.program import IS_WINDOWS, RUNNER, linux_only

pytestmark = linux_only
HEADERS = {"cublas": "cublas_v2.h", "cusparse": "cusparse.h", "cusolver": "cusolverDn.h"}


@pytest.fixture
def site(ctk, mirror):
    for name, header in HEADERS.items():
        mirror.add(f"lib{name}", {f"include/{header}": b"archive", f"lib/stubs/lib{name}.so": b""})
    folder = ctk.folder / "venv/lib/python3.12/site-packages"
    files = {
        "torch/__init__.py": "raise SystemExit('imported')",
        "torch/version.py": "__version__ = '2.8.0+cu129'\ncuda: Optional[str] = '12.9'\n",
        "nvidia_cublas_cu12-12.9.1.4.dist-info/RECORD": "",
    }
    for name, header in HEADERS.items():
        files |= {
            f"nvidia/{name}/include/{header}": "wheel",
            f"nvidia/{name}/lib/lib{name}.so.12": "",
        }
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    ctk.env["VIRTUAL_ENV"] = str(ctk.folder / "venv")
    return folder


def test_the_wheels_serve_and_the_records_say_so(ctk, server, site):
    root = ctk.fetch(cuda="torch")
    assert (root / "include/cublas_v2.h").read_text() == "wheel"
    assert f"{site}/nvidia/cublas/lib/libcublas.so.12" in (root / "lib64/libcublas.so").read_text()
    assert server.asked("/lib") == []
    stamp = json.loads((root / ".minictk/stamp.json").read_text())
    (cublas,) = (part for part in stamp["selection"]["components"] if part["name"] == "libcublas")
    assert (cublas["product"], cublas["version"]) == ("wheel", "12.9.1.4")
    assert "/" + cublas["path"] == f"{site}/nvidia/cublas"
    assert ctk.fetch("--offline", cuda="torch") == root


def test_pkg_config_knows_a_wheels_library(ctk, site):
    install_cudnn(site)
    root = ctk.fetch(cuda="torch")
    versions = ctk("run", "--cuda", "torch", "--", "pkg-config", "--modversion", "cublas", "cudnn")
    assert versions.stdout.split() == ["12.9", "9.10.2.21"]
    for name in ("cublas", "cublas-12.9"):
        flags = ctk("run", "--cuda", "torch", "--", "pkg-config", "--libs", name).stdout
        assert flags.split() == [f"-L{root}/lib/pkgconfig/../../lib", "-lcublas"]


def test_the_loader_finds_torchs_libraries_before_any_of_the_toolkits(ctk, site):
    (site / "nvidia/cuda_runtime/lib").mkdir(parents=True)
    root = ctk.fetch("--prefix", "p", cuda="torch")
    exports = ctk.json("env", "--prefix", "p", LD_LIBRARY_PATH="/mine")
    wheels = [f"{site}/nvidia/{name}/lib" for name in ("cuda_runtime", *sorted(HEADERS))]
    ours = [f"{root}/runtime", f"{root}/nvvm/lib64"]
    assert exports["LD_LIBRARY_PATH"].split(":") == [*wheels, *ours, "/mine"]
    assert ctk.json("env", "--unset", **exports)["LD_LIBRARY_PATH"] == "/mine"
    assert "LD_LIBRARY_PATH" not in ctk.json("env", "--prefix", "p", "--no-ld-library-path")
    ctk("run", "--prefix", "p", "--cuda", "torch", "true")
    (site / "torch/lib").mkdir()
    (site / "torch/lib/libcudart.so.12").touch()
    assert ctk.json("env", "--prefix", "p")["LD_LIBRARY_PATH"].split(":") == wheels


def install(site, name, version, files):
    """As pip does, with a record of each file's size."""
    for path, text in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
    records = site / f"{name}-{version}.dist-info"
    records.mkdir(exist_ok=True)
    (records / "RECORD").write_text("".join(f"{p},x,{len(text)}\n" for p, text in files.items()))


def install_cudnn(site, major=12, header="9.10"):
    files = {"nvidia/cudnn/include/cudnn.h": header, "nvidia/cudnn/lib/libcudnn.so.9": ""}
    install(site, f"nvidia_cudnn_cu{major}", "9.10.2.21", files)


def test_every_installed_library_is_offered_unless_it_is_ruled_out(ctk, mirror, server, site):
    install_cudnn(site)
    assert ctk.plan("--cuda", "torch")["cudnn"]["version"] == "9.10.2.21"
    root = ctk.fetch("--with", "cudnn", cuda="torch")
    assert ((root / "include/cudnn.h").read_text(), server.asked("/cudnn")) == ("9.10", [])
    assert "cudnn" not in ctk.plan("--cuda", "torch", "--without", "cudnn")
    mirror.add("cudnn", {"include/cudnn.h": b""}, "8.9.7", "cudnn", "cuda12")
    assert ctk.plan("--cuda", "torch", "--with", "cudnn@8")["cudnn"]["version"] == "8.9.7"


def test_a_wheel_of_another_major_or_with_no_library_is_never_taken(ctk, site):
    install_cudnn(site, 11)
    assert "cudnn" not in ctk.plan("--cuda", "torch")
    install_cudnn(site)
    assert "cudnn" in ctk.plan("--cuda", "torch")
    install_cudnn(site, 11, "overwritten")
    assert "cudnn" not in ctk.plan("--cuda", "torch")
    (site / "nvidia/cublas/lib/libcublas.so.11").touch()
    assert "libcublas.so.12" in (ctk.fetch(cuda="torch") / "lib/libcublas.so").read_text()
    (site / "nvidia/cublas/lib/libcublas.so.12").unlink()
    assert (ctk.fetch(cuda="torch") / "include/cublas_v2.h").read_text() == "archive"


def test_every_command_notices_wheels_that_have_moved(ctk, site):
    ctk.fetch("--prefix", "p", cuda="torch")
    assert "works only where" in ctk("pack", "--prefix", "p", "-o", "bundle").stderr
    assert "--extend cannot keep" in ctk.refuses(2, "--prefix", "p", "--extend")
    ctk("restore", "bundle", "--cache-dir", "other")
    ctk.fetch("--cache-dir", "other", "--offline", cuda="torch")
    ctk.env["VIRTUAL_ENV"] = str((ctk.folder / "venv").rename(ctk.folder / "moved"))
    assert "--allow-mismatch" in ctk("env", "--prefix", "p", code=2).stderr
    for command in (
        ["env", "--allow-mismatch"],
        ["key"],
        ["provides", "cublas_v2.h"],
        ["restore", "bundle"],
    ):
        assert "have changed or gone" in ctk(*command, "--prefix", "p").stderr
    assert "wheels: failed" in ctk("doctor", "--prefix", "p", code=5).stdout
    ctk.fetch("--prefix", "p", cuda="torch")
    assert "changed or gone" not in ctk("env", "--prefix", "p").stderr


def environment(folder, cuda, python="3.12"):
    torch = folder / f"lib/python{python}/site-packages/torch"
    torch.mkdir(parents=True)
    (torch / "version.py").write_text(f"__version__ = '2.8.0'\ncuda = '{cuda}'\n")
    (folder / "pyvenv.cfg").write_text(f"version_info = {python}.1\n")
    return folder


def test_the_environment_is_found_as_uv_finds_it(ctk, mirror):
    for release in ("12.4.1", "12.6.3", "12.8.1"):
        mirror.add("cuda_cccl", {"a": b""}, release)
    project = ctk.folder / "project"
    (project / "src").mkdir(parents=True)
    environment(project / ".venv", "12.9", "3.11")
    environment(project / ".venv", "12.4")
    active, other = environment(ctk.folder / "a", "12.6"), environment(ctk.folder / "b", "12.8")

    def taken(*options, **variables):
        key = ("key", "--cuda", "torch", "-c", "cccl", *options)
        return ctk(*key, cwd=project / "src", **variables).stdout.split("-")[2]

    assert taken() == taken(CONDA_PREFIX=active, CONDA_DEFAULT_ENV="base") == "12.4.1"
    assert taken(VIRTUAL_ENV=active) == taken(CONDA_PREFIX=active) == "12.6.3"
    (project / "uv.lock").touch()
    assert taken(VIRTUAL_ENV=active) == "12.6.3"
    for program in (active / "bin/uv", other / "bin/python"):
        script(program, 'cat "$CUDA_HOME/version.txt"')
    run = ("run", "--cuda", "torch", "-c", "cccl")
    shell = {"cwd": project, "VIRTUAL_ENV": active, "PATH": f"{active}/bin:{other}/bin:/usr/bin"}
    if not IS_WINDOWS and not RUNNER:
        assert "12.4.1" in ctk(*run, "uv", "sync", **shell).stdout
        assert "12.6.3" in ctk(*run, "uv", "pip", "install", **shell).stdout
        assert "12.8.1" in ctk(*run, "python", **shell).stdout
    assert taken(UV_PROJECT_ENVIRONMENT="../b") == taken("--python", other) == "12.8.1"
    assert "--python names" in ctk.refuses(2, "--python", "absent/python", cuda="torch")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("uv.lock", '[[package]]\nname = "torch"\nversion = "2.8.0+cu129"\n'),
        ("requirements.txt", "--index-url https://example.com/whl/cu129\n"),
    ],
)
def test_before_torch_is_installed_the_projects_files_say_its_cuda(ctk, mirror, site, name, text):
    mirror.add("cuda_nvcc", {"bin/nvcc": b""}, "13.0.2")
    del ctk.env["VIRTUAL_ENV"]
    (ctk.folder / "pyproject.toml").write_text('[project]\ndependencies = ["torch"]\n')
    (ctk.folder / name).write_text(text)
    result = ctk("run", "--detect", "--", "sh", "-c", 'cat "$CUDA_HOME/include/cusolverDn.h"')
    assert result.stdout == "archive"
    assert f"{name} names one for CUDA 12.9" in result.stderr


def test_before_torch_is_installed_only_what_it_will_bring_is_a_stub(ctk, mirror, site):
    for name in ("curand", "nvjpeg"):
        files = {f"lib/stubs/lib{name}.so": b"stub", f"lib/lib{name}.so.12": b"real"}
        mirror.add(f"lib{name}", files)
    del ctk.env["VIRTUAL_ENV"]
    (ctk.folder / "uv.lock").write_text('[[package]]\nname = "torch"\nversion = "2.8.0+cu129"\n')
    root = ctk.fetch("--with", "curand,nvjpeg", "--prefix", "p", cuda="torch")
    assert (root / "runtime/libnvjpeg.so.12").read_bytes() == b"real"
    assert not (root / "runtime/libcurand.so.12").exists()
    assert ctk.fetch("--prefix", "p", cuda=None) == root
    assert (root / "runtime/libnvjpeg.so.12").exists()
    stubs = ctk.fetch("--with", "nvjpeg", "--link-only", "--prefix", "stubs", cuda="torch")
    ctk.fetch("--prefix", "stubs", cuda=None)
    assert not (stubs / "runtime/libnvjpeg.so.12").exists()


def test_a_wheel_that_is_absent_or_changed_is_noticed(ctk, site):
    ctk.fetch(cuda="torch")
    (site / "nvidia/cusolver/include/cusolverDn.h").unlink()
    (site / "nvidia/cublas/include/cublas_v2.h").write_text("newer")
    tree = tree_of(ctk.fetch(cuda="torch"))
    assert (tree["include/cusolverDn.h"], tree["include/cublas_v2.h"]) == (b"archive", b"newer")
    assert tree["lib/stubs/libcusolver.so"] == b""


def test_a_library_that_is_no_wheel_can_be_loaded_unless_only_linking_is_asked_for(
    ctk, mirror, site
):
    files = {"lib/stubs/libcurand.so": b"stub", "lib/libcurand.so.10": b"real"}
    mirror.add("libcurand", files)
    root = ctk.fetch("--with", "curand", "--prefix", "p", cuda="torch")
    assert (root / "runtime/libcurand.so.10").read_bytes() == b"real"
    assert ctk.fetch("--prefix", "p", cuda=None) == root
    assert (root / "runtime/libcurand.so.10").exists()
    ctk.fetch("--prefix", "p", "--with", "nvrtc", cuda=None)
    assert (root / "runtime/libcurand.so.10").exists()
    stubs = ctk.fetch("--with", "curand", "--link-only", "--prefix", "stubs", cuda="torch")
    ctk.fetch("--prefix", "stubs", cuda=None)
    assert not (stubs / "runtime/libcurand.so.10").exists()
    ctk("env", "--cuda", "torch", "--with", "curand", "--prefix", "stubs", code=2)

    # As minictk 0.1 left it.
    stamp = stubs / ".minictk/stamp.json"
    earlier = json.loads(stamp.read_text()) | {"layout": 2}
    stamp.unlink()
    stamp.write_text(json.dumps(earlier))
    ctk("env", "--cuda", "torch", "--with", "curand", "--prefix", "stubs")


def test_a_restored_bundle_with_such_a_library_answers_offline(ctk, mirror, site):
    mirror.add("libcurand", {"lib/stubs/libcurand.so": b"stub", "lib/libcurand.so.10": b"real"})
    choice = ("--cuda", "torch", "--with", "curand")
    key = ctk("key", *choice).stdout
    ctk("pack", *choice, "-o", "bundle.tar.zst")
    ctk("restore", "bundle.tar.zst", "--cache-dir", "other")
    assert ctk("key", *choice, "--offline", "--cache-dir", "other").stdout == key


def test_python_is_asked_where_no_environment_is_active(ctk, site):
    del ctk.env["VIRTUAL_ENV"]
    (ctk.folder / "importlib.py").write_text("raise SystemExit('run')")
    (ctk.folder / "python").write_text(f'#!/bin/sh\nPYTHONPATH={site} exec /usr/bin/python3 "$@"')
    (ctk.folder / "python").chmod(0o755)
    assert "-12.9.1-" in ctk("key", "--cuda", "torch", PATH=ctk.folder).stdout


def test_no_torch_and_a_cpu_build_are_refused_with_the_cause(ctk, site):
    (site / "torch/version.py").write_text("__version__ = '2.8.0+cpu'\ncuda: Optional[str] = None")
    assert "CPU" in ctk.refuses(2, cuda="torch")
    (site / "torch/version.py").unlink()
    assert "no torch" in ctk.refuses(2, cuda="torch")


def test_a_project_that_uses_torch_follows_it_and_locks_archives(ctk, site):
    (ctk.folder / "a.cu").write_text("#include <ATen/cuda/CUDAContext.h>\n")
    assert "taking torch's" in ctk("init").stderr
    assert 'cuda = "torch"' in (ctk.folder / "minictk.toml").read_text()
    assert "wheel" not in (ctk.folder / "minictk.lock").read_text()
    assert (ctk.fetch("--locked", cuda=None) / "include/cusparse.h").read_text() == "wheel"


def test_doctor_compares_the_two_versions(ctk, site):
    root = ctk.fetch(cuda="torch")
    assert "torch: passed" in ctk.start("doctor", "--prefix", root).communicate()[0]
    (site / "torch/version.py").write_text("__version__ = '2.9.0'\ncuda = '13.0'")
    assert "torch: failed" in ctk("doctor", "--prefix", root, code=5).stdout

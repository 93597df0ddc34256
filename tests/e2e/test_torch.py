"""`--cuda torch`, with an environment that only looks like one."""

import json

import pytest
from harness.archives import tree_of
from harness.program import linux_only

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


def test_nothing_of_it_can_shadow_torchs_libraries(ctk, site):
    ctk.fetch("--prefix", "p", cuda="torch")
    assert "LD_LIBRARY_PATH" not in ctk.json("env", "--cuda", "torch")
    assert "LD_LIBRARY_PATH" not in ctk.json("env", "--prefix", "p")
    ctk("run", "--prefix", "p", "--cuda", "torch", "true")


def test_a_wheel_that_is_absent_or_changed_is_noticed(ctk, site):
    ctk.fetch(cuda="torch")
    (site / "nvidia/cusolver/include/cusolverDn.h").unlink()
    (site / "nvidia/cublas/include/cublas_v2.h").write_text("newer")
    tree = tree_of(ctk.fetch(cuda="torch"))
    assert (tree["include/cusolverDn.h"], tree["include/cublas_v2.h"]) == (b"archive", b"newer")
    assert tree["lib/stubs/libcusolver.so"] == b""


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

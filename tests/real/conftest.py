"""NVIDIA's real binaries from the stand-in mirror, with this machine's own toolkit hidden."""

import hashlib
import os
import re
import shlex
import shutil
import time
from pathlib import Path

import pytest
from benchmark.servers import nginx
from harness.channel import script
from harness.program import DEV_CACHE, REPO, Program, hiding_toolkits, need, stand_in, tool


@pytest.fixture(scope="session")
def real_mirror(tmp_path_factory):
    with nginx(stand_in(), tmp_path_factory.mktemp("nginx")) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def real_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def ctk(tmp_path, real_mirror, real_cache):
    program = Program(tmp_path, real_mirror)
    program.env["MINICTK_CACHE_DIR"] = str(real_cache)
    program.wrapper = hiding_toolkits()
    shutil.copytree(REPO / "tests/builds", tmp_path, dirs_exist_ok=True)
    return program


@pytest.fixture(scope="session")
def conda_cache():
    """It outlives the run, until the code that fills it changes."""
    digest = hashlib.sha256()
    for module in ("source/conda", "store", "toolkit", "install"):
        for file in sorted((REPO / "src" / module).glob("*.*")):
            digest.update(file.read_bytes())
    folder = DEV_CACHE / "from-conda" / digest.hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    for other in folder.parent.iterdir():
        if other.stat().st_mtime < time.time() - 24 * 3600:
            shutil.rmtree(other, ignore_errors=True)
    return folder / "cache"


@pytest.fixture
def conda(ctk, conda_cache):
    """The program with --source conda, and this user's way to the real conda-forge."""
    ways = re.compile(r"(?i).*_proxy|SSL_CERT_.*|.*_CA_BUNDLE|(CONDA|MAMBA)(RC|_SSL_VERIFY)")
    ctk.env |= {name: value for name, value in os.environ.items() if ways.fullmatch(name)}
    for name in (".condarc", ".mambarc"):
        if (Path.home() / name).exists():
            (ctk.folder / name).symlink_to(Path.home() / name)
    ctk.env["MINICTK_SOURCE"] = "conda"
    ctk.env["MINICTK_MICROMAMBA"] = tool("micromamba")
    ctk.env["MINICTK_CACHE_DIR"] = str(conda_cache)
    return ctk


@pytest.fixture(params=["12.9.1", "13.0.2"])
def release(request):
    return request.param


@pytest.fixture
def firewall(serve, tmp_path):
    """Variables under which a proxy refuses minictk, while micromamba keeps this machine's own."""
    own = shlex.quote(os.environ.get("https_proxy", ""))
    real = shlex.quote(need(shutil.which("micromamba"), "micromamba"))
    micromamba = script(tmp_path / "past-the-proxy", f'https_proxy={own} exec {real} "$@"')
    return {
        "https_proxy": serve(tmp_path / "nothing").url,
        "no_proxy": "",
        "MINICTK_MIRROR": "",
        "MINICTK_MICROMAMBA": str(micromamba),
    }

"""NVIDIA's real binaries from the stand-in mirror, with this machine's own toolkit hidden."""

import shutil

import pytest
from benchmark.servers import nginx
from harness.program import REPO, Program, hiding_toolkits, stand_in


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


@pytest.fixture(params=["12.9.1", "13.0.2"])
def release(request):
    return request.param

"""scripts/quickstart, where NVIDIA's server is out of reach."""

import os
import shutil
import subprocess

import pytest
from harness.program import DEV_CACHE, REPO, hiding_toolkits, in_mount_namespace, need
from harness.server import free_port


def quickstart(cache, prepare=""):
    """Returns what it prints, once it has fallen back and passed the self-test."""
    variables = os.environ | {
        "MINICTK_MIRROR": f"http://127.0.0.1:{free_port()}",
        "MINICTK_MICROMAMBA": need(shutil.which("micromamba"), "micromamba"),
        "MINICTK_CACHE_DIR": str(cache),
    }
    command = [*hiding_toolkits(), *in_mount_namespace(prepare), REPO / "scripts/quickstart"]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    output = result.stdout + result.stderr
    assert "cannot be reached" in output
    assert "vector-add-build: passed" in output
    return output


def test_with_micromamba_it_takes_conda_forge_and_repacks_nothing():
    # The cache is kept, so that only the first run downloads.
    output = quickstart(DEV_CACHE / "quickstart-conda")
    assert "env --cuda 12.9 --source conda)" in output
    assert "stand-in" not in output


@pytest.mark.slow
def test_without_micromamba_it_repacks_wheels_into_a_cache_of_their_own(tmp_path):
    output = quickstart(tmp_path, prepare='mount --bind /dev/null "$(command -v micromamba)"')
    assert "quickstart-wheels" in output
    assert not list(tmp_path.glob("toolkits-v1/*"))

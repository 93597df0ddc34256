"""scripts/quickstart, where a firewall refuses NVIDIA's server."""

import os
import shutil
import subprocess

from harness.program import DEV_CACHE, REPO, hiding_toolkits


def test_it_takes_conda_forge_and_passes_the_self_test(firewall):
    # The cache is kept, so that only the first run downloads.
    cache = DEV_CACHE / "quickstart"
    shutil.rmtree(cache / "metadata-v1/self-tests", ignore_errors=True)
    variables = os.environ | firewall | {"MINICTK_CACHE_DIR": str(cache)}
    command = [*hiding_toolkits(), REPO / "scripts/quickstart"]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "You rolled" in result.stdout
    assert "ready: CUDA 12.9.1 for linux-64 from conda-forge" in result.stderr
    assert "vector-add-build: passed" in result.stderr

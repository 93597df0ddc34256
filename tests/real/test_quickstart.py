import os
import subprocess

import pytest
from harness.program import REPO, hiding_toolkits, in_mount_namespace, stand_in
from harness.server import free_port


@pytest.mark.parametrize("source", ["conda", pytest.param("wheels", marks=pytest.mark.slow)])
def test_the_quick_start_falls_back_to_a_stand_in_and_says_so(tmp_path, source):
    stand_in()
    closed = f"http://127.0.0.1:{free_port()}"
    variables = os.environ | {"MINICTK_MIRROR": closed, "MINICTK_CACHE_DIR": str(tmp_path / "own")}
    hide = 'mount --bind /dev/null "$(command -v micromamba)"' if source == "wheels" else ""
    command = [*hiding_toolkits(), *in_mount_namespace(hide), REPO / "scripts/quickstart"]
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert "cannot be reached" in result.stderr
    assert "vector-add-build: passed" in result.stdout + result.stderr
    assert ("quickstart-wheels" in result.stdout) == (source == "wheels")
    assert not list(tmp_path.glob("own/toolkits-v1/*"))

"""What this machine's driver says of a release that is left open."""

import pytest
from harness.machine import driver, make_bare, script
from harness.program import linux_only
from harness.projects import add_release, write_project

pytestmark = linux_only


@pytest.fixture(autouse=True)
def machine(ctk, mirror):
    make_bare(ctk)
    for release in ("12.2.2", "12.4.1"):
        add_release(mirror, release)


def release_for(ctk, *options):
    return ctk.json("fetch", "--dry-run", "-c", "cccl", *options)["cuda"]


def test_nvidia_smi_is_started_only_once(ctk):
    banner = "Driver Version: 550.54 CUDA Version: 12.4"
    script(ctk, "nvidia-smi", f"echo $# >>{ctk.folder}/calls; echo {banner}")
    for _ in range(2):
        assert release_for(ctk, "--cuda", "driver") == "12.4.1"
    assert (ctk.folder / "calls").read_text().split() == ["0", "2"]

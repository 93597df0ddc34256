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


def test_a_major_is_bounded_for_this_machine_and_a_new_driver_moves_nothing(ctk):
    assert release_for(ctk, "--cuda", "12") == "12.9.1"
    driver(ctk, "550.54", "12.4")
    assert release_for(ctk, "--cuda", "12") == "12.4.1"
    assert release_for(ctk, "--cuda", "latest") == "12.9.1"
    assert release_for(ctk, "--cuda", "12", "--platform", "win-64") == "12.9.1"
    driver(ctk, "580.65.06", "13.0")
    assert release_for(ctk, "--cuda", "12") == "12.4.1"
    assert release_for(ctk, "--cuda", "12", "--refresh") == "12.9.1"


def test_a_settled_release_that_the_driver_runs_stays(ctk, mirror):
    assert release_for(ctk, "--cuda", "12") == "12.9.1"
    add_release(mirror, "12.9.2")
    driver(ctk, "575.57", "12.9")
    assert release_for(ctk, "--cuda", "12") == "12.9.1"


def test_the_projects_prefix_keeps_its_release(ctk):
    write_project(ctk.folder, 'cuda = "12"\ncomponents = ["cccl"]\nprefix = ".cuda"\n')
    ctk("env")
    driver(ctk, "550.54", "12.4")
    assert "CUDA_PATH_V12_9" in ctk.json("env")
    assert "CUDA_PATH_V12_4" in ctk.json("env", "--refresh")


def test_with_no_release_that_the_driver_runs_it_stops(ctk):
    driver(ctk, "525.60", "12.0")
    assert "driver runs (up to 12.0)" in ctk.refuses(2, cuda="12")

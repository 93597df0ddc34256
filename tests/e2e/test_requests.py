"""Every command gives one request the same answer."""

import json

import pytest
from harness.archives import large_cublas, tree_of
from harness.program import PLATFORM, linux_only, native_only
from harness.projects import PROJECT, add_release, write_project


def with_driver(ctk):
    program = ctk.folder / "driver/nvidia-smi"
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho 'Driver Version: 575.51 CUDA Version: 12.9'\n")
    program.chmod(0o755)
    return f"{program.parent}:/usr/bin:/bin"


def with_torch(ctk):
    file = ctk.folder / "site/torch/version.py"
    file.parent.mkdir(parents=True)
    file.write_text("__version__ = '2.8.0'\ncuda = '12.9'\n")
    return file.parent.parent


@linux_only
@native_only
@pytest.mark.parametrize("word", ["driver", "torch"])
def test_a_lock_answers_for_what_this_machine_lacks(ctk, word):
    write_project(ctk.folder, PROJECT.replace("12.9.1", word))
    ctk("lock", PATH=with_driver(ctk), PYTHONPATH=with_torch(ctk))
    assert ctk("run", "--locked", "nvcc").stdout == "fake nvcc\n"
    ctk("add", "cublas")
    assert "-12.9.1-" in ctk("key", "--locked").stdout
    assert word in ctk("lock", "--upgrade", code=2).stderr


@pytest.mark.parametrize("locked_as", [(), ("--slim",), ("--link-only",)], ids=str)
def test_one_lock_serves_every_subset(ctk, locked_as):
    write_project(ctk.folder)
    ctk("lock", *locked_as)
    for subset in [(), ("--slim",), ("--link-only",)]:
        plain = ctk("key", "--cuda", "12.9.1", "-c", "nvcc", *subset, cwd=ctk.folder.parent)
        assert ctk("key", "--locked", *subset).stdout == plain.stdout
    assert not ctk.json("lock")["changed"]


def test_an_upgrade_to_another_release_moves_the_project_file(ctk, mirror):
    add_release(mirror, "13.0.0")
    file = write_project(ctk.folder, "# Ours.\n" + PROJECT)
    ctk("lock")
    assert "would move" in ctk("lock", "--upgrade", "--cuda", "13.0", "--dry-run").stderr
    assert file.read_text() == "# Ours.\n" + PROJECT
    ctk("lock", "--upgrade", "--cuda", "13.0")
    assert file.read_text() == "# Ours.\n" + PROJECT.replace("12.9.1", "13.0")
    assert "-13.0.0-" in ctk("key", "--locked").stdout
    assert "minictk.toml asks for something else" in ctk("lock", "--with", "cublas").stderr


@pytest.mark.parametrize("subset", ["--slim", "--link-only"])
def test_a_dry_run_of_lock_foresees_its_pins(ctk, subset):
    ctk("lock", "--cuda", "12.9.1")
    for changed in (True, False):
        assert ctk.json("lock", subset, "--dry-run")["changed"] == changed
        assert ctk.json("lock", subset)["changed"] == changed


def test_add_heeds_the_variables_for_the_tree_and_locks_the_file_alone(ctk, mirror):
    mirror.add("libcublas", large_cublas("zip"))
    write_project(ctk.folder)
    variables = {"MINICTK_LINK_ONLY": 1, "MINICTK_COMPONENTS": "cublas,nvrtc"}
    assert ctk.json("add", "cublas", **variables)["key"] == ctk.json("key", **variables)["key"]
    lock = json.loads((ctk.folder / "minictk.lock").read_text())
    assert lock["request"]["components"] == ["cublas", "nvcc"]


def test_doctor_examines_what_is_asked_for(ctk, mirror):
    add_release(mirror, "13.0.0")
    write_project(ctk.folder, PROJECT.replace("nvcc", "cudart"))
    ctk.fetch(cuda=None)
    assert "13.0.0 for" in ctk("doctor", "--cuda", "13.0").stdout
    assert "is not fetched yet" in ctk("doctor", "--with", "cublas").stdout
    assert "99.1" in ctk("doctor", "--cuda", "99.1", code=2).stderr


def test_a_command_that_only_looks_leaves_the_prefix_as_a_shell_has_it(ctk):
    write_project(ctk.folder, PROJECT.replace("nvcc", "cudart"))
    before = tree_of(ctk.fetch("--with", "cublas", cuda=None))
    # Its other checks depend on this machine's compiler.
    assert "files: passed" in ctk.start("doctor").communicate()[0]
    write_project(ctk.folder, PROJECT.replace("nvcc", "cudart") + "slim = true\n")
    assert "is not fetched yet" in ctk("doctor").stdout
    assert tree_of(ctk.folder / ".cuda") == before


def test_provides_speaks_of_the_active_toolkit_of_the_same_release(ctk):
    write_project(ctk.folder, 'cuda = "12.9.1"\n')
    ctk.fetch(cuda=None)
    active = ctk.fetch("--with", "cublas", cuda=None)
    assert ctk.json("provides", "cublas_v2.h", MINICTK_ACTIVE_ROOT=active)["present"]
    assert not ctk.json("provides", "cublas_v2.h")["present"]


@linux_only
def test_a_subset_alone_is_no_request(ctk):
    assert ctk("provides", "cufft.h", MINICTK_LINK_ONLY=1).stdout == "cufft\n"
    root = ctk.fetch("--prefix", "p", "-c", "cudart")
    write_project(ctk.folder)
    assert ctk.json("env", "--prefix", "p", MINICTK_LINK_ONLY=1)["CUDA_PATH"] == str(root)


def test_init_locks_a_variables_platform_beside_this_machines(ctk):
    other = "linux-64" if PLATFORM == "win-64" else "win-64"
    ctk("init", MINICTK_PLATFORM=other)
    assert ctk.json("lock", "--locked")["platforms"].keys() == {PLATFORM, other}


def test_init_keeps_the_release_that_a_name_states(ctk, mirror):
    add_release(mirror, "12.9.0")
    ctk("init", "-c", "cuda-toolkit[nvcc,cublas]==12.9.0")
    assert f"-12.9.0-{PLATFORM}-" in ctk("key", "--locked").stdout
    assert "version" not in (ctk.folder / "minictk.toml").read_text()

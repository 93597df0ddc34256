"""A project from `init` on: its file, its one root, and what goes with that."""

import json
import subprocess

import pytest
from harness.archives import TOOLKIT
from harness.program import BINARY, linux_only, native_only, tool


@pytest.fixture
def file(ctk):
    (ctk.folder / "a.cu").write_text("#include <nvrtc.h>\n")
    ctk("init")
    return ctk.folder / "minictk.toml"


def locked(ctk):
    (selection,) = json.loads((ctk.folder / "minictk.lock").read_text())["platforms"].values()
    return {component["name"] for component in selection["components"]}


def test_init_writes_the_file_and_the_lock_once(ctk, file):
    text = file.read_text()
    assert {'cuda = "12.9"', '  "nvrtc",  # a.cu:1', 'prefix = ".cuda"'} <= set(text.splitlines())
    assert locked(ctk) == {"cuda_nvcc", "cuda_nvrtc", "cuda_cudart", "cuda_cccl"}
    assert "already exists" in ctk("init", code=2).stderr
    assert file.read_text() == text


def test_add_and_remove_keep_the_root_and_undo_each_other(ctk, file):
    before, header = file.read_bytes(), ctk.folder / ".cuda/include/cublas_v2.h"
    ctk("add", "cublas", "nvjitlink")
    assert header.exists()
    assert {"libcublas", "libnvjitlink"} <= locked(ctk)
    assert ctk.fetch("--locked", cuda=None) == ctk.folder / ".cuda"
    ctk("remove", "libcublas-dev,nvjitlink")
    assert not header.exists()
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("add cublas cublsa", "did you mean"),
        ("remove cublas", "does not name"),
        ("add ncu", "nsight_compute"),
        ("remove nvcc nvrtc", "last"),
    ],
)
def test_a_wrong_name_changes_nothing(ctk, file, command, cause):
    before = file.read_bytes(), locked(ctk)
    assert cause in ctk(*command.split(), code=2).stderr
    assert (file.read_bytes(), locked(ctk)) == before


def test_add_needs_a_project(ctk):
    assert "minictk init" in ctk("add", "cublas", code=2).stderr


@linux_only
@native_only
def test_the_root_follows_the_file_and_costs_nothing_when_it_does(ctk, server, file):
    ctk("env")
    file.write_text(file.read_text().replace('"nvrtc"', '"cublas"'))
    (ctk.folder / "below").mkdir()
    ctk("run", "test", "-f", "../.cuda/include/cublas_v2.h", cwd=ctk.folder / "below")
    ctk("lock")
    server.requests.clear()
    records = (ctk.folder / ".cuda/.minictk").stat().st_mtime_ns
    assert ctk("run", "true").stderr == ""
    assert server.requests == []
    assert (ctk.folder / ".cuda/.minictk").stat().st_mtime_ns == records
    assert ".cuda" not in ctk.shell("git init -q; git status --short")


@linux_only
def test_run_warns_of_a_prefix_that_is_not_the_projects(ctk, file):
    ctk.fetch("--prefix", "same")
    assert ctk("run", "--prefix", "same", "true").stderr == ""
    ctk("add", "cublas")
    assert "asks for something else" in ctk("run", "--prefix", "same", "true").stderr


@linux_only
@pytest.mark.parametrize(
    ("entry", "is_stale"),
    [
        ("CMAKE_CUDA_COMPILER:FILEPATH=ROOT/bin/nvcc", False),
        ("CMAKE_CUDA_COMPILER:FILEPATH=/usr/bin/clang++", False),
        ("CUDAToolkit_BIN_DIR:PATH=/opt/other/bin", True),
        ("FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit:INTERNAL=[ROOT/include][v12.9.86()]", False),
        ("FIND_PACKAGE_MESSAGE_DETAILS_CUDAToolkit:INTERNAL=[ROOT/include][v12.4.131()]", True),
    ],
)
def test_a_cmake_folder_of_another_toolkit_gets_a_warning(ctk, file, entry, is_stale):
    (ctk.folder / "out").mkdir()
    (ctk.folder / "out/CMakeCache.txt").write_text(entry.replace("ROOT", f"{ctk.folder}/.cuda"))
    assert ("--fresh" in ctk("run", "true").stderr) == is_stale
    assert ("--fresh" in ctk.start("doctor").communicate()[0]) == is_stale
    assert "--fresh" not in ctk("run", "make", "-C", "elsewhere", code=2).stderr


def test_an_upgrade_lists_old_and_new_and_can_be_tried(ctk, mirror, file):
    for name, files in TOOLKIT.items():
        mirror.add(name, files | {"new": b""}, "12.9.2")
    lock = file.with_name("minictk.lock")
    before = lock.read_bytes()
    tried = ctk("lock", "--upgrade", "--dry-run").stdout
    assert ["cuda_nvcc", "12.9.1", "12.9.2"] in [line.split()[1:] for line in tried.splitlines()]
    assert lock.read_bytes() == before
    assert ctk("lock", "--upgrade").stdout == tried
    assert ctk("lock", "--upgrade").stdout == ""


@linux_only
def test_unset_undoes_env(ctk, file):
    ctk.env |= {"LDFLAGS": "-s", "LD_LIBRARY_PATH": "/mine"}
    exports = ctk("env", "--link-only").stdout
    active = dict(line.split("=", 1) for line in ctk.shell(f"{exports} env").splitlines())
    unset = ctk("env", "--unset", **active).stdout
    assert sorted(ctk.shell(f"{exports}{unset} env").split()) == sorted(ctk.shell("env").split())


@linux_only
@native_only
def test_direnv_enters_and_leaves_the_project(ctk, file):
    (ctk.folder / "minictk").symlink_to(BINARY)
    (ctk.folder / ".envrc").write_text(
        'watch_file minictk.toml minictk.lock\neval "$(minictk env)"\n'
    )
    direnv = tool("direnv")
    step = f'eval "$({direnv} export bash)"; echo "${{CUDA_PATH-none}}"'
    script = f"PATH=$PWD:$PATH; {direnv} allow; {step}; cd /; {step}"
    result = subprocess.check_output(
        ["bash", "-ec", script], env=ctk.env, cwd=ctk.folder, text=True
    )
    assert result.split() == [f"{ctk.folder}/.cuda", "none"]

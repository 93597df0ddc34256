"""With nothing named and no project file, every command detects."""

import pytest
from harness.binaries import add_loadable_libraries, elf, put
from harness.machine import torch
from harness.program import linux_only, native_only
from harness.projects import add_release


@pytest.fixture
def project(ctk, mirror):
    mirror.add("libcusparse", {"include/cusparse.h": b"header"})
    (ctk.folder / "p").mkdir()
    (ctk.folder / "p/a.cu").write_text("#include <cublas_v2.h>\n")
    return ctk.folder / "p"


def test_it_is_the_toolkit_of_detect(ctk, project):
    said = ctk("key", cwd=project)
    assert said.stdout == ctk("key", "--detect", cwd=project).stdout
    assert "no release was named" in said.stderr
    assert "libcublas" in ctk.plan(cwd=project)


def test_with_amends_it_and_a_release_or_a_list_stays_exact(ctk, project):
    assert {"libcublas", "libcusparse"} <= set(ctk.plan("--with", "cusparse", cwd=project))
    assert "libcublas" not in ctk.plan("--cuda", "12.9.1", cwd=project)
    assert "--detect" in ctk("key", "-c", "nvcc", cwd=project, code=2).stderr
    (project / "minictk.toml").write_text("")
    assert "no CUDA release" in ctk("key", cwd=project, code=2).stderr


@linux_only
def test_a_home_folder_is_not_crawled(ctk, project):
    (project / "deep").mkdir()
    (project / "deep/b.cu").write_text("#include <cusparse.h>\n")
    assert "libcusparse" in ctk.plan(cwd=project)
    at_home = ctk.plan(cwd=project, HOME=str(project))
    assert "libcublas" in at_home
    assert "libcusparse" not in at_home


@native_only
def test_the_commands_own_program_gives_libraries_and_the_major(ctk, mirror):
    add_loadable_libraries(mirror)
    put(ctk.folder / "p/app", elf(needs=("libcublas.so.12",)))
    said = ctk("run", "--", "./app", cwd=ctk.folder / "p").stderr
    assert "taking CUDA 12, which app needs" in said


@native_only
def test_python_gets_what_its_environment_loads_and_a_build_does_not(ctk, mirror):
    add_loadable_libraries(mirror)
    add_release(mirror, "13.0.2")
    ctk.shell("mkdir p; python3 -m venv --without-pip p/.venv")
    (site,) = ctk.folder.glob("p/.venv/lib/python*/site-packages")
    put(site / "engine/libengine.so", elf("libengine.so", strings=("libcublas.so.12",)))
    said = ctk("run", "--", "make", "--version", cwd=ctk.folder / "p").stderr
    assert "cublas" not in said
    load = 'import ctypes; ctypes.CDLL("libcublas.so.12")'
    ctk("run", "--", ".venv/bin/python", "-c", load, cwd=ctk.folder / "p")


@native_only
def test_python_gets_the_release_of_its_torch(ctk, mirror, project):
    add_release(mirror, "12.4.1")
    torch(ctk, "12.4")
    (ctk.folder / "venv/pyvenv.cfg").touch()
    put(ctk.folder / "venv/bin/python", b"#!/bin/sh\n")
    said = ctk("run", "--", ctk.folder / "venv/bin/python", "-c", "", cwd=project).stderr
    assert "taking CUDA 12.4, which torch 2.8.0 is built for" in said


@linux_only
def test_the_toolkit_in_use_comes_before_detection(ctk, mirror, project):
    add_release(mirror, "12.4.1")
    ctk("run", "--cuda", "12.4", "--", "true", cwd=project)
    said = ctk("list", "components", cwd=project)
    assert "12.4" in said.stdout + said.stderr
    assert "detected" not in said.stderr


@native_only
@pytest.mark.parametrize(
    "command",
    [
        ("--", "sh", "-c", "cd build && ./app"),
        ("--", "stdbuf", "-oL", "build/app"),
        ("--cuda", "12.9", "--detect", "--", "build/app"),
    ],
)
def test_the_program_is_found_however_it_is_started(ctk, mirror, command):
    add_loadable_libraries(mirror)
    put(ctk.folder / "p/build/app", elf(needs=("libcublas.so.12",)))
    said = ctk("run", "--slim", *command, cwd=ctk.folder / "p").stderr
    assert "cublas (app)" in said


@native_only
def test_a_python_script_is_only_told_of_a_product_that_cannot_arrive(ctk, mirror):
    add_loadable_libraries(mirror)
    ctk.shell("mkdir p; python3 -m venv --without-pip p/.venv")
    (site,) = ctk.folder.glob("p/.venv/lib/python*/site-packages")
    put(
        site / "e/libe.so",
        elf("libe.so", strings=("libcublas.so.12",), needs=("libcutensor.so.2",)),
    )
    put(ctk.folder / "p/t.py", b"#!/usr/bin/env python3\n")
    said = ctk("run", "--", "./t.py", cwd=ctk.folder / "p").stderr
    assert "libcublas" not in said
    assert "add it with --with cutensor" in said

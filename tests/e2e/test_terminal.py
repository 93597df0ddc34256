"""What a person sees: on a terminal, in the help, and from a warm `run`."""

import os
import re
import subprocess

import pytest
from harness.program import BINARY, linux_only, native_only

DETECT = ("run", "--cuda", "12.9.1", "--detect", "--")


def on_terminal(ctk, *arguments, **env):
    ours, theirs = os.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen([BINARY, *arguments], env=ctk.env | env, cwd=ctk.folder, **streams):
        os.close(theirs)
        try:
            while piece := os.read(ours, 4096):
                shown += piece
        except OSError:
            os.close(ours)
    return shown.decode()


@pytest.fixture
def project(ctk):
    folder = ctk.folder / "project"
    (folder / "build").mkdir(parents=True)
    (folder / "CMakeLists.txt").write_text("project(a CUDA)\n")
    (folder / "a.cu").write_text("#include <cublas_v2.h>\n")
    return folder


def test_a_fetch_closes_with_what_is_ready_the_bytes_and_the_time(ctk):
    fetch = ("fetch", "--no-self-test", "--cuda", "12.9.1")
    ready = r"(?m)^ready: CUDA 12.9.1 for \S+; {} downloaded, [\d.]+ s$"
    cold = ctk(*fetch).stderr
    planned = re.search(r"components, (.*)", cold)[1]
    assert re.search(ready.format(planned), cold)
    assert re.search(ready.format("nothing"), ctk(*fetch).stderr)
    assert ctk(*fetch, "-q").stderr == ""


@linux_only
@native_only
def test_a_warm_run_is_silent_until_there_is_news(ctk, project):
    cold = ctk(*DETECT, "true", cwd=project).stderr
    assert "detected" in cold
    assert "ready: " in cold
    assert ctk(*DETECT, "true", cwd=project).stderr == ""
    (project / "a.cu").write_text("\n\n#include <cublas_v2.h>\n")
    assert ctk(*DETECT, "true", cwd=project).stderr == ""
    assert "detected" in ctk("-v", *DETECT, "true", cwd=project).stderr
    (project / "b.cu").write_text("#include <NvInfer.h>\n")
    assert "TensorRT" in ctk(*DETECT, "true", cwd=project).stderr


@linux_only
def test_plain_doctor_examines_the_toolkit_of_the_last_run(ctk, project):
    def doctor(*options, cwd=project):
        output, _ = ctk.start("doctor", *options, cwd=cwd).communicate()
        return output

    assert "is not fetched yet" in doctor()
    root = ctk(*DETECT, "printenv", "CUDA_HOME", cwd=project / "build").stdout.strip()
    for folder in (project, project / "build"):
        assert root in doctor(cwd=folder)
        assert "is not on PATH" not in doctor(cwd=folder)
    assert "is not on PATH" not in doctor("--cuda", "12.9.1", "--detect")
    ctk.fetch()
    assert "is not on PATH" in doctor("--cuda", "12.9.1")
    ctk("cache", "clean")
    assert "is not fetched yet" in doctor()


@linux_only
@native_only
def test_doctor_marks_its_checks_on_a_terminal_and_gives_each_fix_once(ctk):
    ctk.fetch()
    shown = on_terminal(ctk, "doctor", "--cuda", "12.9.1", CUDA_HOME="/elsewhere")
    assert "\x1b[32m✓ files" in shown
    assert "\x1b[31m✗ variables" in shown
    assert shown.count("minictk env --cuda 12.9.1") == 1
    assert "[32m" not in on_terminal(ctk, "doctor", "--cuda", "12.9.1", NO_COLOR="1")


@linux_only
@native_only
def test_a_slow_self_test_gives_a_sign_of_life(ctk, mirror):
    mirror.add("cuda_nvcc", {"bin/nvcc": b"#!/bin/sh\nsleep 0.5; exit 1\n"})
    assert "testing the toolkit" in on_terminal(ctk, "fetch", "--cuda", "12.9.1")


def test_a_bare_minictk_shows_the_help_and_still_fails(ctk):
    shown = ctk(code=2)
    lines = shown.stderr.splitlines()
    assert not shown.stdout
    assert len(lines) <= 30
    assert next(line for line in lines if line.startswith("  ")).split()[0] == "run"
    assert "--cache-dir" not in shown.stderr
    assert "--cache-dir" in ctk("--help").stdout


@pytest.mark.parametrize(
    ("words", "ours"),
    [
        ("install cuda==12.9", "minictk fetch"),
        ("--cache-dir sync -q upgrade --all", "minictk lock --upgrade"),
        ("sync", "minictk fetch"),
        ("fetch 12.9", "--cuda 12.9"),
        ("fetch cublas", "--with cublas"),
    ],
)
def test_another_tools_command_is_pointed_to_ours(ctk, words, ours):
    assert ours in ctk(*words.split(), code=2).stderr


@linux_only
def test_provides_knows_the_toolkit_of_the_last_run(ctk, project):
    assert "add it with" in ctk("provides", "cublas_v2.h", cwd=project).stderr
    ctk(*DETECT, "true", cwd=project)
    assert "is there already" in ctk("provides", "cublas_v2.h", cwd=project).stderr


@linux_only
def test_doctor_examines_the_subset_that_the_projects_last_run_used(ctk):
    ctk("init", "--cuda", "12.9.1", "--with", "cublas")
    ctk("run", "--link-only", "--", "true")
    output, said = ctk.start("doctor").communicate()
    assert "not fetched yet" not in output
    assert "link-only" in said


@linux_only
def test_plain_test_takes_the_toolkit_of_the_last_run(ctk, project):
    ctk(*DETECT, "true", cwd=project)
    output, said = ctk.start("test", cwd=project).communicate()
    assert "vector-add-build" in output
    assert "toolkit of the last `minictk run`" in said

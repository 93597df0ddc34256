"""A request is met, or the command fails."""

import json

import pytest
from harness.program import linux_only
from harness.projects import add_release, write_project


def test_a_lock_that_is_named_must_be_there(ctk):
    assert "there is no" in ctk.refuses(2, "--lock-file", "typo.lock")
    ctk("lock", "--cuda", "12.9", "--lock-file", "typo.lock")
    ctk.fetch("--lock-file", "typo.lock")


@linux_only
def test_fetch_needs_the_projects_program_or_its_lock(ctk):
    write_project(ctk.folder, 'for = ["app"]\n')
    assert "nor a lock" in ctk.refuses(2)
    ctk("run", "--cuda", "12.9", "true")


def test_nothing_is_pinned_or_fetched_without_a_vital_dependency(ctk, mirror):
    mirror.add("libcusolver", {"include/cusolverDn.h": b""})
    choice = ("--cuda", "12.9", "-c", "cusolver")
    for command in (["lock"], ["lock", "--skip-missing"], ["fetch"]):
        assert "cannot work without cusparse" in ctk(*command, *choice, code=2).stderr
    ctk("lock", *choice, "--without", "cusparse")

    file = ctk.folder / "minictk.lock"
    lock = json.loads(file.read_text())
    del lock["request"]["without"]
    next(iter(lock["platforms"].values()))["absent"] = ["cusparse"]
    file.write_text(json.dumps(lock))
    assert "lock --upgrade" in ctk.refuses(2, "--locked", cuda=None)
    mirror.add("libcusparse", {"include/cusparse.h": b""})
    ctk("lock", "--upgrade")
    assert (ctk.fetch("--locked", cuda=None) / "include/cusparse.h").exists()


@pytest.mark.parametrize(
    "words",
    [
        "run --cuda 12.9 -- TOKEN=SECRET make",
        "run --cuda 12.9 -- absent\t--token\tSECRET",
        "run --cuda 12.9 --mirror absent -- env TOKEN=SECRET",
        "run --cuda 12.9 --typo -- SECRET SECRET",
        "run --typo --cuda -- SECRET",
        "run --cuda= --typo=1 -- --SECRET",
        "fetch --typo -- SECRET",
        "fetch -- --SECRET",
        "rnu --cuda 12.9 -- SECRET",
        "-- SECRET",
    ],
)
def test_no_message_repeats_the_command(ctk, words):
    process = ctk.start("-v", *words.split(" "))
    assert "SECRET" not in "".join(process.communicate())
    assert process.returncode != 0


def test_what_a_lock_calls_a_file_is_believed_for_that_lock_alone(ctk, mirror):
    add_release(mirror, "12.4.1")
    clone = write_project(ctk.folder / "clone", 'components = ["nvcc"]\n').parent
    ctk("lock", "--cuda", "12.4.1", cwd=clone)
    ctk.fetch(cuda=None, cwd=clone)
    lock = clone / "minictk.lock"
    text = lock.read_text()
    lock.write_text(text.replace('"12.4.1"', '"12.9.1"'))
    assert "contradicts itself" in ctk.refuses(2, cuda=None, cwd=clone)
    lock.write_text(text.replace("12.4.1", "12.9.1"))
    assert b"12.4.1" in (ctk.fetch(cuda=None, cwd=clone) / "include/cuda.h").read_bytes()
    assert b"12.4.1" not in (ctk.fetch("-c", "nvcc") / "include/cuda.h").read_bytes()

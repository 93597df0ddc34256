"""Follows each guide: writes its files, runs its commands in one shell, and compares the output."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness.program import BINARY, DEV_CACHE, REPO, tool

GUIDES = REPO / "docs/guides"
END = "-- end of the command --"
WITH_MAKE = ["other-project", "own-project", "ci", "docker", "cluster"]
WITH_UV = ["prebuilt", "pytorch"]


def files_in(guide):
    """A block that begins with a comment such as `# setup.py` is that file."""
    return dict(re.findall(r"(?ms)^```\w+\n(?:#|//) (\w+\.\w+)\n(.*?)^```", guide))


def commands_in(guide):
    sessions = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", guide))
    steps = [step.splitlines() for step in re.split(r"(?m)^\$ ", sessions)[1:]]
    return [(lines[0], [line for line in lines[1:] if line != "..."]) for lines in steps]


def without_figures(line):
    """Sizes, times, versions and digests differ from run to run."""
    line = re.sub(r"[0-9a-f]{8,}|\d+(\.\d+)*( [kMG]?B)?", "N", line)
    return " ".join(line.split())


def follow(ctk, name):
    guide = (GUIDES / f"{name}.md").read_text()
    shutil.copytree(REPO / "examples", ctk.folder / "examples")
    for file, text in files_in(guide).items():
        (ctk.folder / "project").mkdir(exist_ok=True)
        (ctk.folder / "project" / file).write_text(text)
    (ctk.folder / "bin").mkdir()
    (ctk.folder / "bin/minictk").symlink_to(BINARY)
    ctk.env["PATH"] = f"{ctk.folder}/bin:{ctk.env['PATH']}"
    ctk.env["MINICTK_CACHE_DIR"] = str(ctk.folder / "cache")

    commands = commands_in(guide)
    script = ["exec 2>&1", *(["cd project"] if files_in(guide) else [])]
    script += [f"{command}\necho {END}" for command, _ in commands]
    outputs = ctk.shell("\n".join(script)).split(END)[:-1]
    assert commands
    for (command, shown), output in zip(commands, outputs, strict=True):
        printed = map(without_figures, output.splitlines())
        # Each search goes on where the last one ended, so the order counts.
        for line in shown:
            assert without_figures(line) in printed, f"$ {command}\nlacks {line!r}:\n{output}"
    shutil.rmtree(ctk.folder)


def test_every_guide_is_followed():
    names = {path.stem for path in GUIDES.iterdir()}
    assert names == {*WITH_MAKE, *WITH_UV, "restricted"}


@pytest.mark.parametrize("name", WITH_MAKE)
def test_a_guide(conda, name):
    follow(conda, name)


def test_the_guide_for_a_restricted_machine(conda, firewall):
    del conda.env["MINICTK_SOURCE"]
    conda.env |= firewall
    follow(conda, "restricted")


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_UV)
def test_a_guide_that_installs_wheels(conda, name):
    conda.env |= {key: value for key, value in os.environ.items() if key.startswith("UV_")}
    conda.env["UV_CACHE_DIR"] = str(DEV_CACHE / "uv")
    conda.env["UV_PYTHON_DOWNLOADS"] = "never"
    conda.env["PATH"] += f":{Path(tool('uv')).parent}"
    follow(conda, name)

"""What each release printed, which programs written against it rely on.

A snapshot is recorded once, by running this file with MINICTK_TEST_RECORD=NAME and that release's
MINICTK_TEST_BINARY. A later release may add options, variables and JSON members, and nothing else.
New steps go at the end, because each step sees what the steps before it left behind.
"""

import json
import os
import re
import shlex
import zipfile
from pathlib import Path

import pytest
from harness.archives import TOOLKIT, Mirror, members_of, zipped
from harness.program import Program, linux_only, native_only

SNAPSHOTS = Path(__file__).with_name("snapshots")
COMMANDS = (
    "fetch|env|run|test|doctor|list|list releases|list components|provides|key|lock|pack|restore|"
    "mirror|cache|cache dir|cache list|cache verify|cache prune|cache clean|completions|man"
).split("|")
ADDED = re.compile(r" LIBRARY_PATH=.*(?= MINICTK_ACTIVE_ROOT=)")
# Otherwise the exports would depend on the CUDA that this machine has.
ANY_MACHINE = {"MINICTK_PLATFORM": "linux-64", "MINICTK_ALLOW_MISMATCH": "1"}
# The changelog has their upgrade steps.
CHANGED = {
    "detect: key --cuda 12.9 --detect --json",
    "detect: fetch --cuda 12.9 --detect --dry-run --json",
}
UNPROMISED = {"MINICTK_ACTIVE_DEFAULTS"}
FORMATS = "sh fish powershell cmd json dotenv dockerfile cibuildwheel".split()
FETCH = "fetch --no-self-test --cuda 12.9"
COMMAND_LINES = [
    "--help",
    *(f"{command} --help" for command in COMMANDS),
    "list releases",
    "list releases cudnn --json",
    "list components --cuda 12.9",
    "list components --cuda 12.9 --json",
    "provides cublas_v2.h",
    "provides --cuda 12.9 --json -- -lnvrtc",
    "key --cuda 12.9",
    "key --cuda latest --json",
    "key --cuda 12.9 --slim",
    "key --cuda 12.9 --no-patch-glibc",
    "key --cuda 12.9 --platform win-64",
    "key --cuda 12.9 --target linux-aarch64",
    "key --cuda 12.9 -c cublas --no-deps",
    "key --cuda 12.9 --with cudnn,cufft --skip-missing",
    f"{FETCH} --dry-run --with cudnn",
    f"{FETCH} --dry-run --json --target linux-aarch64",
    FETCH,
    f"{FETCH} --json --with cublas",
    f"{FETCH} --prefix p -c nvrtc --slim",
    f"{FETCH} --prefix p -c nvcc --slim --extend --json",
    "key --prefix p",
    *(f"env --cuda 12.9 --format {form}" for form in FORMATS),
    "env --prefix p --no-ld-library-path --json",
    "run --cuda 12.9 -- nvcc",
    "test --cuda 12.9 -c nvrtc --json",
    "pack --cuda 12.9",
    "pack --prefix p -o b.tar.zst --json",
    "restore b.tar.zst",
    "restore b.tar.zst --prefix q --json",
    "mirror out --cuda 12.9 --json",
    "cache dir --json",
    "cache verify --json",
    "cache prune",
    "cache prune --json",
    "fetch -c nvcc",
    "fetch --cuda 12.7",
    "fetch --cuda 12.9 --bogus",
    "fetch --cuda 12.9 -c cufft",
    "fetch --cuda 12.9 --locked",
    "fetch --cuda 12.9 -c broken",
    "fetch --cuda 12.9 --cache-dir b.tar.zst",
    "env --prefix p --with cublas",
    "restore absent",
    "test --cuda 12.9 -c nvrtc --require-gpu",
    "run --cuda 12.7 -- true",
    "run --cuda 12.9 -- absent",
    "lock --cuda 12.9 -c nvrtc --platforms linux-64,win-64",
    "key --locked",
    "key --locked --platform win-64",
    "key --with cccl",
    "key --with cccl --locked",
]

LINK_ONLY = "--cuda 12.9 --with cublas --link-only"
SHELLS = "sh fish powershell cmd json".split()
GITHUB = "GITHUB_ENV=github.env GITHUB_PATH=github.path GITHUB_OUTPUT=github.output"
ACTIVE = "MINICTK_ACTIVE_ROOT=/cuda CUDA_PATH=/cuda CUDA_HOME=/cuda PATH=/cuda/bin:/usr/bin:/bin"
# "FOLDER: [NAME=VALUE...] ARGUMENT...", or "FOLDER: cat FILE". Each folder has a cache of its own.
STEPS = [
    *(f"help: {command} --help" for command in ("init", "add", "remove", "cache remove")),
    "project: add nvrtc",
    "project: init --cuda 12.9 --json",
    "project: cat minictk.toml",
    "project: cat minictk.lock",
    "project: add nvrtc",
    "project: add cudnn --json",
    "project: cat minictk.toml",
    "project: cat minictk.lock",
    "project: add bogus",
    "project: remove cudnn --json",
    "project: remove cublas",
    "project: cat minictk.toml",
    "project: cat minictk.lock",
    "project: lock --json",
    "project: key --locked --json",
    "project: key --locked --link-only",
    "project: env --locked --json",
    "project: run --locked -- nvcc",
    "named: init --cuda 12.9.1 -c nvcc,nvrtc --platforms linux-64,win-64",
    "named: cat minictk.toml",
    "named: cat minictk.lock",
    "lock: lock --cuda 12.9 -c nvrtc,cudnn --json",
    "lock: cat minictk.lock",
    "lock: lock --upgrade --dry-run --json",
    "lock: lock --cuda 12.9 -c nvrtc,cublas --upgrade --dry-run --json",
    "slim-lock: lock --cuda 12.9 -c nvrtc --slim --json",
    "slim-lock: key --locked --slim",
    "link-only-lock: lock --cuda 12.9 -c cublas --link-only --json",
    "link-only-lock: cat minictk.lock",
    "link-only-lock: key --locked --link-only",
    f"link-only: key {LINK_ONLY} --json",
    f"link-only: key {LINK_ONLY} --platform win-64",
    f"link-only: key {LINK_ONLY} --target linux-aarch64",
    "link-only: MINICTK_LINK_ONLY=1 key --cuda 12.9 --with cublas",
    f"link-only: fetch {LINK_ONLY} --dry-run",
    f"link-only: fetch {LINK_ONLY} --dry-run --json",
    f"link-only: fetch {LINK_ONLY} --no-self-test --json",
    *(f"link-only: env {LINK_ONLY} --format {form}" for form in FORMATS),
    f"link-only: LDFLAGS=-s LIBRARY_PATH=/mine env {LINK_ONLY} --json",
    f"link-only: {GITHUB} env {LINK_ONLY} --format github",
    *(f"link-only: cat github.{name}" for name in ("env", "path", "output")),
    *(f"full: env --cuda 12.9 --format {form}" for form in FORMATS),
    "full: env --cuda 12.9 --stubs --json",
    *(f"unset: {ACTIVE} env --unset --format {form}" for form in SHELLS),
    "unset: env --unset --json",
    "unset: env --unset --format dockerfile",
    f"cache: {FETCH} -c nvrtc",
    "cache: cache list --json",
    "cache: cache remove 12.9 --json",
    f"cache: {FETCH} -c cublas --link-only",
    "cache: cache list --json",
    "cache: cache remove 12.9.1 --json",
    "cache: cache list --json",
    "detect: key --cuda 12.9 --detect --json",
    "detect: fetch --cuda 12.9 --detect --dry-run --json",
    "provides: provides -- cublas_v2.h -lnvrtc CUDA::cufft nvcc",
    "provides: provides --json -- cublas_v2.h -lnvrtc CUDA::cufft nvcc",
    "provides: provides --json cublas_v2.h bogus.h",
    "run-only: key --cuda 12.9 -c cublas --run-only --json",
    f"run-only: {FETCH} -c cublas --run-only --json",
    "run-only: env --cuda 12.9 -c cublas --run-only --json",
    "run-only: key --cuda 12.9 --for absent",
    "without: key --cuda 12.9 --without nvrtc --json",
    "arch: env --cuda 12.9 --arch 80,90a --compiler system --json",
    "arch: env --cuda 12.9 --arch 30",
    "conda: fetch --cuda 12.9 --source conda --offline",
]


def stable_mirror(folder):
    """Nothing is compressed, so the digests do not depend on a library's version."""

    def stored(files):
        return zipped(members_of(files), zipfile.ZIP_STORED)

    mirror = Mirror(folder)
    for name, files in TOOLKIT.items():
        mirror.add(name, stored(files))
    mirror.add("cudnn", stored({"include/cudnn.h": b""}), "9.1.0", "cudnn", "cuda12")
    mirror.add("broken", stored({"a": b""}), sha256="0" * 64)
    return mirror


def understood(command, output):
    if command.endswith("--help"):
        # The layout is CLI11's, and differs between its versions.
        options = re.findall(r"(?<![\w`-])--?[a-zA-Z][a-z-]*|MINICTK_\w+", output)
        return dict.fromkeys(sorted(options), True)
    if command.startswith("list components") and not output.startswith("{"):
        # Columns may be added at the end.
        end = output.find("PRESENT")
        return [line[:end].strip() if end > 0 else line for line in output.splitlines()]
    if command.startswith("env") and not output.startswith("{"):
        # Variables may be added. cibuildwheel's are all on one line.
        return re.sub(
            r"(?m)^.*\b(((CUDA_)?LIBRARY|C_INCLUDE|CPLUS_INCLUDE)_PATH|XLA_FLAGS)\b.*\n",
            "",
            ADDED.sub("", output),
        ).splitlines()
    return json.loads(output) if output.startswith("{") else output.splitlines()


def understood_step(command, output):
    """Like `understood`, but it pins every export, and no clock or size of minictk's own files."""
    if command.endswith("--help"):
        return understood(command, output)
    if output.startswith("{"):
        result = json.loads(output)
        if command.startswith("cache"):
            result.pop("store_bytes", None)
            result.pop("freed_bytes", None)
            for toolkit in result.get("toolkits", []):
                del toolkit["last_use"], toolkit["size"]
        return result
    if command.startswith("env") or command == "cat github.env":
        # As a set, so that variables may be added. cibuildwheel's are all on one line.
        separator = r'(?<=") (?=\w+=)|\n' if "cibuildwheel" in command else r"\n"
        return dict.fromkeys(filter(None, re.split(separator, output)), True)
    return output.splitlines()


def take_step(home, step):
    name, line = step.split(": ", 1)
    folder = home / name
    folder.mkdir(exist_ok=True)
    (folder / "a.cu").write_text("#include <cublas_v2.h>\n")
    words = shlex.split(line)
    variables = dict(ANY_MACHINE)
    while "=" in words[0]:
        variable, value = words.pop(0).split("=", 1)
        variables[variable] = value
    if words[0] == "cat":
        status, output = 0, (folder / words[1]).read_text()
    else:
        process = Program(folder, home / "mirror").start(*words, **variables)
        output, _ = process.communicate()
        status = process.returncode
    output = output.replace(str(home), "/home")
    return {"exit": status, "stdout": understood_step(" ".join(words), output)}


def limited_to(released, now):
    if isinstance(released, dict) and isinstance(now, dict):
        # How an activation is undone is for minictk alone to read.
        promised = {key: value for key, value in released.items() if key not in UNPROMISED}
        return {key: limited_to(value, now.get(key)) for key, value in promised.items()}
    if isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        return list(map(limited_to, released, now))
    return now


@pytest.fixture(scope="module")
def transcript(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transcript")
    ctk = Program(folder, stable_mirror(folder / "mirror"))
    results = {}
    for command in COMMAND_LINES:
        process = ctk.start(*shlex.split(command), **ANY_MACHINE)
        output = process.communicate()[0].replace(str(folder), "/home")
        results[command] = {"exit": process.returncode, "stdout": understood(command, output)}
    # Away from the lock that the command lines wrote, which a folder below it would find.
    home = tmp_path_factory.mktemp("steps")
    stable_mirror(home / "mirror")
    for number, step in enumerate(STEPS, 1):
        results[f"{number}. {step}"] = take_step(home, step)
    if name := os.environ.get("MINICTK_TEST_RECORD"):
        lines = [f"{json.dumps(command)}: {json.dumps(said)}" for command, said in results.items()]
        (SNAPSHOTS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return results


@linux_only
@native_only
def test_every_release_is_answered_as_it_answered(transcript):
    snapshots = list(SNAPSHOTS.glob("*.json"))
    assert snapshots
    for snapshot in snapshots:
        for command, released in json.loads(snapshot.read_text()).items():
            if command.partition(". ")[2] in CHANGED:
                continue
            promised = limited_to(released, released)
            assert limited_to(released, transcript[command]) == promised, command

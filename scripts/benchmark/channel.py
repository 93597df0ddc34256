"""A copy of conda-forge in the dev cache: its whole index, and the packages that the jobs need."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from standin.catalogue import MATHS_13, SETS
from standin.table import packages_of

from .shards import write_shards

FOLDER = "conda-channel"
MATHS = {
    "12.9.1": {
        "libcublas": "12.9.1.4",
        "libcusparse": "12.5.10.65",
        "libcusolver": "11.7.5.82",
        "libcurand": "10.3.10.19",
    },
    "13.0.2": {name: version for name, (version, _) in MATHS_13.items()},
}
ON_DEMAND = ("12.9.1", "13.2.0")
COMPILER = ("cuda_nvcc", "cuda_crt", "libnvvm", "cuda_cudart", "cuda_cccl")
SUBDIRS = ("linux-64", "noarch")
ZSTD_LEVEL = 16


def default_set(release: str) -> list[str]:
    return [f"{name}={part.version}" for part in SETS[release] for name in part.conda]


def hand_made_list(release: str) -> list[str]:
    """The least that builds the real job: the compiler, and the libraries' headers and stubs."""
    versions = {part.component: part.version for part in SETS[release]}
    wanted = {name: versions.get(name, versions["cuda_nvcc"]) for name in COMPILER} | MATHS[release]
    return [
        f"{package}={version}"
        for name, version in wanted.items()
        for package in packages_of(name, "link-only")
    ]


def usual_list(release: str) -> list[str]:
    """What a user of conda would type."""
    return [f"{name}={release.rpartition('.')[0]}" for name in ("cuda-nvcc", "cuda-libraries-dev")]


def ask_micromamba(root: Path, *arguments: str) -> Any:
    options = ["--json", "--root-prefix", str(root), "--override-channels", "-c", "conda-forge"]
    variables = os.environ | {
        "CONDA_PKGS_DIRS": str(root / "pkgs"),
        "MAMBA_USE_SHARDED_REPODATA": "false",
    }
    return json.loads(subprocess.check_output(["micromamba", *arguments, *options], env=variables))


def download(root: Path, specs: list[str]) -> list[dict[str, Any]]:
    """Returns the records of these packages and of their dependencies."""
    with tempfile.TemporaryDirectory() as scratch:
        # `create` would enter the folder in the user's list of environments.
        Path(scratch, "conda-meta").mkdir()
        report = ask_micromamba(root, "install", "-y", "--download-only", "-p", scratch, *specs)
    return list(report["actions"]["LINK"])


def index_read_by_micromamba(root: Path, subdir: str) -> bytes:
    states = [
        state
        for state in root.glob("pkgs/cache/*.state.json")
        if f"/{subdir}/repodata" in json.loads(state.read_text())["url"]
    ]
    newest = max(states, key=lambda state: state.stat().st_mtime)
    return newest.with_name(newest.name.replace(".state", "")).read_bytes()


def write_index(index: bytes, flat: Path, sharded: Path) -> None:
    # There are too many shards to start a program for each.
    library = ctypes.CDLL("libzstd.so.1")

    def zstd(data: bytes) -> bytes:
        frame = ctypes.create_string_buffer(len(data) * 2 + 100)
        sizes = ctypes.c_size_t(len(frame)), ctypes.c_size_t(len(data))
        size = library.ZSTD_compress(frame, sizes[0], data, sizes[1], ZSTD_LEVEL)
        return frame.raw[:size]

    flat.mkdir(parents=True)
    (flat / "repodata.json").write_bytes(index)
    (flat / "repodata.json.zst").write_bytes(zstd(index))
    shutil.copytree(flat, sharded, copy_function=os.link)
    write_shards(json.loads(index), sharded, zstd)


def link_packages(root: Path, records: list[dict[str, Any]], channel: Path) -> None:
    files = {file.name: file for file in (root / "pkgs").rglob("*.*")}
    for record in records:
        link = channel / record["subdir"] / record["fn"]
        if not link.exists():
            os.link(files[record["fn"]], link)


def build(dev_cache: Path) -> Path:
    """Its flat/ and sharded/ hold conda-forge/. They are made again only when the lists change."""
    folder, root = dev_cache / FOLDER, dev_cache / "conda"
    lists = [default_set("12.9.1"), *map(hand_made_list, MATHS)]
    stamp, recipe = folder / "recipe", json.dumps([*lists, ZSTD_LEVEL])
    if stamp.exists() and stamp.read_text() == recipe:
        return folder
    print("downloading the packages of the loopback channel", file=sys.stderr)
    records = [record for specs in lists for record in download(root, specs)]

    shutil.rmtree(folder, ignore_errors=True)
    flat, sharded = folder / "flat/conda-forge", folder / "sharded/conda-forge"
    for subdir in SUBDIRS:
        write_index(index_read_by_micromamba(root, subdir), flat / subdir, sharded / subdir)
    link_packages(root, records, flat)
    stamp.write_text(recipe)
    return folder


def extend(dev_cache: Path, lists: list[list[str]]) -> None:
    """Adds packages to the flat channel. A list of exact builds brings no dependencies."""
    root = dev_cache / "conda"
    for specs in lists:
        options = ["--no-deps"] if all(spec.count("=") == 2 for spec in specs) else []
        link_packages(
            root, download(root, options + specs), dev_cache / FOLDER / "flat/conda-forge"
        )

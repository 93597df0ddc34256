"""A small copy of conda-forge in the dev cache: real packages, with their real records."""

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
COMPILER = ("cuda_nvcc", "cuda_crt", "libnvvm", "cuda_cudart", "cuda_cccl")
# minictk learns from their records which releases there are. Nobody downloads them.
METAPACKAGES = ("cuda-toolkit", "cuda-compiler", "cuda-libraries", "cuda-libraries-dev")
# What a channel's index says of a package.
FIELDS = "name version build build_number depends constrains subdir size sha256 md5 timestamp"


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


def ask_micromamba(root: Path, *arguments: str) -> Any:
    options = ["--json", "--root-prefix", str(root), "--override-channels", "-c", "conda-forge"]
    variables = os.environ | {"CONDA_PKGS_DIRS": str(root / "pkgs")}
    return json.loads(subprocess.check_output(["micromamba", *arguments, *options], env=variables))


def download(root: Path, specs: list[str]) -> list[dict[str, Any]]:
    """Returns the records of these packages and of their dependencies."""
    with tempfile.TemporaryDirectory() as scratch:
        # `create` would enter the folder in the user's list of environments.
        Path(scratch, "conda-meta").mkdir()
        report = ask_micromamba(root, "install", "-y", "--download-only", "-p", scratch, *specs)
    return list(report["actions"]["LINK"])


def write_index(folder: Path, records: list[dict[str, Any]]) -> None:
    index: dict[str, Any] = {"info": {"subdir": folder.name}, "packages": {}, "packages.conda": {}}
    for record in records:
        if record["subdir"] == folder.name:
            section = "packages.conda" if record["fn"].endswith(".conda") else "packages"
            index[section][record["fn"]] = {key: record[key] for key in FIELDS.split()}
    (folder / "repodata.json").write_text(json.dumps(index))
    subprocess.run(["zstd", "-q", folder / "repodata.json"], check=True)


def build(dev_cache: Path) -> Path:
    """Returns the folder that holds conda-forge/. It is made again only when its lists change."""
    folder, root = dev_cache / FOLDER, dev_cache / "conda"
    lists = [default_set("12.9.1"), *map(hand_made_list, MATHS)]
    stamp, recipe = folder / "recipe", json.dumps([*lists, METAPACKAGES])
    if stamp.exists() and stamp.read_text() == recipe:
        return folder
    print("downloading the packages of the loopback channel", file=sys.stderr)
    packages = {record["fn"]: record for specs in lists for record in download(root, specs)}
    found = ask_micromamba(root, "search", *METAPACKAGES)["result"]["pkgs"]
    records = [*packages.values(), *(record for record in found if record["version"] in MATHS)]

    shutil.rmtree(folder, ignore_errors=True)
    for subdir in ("linux-64", "noarch"):
        (folder / "conda-forge" / subdir).mkdir(parents=True)
        write_index(folder / "conda-forge" / subdir, records)
    files = {file.name: file for file in (root / "pkgs").rglob("*") if file.name in packages}
    for name, record in packages.items():
        os.link(files[name], folder / "conda-forge" / record["subdir"] / name)
    stamp.write_text(recipe)
    return folder

"""Compresses a laid-out tree and enters it in the mirror's manifest."""

import hashlib
import json
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .catalogue import Archive

XZ_FLAGS = {"one-block": ["-T1"], "blocks": ["-T2", "--block-size=24MiB"]}


def native_form(archive: Archive, for_tests: bool) -> str:
    if archive.platform.startswith("windows"):
        return "zip"
    if for_tests and archive.component.startswith(("libcu", "libnpp", "cudnn", "nccl")):
        return "stored"
    return "one-block" if archive.release.startswith("12.") else "blocks"


def relative_path(archive: Archive, form: str) -> str:
    extension = "zip" if form == "zip" else "tar.xz"
    return f"{archive.component}/{archive.platform}/{archive.stem}.{extension}"


def compress(tree: Path, output: Path, form: str, level: int) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_name("partial-" + output.name)
    partial.unlink(missing_ok=True)
    # NVIDIA's members come in no order, which decides how many blocks hold a tar header.
    paths = sorted([tree, *tree.rglob("*")])
    random.Random(0).shuffle(paths)
    paths.sort(key=lambda path: path.is_symlink() or not path.is_dir())
    names = "\n".join(str(path.relative_to(tree.parent)) for path in paths)
    if form == "zip":
        command = ["zip", "-qy", f"-{max(level, 1)}", "-@", str(partial)]
    else:
        xz = " ".join(["xz", f"-{level}", *XZ_FLAGS.get(form, [])])
        if form == "stored":
            xz = shlex.join([sys.executable, str(Path(__file__).with_name("stored_xz.py"))])
        command = ["tar", "--format=gnu", "--no-recursion", "-I", xz, "-cf", str(partial), "-T-"]
    subprocess.run(command, cwd=tree.parent, input=names, text=True, check=True)
    shutil.rmtree(tree)
    partial.rename(output)


def enter(archive: Archive, redist: Path, path: str) -> None:
    file = redist / f"redistrib_{archive.release}.json"
    manifest = json.loads(file.read_text()) if file.exists() else {}
    manifest["release_label"] = archive.release
    with (redist / path).open("rb") as opened:
        digest = hashlib.file_digest(opened, "sha256").hexdigest()
    entry = {
        "relative_path": path,
        "sha256": digest,
        "size": str((redist / path).stat().st_size),
    }
    component = manifest.setdefault(archive.component, {"name": archive.component})
    component["version"] = archive.version
    component[archive.platform] = {archive.variant: entry} if archive.variant else entry
    file.write_text(json.dumps(manifest, indent=2))

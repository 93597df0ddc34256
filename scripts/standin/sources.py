"""Lays out one archive's files as NVIDIA does, from conda-forge or from NVIDIA's wheels."""

import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from .catalogue import Archive

WHEEL_TAGS = {
    "linux-x86_64": ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in (18, 25, 27))],
    "linux-sbsa": ["manylinux2014_aarch64"],
    "windows-x86_64": ["win_amd64"],
}


def place(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    shutil.copy2(source, destination, follow_symlinks=False)


def conda_packages(archive: Archive, root: Path) -> list[Path]:
    """Installs the archive's packages and returns the folders that they are unpacked in."""
    if not shutil.which("micromamba"):
        sys.exit("error: micromamba is not on PATH; install it, or pass --from-wheels")
    with tempfile.TemporaryDirectory() as scratch:
        specs = [f"{name}={archive.version}" for name in archive.conda]
        create = ["micromamba", "create", "-qy", "--no-deps", "-c", "conda-forge"]
        subprocess.run([*create, "-r", root, "-p", f"{scratch}/env", *specs], check=True)
        names = [record.stem for record in Path(scratch, "env/conda-meta").glob("*.json")]
    unpacked = {index.parents[1].name: index.parents[1] for index in root.rglob("info/index.json")}
    return [unpacked[name] for name in sorted(names)]


def nvidia_path(path: Path) -> Path | None:
    """Where a conda package's file lies in NVIDIA's archive; None for conda's own additions."""
    parts = path.parts
    if parts[0] == "targets":
        return Path(*parts[2:]) if parts[2] in ("include", "lib") else None
    if parts[:2] == ("lib", "pkgconfig"):
        return Path("pkg-config", path.name)
    if path == Path("info/licenses/LICENSE"):
        return Path("LICENSE")
    return path if parts[0] in ("bin", "nvvm", "compute-sanitizer") else None


def is_nvidias_link(link: Path) -> bool:
    return "/" not in os.readlink(link).removeprefix("./") or link.name == "compute-sanitizer"


def from_conda(archive: Archive, tree: Path, cache: Path) -> None:
    for package in conda_packages(archive, cache / "conda"):
        for file in package.rglob("*"):
            path = nvidia_path(file.relative_to(package)) if file.is_file() else None
            if file.is_symlink() and is_nvidias_link(file):
                path = nvidia_path(file.relative_to(package))
            elif file.is_symlink():
                continue
            if path:
                place(file, tree / path)
        if (package / "bin/nvcc.profile").exists():
            # conda's profile would hide that nvcc links from lib64.
            patch = package / "info/recipe/parent/nvcc.profile.patch"
            undo = ["patch", "-Rs", "--no-backup-if-mismatch"]
            subprocess.run([*undo, tree / "bin/nvcc.profile", patch], check=True)
    root = "cudaroot=/usr/local/cuda-" + archive.release.rsplit(".", 1)[0]
    for file in tree.glob("pkg-config/*.pc"):
        file.write_text(re.sub(r"(?m)^cudaroot=.*", root, file.read_text()))


def from_wheel(archive: Archive, tree: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tags = [f"--platform={tag}" for tag in WHEEL_TAGS[archive.platform]]
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", scratch]
        spec = f"{archive.wheel}=={archive.version}"
        subprocess.run([*download, "--only-binary=:all:", *tags, spec], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name in wheel.namelist():
                if name.lower().endswith("/license.txt"):
                    path = "LICENSE"
                elif name.startswith("nvidia/") and name.count("/") > 2 and name[-1] != "/":
                    path = name.split("/", 2)[2].replace("bin/x86_64/nvvm", "nvvm/bin/x64/nvvm")
                else:
                    continue
                place(Path(wheel.extract(name, scratch)), tree / path.replace("x86_64/", "x64/"))
    for program in (*tree.glob("bin/*"), *tree.glob("nvvm/bin/*")):
        program.chmod(0o755)
    # A wheel cannot hold the links that a linker looks for.
    for library in list(tree.glob("lib/*.so.*")):
        library.with_name(library.name.split(".so.")[0] + ".so").symlink_to(library.name)


def stubs_as_import_libraries(tree: Path) -> None:
    """They link nothing, but have the place and about the size of the real ones."""
    for stub in tree.glob("lib/stubs/lib*.so"):
        place(stub, tree.parent / f"{tree.name}-libs/x64/{stub.stem[3:]}.lib")
    shutil.rmtree(tree / "lib")
    shutil.rmtree(tree / "pkg-config", ignore_errors=True)
    (tree.parent / f"{tree.name}-libs").rename(tree / "lib")


def add_jitlink_stub(tree: Path) -> None:
    """NVIDIA's archive has one, which conda-forge's packages lack."""
    library = tree / "lib/libnvJitLink.so"
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    names = sorted(set(re.findall(r" T (\w+)", symbols)))
    (tree / "lib/stubs").mkdir(exist_ok=True)
    soname = library.resolve().name.rsplit(".", 2)[0]
    build = ["cc", "-shared", "-xc", "-", f"-Wl,-soname,{soname}", "-o", f"stubs/{library.name}"]
    source = "".join(f"void {name}(void) {{}}\n" for name in names)
    subprocess.run(build, cwd=library.parent, input=source, text=True, check=True)


def pad_with_static_libraries(tree: Path, megabytes: int) -> None:
    """Gives each large shared library a static twin, of its own bytes over and over."""
    sizes = {file: file.lstat().st_size for file in tree.rglob("*")}
    large = {file: size for file, size in sizes.items() if ".so." in file.name and size > 2e6}
    factor = (megabytes * 1e6 - sum(sizes.values())) / sum(large.values())
    for file, size in large.items():
        twin = file.with_name(file.name.split(".so.")[0] + "_static.a")
        twin.write_bytes((file.read_bytes() * math.ceil(factor))[: round(size * factor)])

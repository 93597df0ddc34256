"""Runs clang-tidy on the files named on stdin, but for those that have passed as they are now.

Nearly all of its time goes to library headers, so the files of a module are read as one.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PASSED = Path(sys.argv[1], "tidy-passed")
STAND_IN = Path(sys.argv[2])
LLVM = sys.argv[3]
COMMON = ["-Iinclude", "-Itests", '-DMINICTK_VERSION="0"', '-DMINICTK_ISAL_VERSION="0"']
MINGW = "/usr/lib/gcc/x86_64-w64-mingw32"


def windows_flags() -> list[str]:
    (library,) = Path(MINGW).glob("*-posix/include/c++")
    folders = [library, library / "x86_64-w64-mingw32"]
    flags = ["--target=x86_64-w64-mingw32", "-DNOMINMAX", "-D_WIN32_WINNT=0x0A00", "-nostdinc++"]
    return [*flags, "-DNTDDI_VERSION=0x0A000003", *(f"-isystem{folder}" for folder in folders)]


def flags_for(file: str, cuda: Path) -> list[str]:
    if file.endswith(".cu"):
        as_cuda = ["-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"]
        return ["-std=c++17", *as_cuda, f"--cuda-path={cuda}"]
    if file.startswith(("kernels/", "tests/builds/", "examples/")):
        return ["-std=c++17", f"-isystem{cuda}/include", "-DWITH_NVJITLINK", "-DWITH_curand"]
    return ["-std=c++20", *COMMON, *(windows_flags() if "/windows/" in file else [])]


def group_of(file: str) -> str:
    if "/windows/" in file:
        return "windows"
    if file.startswith("src/"):
        return file.split("/")[1].replace("main.cpp", "cli")
    return "tests" if file.endswith("_test.cpp") else file


def passes(files: list[str], cuda: Path) -> bool:
    *others, file = files
    flags = [*flags_for(file, cuda), *(f"--include=./{other}" for other in others)]
    # With comments, since NOLINT is one; without line marks, which name this checkout.
    source = subprocess.check_output([f"clang++-{LLVM}", "-E", "-C", "-P", "-dD", *flags, file])
    identity = source.replace(bytes(cuda), b"") + Path(".clang-tidy").read_bytes()
    record = PASSED / f"{LLVM}-{hashlib.sha256(identity).hexdigest()}"
    if record.exists():
        return True
    command = [f"clang-tidy-{LLVM}", "--quiet", file, "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    record.touch()
    return True


def unpack_cuda_headers(folder: Path) -> None:
    for name in ("bin", "lib64", "nvvm/libdevice"):
        (folder / name).mkdir(parents=True)
    for archive in STAND_IN.glob("cuda/redist/*/linux-x86_64/*.tar.xz"):
        if "-12.9." in archive.name or "-10.3." in archive.name:
            headers = ["--strip-components=1", "--wildcards", "*-archive/include/*"]
            subprocess.run(["tar", "-xf", archive, *headers], cwd=folder, check=True)


def main() -> int:
    PASSED.mkdir(exist_ok=True)
    cuda = PASSED.with_name("tidy-headers")
    if not cuda.exists():
        scratch = Path(tempfile.mkdtemp(dir=cuda.parent))
        unpack_cuda_headers(scratch)
        scratch.rename(cuda)
    groups: dict[str, list[str]] = {}
    for file in sys.stdin.read().split():
        groups.setdefault(group_of(file), []).append(file)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        largest_first = sorted(groups.values(), key=len, reverse=True)
        results = list(pool.map(lambda files: passes(files, cuda), largest_first))
    return 0 if all(results) else 1


sys.exit(main())

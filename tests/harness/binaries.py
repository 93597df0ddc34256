"""Real programs and shared libraries that only have the names of CUDA's."""

import functools
import subprocess
import tempfile
from pathlib import Path

from .archives import Mirror


@functools.cache
def elf(soname="", needs=(), strings=(), runpath="", code=""):
    """A shared library of that soname, or without one a program."""
    source = "".join(f'const char *s{i} = "{text}";' for i, text in enumerate(strings))
    source += code or ("" if soname else "int main(void) { return 0; }")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for needed in needs:
            (folder / needed).write_bytes(elf(needed))
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{soname}"] if soname else []
        flags += [f"-Wl,-rpath,{runpath}"] if runpath else []
        command = [
            "gcc",
            "-o",
            "out",
            "-x",
            "c",
            "-",
            "-x",
            "none",
            *flags,
            "-Wl,--no-as-needed",
            *needs,
        ]
        subprocess.run(command, input=source, text=True, cwd=folder, check=True)
        return (folder / "out").read_bytes()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(data)
    path.chmod(0o755)
    return path


def library(soname, *needs):
    """The files of a component whose one library is that."""
    stem = soname.split(".so")[0]
    return {
        f"lib/{soname}.1": elf(soname, needs),
        f"lib/{soname}": f"{soname}.1",
        f"lib/{stem}.so": soname,
        f"lib/{stem}_static.a": b"static",
        f"lib/stubs/{stem}.so": b"stub",
        f"include/{stem}.h": b"header",
        "LICENSE": b"terms",
    }


def add_loadable_libraries(mirror: Mirror):
    for release, major in [("12.4.1", 12), ("12.9.1", 12), ("13.0.2", 13)]:
        jit = f"libnvJitLink.so.{major}"
        mirror.add("cuda_cudart", library(f"libcudart.so.{major}"), release)
        mirror.add("cuda_nvrtc", library(f"libnvrtc.so.{major}"), release)
        mirror.add("libcublas", library(f"libcublas.so.{major}"), release)
        mirror.add("libnvjitlink", library(jit), release)
        mirror.add("libcusparse", library("libcusparse.so.12", jit), release)
    for release in ["8.9.7", "9.10.2"]:
        mirror.add("cudnn", library(f"libcudnn.so.{release[0]}"), release, "cudnn", "cuda12")
    mirror.add("nccl", library("libnccl.so.2"), "2.27.5", "nccl", "cuda12")

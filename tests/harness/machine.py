"""Stand-ins for the programs that minictk asks about the machine."""

from .archives import TOOLKIT


def script(ctk, name, text):
    path = ctk.folder / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


def compiler(ctk, name, version):
    return script(ctk, name, f"echo '#define __GNUC__ {version}'")


def driver(ctk, version, cuda, capability="9.0", gpu="Some GPU"):
    banner = f"| NVIDIA-SMI {version}  Driver Version: {version}  CUDA Version: {cuda} |"
    script(ctk, "nvidia-smi", f"[ $# = 0 ] && echo '{banner}' || echo '{gpu}, {capability}'")


def with_nvcc(mirror, text):
    files = {"include/crt/host_config.h": b"#if __GNUC__ > 14\n", "bin/nvcc.profile": b""}
    mirror.add("cuda_nvcc", TOOLKIT["cuda_nvcc"] | files | {"bin/nvcc": text.encode()})


def make_bare(ctk):
    """Leaves on PATH only what a test puts there."""
    script(ctk, "getconf", "echo glibc 2.41")
    ctk.env["PATH"] = str(ctk.folder / "bin")


def gcc_suite(ctk, version, suffix=""):
    """Returns the path of g++."""
    for name in ("gcc", "cc", "c++"):
        compiler(ctk, name + suffix, version)
    return compiler(ctk, "g++" + suffix, version)


def torch(ctk, cuda, first_refused_gcc=14):
    """Makes it the active environment's."""
    folder = ctk.folder / "venv/lib/python3.12/site-packages/torch"
    (folder / "utils").mkdir(parents=True, exist_ok=True)
    (folder / "version.py").write_text(f"__version__ = '2.8.0'\ncuda = '{cuda}'\n")
    (folder / "utils/cpp_extension.py").write_text(
        f"\nCUDA_GCC_VERSIONS = {{\n    '{cuda}': ((6, 0, 0), ({first_refused_gcc}, 0)),\n}}\n"
    )
    ctk.env["VIRTUAL_ENV"] = str(ctk.folder / "venv")

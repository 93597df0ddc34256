"""Splits an installed toolkit into NVIDIA's components, by file name."""

import json
import re
import subprocess
from pathlib import Path

from .catalogue import Archive
from .sources import place

# The first pattern that matches takes the file; headers that none claims are the runtime's.
OWNERS = {
    "cuda_nvcc": r"bin/(nvcc|ptxas|nvlink|fatbinary|cudafe|bin2c|__nvcc|crt/)|include/fatbinary",
    "cuda_crt": r"include/crt/",
    "libnvvm": r"nvvm/",
    "libnvptxcompiler": r"include/nvPTXCompiler|lib/libnvptxcompiler",
    "cuda_culibos": r"lib/libculibos",
    "cuda_cccl": r"include/(cccl|cub|cuda|nv|thrust)/",
    "cuda_nvrtc": r"include/nvrtc|lib/libnvrtc",
    "libnvjitlink": r"include/nvJitLink|lib/libnvJitLink",
    "cuda_profiler_api": r"include/(cuda_profiler_api|cudaProfiler)",
    "libcublas": r"include/(cublas|nvblas)|lib/lib(cublas|nvblas)",
    "libcurand": r"include/curand|lib/libcurand",
    "libcufft": r"include/(cufft|cudalibxt)|lib/libcufft",
    "libcusparse": r"include/cusparse|lib/libcusparse[._]",
    "libcusolver": r"include/cusolver|lib/libcusolver",
    "libnpp": r"include/npp|lib/libnpp",
    "libnvjpeg": r"include/nvjpeg|lib/libnvjpeg",
    "cuda_cudart": r"include/|lib/(libcudart|libcudadevrt|libcuda\.so$)",
}
FOLDED_BEFORE_13 = {
    "cuda_crt": "cuda_nvcc",
    "libnvvm": "cuda_nvcc",
    "libnvptxcompiler": "cuda_nvcc",
    "cuda_culibos": "cuda_cudart",
}
MATHS = ("libcublas", "libcurand", "libcufft", "libcusparse", "libcusolver", "libnpp", "libnvjpeg")


def release_of(toolkit: Path) -> str:
    if (toolkit / "version.json").exists():
        return str(json.loads((toolkit / "version.json").read_text())["cuda"]["version"])
    banner = subprocess.check_output([toolkit / "bin/nvcc", "--version"], text=True)
    return banner.split("release ")[1].split(",")[0] + ".0"


def split(toolkit: Path, trees: Path, maths: list[str]) -> list[Archive]:
    release = release_of(toolkit)
    folded = FOLDED_BEFORE_13 if int(release.split(".")[0]) < 13 else {}
    archives = set()
    for name in ("bin", "nvvm", "include", "lib"):
        folder = (toolkit / name.replace("lib", "lib64")).resolve()
        for file in folder.rglob("*"):
            path = f"{name}/{file.relative_to(folder)}"
            plain = path.replace("lib/stubs/", "lib/")
            owner = next((key for key, rule in OWNERS.items() if re.match(rule, plain)), None)
            if owner and file.is_file() and (owner in maths or owner not in MATHS):
                archive = Archive(folded.get(owner, owner), release, release)
                archives.add(archive)
                place(file, trees / archive.stem / path)
    return sorted(archives, key=lambda archive: archive.stem)

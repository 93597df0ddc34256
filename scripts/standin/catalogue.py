"""The archives of the stand-in, with their versions and where their files come from."""

from dataclasses import dataclass, replace

from .table import packages_of


@dataclass(frozen=True)
class Archive:
    component: str
    version: str
    release: str
    conda: tuple[str, ...] = ()
    wheel: str = ""
    platform: str = "linux-x86_64"
    product: str = "cuda"
    variant: str = ""
    # What NVIDIA's archive unpacks to, where its static libraries cannot be had.
    padded_megabytes: int = 0

    @property
    def stem(self) -> str:
        variant = f"_{self.variant}" if self.variant else ""
        return f"{self.component}-{self.platform}-{self.version}{variant}-archive"


TOOLS = "cuobjdump cuxxfilt nvdisasm nvml_dev nvprof nvprune sanitizer_api".split()

WHEELS_13 = {
    "cuda_nvcc": ("13.0.88", "nvidia-cuda-nvcc"),
    "libnvvm": ("13.0.88", "nvidia-nvvm"),
    "cuda_nvrtc": ("13.0.88", "nvidia-cuda-nvrtc"),
    "cuda_crt": ("13.0.88", "nvidia-cuda-crt"),
    "cuda_cudart": ("13.0.96", "nvidia-cuda-runtime"),
    "cuda_cccl": ("13.0.85", "nvidia-cuda-cccl"),
    "cuda_culibos": ("13.0.85", "nvidia-cuda-culibos"),
    "libnvjitlink": ("13.0.88", "nvidia-nvjitlink"),
    "cuda_profiler_api": ("13.0.85", "nvidia-cuda-profiler-api"),
}
WHEELS_NEWEST = {
    "cuda_nvcc": "13.5.37",
    "libnvvm": "13.5.37",
    "cuda_nvrtc": "13.5.37",
    "cuda_crt": "13.5.37",
    "cuda_cudart": "13.5.37",
    "libnvjitlink": "13.5.37",
    "cuda_culibos": "13.5.25",
    "cuda_profiler_api": "13.5.25",
}
MATHS_13 = {
    "libcublas": ("13.1.0.3", 1547),
    "libcusparse": ("12.6.3.3", 365),
    "libcusolver": ("12.0.4.66", 434),
    "libcurand": ("10.4.0.35", 268),
}


def packaged(name: str, version: str, release: str, *folded: str, subset: str = "slim") -> Archive:
    """From conda-forge. `folded` are the components that NVIDIA had not yet split off this one."""
    packages = tuple(package for part in (name, *folded) for package in packages_of(part, subset))
    return Archive(name, version, release, packages)


def wheels(platform: str, *components: str) -> list[Archive]:
    return [
        Archive(name, WHEELS_13[name][0], "13.0.2", wheel=WHEELS_13[name][1], platform=platform)
        for name in components
    ]


ONLY_WHEELS = wheels("linux-x86_64", *WHEELS_13)
SETS = {
    "12.4.1": [
        packaged("cuda_nvcc", "12.4.131", "12.4.1", "cuda_crt", "libnvvm"),
        packaged("cuda_nvrtc", "12.4.127", "12.4.1"),
        packaged("libnvjitlink", "12.4.127", "12.4.1"),
        packaged("cuda_cudart", "12.4.127", "12.4.1"),
        packaged("cuda_cccl", "12.4.127", "12.4.1"),
        packaged("cuda_profiler_api", "12.4.127", "12.4.1"),
    ],
    "12.9.1": [
        packaged("cuda_nvcc", "12.9.86", "12.9.1", "cuda_crt", "libnvvm", "libnvptxcompiler"),
        packaged("cuda_nvrtc", "12.9.86", "12.9.1", subset="all"),
        packaged("libnvjitlink", "12.9.86", "12.9.1"),
        packaged("cuda_cudart", "12.9.79", "12.9.1"),
        packaged("cuda_cccl", "12.9.27", "12.9.1"),
        packaged("cuda_profiler_api", "12.9.79", "12.9.1"),
    ],
    "13.0.2": [
        packaged("cuda_nvcc", "13.0.88", "13.0.2"),
        packaged("cuda_crt", "13.0.88", "13.0.2"),
        packaged("libnvvm", "13.0.88", "13.0.2"),
        packaged("libnvptxcompiler", "13.0.88", "13.0.2"),
        packaged("cuda_nvrtc", "13.0.88", "13.0.2"),
        packaged("libnvjitlink", "13.0.88", "13.0.2"),
        packaged("cuda_cudart", "13.0.96", "13.0.2"),
        packaged("cuda_cccl", "13.0.85", "13.0.2"),
        packaged("cuda_profiler_api", "13.0.85", "13.0.2"),
        *wheels("linux-x86_64", "cuda_culibos"),
    ],
    "13.5.0": [
        *(
            Archive(name, version, "13.5.0", wheel=WHEELS_13[name][1])
            for name, version in WHEELS_NEWEST.items()
        ),
        Archive("cccl", "13.3.5.0.6", "13.5.0", wheel="nvidia-cuda-cccl"),
        Archive("cuda_tileiras", "13.5.37", "13.5.0", wheel="nvidia-cuda-tileiras"),
    ],
    "cublas": [packaged("libcublas", "12.9.1.4", "12.9.1")],
    "curand": [packaged("libcurand", "10.3.10.19", "12.9.1")],
    "maths-13": [
        replace(packaged(name, version, "13.0.2"), padded_megabytes=size)
        for name, (version, size) in MATHS_13.items()
    ],
    # The wheels hold only the DLLs, so the headers and the stubs come from Linux's packages.
    "maths-windows": [
        replace(
            packaged(name, version, "13.0.2", subset="link-only"),
            wheel=f"nvidia-{name[3:]}",
            platform="windows-x86_64",
        )
        for name, (version, _) in MATHS_13.items()
    ],
    "others": [
        packaged("libcufft", "12.0.0.61", "13.0.2"),
        packaged("libnpp", "13.0.1.2", "13.0.2"),
        packaged("libnvjpeg", "13.0.1.86", "13.0.2"),
        packaged("libcufile", "1.15.1.6", "13.0.2"),
        packaged("libnvfatbin", "13.0.85", "13.0.2"),
        packaged("cuda_cuobjdump", "13.0.85", "13.0.2"),
        packaged("cuda_nvdisasm", "13.0.85", "13.0.2"),
        packaged("cuda_nvtx", "13.0.85", "13.0.2"),
        Archive("cuda_cupti", "13.0.85", "13.0.2", wheel="nvidia-cuda-cupti"),
        # The nearest that is served; its wheel has no stub.
        packaged("cuda_nvml_dev", "13.1.115", "13.0.2"),
        packaged("cuda_cupti", "12.4.127", "12.4.1"),
        packaged("cuda_opencl", "12.4.127", "12.4.1"),
        packaged("cuda_nvtx", "12.4.127", "12.4.1"),
        *(packaged(f"cuda_{name}", "12.4.127", "12.4.1") for name in TOOLS),
    ],
    "arm": wheels("linux-sbsa", "cuda_cudart", "cuda_crt", "cuda_cccl", "cuda_culibos"),
    "windows": wheels(
        "windows-x86_64",
        *("cuda_nvcc", "libnvvm", "cuda_nvrtc", "cuda_crt", "cuda_cudart", "cuda_cccl"),
    ),
    "nccl": [
        Archive(
            "nccl", "2.28.9", "2.28.9", wheel="nvidia-nccl-cu13", product="nccl", variant="cuda13"
        )
    ],
    "cudnn": [
        Archive(
            "cudnn",
            "9.13.1.26",
            "9.13.1",
            wheel="nvidia-cudnn-cu13",
            product="cudnn",
            variant="cuda13",
        )
    ],
}

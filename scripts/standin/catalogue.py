"""Which packages hold the files of which archive."""

from dataclasses import dataclass, replace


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


NVCC = ("cuda-nvcc-tools", "cuda-nvcc-dev_linux-64", "cuda-crt-tools")
CRT = ("cuda-crt-dev_linux-64",)
NVVM = ("cuda-nvvm-tools", "cuda-nvvm-impl", "cuda-nvvm-dev_linux-64")
PTX = ("libnvptxcompiler-dev_linux-64",)
CUDART = (
    "cuda-cudart_linux-64",
    "cuda-cudart-dev_linux-64",
    "cuda-cudart-dev",
    "cuda-cudart-static_linux-64",
    "cuda-driver-dev_linux-64",
)
TOOLS = "cuobjdump cuxxfilt nvdisasm nvml_dev nvprof nvprune sanitizer_api".split()
NVRTC = ("cuda-nvrtc", "cuda-nvrtc-dev")
JITLINK = ("libnvjitlink", "libnvjitlink-dev")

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


def library(name: str, version: str, release: str = "13.0.2") -> Archive:
    return Archive(name, version, release, (name, f"{name}-dev"))


def packaged(name: str, version: str, release: str, *suffixes: str) -> Archive:
    package = name.replace("_", "-")
    return Archive(name, version, release, (package, *(package + suffix for suffix in suffixes)))


def wheels(platform: str, *components: str) -> list[Archive]:
    return [
        Archive(name, WHEELS_13[name][0], "13.0.2", wheel=WHEELS_13[name][1], platform=platform)
        for name in components
    ]


ONLY_WHEELS = wheels("linux-x86_64", *WHEELS_13)
SETS = {
    "12.4.1": [
        Archive("cuda_nvcc", "12.4.131", "12.4.1", NVCC + CRT + NVVM),
        Archive("cuda_nvrtc", "12.4.127", "12.4.1", NVRTC),
        Archive("libnvjitlink", "12.4.127", "12.4.1", JITLINK),
        Archive("cuda_cudart", "12.4.127", "12.4.1", CUDART),
        Archive("cuda_cccl", "12.4.127", "12.4.1", ("cuda-cccl_linux-64",)),
        packaged("cuda_profiler_api", "12.4.127", "12.4.1"),
    ],
    "12.9.1": [
        Archive("cuda_nvcc", "12.9.86", "12.9.1", NVCC + CRT + NVVM + PTX),
        Archive("cuda_nvrtc", "12.9.86", "12.9.1", (*NVRTC, "cuda-nvrtc-static")),
        Archive("libnvjitlink", "12.9.86", "12.9.1", JITLINK),
        Archive("cuda_cudart", "12.9.79", "12.9.1", CUDART),
        Archive("cuda_cccl", "12.9.27", "12.9.1", ("cuda-cccl_linux-64",)),
        Archive("cuda_profiler_api", "12.9.79", "12.9.1", ("cuda-profiler-api",)),
    ],
    "13.0.2": [
        Archive("cuda_nvcc", "13.0.88", "13.0.2", NVCC),
        Archive("cuda_crt", "13.0.88", "13.0.2", CRT),
        Archive("libnvvm", "13.0.88", "13.0.2", NVVM),
        Archive("libnvptxcompiler", "13.0.88", "13.0.2", PTX),
        Archive("cuda_nvrtc", "13.0.88", "13.0.2", NVRTC),
        Archive("libnvjitlink", "13.0.88", "13.0.2", JITLINK),
        Archive("cuda_cudart", "13.0.96", "13.0.2", CUDART),
        Archive("cuda_cccl", "13.0.85", "13.0.2", ("cuda-cccl_linux-64",)),
        Archive("cuda_profiler_api", "13.0.85", "13.0.2", ("cuda-profiler-api",)),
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
    "cublas": [library("libcublas", "12.9.1.4", "12.9.1")],
    "curand": [library("libcurand", "10.3.10.19", "12.9.1")],
    "maths-13": [
        replace(library(name, version), padded_megabytes=size)
        for name, (version, size) in MATHS_13.items()
    ],
    # The wheels hold only the DLLs, so the headers and the stubs come from Linux's packages.
    "maths-windows": [
        Archive(name, version, "13.0.2", (f"{name}-dev",), f"nvidia-{name[3:]}", "windows-x86_64")
        for name, (version, _) in MATHS_13.items()
    ],
    "others": [
        library("libcufft", "12.0.0.61"),
        library("libnpp", "13.0.1.2"),
        library("libnvjpeg", "13.0.1.86"),
        library("libcufile", "1.15.1.6"),
        library("libnvfatbin", "13.0.85"),
        packaged("cuda_cuobjdump", "13.0.85", "13.0.2"),
        packaged("cuda_nvdisasm", "13.0.85", "13.0.2"),
        packaged("cuda_nvtx", "13.0.85", "13.0.2", "-dev"),
        Archive("cuda_cupti", "13.0.85", "13.0.2", wheel="nvidia-cuda-cupti"),
        # The nearest that is served; its wheel has no stub.
        packaged("cuda_nvml_dev", "13.1.115", "13.0.2"),
        packaged("cuda_cupti", "12.4.127", "12.4.1", "-dev"),
        packaged("cuda_opencl", "12.4.127", "12.4.1", "-dev"),
        packaged("cuda_nvtx", "12.4.127", "12.4.1", "-dev"),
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

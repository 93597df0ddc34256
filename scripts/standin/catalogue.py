"""Which packages hold the files of which archive."""

from dataclasses import dataclass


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
NVRTC = ("cuda-nvrtc", "cuda-nvrtc-dev")
JITLINK = ("libnvjitlink", "libnvjitlink-dev")
CUBLAS = ("libcublas", "libcublas-dev")
CURAND = ("libcurand", "libcurand-dev")

WHEELS_13 = {
    "cuda_nvcc": ("13.0.88", "nvidia-cuda-nvcc"),
    "libnvvm": ("13.0.88", "nvidia-nvvm"),
    "cuda_nvrtc": ("13.0.88", "nvidia-cuda-nvrtc"),
    "cuda_crt": ("13.0.88", "nvidia-cuda-crt"),
    "cuda_cudart": ("13.0.96", "nvidia-cuda-runtime"),
    "cuda_cccl": ("13.0.85", "nvidia-cuda-cccl"),
    "cuda_culibos": ("13.0.85", "nvidia-cuda-culibos"),
    "libcurand": ("10.4.0.35", "nvidia-curand"),
    "libcublas": ("13.1.0.3", "nvidia-cublas"),
}


def wheels(platform: str, *components: str) -> list[Archive]:
    return [
        Archive(name, WHEELS_13[name][0], "13.0.2", wheel=WHEELS_13[name][1], platform=platform)
        for name in components
    ]


SETS = {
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
    "cublas": [Archive("libcublas", "12.9.1.4", "12.9.1", CUBLAS)],
    "curand": [Archive("libcurand", "10.3.10.19", "12.9.1", CURAND)],
    "maths-13": wheels("linux-x86_64", "libcublas", "libcurand"),
    "arm": wheels("linux-sbsa", "cuda_cudart", "cuda_crt", "cuda_cccl", "cuda_culibos"),
    "windows": wheels(
        "windows-x86_64",
        *("cuda_nvcc", "libnvvm", "cuda_nvrtc", "cuda_crt", "cuda_cudart", "cuda_cccl"),
    ),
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

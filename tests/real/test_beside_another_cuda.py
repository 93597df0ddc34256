"""Builds with CUDA 12.9 on a machine whose variables and system folders hold a real CUDA 13."""

import pytest
from harness.program import in_mount_namespace

RUN = ["run", "--cuda", "12.9.1", "-c", "nvcc"]
MAIN = """#include <cuda_runtime.h>
#include <cstdio>
int main() {
  int linked = 0;
  cudaRuntimeGetVersion(&linked);
  std::printf("%d %d\\n", CUDART_VERSION, linked);
}
"""
FILES = {
    "version.cpp": MAIN,
    "dice.cpp": "#include <curand.h>\nint main() {}\n",
    "Makefile": "CUDA = {root}\na.out:\n\t$(CUDA)/bin/nvcc version.cpp\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.22)
project(x CXX CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(a.out version.cpp)
find_library(RUNTIME cudart)
target_link_libraries(a.out ${RUNTIME} CUDA::cudart)
""",
}


@pytest.fixture
def crowded(ctk):
    root = ctk.fetch("-c", "nvcc,curand", "--slim", cuda="13.0.2")
    (ctk.folder / "project").mkdir()
    for name, text in FILES.items():
        (ctk.folder / "project" / name).write_text(text.replace("{root}", str(root)))
    ctk.folder /= "project"
    ctk.wrapper += in_mount_namespace(
        f"mount --bind {root}/include /usr/local/include; mount --bind {root}/lib /usr/local/lib"
    )
    ctk.env |= {
        "PATH": f"{root}/bin:{ctk.env['PATH']}",
        "CPATH": f"{root}/include",
        "LIBRARY_PATH": f"{root}/lib64",
        "LD_LIBRARY_PATH": f"{root}/lib64",
        "CMAKE_PREFIX_PATH": str(root),
        "CUDACXX": f"{root}/bin/nvcc",
        "CUDAARCHS": "80",
    }
    return ctk


@pytest.mark.parametrize(
    "build",
    [
        "make -s",
        "g++ version.cpp -lcudart",
        "nvcc version.cpp -L/usr/local/lib",
        "cmake . >log && cmake --build . >log",
    ],
)
def test_headers_and_runtime_are_the_toolkits(crowded, build):
    assert crowded(*RUN, "sh", "-ec", f"{build}; ./a.out").stdout == "12090 12090\n"


def test_what_the_toolkit_lacks_fails_the_build(crowded):
    assert "--with curand" in crowded(*RUN, "nvcc", "dice.cpp", code=1).stderr
    assert "--with curand" in crowded(*RUN, "nvcc", "version.cpp", "-lcurand", code=1).stderr
    crowded(*RUN, "--with", "curand", "nvcc", "dice.cpp", "-lcurand")

"""Each component, asked for alone, can be used."""

import pytest

# Its release, a header, and a library with one of its functions.
LIBRARIES = {
    "cudart": "13.0 cuda_runtime.h cudart cudaFree",
    "cccl": "13.0 nv/target",
    "profiler_api": "13.0 cuda_profiler_api.h",
    "nvrtc": "13.0 nvrtc.h nvrtc nvrtcVersion",
    "nvjitlink": "13.0 nvJitLink.h nvJitLink nvJitLinkVersion",
    "nvfatbin": "13.0 nvFatbin.h nvfatbin nvFatbinVersion",
    "nvptxcompiler": "13.0 nvPTXCompiler.h nvptxcompiler_static nvPTXCompilerGetVersion",
    "cublas": "13.0 cublas_v2.h cublas cublasGetProperty",
    "cufft": "13.0 cufft.h cufft cufftGetVersion",
    "curand": "13.0 curand.h curand curandGetVersion",
    "cusparse": "13.0 cusparse.h cusparse cusparseGetProperty",
    "cusolver": "13.0 cusolverDn.h cusolver cusolverGetVersion",
    "npp": "13.0 npp.h nppc nppGetLibVersion",
    "nvjpeg": "13.0 nvjpeg.h nvjpeg nvjpegGetProperty",
    "cufile": "13.0 cufile.h cufile cuFileGetVersion",
    "cupti": "12.4 cupti.h cupti cuptiGetVersion",
    "nvml": "12.4 nvml.h nvidia-ml nvmlShutdown",
    "nvtx": "13.0 nvtx3/nvToolsExt.h",
    "opencl": "12.4 CL/cl.h OpenCL clGetPlatformIDs",
}
TOOLS = {
    "cuobjdump": "12.4 cuobjdump -sass k.cubin",
    "nvdisasm": "12.4 nvdisasm k.cubin",
    "nvprune": "12.4 nvprune --version",
    "cuxxfilt": "12.4 cu++filt _Z1kv",
    "sanitizer_api": "12.4 compute-sanitizer --version",
    "nvprof": "12.4 nvprof --version",
    "tileiras": "13.5 tileiras --version",
}
# Only scripts/test --all puts these on the stand-in mirror.
RARE = {"nvfatbin", "cufft", "npp", "nvjpeg", "cufile", "cupti", "nvml", "nvtx", "opencl"}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.slow) if name in RARE else name for name in LIBRARIES],
)
def test_a_library_compiles_links_and_starts_with_plain_gxx(ctk, name):
    release, header, *rest = LIBRARIES[name].split()
    library, function = (f"-l{rest[0]}", rest[1]) if rest else ("", "puts")
    (ctk.folder / "a.cpp").write_text(
        f"#include <cstdio>\n#include <{header}>\nauto volatile f = &{function};\nint main() {{}}"
    )
    includes = '-I"$CUDA_PATH/include" -I"$CUDA_PATH/include/cccl"'
    script = f"g++ -w a.cpp {includes} {library}; ./a.out; echo started"
    result = ctk("run", "--cuda", release, "-c", name, "--stubs", "sh", "-ec", script)
    assert result.stdout == "started\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", TOOLS)
def test_a_tool_runs(ctk, name):
    release, *command = TOOLS[name].split()
    if "k.cubin" in command:
        (ctk.folder / "k.ptx").write_text(".version 7.0\n.target sm_80\n.entry k() { ret; }\n")
        ctk("run", "--cuda", release, "ptxas", "-arch=sm_80", "k.ptx", "-o", "k.cubin")
    said = ctk("run", "--cuda", release, "-c", name, "--stubs", *command).stdout
    assert "EXIT" in said if "k.cubin" in command else said


@pytest.mark.slow
def test_provides_knows_every_header_and_library_by_its_own_component(ctk):
    for name in LIBRARIES.keys() - {"cccl", "opencl"}:
        root = ctk.fetch("-c", name, "--no-deps", cuda=LIBRARIES[name].split()[0])
        files = [file.name for file in (*root.glob("include/*.h"), *root.glob("lib/*.so"))]
        # These are included only by the component's other headers.
        files = [file for file in files if not file.startswith("generated_")] * 2
        if files:
            found = ctk.json("provides", *files)["results"]
            assert {result["component"] for result in found} == {name}

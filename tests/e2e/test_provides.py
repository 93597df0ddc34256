"""What to do when something is still missing."""

import subprocess

import pytest
from harness.program import BINARY, RUNNER, linux_only, native_only

CUDA = ("--cuda", "12.9")


def test_provides_names_the_component_of_this_release(ctk):
    assert ctk("provides", "cublas_v2.h").stdout == "cublas\n"
    assert ctk("provides", *CUDA, "--", "-lnvrtc").stdout == "cuda_nvrtc\n"
    assert ctk("provides", *CUDA, "crt/host_config.h").stdout == "cuda_nvcc\n"


def test_several_names_get_one_hint_and_what_is_there_is_not_in_it(ctk):
    root = ctk.fetch("-c", "cublas")
    result = ctk("provides", "cufft.h", "cublas_v2.h", "CUDA::nvtx3", MINICTK_ACTIVE_ROOT=root)
    assert result.stdout.split()[1::2] == ["cufft", "cublas", "nvtx"]
    assert "cublas is there already" in result.stderr
    assert "--with cufft,nvtx\n" in result.stderr.replace("\r", "")
    (ctk.folder / "minictk.toml").write_text("")
    assert "minictk add cufft nvtx" in ctk("provides", "cufft.h", "nvtx3/nvtx3.hpp").stderr


def test_a_pasted_log(ctk):
    log = "nvcc a.cu -lnvrtc\na.cu:1:10: fatal error: cufft.h: No such file or directory\n"
    command = [*RUNNER, BINARY, "provides", "-"]
    answer = subprocess.check_output(command, input=log, env=ctk.env, cwd=ctk.folder, text=True)
    assert answer.split() == ["cufft.h", "cufft"]


@pytest.mark.parametrize(
    ("name", "code", "says"),
    [
        ("libcuda.so.1", 2, "GPU driver"),
        ("libcudart.so.11.0", 0, "--cuda 11"),
        ("cudnn_frontend.h", 2, "not in NVIDIA's archives"),
        ("math_utils.h", 2, "no component"),
    ],
)
def test_names_that_mislead(ctk, name, code, says):
    assert says in ctk("provides", name, code=code).stderr


@linux_only
def test_a_missing_tool_names_its_component(ctk):
    assert "--with cuobjdump" in ctk("run", *CUDA, "--", "cuobjdump", code=127).stderr
    assert "nsight_compute" in ctk.refuses(2, "-c", "ncu")


def test_the_list_of_components_says_what_each_is_and_which_are_there(ctk):
    ctk.fetch("-c", "nvrtc", "--prefix", "p")
    listed = ctk.json("list", "components", "--prefix", "p")["components"]
    assert [part["name"] for part in listed if part["present"]] == ["cuda_nvrtc"]
    assert all(part["description"] for part in listed)


@linux_only
@native_only
def test_a_long_log_is_read_to_its_end(ctk):
    log = "yes 'c++ -c a.cpp' | head -c 20000000; echo; echo 'a.c:1: error: libcudnn.so.8: fehlt'"
    said = ctk.shell(f"({log}; touch ended) | {BINARY} provides - 2>&1")
    assert "--with cudnn@8" in said
    assert (ctk.folder / "ended").exists()


@linux_only
@native_only
def test_the_list_is_of_the_toolkit_in_use(ctk):
    def present(**variables):
        listed = ctk.json("list", "components", **variables)["components"]
        return [part["name"] for part in listed if part["present"]]

    choice = ("--cuda", "12.9.1", "-c", "nvrtc")
    assert present(**ctk.json("env", *choice)) == ["cuda_nvrtc"]
    ctk("run", *choice, "--", "true")
    assert present() == ["cuda_nvrtc"]

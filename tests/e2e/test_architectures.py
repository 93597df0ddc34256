"""--arch, the releases that it allows, and whether each piece of advice leads out."""

import re

import pytest
from harness.archives import TOOLKIT
from harness.machine import driver, gcc_suite, make_bare, torch
from harness.program import BINARY, RUNNER, linux_only, native_only

pytestmark = linux_only
NVCC = ("-c", "nvcc", "--no-deps")
CUDA = ("--cuda", "12.9", *NVCC)
VARIABLES = ("CUDAARCHS", "TORCH_CUDA_ARCH_LIST", "CUDA_COMPUTE_CAP")
GPUS = {"12.4.1": "50 90", "12.8.1": "50 120", "12.9.1": "50 121", "13.0.2": "75 121"}


@pytest.fixture(autouse=True)
def machine(ctk, mirror):
    for release, gpus in GPUS.items():
        codes = " ".join(f"sm_{number}" for number in gpus.split())
        nvcc = {"bin/nvcc": f"#!/bin/sh\necho {codes}\n".encode(), "bin/nvcc.profile": b""}
        mirror.add("cuda_nvcc", TOOLKIT["cuda_nvcc"] | nvcc, release)
    make_bare(ctk)
    gcc_suite(ctk, 12)


def exported(ctk, *options, **variables):
    exports = ctk.json("env", *options, **variables)
    return tuple(exports.get(name) for name in VARIABLES)


def release(ctk, *options, **variables):
    return ctk.json("fetch", "--dry-run", *NVCC, *options, **variables)["cuda"]


def test_each_tool_gets_its_own_syntax(ctk):
    expected = ("86;90a", "8.6+PTX;9.0a", "86")
    assert exported(ctk, *CUDA, "--arch", "8.6+PTX,sm_90a") == expected
    assert exported(ctk, *CUDA, "--arch", "8.6+ptx", "--arch", "90a") == expected
    assert exported(ctk, *CUDA, MINICTK_ARCH="8.6+PTX;9.0a") == expected
    assert exported(ctk, *CUDA) == (None, None, None)
    assert "'99' is no GPU architecture" in ctk("env", *CUDA, "--arch", "99", code=2).stderr


@pytest.mark.parametrize("value", ["[80, 90]", "[8.0, 9.0]", '"80,90"', '["sm_80", "9.0"]'])
def test_the_project_file_takes_numbers_too_and_holds_for_a_prefix(ctk, value):
    ctk.fetch(*NVCC, "--prefix", "p")
    (ctk.folder / "minictk.toml").write_text(f"arch = {value}\n")
    assert exported(ctk, *CUDA)[0] == exported(ctk, "--prefix", "p")[0] == "80;90"


def test_arch_beats_a_users_variable_and_an_earlier_activation(ctk):
    assert exported(ctk, *CUDA, "--arch", "80", CUDAARCHS="35") == ("80", "8.0", "80")
    assert exported(ctk, *CUDA, CUDAARCHS="75") == (None, None, None)
    active = ctk.json("env", *CUDA, "--arch", "61")
    assert exported(ctk, *CUDA, "--arch", "90", **active) == ("90", "9.0", "90")
    assert exported(ctk, *CUDA, **active) == ("", "", "")
    assert release(ctk, "--cuda", "latest", **active) == "13.0.2"


def test_on_another_machine_arch_beats_a_variable_too(ctk):
    lines = ctk("env", *CUDA, "--arch", "80,90", "--prefix", "/p", "--format", "dockerfile").stdout
    show = lines.replace("ENV ", "export ") + 'echo "$CUDAARCHS $CUDA_COMPUTE_CAP"'
    ctk.env["PATH"] = "/usr/bin:/bin"
    assert ctk.shell("CUDA_COMPUTE_CAP=75\n" + show) == "80;90 80\n"


def test_native_is_this_machines_gpu(ctk):
    assert "--arch 80" in ctk("env", *CUDA, "--arch", "native", code=2).stderr
    assert "native: failed" in ctk("doctor", *CUDA, "--arch", "native", code=5).stdout
    driver(ctk, "580.65.06", "13.0", "6.1")
    assert exported(ctk, *CUDA, "--arch", "native")[0] == "61"
    assert release(ctk, "--cuda", "latest", "--arch", "native") == "12.9.1"


def test_torch_gets_a_default_only_with_no_gpu_and_no_choice(ctk):
    torch(ctk, "12.9")
    beside_torch = ("--cuda", "torch", *NVCC)
    assert ctk("env", *beside_torch).stderr.count("TORCH_CUDA_ARCH_LIST") == 1
    assert exported(ctk, *beside_torch) == (None, "8.0;9.0+PTX", None)
    assert exported(ctk, *beside_torch, TORCH_CUDA_ARCH_LIST="7.5")[1] is None
    assert exported(ctk, *beside_torch, CUDAARCHS="75")[1] == "7.5"
    assert "--arch" in ctk("doctor", *CUDA).stdout
    assert "torch-architectures" not in ctk("doctor", *CUDA, "--arch", "80").stdout
    driver(ctk, "580.65.06", "13.0")
    assert exported(ctk, *beside_torch)[1] is None


def test_architectures_bound_an_open_release(ctk):
    assert release(ctk, "--cuda", "latest", "--arch", "61") == "12.9.1"
    assert release(ctk, "--cuda", "latest", TORCH_CUDA_ARCH_LIST="7.0;8.0") == "12.9.1"
    (ctk.folder / "Makefile").write_text("ifdef OLD\nA = -arch=sm_52\nendif\n")
    assert release(ctk, "--detect") == "13.0.2"
    (ctk.folder / "Makefile").write_text("M = -arch=sm_61\nifdef OLD\nA = $(M)\nendif\n")
    assert release(ctk, "--detect") == "13.0.2"
    (ctk.folder / "Makefile").write_text("A = -gencode arch=compute_61,code=sm_61\n")
    assert release(ctk, "--detect") == "12.9.1"
    said = ctk("fetch", "--dry-run", *NVCC, "--detect", "--cuda", "13").stderr
    assert said.count("cannot compile for sm_61, which Makefile:1 asks for") == 1
    (ctk.folder / "Makefile").write_text("A = -arch=sm_120\n")
    driver(ctk, "550.54.15", "12.4")
    assert release(ctk, "--detect") == "13.0.2"


def test_a_major_moves_on_for_a_new_gpu_and_stays_for_other_builds(ctk):
    ctk.fetch(*NVCC, cuda="12.4")
    (ctk.cache / "metadata-v1/pins/cuda-12").write_text("12.4.1")
    assert release(ctk, "--cuda", "12", "--arch", "120") == "12.9.1"
    assert release(ctk, "--cuda", "12") == "12.4.1"


@pytest.mark.parametrize(("cuda", "arch"), [("13.0", "61"), ("12.4", "120"), ("12.4", "61,103")])
def test_a_named_release_that_cannot_is_refused_with_one_that_can(ctk, cuda, arch):
    said = ctk.refuses(2, *NVCC, "--arch", arch, cuda=cuda)
    ctk("env", *NVCC, "--arch", arch, "--cuda", re.search(r"use --cuda ([\d.]+\d)", said)[1])
    prefix = ctk.fetch(*NVCC, "--prefix", "p", cuda=cuda)
    ctk("env", "--prefix", prefix, "--arch", arch, code=2)


def test_under_a_lock_the_hint_moves_the_lock(ctk):
    (ctk.folder / "minictk.toml").write_text('cuda = "13"\ncomponents = "nvcc"\nno-deps = true\n')
    ctk("lock")
    said = ctk("env", "--arch", "61", code=2).stderr
    ctk(*re.search(r"`minictk (.*?)`", said)[1].split())
    assert exported(ctk, "--arch", "61", "--locked")[0] == "61"


def releases_advised(ctk, *options):
    process = ctk.start("doctor", *NVCC, *options)
    return re.findall(r"use --cuda (\w+(?:\.\d+)?)", "".join(process.communicate()))


@pytest.mark.parametrize("gpu", ["6.1", "9.0", "12.0"])
@pytest.mark.parametrize("runs", ["12.4", "13.0"])
@pytest.mark.parametrize("torchs", ["12.4", "13.0"])
@pytest.mark.parametrize("arch", ["", "61", "120"])
def test_no_two_hints_point_at_each_other(ctk, gpu, runs, torchs, arch):
    driver(ctk, "550.54.15", runs, gpu)
    torch(ctk, torchs)

    def follow(path):
        choice = ("--cuda", path[-1], "--arch", arch)
        ctk.start("fetch", "--no-self-test", *NVCC, *choice).communicate()
        for advised in set(releases_advised(ctk, *choice)):
            assert advised not in path, f"{path} leads back to {advised}"
            follow([*path, advised])

    for start in ("12.4", "13.0"):
        follow([start])


@pytest.mark.parametrize(
    ("check", "line", "cured"),
    [
        ("fixed-path", "N = /opt/cuda-8/bin/nvcc -g", "N = $(CUDA_HOME)/bin/nvcc -g"),
        ("native", "A = -arch=native", "A = -arch=sm_80"),
        ("architectures", "A = -arch=sm_35", "A = -arch=sm_80"),
    ],
)
def test_the_doctor_reads_the_makefile(ctk, check, line, cured):
    ctk.fetch(*NVCC)
    (ctk.folder / "Makefile").write_text(line + "\n")
    assert re.search(rf"{check}: warning .*Makefile:1", ctk("doctor", *CUDA).stdout)
    (ctk.folder / "Makefile").write_text(cured + "\n")
    assert f"{check}:" not in ctk("doctor", *CUDA).stdout


@pytest.mark.parametrize(
    ("name", "text", "taken"),
    [
        (
            "CMakeLists.txt",
            'set_target_properties(a PROPERTIES\n CUDA_ARCHITECTURES "61;75")',
            "12",
        ),
        ("CMakeLists.txt", "set_property(TARGET a\n PROPERTY CUDA_ARCHITECTURES 80\n 61)", "12"),
        ("CMakeLists.txt", "set_target_properties(a PROPERTIES CUDA_ARCHITECTURES 80 X 61)", "13"),
        ("CMakeLists.txt", 'set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING\n "such as 61")', "13"),
        ("setup.py", 'os.environ["TORCH_CUDA_ARCH_LIST"] = "6.1;7.0"', "12"),
        ("setup.py", 'os.environ.get("TORCH_CUDA_ARCH_LIST", "6.1;7.0")', "13"),
    ],
)
def test_a_list_of_architectures_is_read_wherever_it_stands(ctk, name, text, taken):
    (ctk.folder / name).write_text(text)
    assert release(ctk, "--detect").startswith(taken)


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("#include <texture_fetch_functions.h>", "12"),
        ("#if CUDART_VERSION < 13000\n#include <cuda_texture_types.h>\n#endif", "13"),
        ("int f() { cudaGetDeviceProperties(&own, 0); return own.clockRate; }", "12"),
    ],
)
def test_a_removed_header_or_member_bounds_the_release(ctk, text, taken):
    (ctk.folder / "a.cu").write_text(text)
    assert release(ctk, "--detect", "--skip-missing").startswith(taken)


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("cudaMemPrefetchAsync(p, 4, 0);", "12"),
        ("cudaMemPrefetchAsync(p, 4, on(0), 0);", "13"),
        ("cudaMemPrefetchAsync(p, 4, deviceId, stream);", "12"),
        ("#ifndef USE_ROCM\n#else\ncudaMemAdvise(p, 4, a, 0);\n#endif", "13"),
        ("cuCtxCreate(&c, f(1, 2), 0);", "12"),
        ("cudaGraphAddDependencies(g, from, to, 1);", "12"),
        ("#if defined(USE_HIP)\ncudaMemAdvise(p, 4, a, 0);\n#endif", "13"),
        ("#ifdef USE_HIP\n#else\ncudaMemAdvise(p, 4, a, 0);\n#endif", "12"),
        ("cuCtxCreate(&c, NULL, 0, 0);", "13"),
        ("cudaDeviceProp p; get(&mine.clockRate, cudaDevAttrClockRate);", "13"),
        ("#ifdef PROFILE\n#include <nvToolsExt.h>\n#endif", "13"),
    ],
)
def test_only_code_that_is_not_ported_bounds_the_release(ctk, text, taken):
    (ctk.folder / "a.cu").write_text(f"#include <cuda.h>\n{text}\n")
    assert release(ctk, "--detect", "--skip-missing").startswith(taken)


def test_a_removed_header_is_explained(ctk):
    log = "a.cu:1:10: fatal error: cuda_texture_types.h: No such file or directory\n"
    ctk.env["PATH"] += ":/usr/bin"
    said = ctk.shell(f"printf '{log}' | {' '.join(RUNNER)} {BINARY} provides - 2>&1 || true")
    assert "ends with CUDA 12.9" in said
    assert "--with" not in said


@pytest.mark.parametrize(("sign", "taken"), [("=", "13"), ("?=", "12")])
def test_the_environment_beats_only_a_makefiles_default(ctk, sign, taken):
    (ctk.folder / "Makefile").write_text(f"ARCH {sign} -arch=sm_90\na:\n\tnvcc $(ARCH) a.cu\n")
    ctk.env["PATH"] += ":/usr/bin"
    run, show = ["run", "--without", "cudart,cccl", "--"], ["printenv", "CUDA_HOME"]
    inside = ctk(*run, "env", "ARCH=-arch=sm_61", *show)
    assert f"v1-{taken}." in inside.stdout
    assert ctk(*run, *show, ARCH="-arch=sm_61").stdout == inside.stdout


def test_native_on_cmakes_command_line_gets_a_default_with_no_gpu(ctk):
    (ctk.folder / "a.cu").touch()
    ctk.env["PATH"] += ":/usr/bin"
    shown = ["sh", "-c", "echo $CUDAARCHS; true -DCMAKE_CUDA_ARCHITECTURES=native"]
    assert "80" in ctk("run", "--without", "cudart,cccl", "--", *shown).stdout


@native_only
def test_a_program_that_needs_no_cuda_keeps_the_last_release_and_says_so(ctk):
    ctk.env["PATH"] += ":/usr/bin"
    run = ["run", "--without", "cudart,cccl"]
    ctk(*run, "--cuda", "12.9", "--detect", "--", "true")
    assert "taking CUDA 12.9.1, which is in use here" in ctk(*run, "-v", "--", "true").stderr


@pytest.mark.parametrize(("otherwise", "taken"), [("$(ARCH)", "12"), ("-O2", "13")])
def test_an_architecture_counts_that_every_branch_reads(ctk, otherwise, taken):
    block = f"ifdef OS\nFLAGS = $(ARCH)\nelse # Linux\nFLAGS = {otherwise}\nendif"
    (ctk.folder / "Makefile").write_text(f"ARCH = -arch=sm_60\n{block}\na:\n\tnvcc $(FLAGS) a.cu\n")
    assert release(ctk, "--detect", "--skip-missing").startswith(taken)

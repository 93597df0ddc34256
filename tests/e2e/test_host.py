"""The host compiler, the driver and the doctor, with stand-ins for the programs that are asked."""

import json
import os

import pytest
from harness.machine import compiler, driver, gcc_suite, make_bare, script, torch, with_nvcc
from harness.program import (
    PLATFORM,
    but_for_folders,
    hiding_toolkits,
    in_mount_namespace,
    linux_only,
)

pytestmark = linux_only
CUDA = ("--cuda", "12.9.1")


@pytest.fixture(autouse=True)
def bare_machine(ctk, mirror):
    with_nvcc(mirror, "#!/bin/sh\necho sm_75 sm_90\n")
    make_bare(ctk)


def findings(ctk, *options, code, **variables):
    ctk.fetch(*options)
    checks = ctk.json("doctor", *CUDA, *options, code=code, **variables)["checks"]
    assert all(check["fix"] for check in checks if check["status"] in ("failed", "warning"))
    return {check["name"]: json.dumps(check) for check in checks if check["status"] == "failed"}


def test_with_no_compiler_the_self_test_is_skipped_and_says_what_to_install(ctk):
    said = ctk("fetch", *CUDA).stderr
    assert said.count("install g++-14 (") == said.count("warning: nothing could be tested") == 1
    assert "micromamba" in said
    ctk("test", *CUDA, "--require-compiler", code=5)
    assert {check["status"] for check in ctk.json("test", *CUDA)["checks"]} == {"skipped"}
    ctk("test", *CUDA, "--require-gpu", code=5)


def test_a_failed_self_test_exits_5_and_keeps_the_toolkit(ctk, mirror):
    compiler(ctk, "g++", 12)
    with_nvcc(mirror, "#!/bin/sh\necho broken; exit 1\n")
    for _ in range(2):
        result = ctk("fetch", *CUDA, "-c", "nvcc", code=5)
        assert (result.stdout, "broken" in result.stderr) == ("", True)
    assert len(ctk.json("cache", "list")["toolkits"]) == 1


def test_a_fitting_compiler_replaces_one_that_is_too_new(ctk):
    compiler(ctk, "g++", 15)
    assert "g++-14" in ctk("env", *CUDA).stderr
    assert "g++-14" in findings(ctk, code=5)["compiler"]
    older = compiler(ctk, "g++-13", 13)
    assert "up to 14" in ctk("env", *CUDA).stderr
    exports = ctk.json("env", *CUDA)
    assert exports["NVCC_CCBIN"] == exports["CUDAHOSTCXX"] == older
    assert ctk.json("env", *CUDA, **exports) == exports
    gcc_suite(ctk, " 14")
    assert ctk.json("env", *CUDA, **exports)["NVCC_CCBIN"] == ""


def test_the_whole_build_gets_the_substitute_and_env_takes_it_back(ctk):
    gcc_suite(ctk, 15)
    older = gcc_suite(ctk, 13, "-13")
    exports = ctk.json("env", *CUDA)
    assert (exports["CC"], exports["CXX"]) == (older.replace("g++", "gcc"), older)
    left = ctk.json("env", "--unset", **exports)
    assert left["CC"] == left["CXX"] == ""
    assert "CXX" not in ctk.json("env", "--unset", **exports | {"CXX": "mine"})
    assert ctk.json("env", *CUDA, NVCC_CCBIN=older)["CXX"] == older


def test_a_users_cc_stays_and_is_judged(ctk):
    gcc_suite(ctk, 12)
    compiler(ctk, "gcc-15", 15)
    result = ctk("env", *CUDA, CC="ccache gcc-15")
    assert "export CC" not in result.stdout
    assert "up to 14, and it is named in CC; change or unset CC" in result.stderr


@pytest.mark.parametrize(("default", "fault"), [(8, "too old"), (14, "too new")])
def test_torch_narrows_the_compilers_that_fit(ctk, default, fault):
    torch(ctk, "12.9")
    gcc_suite(ctk, default)
    beside_torch = ("--cuda", "torch", "-c", "nvcc")
    assert f"{fault} for torch" in ctk("env", *beside_torch).stderr
    assert f"{fault} for torch" in ctk("doctor", *beside_torch, code=5).stdout
    assert "CXX" not in ctk.json("env", *CUDA)
    fitting = gcc_suite(ctk, 12, "-12")
    assert ctk.json("env", *beside_torch)["CXX"] == fitting
    assert "cc: failed" in ctk("doctor", *beside_torch, code=5, CXX="g++").stdout


@pytest.mark.parametrize("name", ["NVCC_CCBIN", "CUDAHOSTCXX"])
def test_a_users_choice_of_compiler_is_never_overridden(ctk, name):
    compiler(ctk, "g++-13", 13)
    exports = ctk.json("env", *CUDA, **{name: compiler(ctk, "g++", 15)})
    assert not {"NVCC_CCBIN", "CUDAHOSTCXX"} & exports.keys()


def test_cuda_driver_is_the_newest_that_the_driver_runs(ctk, mirror):
    for release in ("12.4.1", "12.6.0", "12.6.3"):
        mirror.add("cuda_cccl", {"a": b""}, release)
    assert "no NVIDIA driver" in ctk.refuses(2, cuda="driver")
    driver(ctk, "565.57.01", "12.7")
    assert "12.6.3" in ctk.fetch("-c", "cccl", cuda="driver").name
    warning = ctk("fetch", *CUDA, "--no-self-test").stderr
    assert "CUDA 12.9.1 is newer than the driver: driver 565.57.01 runs CUDA up to 12.7" in warning


def test_the_doctor_finds_each_fault_and_none_where_there_is_none(ctk):
    compiler(ctk, "g++", 12)
    driver(ctk, "580.65.06", "13.0")
    active = ctk.json("env", *CUDA)
    assert findings(ctk, code=0, **active) == {}
    assert ctk("doctor", **active).stdout.count("passed") == 10
    assert set(findings(ctk, "--no-patch-glibc", code=5)) == {"glibc"}
    assert set(findings(ctk, code=5, CUDA_HOME="/opt/other")) == {"variables"}
    assert "minictk env" in findings(ctk, code=5, CUDACXX="/opt/other/bin/nvcc")["variables"]
    assert set(findings(ctk, code=5, LD_LIBRARY_PATH="/opt/lib/stubs")) == {"stubs"}
    script(ctk, "nvcc", "")
    driver(ctk, "470.57.02", "11.4", "6.1")
    assert set(findings(ctk, code=5)) == {"path", "driver", "gpu"}
    (ctk.fetch() / "include/cuda.h").unlink()
    assert "files: failed" in ctk("doctor", *CUDA, code=5).stdout


def test_an_nvcc_before_12_6_gets_its_compiler_as_a_flag(ctk, mirror):
    limits = {"include/crt/host_config.h": b"#if __GNUC__ > 13\n"}
    mirror.add("cuda_nvcc", limits, "12.4.1")
    compiler(ctk, "g++", 14)
    older, env = compiler(ctk, "g++-13", 13), ("env", "--cuda", "12.4", "-c", "nvcc", "--no-deps")

    def first_flags(*command, **variables):
        return but_for_folders(ctk.json(*command, **variables)["NVCC_PREPEND_FLAGS"])

    exports = ctk.json(*env, NVCC_PREPEND_FLAGS="-O2")
    assert first_flags(*env, NVCC_PREPEND_FLAGS="-O2") == f"-ccbin={older} -O2"
    assert ctk.json(*env, **exports) == exports
    assert first_flags("env", *CUDA, **exports) == "-O2"
    assert first_flags(*env, NVCC_CCBIN=older) == f"-ccbin={older}"


def test_a_compiler_in_the_users_flags_is_the_one_that_counts(ctk):
    compiler(ctk, "g++", 12)
    flags = f"-O2 -ccbin {compiler(ctk, 'new', 15)}"
    assert "NVCC_PREPEND_FLAGS" in findings(ctk, code=5, NVCC_PREPEND_FLAGS=flags)["compiler"]


def test_a_compiler_is_found_with_no_root(ctk):
    own = compiler(ctk, "own", 13)
    assert ctk.json("env", *CUDA, CXX="ccache own -O2")["NVCC_CCBIN"] == own
    machine = "aarch64" if PLATFORM == "linux-aarch64" else os.uname().machine
    condas = compiler(ctk, f"{machine}-conda-linux-gnu-g++", 14)
    assert ctk.json("env", *CUDA, CONDA_PREFIX=ctk.folder)["NVCC_CCBIN"] == condas


FAKE_NVCC = """#!/bin/sh
echo "$* with $NVCC_APPEND_FLAGS" >>"$HOME/calls"
[ -w "${TMPDIR-/tmp}" ] && [ "$2" = -o ] || exit
printf '#!/bin/sh\\nexit 77' >"$3"; /bin/chmod +x "$3"
"""


def test_the_self_test_and_doctor_run_plain_nvcc_under_the_users_variables(ctk, mirror):
    compiler(ctk, "g++", 12)
    with_nvcc(mirror, FAKE_NVCC)
    for command in ("fetch", "test", "doctor"):
        ctk(command, *CUDA, "-c", "nvcc", NVCC_APPEND_FLAGS="-DMINE")
    calls = [line.split() for line in (ctk.folder / "calls").read_text().splitlines()]
    assert [(call[1], call[3:]) for call in calls] == [("-o", ["with", "-DMINE"])] * 3


@pytest.mark.parametrize("folder", ["noexec", "absent"])
def test_a_bad_temporary_folder_does_not_fail_a_good_toolkit(ctk, mirror, folder):
    compiler(ctk, "g++", 12)
    with_nvcc(mirror, FAKE_NVCC)
    ctk.env["PATH"] += ":/usr/bin"
    ctk.wrapper = in_mount_namespace("mkdir -p noexec; mount -t tmpfs -o noexec none noexec")
    said = ctk("fetch", *CUDA, "-c", "nvcc", TMPDIR=ctk.folder / folder).stderr
    assert "vector-add-build: passed" in said
    assert ("cannot be written" in said) == (folder == "absent")


def test_an_old_gpu_gets_the_last_cuda_and_cudnn_that_run_on_it(ctk, mirror):
    mirror.add("cuda_cccl", {"a": b""}, "13.0.2")
    for release in ("9.10.2", "9.28.1"):
        mirror.add("cudnn", {"a": b""}, release, "cudnn", "cuda12")
    driver(ctk, "580.65.06", "13.0", "7.0")
    plan = ctk.json("fetch", "--dry-run", "--cuda", "driver", "-c", "cudnn", "--no-deps")
    assert (plan["cuda"], plan["components"][0]["version"]) == ("12.9.1", "9.10.2")


def test_the_doctor_downloads_nothing_and_misses_a_toolkit_that_is_gone(ctk, server):
    assert "not fetched yet" in ctk("doctor", *CUDA).stdout
    assert server.asked(".tar.xz") == []
    assert "is gone" in ctk("doctor", code=5, MINICTK_ACTIVE_ROOT=ctk.folder / "gone").stdout


def test_the_doctor_names_another_cudas_files_and_a_noexec_tree(ctk):
    ctk.env["PATH"] = "/usr/bin:/bin"
    ctk.fetch("--prefix", "p")
    (ctk.folder / "other").mkdir()
    (ctk.folder / "other/cuda.h").write_text("#define CUDA_VERSION 13000\n")
    for name in ("cufft.h", "nvrtc.h", "a.h", "b.h", "c.h"):
        (ctk.folder / "other" / name).touch()
    (ctk.folder / "other/curand.h").symlink_to("uninstalled")
    ctk.wrapper = hiding_toolkits()
    said = ctk.start("doctor", "--prefix", "p", CPATH=ctk.folder / "other").communicate()[0]
    assert "another CUDA has cufft, which this toolkit lacks" in said
    ctk.wrapper = in_mount_namespace("mount --bind -o noexec p p")
    assert "noexec" in ctk("doctor", "--prefix", "p", code=5).stdout

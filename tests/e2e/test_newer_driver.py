"""NVIDIA's forward-compatibility package, with a mock driver and a mock libcuda."""

import pytest
from harness.binaries import elf
from harness.channel import downloaded, forbid_micromamba, runs_micromamba
from harness.machine import driver, torch
from harness.program import BINARY

pytestmark = runs_micromamba
CUDA = ("--cuda", "13.0", "-c", "nvcc")
NOTE = '{\\"format\\":1,\\"CUDA version\\":\\"13.0\\",\\"driver\\":[535,570]}'
LIBCUDA = """
char *getenv(); int atoi(); int pause(); int creat();
int cuInit() { creat("probed", 0644); return 0; }
int cuDeviceGet() { return 0; }
int cuDevicePrimaryCtxRetain() {
  const char *answer = getenv("ANSWER");
  if (answer && *answer == 'h') pause();
  if (answer && *answer == 'c') return *(volatile int *)0;
  return answer ? atoi(answer) : 0;
}"""


@pytest.fixture
def old(conda, channel):
    """A machine whose driver runs CUDA 12.2."""
    files = {"cuda-compat/libcuda.so.1": elf("libcuda.so.1", strings=(NOTE,), code=LIBCUDA)}
    channel.add("cuda-compat-impl", "580.65.06", files)
    channel.add("cuda-compat", "13.0.2", {}, ["cuda-compat-impl 580.65.06 h0_0"])
    driver(conda, "535.104.05", "12.2")
    conda.env["PATH"] = f"{conda.folder}/bin:/usr/bin:/bin"
    del conda.env["MINICTK_MIRROR"]
    return conda


def is_exported(ctk, *options, **variables):
    folders = ctk.json("env", *options, **variables).get("LD_LIBRARY_PATH", "")
    return folders.split(":")[0].endswith("/compat")


def test_it_is_fetched_probed_once_and_exported(old):
    assert old.json("fetch", "--dry-run", *CUDA)["driver"]["compat"] == "580.65.06"
    assert old("run", *CUDA, "--", "true").stderr.count("forward-compatibility package is") == 1
    (old.folder / "probed").unlink()
    forbid_micromamba(old)
    assert is_exported(old, *CUDA)
    assert not (old.folder / "probed").exists()
    assert is_exported(old, *CUDA, CUDA_VISIBLE_DEVICES=0)
    assert (old.folder / "probed").exists()
    (listed,) = old.json("cache", "list")["drivers"]
    assert list((old.cache / "toolkits-v1" / listed["key"]).glob("licenses/*/LICENSE"))


def test_it_is_not_taken_where_it_is_not_needed_or_wanted(old, forge):
    assert not is_exported(old, *CUDA, "--driver", "system")
    assert not is_exported(old, *CUDA, "--without", "compat")
    assert "compat" not in old("env", *CUDA, "--format", "dockerfile").stdout
    driver(old, "550.54.15", "12.4")
    assert not is_exported(old, "--cuda", "12", "-c", "nvcc")
    assert "cuda-compat-impl" not in downloaded(forge)


def test_torchs_release_counts_too(old):
    driver(old, "570.1", "12.9")
    torch(old, "13.0")
    said = old("run", "--cuda", "12.9", "-c", "nvcc", "--", "printenv", "LD_LIBRARY_PATH")
    assert "/compat:" in said.stdout


@pytest.mark.parametrize(
    ("answer", "reason"),
    [("804", "does not support"), ("999", "error 999"), ("crash", "crashed"), ("hang", "not end")],
)
def test_a_probe_that_fails_leaves_the_exports_as_they_were(old, answer, reason):
    said = old("env", *CUDA, ANSWER=answer)
    assert reason in said.stderr
    assert said.stdout == old("env", *CUDA, "--driver", "system", ANSWER=answer).stdout


def test_a_gpu_that_is_only_full_is_asked_again(old):
    assert not is_exported(old, *CUDA, ANSWER=2)
    assert is_exported(old, *CUDA)


def test_each_node_of_a_cache_has_its_own_answer(old):
    assert is_exported(old, *CUDA)
    driver(old, "550.54.15", "12.4")
    assert "and not with 550" in old("env", *CUDA).stderr
    assert "and not with 550" in old("doctor", *CUDA, code=5).stdout


def test_a_geforce_downloads_nothing(old, forge):
    driver(old, "535.104.05", "12.2", "8.9", "NVIDIA GeForce RTX 4090")
    assert "none for a NVIDIA GeForce" in old("env", *CUDA).stderr
    assert "cuda-compat-impl" not in downloaded(forge)


def test_a_lock_and_a_bundle_carry_it_from_a_machine_with_no_gpu(old):
    named = (*CUDA, "--with", "compat")
    login = {"PATH": "/usr/bin:/bin"}
    old("lock", *named, **login)
    assert "cuda-compat-impl-580" in (old.folder / "minictk.lock").read_text()
    old("pack", "--locked", "-o", "bundle", **login)
    assert not is_exported(old, "--locked", **login)
    old.env["MINICTK_CACHE_DIR"] = str(old.folder / "node")
    old("restore", "bundle")
    assert is_exported(old, "--locked", "--offline")
    (old.folder / "minictk.lock").unlink()
    assert is_exported(old, *CUDA, "--offline")


def test_provides_knows_the_drivers_errors(old):
    log = "the provided PTX was compiled with an unsupported toolchain\\nCUDA error 803: mismatch"
    said = old.shell(f"printf '{log}' | {BINARY} provides - 2>&1")
    assert "error 35 or 222" in said
    assert "kernel's module" in said

"""NVIDIA's real manifests, which are not part of this repository."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness.program import REPO, Program, need

SAMPLES = Path(os.environ.get("MINICTK_TEST_MANIFESTS", REPO.parent / "shared/redist"))
PLATFORMS = {
    "linux-x86_64": "linux-64",
    "linux-sbsa": "linux-aarch64",
    "linux-aarch64": "linux-tegra",
    "linux-ppc64le": "linux-ppc64le",
    "windows-x86_64": "win-64",
    "windows-arm64": "win-arm64",
}
PRODUCTS = ("cudnn", "nccl", "cutensor", "cusparselt", "cudss", "nvshmem", "nvcomp")
CUDA_OF = {"cuda11": "11.8.0", "cuda12": "12.4.1", "cuda13": "13.0.2"}
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="set MINICTK_TEST_MANIFESTS")


def releases(*products):
    files = [file for name in products for file in sorted(SAMPLES.glob(f"*/{name}/*.json"))]
    return [(file.parent.name, file.stem.removeprefix("redistrib_")) for file in files]


def components_of(product, release):
    (file,) = SAMPLES.glob(f"*/{product}/redistrib_{release}.json")
    return {name: part for name, part in json.loads(file.read_text()).items() if type(part) is dict}


@pytest.fixture
def server(serve, tmp_path):
    for product in ("cuda", *PRODUCTS):
        redist = tmp_path / "real" / product / "redist"
        redist.mkdir(parents=True)
        for file in SAMPLES.glob(f"*/{product}/*.json"):
            (redist / file.name).symlink_to(file)
    return serve(tmp_path / "real")


@pytest.mark.parametrize(("product", "release"), releases("cuda"))
def test_every_cuda_release_resolves_on_each_of_its_platforms(ctk, product, release):
    if [int(number) for number in release.split(".")] < [11, 4, 2]:
        assert "11.4.2" in ctk.refuses(2, cuda=release)
        return
    components = components_of(product, release)
    for key in {key for component in components.values() for key in component} & PLATFORMS.keys():
        choice = ("--cuda", release, "--platform", PLATFORMS[key])
        names = [name for name, component in components.items() if key in component]
        usual = ctk("fetch", "--dry-run", *choice)
        assert "cuda_cudart" in usual.stdout
        assert ("cuda_nvcc" in usual.stdout) == ("cuda_nvcc" in names)
        assert "warning" not in ctk("key", *choice, "-c", "toolkit,tools").stderr
        plan = ctk.plan(*choice, "-c", ",".join(names))
        assert {n: c["sha256"] for n, c in plan.items()} == {
            name: components[name][key]["sha256"] for name in names
        }


@pytest.mark.parametrize(("product", "release"), releases(*PRODUCTS))
def test_every_product_release_resolves(ctk, product, release):
    name, component = next(iter(components_of(product, release).items()))
    checked = 0
    for key in ("linux-x86_64", "linux-sbsa", "windows-x86_64"):
        entries = component.get(key, {})
        if "sha256" in entries:
            entries = {"cuda13" if "cuda13" in release else "cuda12": entries}
        for variant in entries.keys() & CUDA_OF.keys():
            wanted = f"{product}@{release if '-' in release else component['version']}"
            plan = ctk.plan("--cuda", CUDA_OF[variant], "--platform", PLATFORMS[key], "-c", wanted)
            assert plan[name]["sha256"] == entries[variant]["sha256"]
            assert "cuda_cudart" in plan
            checked += 1
    assert checked


@pytest.mark.parametrize(
    ("cuda", "name", "version"),
    [
        ("11.8", "cudnn", "9.10.2.21"),
        ("12.9", "cudnn", "9.28.1.4"),
        ("12.9", "cudnn@9.1", "9.1.1.17"),
        ("12.9", "libcudnn8-dev", "8.9.7.29"),
        ("13.0", "nccl", "2.32.6"),
        ("13.0", "cutensor", "2.8.1.0"),
        ("11.8", "cutensor", "2.2.0.0"),
        ("12.9", "cutensor@2.2", "2.2.0.0"),
    ],
)
def test_the_newest_fitting_product_costs_one_manifest(ctk, server, cuda, name, version):
    choice = ("--cuda", cuda, "--platform", "linux-64", "-c", name, "--no-deps")
    (component,) = ctk.plan(*choice).values()
    assert component["version"] == version
    assert len(server.asked(".json")) == 2
    server.requests.clear()
    ctk.plan(*choice)
    assert server.requests == []


@pytest.mark.parametrize(("cuda", "name"), [("13.0", "cutensor@2.2"), ("13.0", "cudnn@8")])
def test_a_product_for_another_or_an_unstated_cuda_is_not_taken(ctk, cuda, name):
    assert "no release of" in ctk.refuses(2, "-c", name, "--dry-run", cuda=cuda)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ("12.6 linux-64 cudart", "cuda_cudart cuda_cccl cuda_nvcc"),
        ("13.0 linux-64 cudart", "cuda_cudart cuda_cccl cuda_crt"),
        ("13.0 win-64 nvcc,culibos", "cuda_nvcc cuda_crt libnvvm cuda_cudart cuda_cccl"),
        ("12.9 linux-64 cusparse", "libcusparse libnvjitlink cuda_cudart cuda_cccl cuda_nvcc"),
        (
            "11.7 linux-64 cusparse,profiler_api",
            "libcusparse cuda_nvprof cuda_cudart cuda_cccl cuda_nvcc",
        ),
        (
            "12.8.1 win-64 nvcc,nvrtc,nvrtc_dev,cuda_profiler_api,cudart,cublas_dev,curand_dev",
            "cuda_nvcc cuda_nvrtc cuda_profiler_api cuda_cudart cuda_cccl libcublas libcurand",
        ),
    ],
)
def test_dependencies_follow_the_release(ctk, choice, expected):
    cuda, platform, names = choice.split()
    assert set(ctk.plan("--cuda", cuda, "--platform", platform, "-c", names)) == set(
        expected.split()
    )


def test_a_jetson_gets_its_own_archives_until_cuda_13(ctk):
    for cuda, key in (("12.6", "/linux-aarch64/"), ("13.0", "/linux-sbsa/")):
        assert key in ctk.plan("--cuda", cuda, "--platform", "linux-tegra")["cuda_cudart"]["url"]


def test_a_missing_line_names_its_neighbours(ctk):
    assert "12.6.3 and 12.8" in ctk.refuses(2, cuda="12.7")


def test_cuda_13_3_has_cccl_renamed_and_a_variant_with_a_minor(tmp_path):
    excerpt = SAMPLES / "excerpts/redistrib_13.3.0.EXCERPT.json"
    need(excerpt.exists(), "the excerpt of 13.3.0")
    (tmp_path / "cuda/redist").mkdir(parents=True)
    shutil.copy(excerpt, tmp_path / "cuda/redist/redistrib_13.3.0.json")
    choice = ("--cuda", "13.3", "--platform", "linux-64", "-c", "cuda_cccl,compat")
    plan = Program(tmp_path, tmp_path).json("fetch", "--dry-run", *choice)
    assert [component["name"] for component in plan["components"]] == ["cccl"]
    assert plan["driver"]["compat"] == "610.43.02"

"""Small manifests, one for each shape that NVIDIA's have."""

import hashlib
import json

import pytest


def entry(path):
    digest = hashlib.sha256(path.encode()).hexdigest()
    return {"relative_path": f"{path}.tar.xz", "sha256": digest, "md5": "0" * 32, "size": "10"}


def component(version, **platforms):
    described = {"name": "A part", "license": "CUDA Toolkit", "version": version}
    return described | {key.replace("_", "-", 1): value for key, value in platforms.items()}


def variants(stem, *names):
    return {name: entry(f"{stem}-{name}") for name in names}


MANIFESTS = {
    "cuda/11.8.0": {"cuda_cccl": component("11.8", linux_x86_64=entry("cccl-11"))},
    "cuda/12.9.1": {
        "release_label": "12.9.1",
        "cuda_cccl": component("12.9", linux_sbsa=entry("sbsa"), linux_aarch64=entry("tegra")),
        "cuda_nvtx": component("12.9", linux_x86_64=entry("nvtx")),
        "collectx_bringup": component("1", linux_all=entry("any-linux")),
        "driver_assistant": component("1", source=entry("source")),
    },
    "cuda/13.3.0": {
        "cccl": component("13.3", linux_x86_64=entry("renamed"), linux_sbsa=entry("all-arm")),
        "cuda_compat": component(
            "610", cuda_variant=["13.2", "13.3"], linux_x86_64=variants("c", "cuda13.2", "cuda13.3")
        ),
    },
    "cudnn/9.10.2": {
        "cudnn": component("9.10.2.21", linux_x86_64=variants("old", "cuda11", "cuda12"))
    },
    "cudnn/9.13.1": {
        "cudnn": component("9.13.1.26", linux_x86_64=variants("new", "cuda12", "cuda13"))
    },
    "nccl/2.32.6-cuda12.9": {"nccl": component("2.32.6", linux_x86_64=entry("nccl-12"))},
    "nccl/2.32.6-cuda13.0": {"nccl": component("2.32.6", linux_x86_64=entry("nccl-13"))},
    "cutensor/2.2.0": {"libcutensor": component("2.2.0.0", linux_x86_64=entry("unstated"))},
}


@pytest.fixture
def mirror(tmp_path):
    for name, manifest in MANIFESTS.items():
        product, release = name.split("/")
        file = tmp_path / "mirror" / product / "redist" / f"redistrib_{release}.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"release_date": "2025-01-01"} | manifest))
    return tmp_path / "mirror"


@pytest.mark.parametrize(
    ("choice", "path"),
    [
        ("12.9 linux-aarch64 cccl", "sbsa"),
        ("12.9 linux-tegra cccl", "tegra"),
        ("13.3 linux-tegra cccl", "all-arm"),
        ("12.9 linux-64 collectx_bringup", "any-linux"),
        ("12.9 linux-64 driver_assistant", "source"),
        ("13.3 linux-64 cuda_cccl", "renamed"),
        ("13.3 linux-64 compat", "c-cuda13.3"),
        ("11.8 linux-64 cudnn", "old-cuda11"),
        ("12.9 linux-64 cudnn", "new-cuda12"),
        ("12.9 linux-64 cudnn@9.10.2.21", "old-cuda12"),
        ("13.3 linux-64 libcudnn9-dev", "new-cuda13"),
        ("12.9 linux-64 nccl", "nccl-12"),
        ("13.3 linux-64 nccl", "nccl-13"),
        ("12.9 linux-64 cutensor@2.2", "unstated"),
    ],
)
def test_each_shape_gives_its_archive(ctk, choice, path):
    cuda, platform, name = choice.split()
    (part,) = ctk.plan("--cuda", cuda, "--platform", platform, "-c", name, "--no-deps").values()
    assert part["sha256"] == entry(path)["sha256"]


@pytest.mark.parametrize(("cuda", "name"), [("12.9", "cutensor"), ("13.3", "cudnn@9.10")])
def test_a_product_for_another_or_an_unstated_cuda_is_not_taken(ctk, cuda, name):
    assert "no release of" in ctk.refuses(2, "-c", name, "--platform", "linux-64", cuda=cuda)

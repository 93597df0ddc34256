"""Asking conda-forge for releases, components and products, and for what it lacks."""

import re

import pytest
from harness.channel import downloaded, forbid_micromamba, point_at, runs_micromamba, version_in


@runs_micromamba
def test_a_partial_version_is_the_newest_that_fits(conda, forge):
    assert conda.json("list", "releases")["releases"] == ["13.0.2", "12.9.1", "12.9.0", "12.4.1"]
    meanings = {"12": "12.9.1", "12.4": "12.4.1", "12.9.0": "12.9.0", "latest": "13.0.2"}
    for asked, meant in meanings.items():
        assert conda.plan("--cuda", asked)["cuda_nvcc"]["version"] == version_in(meant)
    assert downloaded(forge) == set()


@runs_micromamba
def test_refresh_finds_a_release_that_came_later(conda, channel):
    assert "-13.0.2-" in conda("key", "--cuda", "13").stdout
    channel.add_release("13.1.0")
    assert "-13.0.2-" in conda("key", "--cuda", "13").stdout
    assert "-13.1.0-" in conda("key", "--cuda", "13", "--refresh").stdout


@runs_micromamba
def test_the_key_is_its_own_and_follows_the_packages(conda, channel):
    key = ("key", "--cuda", "12.9", "-c", "cccl")
    usual = conda(*key).stdout
    assert re.fullmatch(r"minictk-v1-12\.9\.1-linux-64-[0-9a-f]+\n", usual)
    assert conda(*key, "--source", "conda", MINICTK_SOURCE="nvidia").stdout == usual
    assert conda(*key, "--mirror", "nowhere", "--cache-dir", "b").stdout == usual
    assert conda(*key, "--source", "nvidia").stdout != usual
    channel.replace_cccl({"include/nv/target": b"rebuilt"})
    assert conda(*key, "--refresh").stdout != usual


@runs_micromamba
def test_components_have_nvidias_names_groups_and_dependencies(conda):
    def names(*arguments, cuda="12.9"):
        return set(conda.plan("--cuda", cuda, *arguments))

    listed = conda("list", "components", "--cuda", "12.9").stdout
    assert "libcublas" in listed
    assert "libnvvm" not in listed
    assert {"libcublas", "libcusparse", "libnvjitlink"} <= names("-c", "libcusolver-dev")
    assert {"cuda_nvcc", "libcublas", "libcusolver"} <= names("-c", "toolkit")
    assert {"cuda_crt", "libnvvm", "cuda_cudart"} <= names("-c", "nvcc", cuda="13.0")
    (conda.folder / "a.cu").write_text("#include <cublas_v2.h>\n")
    assert conda.plan("--cuda", "12.9", "--detect")["libcublas"]["reason"] == "a.cu:1"


@runs_micromamba
def test_a_product_is_the_build_for_that_cuda(conda):
    def header(products, cuda, name="cudnn"):
        return (
            conda.fetch("-c", products, "--no-deps", cuda=cuda) / f"include/{name}.h"
        ).read_text()

    assert conda.json("list", "releases", "cudnn")["releases"] == ["9.10.2", "8.9.7"]
    assert header("cudnn", "13.0") == "9.10.2.21 for 13"
    assert header("cudnn@8,nccl", "12.9") == "8.9.7.29 for 12"
    assert header("nccl", "12.9", "nccl") == "2.27.7.1 for 12"


@runs_micromamba
def test_a_product_is_found_behind_a_newer_release_for_an_older_cuda(conda, channel):
    channel.add_product("nccl", "2.26.5.1", 13)
    root = conda.fetch("-c", "nccl", "--no-deps", cuda="13.0")
    assert (root / "include/nccl.h").read_text() == "2.26.5.1 for 13"


@runs_micromamba
def test_packages_need_not_be_fit_for_one_environment(conda, channel):
    channel.add_product("nccl", "2.28.3.1", 12, least_minor=9)
    root = conda.fetch("-c", "cccl,nccl", "--no-deps", cuda="12.4")
    assert (root / "include/nccl.h").read_text() == "2.28.3.1 for 12"


@runs_micromamba
def test_torch_names_the_release_and_its_wheels_serve(conda, forge):
    site = conda.folder / "venv/lib/python3.12/site-packages"
    for path, text in {
        "torch/version.py": "__version__ = '2.6.0+cu124'\ncuda = '12.4'\n",
        "nvidia_cublas_cu12-12.4.5.8.dist-info/RECORD": "",
        "nvidia/cublas/include/cublas_v2.h": "wheel",
        "nvidia/cublas/lib/libcublas.so.12": "",
    }.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)
    root = conda.fetch(cuda="torch", VIRTUAL_ENV=conda.folder / "venv")
    assert (root / "include/cublas_v2.h").read_text() == "wheel"
    assert (root / "include/cusparse.h").read_text() == "// cusparse 12.4.1\n"
    assert "libcublas-dev" not in downloaded(forge)


@runs_micromamba
@pytest.mark.parametrize(
    ("arguments", "lacking", "offered"),
    [
        ("--cuda 12.6", "CUDA 12.6", "13.0.2, 12.9.1, 12.9.0, 12.4.1"),
        ("--cuda 12.9.2", "CUDA 12.9.2", "12.9.1"),
        ("--cuda 11.8", "CUDA 11.8", "12.4.1"),
        ("--cuda 13 --platform linux-aarch64", "CUDA 13", "it has 12.9.1;"),
        ("--cuda 12.9 --with cufft", "cufft", "cublas, cudart"),
        ("--cuda 13.0 --with nccl", "nccl", "list releases nccl --source conda"),
    ],
)
def test_what_it_lacks_is_named_with_what_there_is(conda, arguments, lacking, offered):
    message = conda.refuses(2, *arguments.split(), cuda=None)
    assert lacking in message
    assert offered in message


@runs_micromamba
def test_skip_missing_goes_on(conda):
    choice = ("--cuda", "12.9", "-c", "cccl,cufft", "--skip-missing")
    assert "going on without cufft" in conda("fetch", "--dry-run", *choice).stderr


@pytest.mark.parametrize(
    "choice",
    ["--platform win-64", "--platform linux-tegra", "--platform linux-64 --target linux-tegra"],
)
def test_a_platform_that_it_lacks_is_refused_without_micromamba(ctk, choice):
    forbid_micromamba(ctk)
    message = ctk.refuses(2, "--source", "conda", *choice.split())
    assert choice.split()[-1] in message
    assert "linux-64 and linux-aarch64" in message


def test_an_unknown_source_is_refused_without_its_secret(ctk):
    assert "nvidia and conda" in ctk.refuses(2, "--source", "pypi")
    assert "nvidia and conda" in ctk.refuses(2, MINICTK_SOURCE="pypi")
    assert "hunter2" not in ctk.refuses(2, "--source", "http://me:hunter2@127.0.0.1/conda")


@runs_micromamba
def test_refresh_reads_a_new_mirror_whose_index_is_older(conda, channel, serve):
    def as_if_older(request):
        is_conditional = "If-None-Match" in request.headers
        return request.reply(304) if is_conditional else request.serve()

    complete = serve(channel.copy(conda.folder / "complete"))
    complete.on("repodata", *[as_if_older] * 99)
    channel.remove("libcusolver-dev")
    choice = ("--cuda", "12.9", "-c", "cusolver")
    assert "--refresh" in conda.refuses(2, *choice, cuda=None)
    point_at(conda, complete.url)
    assert "libcusolver" in conda.plan(*choice, "--refresh")


@runs_micromamba
def test_a_missing_static_package_is_told_by_fetch_and_by_lock(conda, channel):
    channel.remove("libcublas-static")
    choice = ("--cuda", "12.9", "-c", "cublas")
    assert "no static libraries of libcublas" in conda("lock", *choice).stderr
    assert "no static libraries of libcublas" in conda("fetch", "--no-self-test").stderr


@runs_micromamba
def test_a_product_that_never_has_static_libraries_there_is_told_too(conda):
    fetch = ("fetch", "--no-self-test", "--cuda", "12.9", "-c", "cudnn,nccl", "--no-deps")
    assert "no static libraries of cudnn, nccl" in conda(*fetch).stderr
    assert "static" not in conda(*fetch, "--slim", "--cache-dir", "other").stderr


@runs_micromamba
def test_culibos_is_not_missed_where_no_static_library_is_taken(conda, channel):
    channel.remove("cuda-culibos-static")
    fetch = ("fetch", "--no-self-test", "--cuda", "13.0", "-c", "cublas")
    for subset in ("--link-only", "--slim"):
        assert "culibos" not in conda(*fetch, subset).stderr

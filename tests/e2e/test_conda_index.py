"""When conda-forge's index is read, in which form, and what a bad one leaves behind."""

import shutil

import pytest
from harness.archives import tree_of
from harness.channel import CUBLAS, add_shards, downloaded, point_at, runs_micromamba
from harness.server import status

pytestmark = runs_micromamba
GCC = ("-c", "nvcc", "--compiler", "gcc@13")
INDEX = "linux-64/repodata"


def test_the_whole_index_is_read_and_no_shard(conda, forge, channel):
    channel.add_gcc("13.3.0")
    add_shards(forge)
    conda.fetch(*GCC)
    assert forge.asked(f"{INDEX}.json")
    assert not forge.asked("/shards/")


def test_shards_stay_in_the_cache_and_need_no_home(conda, forge, channel):
    channel.add_gcc("13.3.0")
    add_shards(forge)
    # Not even root can make a folder beneath a file.
    settings = conda.folder / ".condarc"
    conda.env |= {"HOME": str(settings), "XDG_CACHE_HOME": str(settings), "CONDARC": str(settings)}
    conda.fetch(*GCC, MAMBA_USE_SHARDED_REPODATA="true")
    assert forge.asked("/shards/")
    assert not forge.asked("repodata.json")


def test_a_slow_run_of_shards_is_no_stall(conda, forge):
    add_shards(forge)
    forge.on("/shards/", *[lambda request: forge.closing.wait(0.3) or request.serve()] * 20)
    conda("list", "releases", "--timeout", 1, MAMBA_USE_SHARDED_REPODATA="true")


def test_packages_from_an_earlier_listing_need_no_index(conda, forge):
    conda("list", "releases")
    forge.requests.clear()
    conda.fetch(*CUBLAS, "--with", "cudnn", cuda="12.9")
    assert not forge.asked("repodata")


def test_packages_from_a_lock_need_no_index(conda, forge, channel):
    conda("lock", "--cuda", "12.9", "-c", "cccl")
    shutil.rmtree(conda.cache)
    forge.on("repodata", *[status(403)] * 9)
    conda.fetch("--locked", cuda=None)
    assert downloaded(forge) == {"cuda-cccl_linux-64"}


def test_listings_side_by_side_read_the_index_once(conda, forge):
    jobs = [conda.start("key", "--cuda", cuda) for cuda in ("12.4", "12.9", "13.0")]
    outputs = [job.communicate() for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 3, outputs
    assert len(forge.asked(f"{INDEX}.json")) == 1


def test_a_miss_has_the_index_read_once_more(conda, forge, channel):
    conda("list", "releases")
    channel.add_release("13.1.0")
    assert "-13.1.0-" in conda("key", "--cuda", "13.1").stdout
    channel.add_product("nccl", "2.28.3.1", 13)
    assert "nccl" in conda.plan("--cuda", "13.1", "-c", "nccl")
    forge.requests.clear()
    conda.refuses(2, cuda="13.2")
    assert len(forge.asked(f"{INDEX}.json")) == 1


def test_a_package_that_has_gone_gives_way_to_its_next_build(conda, channel):
    conda("key", "--cuda", "12.9")
    channel.file("cuda-profiler-api", "12.9.10").unlink()
    channel.remove("cuda-profiler-api")
    line = ["cuda-version >=12.9,<12.10.0a0"]
    channel.add("cuda-profiler-api", "12.9.10", {"include/a.h": b"next"}, line, build="h0_1")
    assert tree_of(conda.fetch("-c", "profiler_api", "--no-deps"))["include/a.h"] == b"next"


def test_one_mirrors_listing_does_not_speak_for_another(conda, channel, serve):
    conda("list", "releases")
    other = channel.copy(conda.folder / "other")
    other.add_release("12.9.2")
    point_at(conda, serve(other).url)
    assert "-12.9.2-" in conda("key", "--cuda", "12.9").stdout


@pytest.mark.parametrize("reply", [status(403), status(200, b"<html>")], ids=["refusal", "page"])
def test_a_bad_index_is_an_outage_and_the_next_run_recovers(conda, forge, channel, reply):
    channel.add_gcc("13.3.0")
    for choice in (("-c", "nvcc", "--compiler", "system"), GCC):
        forge.on(INDEX, *[reply] * 99)
        assert "could not read conda-forge" in conda.refuses(3, *choice)
        forge.on(INDEX)
        conda.fetch(*choice)


@pytest.mark.parametrize("password", [None, "hunter2"])
def test_another_mirrored_channel_gives_no_package(conda, forge, channel, serve, password):
    other = channel.copy(conda.folder / "other")
    other.add_release("12.9.2")
    theirs, forge.password = serve(other), password
    own = forge.url.replace("//", f"//me:{password}@") if password else forge.url
    mirrors = f"{{conda-forge: ['{own}/conda-forge'], other: ['{theirs.url}/conda-forge']}}"
    point_at(conda, f"{forge.url}/unused", f"mirrored_channels: {mirrors}")
    assert "-12.9.1-" in conda.fetch("-c", "cccl", cuda="12.9").name
    assert not downloaded(theirs)
    assert password or not theirs.requests


def test_an_nvcc_without_the_nvvm_that_it_needs_is_not_offered(conda, channel):
    channel.add("cuda-nvcc-tools", "12.9.10", {"bin/nvcc": b"nvcc"}, ["cuda-nvvm-tools 12.9.10.*"])
    channel.remove("cuda-nvvm-tools")
    assert "has no CUDA 12.9.1" in conda("key", "--cuda", "12.9.1", code=2).stderr


def test_a_page_in_place_of_the_noarch_index_is_an_outage(conda, forge):
    forge.on("noarch/repodata.json", *[status(200, b"<html>x</html>")] * 99)
    assert "could not read conda-forge" in conda.refuses(3, "-c", "nvcc")


def test_settings_that_micromamba_skips_are_not_the_cause(conda, forge):
    (conda.folder / "broken.yml").write_text("channels: [a")
    conda.env["MAMBARC"] = str(conda.folder / "broken.yml")
    forge.on("/", *[status(404)] * 99)
    assert "skipping" not in conda.refuses(3, "-c", "nvcc")

"""A project whose source is conda-forge, and its lock."""

import hashlib
import json
import shutil

import pytest
from harness.archives import tree_of
from harness.channel import Channel, downloaded, forbid_micromamba, point_at, runs_micromamba
from harness.projects import write_project

pytestmark = runs_micromamba
PROJECT = 'cuda = "12.9"\ncomponents = ["cccl"]\nsource = "conda"\n'


@pytest.fixture
def project(conda):
    del conda.env["MINICTK_SOURCE"]
    return write_project(conda.folder, PROJECT)


@pytest.fixture
def lock(conda, project):
    conda("lock")
    return project.with_name("minictk.lock")


def pinned(lock):
    (selection,) = json.loads(lock.read_text())["platforms"].values()
    return {component["name"]: component["packages"] for component in selection["components"]}


def test_the_projects_source_loses_to_the_variable_and_that_to_the_flag(conda, project):
    def is_conda(*arguments, **variables):
        return "packages" in conda.plan(*arguments, **variables)["cuda_cccl"]

    assert is_conda()
    assert "12.4.1" in conda("list", "releases").stdout
    assert not is_conda(MINICTK_SOURCE="nvidia")
    assert is_conda("--source", "conda", MINICTK_SOURCE="nvidia")
    project.write_text(PROJECT.replace('source = "conda"\n', ""))
    assert not is_conda()


def test_a_wrong_source_has_its_line(conda, project):
    project.write_text(PROJECT.replace("conda", "pypi"))
    assert "minictk.toml:3" in conda.refuses(2, cuda=None)


def test_init_writes_the_source_and_add_and_remove_keep_to_it(conda, server):
    del conda.env["MINICTK_SOURCE"]
    conda("init", "--cuda", "12.9", "--source", "conda")
    file, lock = conda.folder / "minictk.toml", conda.folder / "minictk.lock"
    assert 'source = "conda"' in file.read_text().splitlines()
    before, header = (
        (file.read_text(), lock.read_text()),
        conda.folder / ".cuda/include/cublas_v2.h",
    )
    conda("add", "cublas")
    assert header.read_text() == "// cublas 12.9.1\n"
    assert "libcublas" in pinned(lock)
    conda("remove", "cublas")
    assert not header.exists()
    assert (file.read_text(), lock.read_text()) == before
    assert server.requests == []


def test_a_lock_pins_each_file_and_has_no_address(channel, lock):
    ((package,),) = pinned(lock).values()
    data = (channel.folder / "conda-forge" / package["file"]).read_bytes()
    assert (package["size"], package["sha256"]) == (len(data), hashlib.sha256(data).hexdigest())
    assert "://" not in lock.read_text()
    assert "127.0.0.1" not in lock.read_text()


def test_a_lock_holds_behind_another_mirror_that_has_newer_builds(conda, channel, serve, lock):
    other = channel.copy(conda.folder / "other/deeper")
    other.add_release("12.9.2")
    mirror = serve(other.folder.parent)
    point_at(conda, mirror.url + "/deeper")
    shutil.rmtree(conda.cache)
    assert "-12.9.1-" in conda.fetch("--locked", cuda=None).name
    assert downloaded(mirror) == {"cuda-cccl_linux-64"}


def test_a_mirror_that_lacks_a_pinned_package_gets_no_other_in_its_place(conda, serve, lock):
    other = Channel(conda.folder / "other")
    other.add_release("12.9.2")
    mirror = serve(other)
    point_at(conda, mirror.url)
    shutil.rmtree(conda.cache)
    message = conda.refuses(3, "--locked", cuda=None)
    assert "cuda-cccl_linux-64" in message
    assert "lock --upgrade" in message
    assert mirror.bytes_of(".conda") == 0


def test_a_locked_job_takes_a_shared_cache_with_no_micromamba(conda, lock):
    conda.env["MINICTK_SHARED_CACHE"] = "shared"
    expected = tree_of(conda.fetch("--locked", cuda=None))
    shutil.rmtree(conda.cache)
    forbid_micromamba(conda)
    assert tree_of(conda.fetch("--locked", cuda=None)) == expected


def test_one_lock_serves_both_platforms(conda, forge, project):
    project.write_text(PROJECT + 'platforms = ["linux-64", "linux-aarch64"]\n')
    conda("lock")
    conda.fetch("--locked", "--platform", "linux-aarch64", cuda=None)
    assert downloaded(forge) == {"cuda-cccl_linux-aarch64"}


def test_one_lock_serves_every_subset(conda, forge, project):
    project.write_text(PROJECT.replace("cccl", "cusparse"))
    conda("lock", "--link-only")
    shutil.rmtree(conda.cache)
    for subset, expected in {
        "--link-only": {"libcusparse-dev"},
        "--slim": {"libcusparse-dev", "libcusparse", "libnvjitlink-dev", "libnvjitlink"},
    }.items():
        conda.fetch("--locked", subset, cuda=None)
        assert {name for name in downloaded(forge) if name.startswith("lib")} == expected
    assert "lib/libcusparse_static.a" in tree_of(conda.fetch("--locked", cuda=None))


def test_a_package_that_was_replaced_is_refused_until_an_upgrade(conda, channel, lock):
    channel.replace_cccl({"include/nv/target": b"replaced"})
    shutil.rmtree(conda.cache)
    message = conda.refuses(4, "--locked", cuda=None)
    assert "checksum mismatch" in message
    assert "lock --upgrade" in message
    assert list(conda.cache.glob("store-v1/*")) == list(conda.cache.rglob("*.conda")) == []
    conda("lock", "--upgrade")
    assert tree_of(conda.fetch("--locked", cuda=None))["include/nv/target"] == b"replaced"


def test_a_lock_of_the_other_source_does_not_fit(conda, project, lock):
    project.write_text(PROJECT.replace("conda", "nvidia"))
    assert "minictk lock" in conda.refuses(2, "--locked", cuda=None)
    conda("lock")
    assert "conda" not in lock.read_text()


@pytest.mark.parametrize("file", ["noarch/--root-prefix=a-1-0.conda", "../../a-1-0.conda"])
def test_a_lock_cannot_give_micromamba_an_option_or_a_path(conda, lock, file):
    ((package,),) = pinned(lock).values()
    lock.write_text(lock.read_text().replace(package["file"], file))
    assert "not the name of a package's file" in conda.refuses(2, "--locked", cuda=None)

"""Packages in the store, in prefixes, in bundles and in shared caches."""

import shutil

import pytest
from harness.archives import tree_of
from harness.channel import CUBLAS, downloaded, forbid_micromamba, runs_micromamba
from harness.program import local

pytestmark = runs_micromamba
CHOICE = ("--cuda", "12.9", *CUBLAS)


def test_a_file_is_in_the_store_and_its_toolkit_and_nowhere_else(conda):
    conda.fetch(*CUBLAS)
    copies = conda.cache.rglob("libcublas*")
    assert {path.relative_to(conda.cache).parts[0] for path in copies} == {
        "store-v1",
        "toolkits-v1",
    }
    assert len(list(conda.cache.glob("store-v1/*"))) == 1


def test_a_hit_starts_no_micromamba_and_needs_no_index(conda):
    root = conda.fetch(*CUBLAS, cuda="12.9")
    forbid_micromamba(conda)
    shutil.rmtree(conda.cache / "downloads-v1")
    assert conda.fetch(*CUBLAS, cuda="12.9") == conda.fetch(*CUBLAS, "--offline") == root
    assert conda.json("env", *CHOICE)["CUDA_PATH"] == str(root)
    assert tree_of(conda.fetch(*CUBLAS, "--prefix", "any where")) == tree_of(root)


def test_offline_starts_no_micromamba_for_what_the_cache_lacks(conda, forge):
    assert "offline" in conda.refuses(3, *CUBLAS, "--offline")
    assert forge.requests == []
    conda("key", *CHOICE)
    forbid_micromamba(conda)
    assert "offline" in conda.refuses(3, *CUBLAS, "--offline")


def test_verify_finds_an_edit_and_the_next_fetch_mends_it(conda):
    header = conda.fetch(*CUBLAS) / "include/cublas_v2.h"
    original = header.read_bytes()
    conda("cache", "verify")
    header.chmod(0o644)
    header.write_bytes(b"x" * len(original))
    assert "cublas_v2.h" in conda("cache", "verify", code=4).stdout
    conda.fetch(*CUBLAS)
    assert header.read_bytes() == original


def test_prune_and_clean_take_the_entries_and_the_index(conda):
    for command in (("prune", "--older-than", "0"), ("clean",)):
        conda.fetch("-c", "cccl")
        assert conda.json("cache", *command)["removed_toolkits"] == 1
        assert (
            list(conda.cache.glob("store-v1/*")) == list(conda.cache.glob("downloads-v1/*")) == []
        )
    assert list(conda.cache.glob("metadata-v1/*")) == []


def test_a_prefix_remembers_its_source_and_can_change_it(conda):
    del conda.env["MINICTK_SOURCE"]
    header = conda.fetch(*CUBLAS, "--source", "conda", "--prefix", "p") / "include/cublas_v2.h"
    conda("run", "--prefix", "p", "true")
    assert header.read_text() == "// cublas 12.9.1\n"
    conda.fetch(*CUBLAS, "--source", "nvidia", "--prefix", "p")
    assert header.read_text() == "// cublas\n"
    assert not (conda.folder / "p/lib/libcublas.so").is_symlink()


def test_a_restore_starts_no_micromamba_and_serves_the_same_request(conda):
    conda("pack", *CHOICE, "-o", "bundle")
    expected = tree_of(conda.fetch(*CUBLAS))
    shutil.rmtree(conda.cache)
    forbid_micromamba(conda)
    assert tree_of(local(conda("restore", "bundle", MINICTK_SOURCE="").stdout.strip())) == expected
    assert tree_of(conda.fetch(*CUBLAS)) == expected
    assert tree_of(conda.fetch(*CUBLAS, "--offline", cuda="12.9")) == expected


def test_mirror_points_to_a_bundle_instead(conda):
    assert "minictk pack" in conda("mirror", *CHOICE, "out", code=2).stderr
    assert not (conda.folder / "out").exists()


def test_a_second_machine_downloads_no_package_from_a_shared_cache(conda, forge):
    conda.env["MINICTK_SHARED_CACHE"] = "shared"
    expected = tree_of(conda.fetch(*CUBLAS))
    assert downloaded(forge)
    assert tree_of(conda.fetch(*CUBLAS, "--cache-dir", "second")) == expected
    assert not downloaded(forge)


def test_fetches_side_by_side_download_each_package_once(conda, forge):
    fetch = ("fetch", "--no-self-test", "--cuda", "12.9.1", "--no-deps", "-c")
    jobs = [conda.start(*fetch, names) for names in ("cublas", "cublas", "cublas,cccl")]
    outputs = [job.communicate() for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 3, outputs
    assert outputs[0][0] == outputs[1][0]
    assert len(forge.asked(".conda")) == 4
    conda("cache", "verify")


@pytest.mark.parametrize("name", ["a,b", "q #1", "x[1]", "it's"])
def test_micromamba_stays_in_a_cache_with_an_odd_name(conda, name):
    root = conda.fetch(*CUBLAS, "--cache-dir", f"caches/{name}")
    assert "include/cublas_v2.h" in tree_of(root)
    assert [path.name for path in (conda.folder / "caches").iterdir()] == [name]

"""GCC from conda-forge, as tiny packages on a loopback channel, beside a toolkit from a mirror."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness.archives import TOOLKIT
from harness.channel import downloaded, forbid_micromamba, runs_micromamba
from harness.machine import gcc_suite, make_bare, torch, with_nvcc
from harness.program import BINARY, but_for_folders

pytestmark = runs_micromamba
CUDA = ("--cuda", "12.9.1", "-c", "nvcc")
GCC = (*CUDA, "--compiler", "gcc")


@pytest.fixture
def bare(conda, mirror, channel):
    """A machine with no compiler, that names a mirror."""
    for version in ("12.4.0", "13.4.0", "14.3.0", "15.2.0"):
        channel.add_gcc(version)
    with_nvcc(mirror, "#!/bin/sh\n")
    make_bare(conda)
    conda.env |= {"MINICTK_SOURCE": "nvidia", "MINICTK_MIRROR": str(mirror)}
    return conda


@pytest.fixture
def unmirrored(bare):
    del bare.env["MINICTK_MIRROR"]
    bare.env["MINICTK_SOURCE"] = "conda"
    return bare


def version_run_by(ctk, *options, **variables):
    return ctk("run", *options, "--", "g++", **variables).stdout.split()[2]


def compilers(ctk):
    return ctk.json("cache", "list").get("compilers", [])


def test_gcc_is_the_newest_that_fits_even_where_the_machines_would(bare, forge):
    gcc_suite(bare, 12)
    assert version_run_by(bare, *GCC) == "14.3.0"
    assert downloaded(forge) == {"gcc_impl_linux-64", "gxx_impl_linux-64", "sysroot_linux-64"}
    assert version_run_by(bare, *CUDA, MINICTK_COMPILER="gcc@12") == "12.4.0"
    assert "accepts GCC up to 14" in bare("env", *CUDA, "--compiler", "gcc@15", code=2).stderr
    assert "has no GCC 11" in bare("env", *CUDA, "--compiler", "gcc@11", code=2).stderr
    torch(bare, "12.9")
    assert version_run_by(bare, *GCC, "--cuda", "torch") == "13.4.0"


@pytest.mark.parametrize("command", [("fetch", "--no-self-test"), ("env",)])
def test_the_closing_line_names_it(bare, command):
    assert ", with GCC 14.3.0; " in bare(*command, *GCC).stderr


def test_the_exports_name_it_to_every_tool_and_can_be_undone(bare):
    exports = bare.json("env", *GCC)
    folder = Path(exports["CXX"]).parent
    assert exports["NVCC_CCBIN"] == exports["CUDAHOSTCXX"] == str(folder / "g++")
    assert (exports["CC"], exports["PATH"].split(":")[0]) == (str(folder / "gcc"), str(folder))
    assert bare.json("env", *GCC, **exports) == exports
    left = bare.json("env", "--unset", **exports)
    assert (left["PATH"], left["CC"], left["NVCC_CCBIN"]) == (bare.env["PATH"], "", "")
    names = {path.name for path in folder.parent.rglob("*")}
    assert {"ar", "stdio.h", "cc1plus"} <= names
    assert not {"specs", "libasan.a"} & names
    assert all(path.exists() for path in folder.parent.rglob("*"))


def test_auto_fetches_only_where_none_fits_and_says_so_once(unmirrored):
    gcc_suite(unmirrored, 12)
    assert "CXX" not in unmirrored.json("env", *CUDA)
    gcc_suite(unmirrored, 4)
    assert "--compiler gcc" in unmirrored("fetch", *CUDA).stderr
    assert "--compiler gcc" in unmirrored("env", *CUDA, "--compiler", "system").stderr
    assert "--compiler gcc" in unmirrored("env", *CUDA, "--offline").stderr
    assert compilers(unmirrored) == []
    assert unmirrored("env", *CUDA).stderr.count("so GCC is fetched") == 1
    forbid_micromamba(unmirrored)
    result = unmirrored("run", *CUDA, "--", "g++")
    assert (result.stderr, "12.4.0" in result.stdout) == ("", True)


def test_a_named_mirror_keeps_the_default_from_downloading(bare):
    assert "--compiler gcc" in bare("env", *CUDA).stderr
    assert compilers(bare) == []
    assert version_run_by(bare, *CUDA, "--compiler", "auto") == "12.4.0"
    assert version_run_by(bare, *CUDA) == "12.4.0"
    assert "CXX" not in bare.json("env", *CUDA, "--compiler", "system")


def test_a_failure_is_a_warning_for_auto_and_an_error_for_gcc(unmirrored):
    unmirrored.fetch("-c", "nvcc")
    forbid_micromamba(unmirrored)
    assert "could not fetch a host compiler" in unmirrored("env", *CUDA).stderr
    assert "could not fetch" not in unmirrored("env", *CUDA).stderr
    unmirrored("env", *GCC, code=1)
    unmirrored("env", *GCC, "--offline", code=3)


def test_it_beats_the_compilers_that_variables_name_and_gives_them_back(bare):
    other = gcc_suite(bare, 12, "-12")
    own = {"NVCC_CCBIN": other, "CUDAHOSTCXX": other, "CXX": gcc_suite(bare, 16, "-16")}
    own |= {"NVCC_PREPEND_FLAGS": f" -ccbin={other}", "NVCC_APPEND_FLAGS": f"-ccbin {other} -O2"}
    exports = bare.json("env", *GCC, **own)
    assert exports["NVCC_CCBIN"] == exports["CUDAHOSTCXX"] == exports["CXX"]
    assert exports["CXX"].startswith(str(bare.cache))
    assert but_for_folders(exports["NVCC_PREPEND_FLAGS"]) == ""
    assert exports["NVCC_APPEND_FLAGS"] == "-O2"
    assert own.items() <= bare.json("env", "--unset", **exports).items()
    assert "CXX" not in bare.json("env", *GCC, CXX=other)
    assert "NVCC_CCBIN" not in bare.json("env", *CUDA, "--compiler", "auto", NVCC_CCBIN=other)


def test_a_dry_run_and_doctor_download_nothing_and_their_advice_cures(bare, forge):
    bare.fetch("-c", "nvcc")
    plan = bare.json("fetch", "--dry-run", *GCC)["compiler"]
    assert "--compiler gcc" in bare("doctor", *CUDA, code=5).stdout
    assert "GCC is not fetched yet" in bare("doctor", *GCC).stdout
    assert downloaded(forge) == set()
    assert bare.json("fetch", "--no-self-test", *GCC)["compiler"] == plan
    assert "compiler: passed (GCC 14" in bare("doctor", *GCC).stdout


def test_the_hint_for_a_lock_that_lacks_the_compiler_cures_it(bare):
    bare("init", *CUDA)
    warning = bare("env", "--compiler", "gcc").stderr
    bare(*re.search(r"`minictk (lock.*)` updates it", warning)[1].split())
    assert "warning" not in bare("env", "--compiler", "gcc").stderr


def test_a_lock_pins_it_only_when_it_is_named(bare, channel):
    bare("init", *CUDA, "--compiler", "auto", "--arch", "80")
    lock = bare.folder / "minictk.lock"
    assert not {"compiler", "arch"} & json.loads(lock.read_text())["request"].keys()
    assert "pins no GCC" in bare("env", "--locked", "--compiler", "gcc", code=2).stderr
    project = bare.folder / "minictk.toml"
    project.write_text(project.read_text().replace('"auto"', '"gcc"'))
    bare("lock", "--locked", code=2)
    bare("lock")
    assert "127.0.0.1" not in lock.read_text()

    channel.add_gcc("14.4.0")
    shutil.rmtree(bare.cache)
    bare("lock", "--locked")
    assert version_run_by(bare, "--locked") == "14.3.0"
    assert "CXX" not in bare.json("env", "--locked", MINICTK_COMPILER="system")
    changes = bare.json("lock", "--upgrade")["changes"]
    assert [(c["name"], c["old"], c["new"]) for c in changes] == [("gcc", "14.3.0", "14.4.0")]


def test_a_bundle_carries_it_to_a_machine_with_no_network(bare):
    bare("pack", *GCC, "-o", "all.tar.zst")
    shutil.rmtree(bare.cache)
    forbid_micromamba(bare)
    bare("restore", "all.tar.zst")
    assert version_run_by(bare, *GCC, "--offline") == "14.3.0"
    assert version_run_by(bare, *CUDA, "--offline") == "14.3.0"


def test_a_shared_cache_carries_it(bare):
    bare.env["MINICTK_SHARED_CACHE"] = str(bare.folder / "shared")
    bare("lock", *GCC)
    bare("fetch", "--no-self-test", "--locked")
    shutil.rmtree(bare.cache)
    forbid_micromamba(bare)
    assert version_run_by(bare, "--locked") == "14.3.0"


def test_it_is_shared_verified_repaired_kept_in_use_and_pruned(bare):
    bare.fetch(*GCC, cuda=None)
    bare.fetch(*GCC, "--with", "nvrtc", cuda=None)
    (tree,) = compilers(bare)
    next(Path(tree["root"]).rglob("stdio.h")).unlink()
    assert "stdio.h" in bare("cache", "verify", code=4).stdout
    bare.fetch(*GCC, cuda=None)
    bare("cache", "verify")
    bare("cache", "remove", "14", code=2)
    bare("run", *GCC, "--", "/bin/sh", "-c", f"{BINARY} cache clean; true")
    assert len(compilers(bare)) == 1
    bare("cache", "clean")
    assert compilers(bare) == []


def test_another_platforms_is_locked_and_windows_has_none(bare, channel):
    channel.add_gcc("13.4.0", "linux-aarch64")
    choice = ("--cuda", "12.9.1", "-c", "cccl", "--compiler", "gcc")
    bare("lock", *choice, "--platforms", "linux-64,linux-aarch64,win-64")
    pinned = json.loads((bare.folder / "minictk.lock").read_text())["compilers"]
    versions = {platform: entry["gcc"] for platform, entry in pinned.items()}
    assert versions == {"linux-64": "14.3.0", "linux-aarch64": "13.4.0"}


@pytest.mark.parametrize("word", ["clang", "gcc@", "gcc@13.2", "gcc@4"])
def test_a_wrong_word_is_refused(ctk, word):
    assert "NVCC_CCBIN" in ctk.refuses(2, "--compiler", word)


def test_a_dry_run_ignores_the_limits_of_the_release_that_the_prefix_still_has(bare, mirror):
    for name, files in TOOLKIT.items():
        mirror.add(name, files, "13.0.2")
    for name in ("cuda_crt", "libnvvm"):
        mirror.add(name, {"LICENSE": name.encode()}, "13.0.2")
    bare("init", *GCC)
    bare("fetch", "--no-self-test")
    bare("lock", "--upgrade", "--cuda", "13.0")
    assert "15.2.0" in bare("fetch", "--dry-run", "--locked").stdout


def test_a_bare_name_in_cxx_is_judged_as_the_build_will_find_it(bare):
    gcc_suite(bare, 16)
    assert "named in CXX" in bare("env", *CUDA, CXX="g++").stderr
    assert "named in CXX" not in bare("env", *GCC, CXX="g++").stderr


def test_the_default_keeps_its_gcc_whatever_is_fetched_or_installed_later(bare):
    bare("env", *CUDA, "--compiler", "gcc@12")
    assert version_run_by(bare, *CUDA) == "12.4.0"
    assert version_run_by(bare, *GCC) == "14.3.0"
    installed = gcc_suite(bare, 13, "-13")
    assert bare.json("env", *CUDA, "--compiler", "system")["CXX"] == installed
    assert version_run_by(bare, *CUDA) == "12.4.0"
    assert (
        bare.json("env", *CUDA, "--refresh")["CXX"] == bare.json("env", *CUDA)["CXX"] == installed
    )

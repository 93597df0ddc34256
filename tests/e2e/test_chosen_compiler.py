"""The compiler that was checked is the one that nvcc runs, now and at the next command."""

import pytest
from harness.machine import compiler, gcc_suite, make_bare, script, with_nvcc
from harness.program import linux_only

pytestmark = linux_only
ENV = ("env", "--cuda", "12.9.1", "-c", "nvcc")


@pytest.fixture(autouse=True)
def bare_machine(ctk, mirror):
    with_nvcc(mirror, "#!/bin/sh\n")
    make_bare(ctk)


@pytest.mark.parametrize("gcc", ["exit 1", "echo '#define __GNUC__ 11'"])
def test_gxx_is_named_only_where_gcc_is_not_the_same_compiler(ctk, gcc):
    gxx = gcc_suite(ctk, 12)
    assert "NVCC_CCBIN" not in ctk.json(*ENV)
    script(ctk, "gcc", gcc + " # of another package")
    exports = ctk.json(*ENV)
    assert exports["NVCC_CCBIN"] == gxx
    assert not {"CC", "CXX"} & exports.keys()
    other = compiler(ctk, "g++-13", 13)
    assert ctk.json(*ENV, CUDAHOSTCXX=other)["NVCC_CCBIN"] == other


def test_a_named_folder_is_judged_by_its_gcc(ctk):
    gcc_suite(ctk, 12)
    compiler(ctk, "gcc", 15)
    assert "GCC 15" in ctk(*ENV, NVCC_CCBIN=ctk.folder / "bin").stderr


def test_a_substitute_stays_until_refresh(ctk):
    gcc_suite(ctk, 15)
    first = gcc_suite(ctk, 12, "-12")
    assert ctk.json(*ENV)["CXX"] == first
    newer = gcc_suite(ctk, 13, "-13")
    assert ctk.json(*ENV)["CXX"] == first
    assert ctk.json(*ENV, CXX=newer)["NVCC_CCBIN"] == newer
    assert ctk.json(*ENV)["CXX"] == first
    assert ctk.json(*ENV, "--refresh")["CXX"] == ctk.json(*ENV)["CXX"] == newer

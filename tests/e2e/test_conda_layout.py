"""What a toolkit from conda-forge holds, whole and in subsets."""

import os

from harness.archives import tree_of, without_links_for_compilers
from harness.channel import CUBLAS, PROFILE, downloaded, forbid_micromamba, runs_micromamba

pytestmark = runs_micromamba
STATIC = {"lib/libcublas_static.a", "linker/lib/libcublas_static.a"}


def test_the_layout_and_the_exports_are_those_of_nvidias_source(conda, server):
    root = conda.fetch("-c", "nvcc", "--prefix", "ours")
    assert server.requests == []
    ours = tree_of(root)
    theirs = tree_of(conda.fetch("-c", "nvcc", "--prefix", "theirs", "--source", "nvidia"))
    assert theirs.keys() <= ours.keys()
    differing = {path for path in theirs if ours[path] != theirs[path] and "LICENSE" not in path}
    assert differing == {"bin/nvcc", "lib/libcudart.so.12", "version.json"}
    assert {path for path in ours.keys() - theirs.keys() if "LICENSE" not in path} == {
        "bin/nvcc.profile",
        "host-include/fatbinary_section.h",
        "include/fatbinary_section.h",
        "nvvm/bin/cicc",
        "nvvm/lib64/libnvvm.so",
    }
    assert ours["bin/nvcc.profile"] == PROFILE.encode()
    assert os.access(root / "nvvm/bin/cicc", os.X_OK)

    # Guards are named by their toolkit.
    conda.env["MINICTK_ALLOW_MISMATCH"] = "1"
    exports = conda("env", "--prefix", "theirs", "--source", "nvidia").stdout
    assert conda("env", "--prefix", "ours").stdout == exports.replace("/theirs", "/ours")
    assert conda("run", "--prefix", "ours", "nvcc").stdout == "fake nvcc\n"


def test_each_subset_takes_fewer_packages(conda, forge):
    stubs = conda.fetch(*CUBLAS, "--link-only")
    assert downloaded(forge) == {"libcublas-dev"}
    assert (stubs / "lib/libcublas.so").read_bytes() == b"stub"
    assert (stubs / "link-stubs/libcublas.so.12").read_bytes() == b"stub"
    slim = tree_of(conda.fetch(*CUBLAS, "--slim"))
    assert downloaded(forge) == {"libcublas-dev", "libcublas"}
    assert slim["lib/libcublas.so"] == slim["lib/libcublas.so.12"] == "libcublas.so.12.9.10"
    full = tree_of(conda.fetch(*CUBLAS))
    assert "libcublas-static" in downloaded(forge)
    assert full.keys() >= STATIC
    slim, full = map(without_links_for_compilers, (slim, full))
    assert slim == {path: data for path, data in full.items() if path not in STATIC}


def test_a_full_entry_serves_each_subset_with_the_same_tree(conda):
    subsets = ("--link-only", "--slim")
    expected = [tree_of(conda.fetch(*CUBLAS, subset, "--cache-dir", "b")) for subset in subsets]
    conda.fetch(*CUBLAS)
    forbid_micromamba(conda)
    assert [tree_of(conda.fetch(*CUBLAS, subset)) for subset in subsets] == expected


def test_a_stub_needs_no_nvjitlink_and_nvjitlink_has_no_stub(conda, forge):
    assert "libnvjitlink" in conda.plan("--cuda", "12.9", "-c", "cusparse")
    assert "libnvjitlink" not in conda.plan("--cuda", "12.9", "-c", "cusparse", "--link-only")
    root = conda.fetch("-c", "nvjitlink", "--no-deps", "--link-only")
    assert downloaded(forge) == {"libnvjitlink-dev", "libnvjitlink"}
    assert (root / "lib/libnvJitLink.so").resolve().name == "libnvJitLink.so.12.9.10"


def test_arm_has_its_own_packages(conda):
    tree = tree_of(conda.fetch("-c", "cudart", "--no-deps", "--platform", "linux-aarch64"))
    assert tree["lib/libcudart.so.12"] == b"for linux-aarch64"
    assert tree["targets/sbsa-linux/lib/libcudart.so"] == "../../../lib/libcudart.so"


def test_a_target_has_this_machines_tools_and_its_own_libraries(conda):
    root = conda.fetch("-c", "nvcc", "--target", "linux-aarch64")
    assert (root / "bin/nvcc").read_text().endswith("for linux-64\n")
    assert (root / "targets/sbsa-linux/lib/libcudart.so").read_text() == "for linux-aarch64"

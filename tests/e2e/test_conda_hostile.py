"""Packages pass the same rules as archives."""

import tarfile

import pytest
from harness.archives import Member, tree_of
from harness.channel import replace, runs_micromamba

pytestmark = runs_micromamba
HERE = "targets/x86_64-linux/include"
UNSAFE = {
    "a link that leaves": {f"{HERE}/a": "../../../../outside"},
    "an absolute link": {f"{HERE}/a": "/etc/passwd"},
    "setuid": {"bin/a": Member("bin/a", b"a", 0o4755)},
    "a pipe": {f"{HERE}/a": Member(f"{HERE}/a", kind=tarfile.FIFOTYPE)},
    "a path that leaves": {"../outside": b"a"},
}


def assert_nothing_is_left(conda):
    assert list(conda.cache.glob("store-v1/*")) == []
    assert list(conda.cache.glob("downloads-v1/**/*cccl*")) == []
    assert list(conda.folder.rglob("outside")) == []


@pytest.mark.parametrize("case", UNSAFE)
def test_an_unsafe_member_is_refused(conda, channel, case):
    channel.replace_cccl({f"{HERE}/nv/target": b"fine"} | UNSAFE[case])
    assert "cccl" in conda.refuses(4, "-c", "cccl")
    assert_nothing_is_left(conda)


def test_no_link_leaves_by_way_of_another_or_of_its_move(conda, channel):
    links = {"include/up": "..", "include/a": "up/../outside", f"{HERE}/b": "../../../outside"}
    channel.replace_cccl({"include/nv/target": b"fine"} | links)
    root = conda.fetch("-c", "cccl")
    assert all(path.resolve().is_relative_to(root) for path in root.rglob("*"))


def test_other_bytes_than_the_channel_lists_are_refused(conda, channel):
    file = channel.replace_cccl({"include/nv/target": b"honest"})
    replace(file, file.read_bytes().replace(b"honest", b"forged"))
    assert "other bytes" in conda.refuses(4, "-c", "cccl")
    assert_nothing_is_left(conda)


def test_no_script_of_a_package_is_run(conda, channel):
    run = f"#!/bin/sh\ntouch {conda.folder}/ran\n".encode()
    scripts = {f"bin/.cuda-cccl_linux-64-{when}.sh": run for when in ("pre-link", "post-link")}
    channel.replace_cccl({"include/nv/target": b"fine"} | scripts)
    assert not scripts.keys() & tree_of(conda.fetch("-c", "cccl")).keys()
    assert not (conda.folder / "ran").exists()

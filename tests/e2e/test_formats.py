"""What each released format looked like. Add an archive for a new one; never remake an old one."""

import subprocess
from pathlib import Path

import pytest
from harness.archives import tree_of, without_links_for_compilers
from harness.program import linux_only


@linux_only
@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("released").iterdir()), ids=lambda p: p.name
)
def test_a_cache_prefix_bundle_and_lock_of_an_earlier_release_open(ctk, server, stored):
    subprocess.run(["tar", "-xf", stored], cwd=ctk.folder, check=True)
    (root,) = ctk.cache.glob("toolkits-v1/*")
    released = tree_of(root)
    assert ctk.fetch("--locked", "--platform", "linux-64", cuda=None) == root
    expected = tree_of(root)
    assert expected.items() >= without_links_for_compilers(released).items()
    assert (root / "targets/x86_64-linux/lib/libcudart.so").exists()
    assert "linker/lib/libcudart.so" in expected
    assert ctk.json("env", "--prefix", "prefix")["CUDA_PATH_V12_9"] == str(ctk.folder / "prefix")
    ctk("cache", "verify")
    assert (
        tree_of(ctk("restore", "bundle.tar.zst", "--cache-dir", "new").stdout.strip()) == expected
    )
    assert server.requests == []

from harness.archives import members_of, noise, tar, tree_of, without_links_for_compilers, xz_blocks

SPARES = {"lib/libnvrtc.alt.so", "lib/libnvrtc_static.a"}
SPARES |= {f"linker/{path}" for path in SPARES}


def test_slim_is_the_full_tree_without_the_spares(ctk, server):
    slim = tree_of(ctk.fetch("--slim"))
    server.requests.clear()
    full = tree_of(ctk.fetch())
    assert len(server.requests) == len(server.asked("nvrtc")) == 1
    slim, full = map(without_links_for_compilers, (slim, full))
    assert slim == {path: data for path, data in full.items() if path not in SPARES}
    assert "lib/libcudart_static.a" in slim


def test_slim_links_from_a_full_entry(ctk, server):
    ctk.fetch()
    server.requests.clear()
    assert not SPARES & tree_of(ctk.fetch("--slim")).keys()
    assert server.requests == []


def test_a_block_inside_a_left_out_file_is_never_decoded(ctk, mirror):
    # The spare's data is exactly blocks 2 to 9, which no decoder could get through.
    files = {"lib/a.so": noise(8192 - 1024), "lib/a_static.a": noise(8 * 4096), "lib/z": b"last"}
    mirror.add("extra", xz_blocks(tar(members_of(files)), 4096, corrupt=range(2, 10)))
    tree = tree_of(ctk.fetch("-c", "extra", "--slim", "-j", 8))
    assert (tree["lib/a.so"], tree["lib/z"]) == (files["lib/a.so"], b"last")
    assert "corrupt" in ctk.refuses(4, "-c", "extra")


def test_a_skipped_block_is_still_verified(ctk, mirror):
    files = {"lib/a.so": b"", "lib/a_static.a": noise(100_000)}
    archive = mirror.add("extra", xz_blocks(tar(members_of(files)), 4096))
    data = bytearray(archive.read_bytes())
    data[50_000] ^= 1
    archive.write_bytes(data)
    assert "checksum" in ctk.refuses(4, "-c", "extra", "--slim")


def test_a_tar_that_ends_inside_a_left_out_file_is_refused(ctk, mirror):
    files = {"lib/a.so": b"", "lib/a_static.a": noise(100_000)}
    mirror.add("extra", xz_blocks(tar(members_of(files))[:50_000], 4096))
    assert "cut short" in ctk.refuses(4, "-c", "extra", "--slim")


def test_a_static_library_with_no_twin_is_kept(ctk, mirror):
    mirror.add("extra", {"lib/libalone_static.a": b"needed", "lib/b.alt.so": b""})
    tree = tree_of(ctk.fetch("-c", "extra", "--slim"))
    assert tree["lib/libalone_static.a"] == b"needed"
    assert "lib/b.alt.so" not in tree

"""Every wait ends, and each stated limit holds from both sides."""

import json

import pytest
from harness.archives import Member, members_of, symlink, tar, xz, xz_blocks, zipped
from harness.program import linux_only, native_only

MIB = 1 << 20
ONE = ("-c", "extra")


def drip(code):
    def reply(handler):
        handler.reply(code, length=10**8)
        while not handler.server.closing.wait(0.05):
            handler.wfile.write(b"x")

    return reply


@pytest.mark.parametrize("code", [200, 300])
def test_a_drip_times_out(ctk, server, code):
    server.on("redistrib", drip(code))
    assert "timed out" in ctk.refuses(3, "--timeout", 1, "--retries", 0)


def test_a_byte_for_each_request_is_given_up(ctk, server):
    def one_byte(handler):
        start = int((handler.headers["Range"] or "bytes=0-")[6:-1])
        handler.reply(206, b"x", Content_Range=f"bytes {start}-{start}/999999")

    server.on("cuda_nvrtc-", *[one_byte] * 100)
    ctk.refuses(3, "-c", "nvrtc", "--retries", 1)
    assert len(server.asked("cuda_nvrtc-")) == 2


def test_a_bad_shared_cache_costs_one_time_out_and_one_warning(ctk, serve):
    shared = serve(ctk.folder / "shared")
    shared.on("", *[drip(200)] * 9)
    options = ("--no-self-test", "--timeout", 1, "--shared-cache", shared.url)
    assert ctk("fetch", "--cuda", "12.9.1", *options).stderr.count("warning") == 1
    assert len(shared.requests) == 1


@linux_only
def test_a_hung_nvidia_smi_is_left_behind(ctk):
    (ctk.folder / "nvidia-smi").write_text("#!/bin/sh\nexec /bin/sleep 600 >&- 2>&-\n")
    (ctk.folder / "nvidia-smi").chmod(0o755)
    assert "no answer" in ctk.refuses(2, cuda="driver", PATH=ctk.folder)


def edit_manifest(mirror, change):
    mirror.add("extra", {"a": b""})
    text = change(json.loads(mirror.manifest().read_text()))
    mirror.manifest().write_text(text if isinstance(text, str) else json.dumps(text))


def manifest_bytes(mirror, size):
    edit_manifest(mirror, lambda manifest: json.dumps(manifest).ljust(size))


def manifest_nesting(mirror, depth):
    nested = json.loads("[" * (depth - 1) + "]" * (depth - 1))
    edit_manifest(mirror, lambda manifest: manifest | {"a": nested})


def manifest_archives(mirror, count):
    def fill(manifest):
        one = {"linux-x86_64": manifest["extra"]["linux-x86_64"]}
        return {"extra": manifest["extra"]} | {f"c{n}": one for n in range(count - 3)}

    edit_manifest(mirror, fill)


def name_bytes(mirror, size):
    edit_manifest(mirror, lambda manifest: manifest | {"x" * size: manifest["extra"]})


def path_bytes(mirror, size):
    folders = "top/" + ("d" * 199 + "/") * 5
    mirror.add("extra", xz(tar([Member(folders.ljust(size, "f"))])))


def path_depth(mirror, depth):
    mirror.add("extra", xz(tar([Member("d/" * (depth - 1) + "f")])))


def link_steps(mirror, steps):
    link = symlink("top/link", "./" * (steps - 2) + "a")
    mirror.add("extra", xz(tar([Member("top/a"), link])))


def members(mirror, count):
    # Folders, of which all but the first cost no system call. Making it counts too.
    mirror.add("extra", zipped([Member("top/a"), *[Member("top/d/")] * (count - 2)], 0))


def dictionary_code(mirror, code):
    mirror.add("extra", xz_blocks(tar(members_of({"a": b""})), MIB, dictionary=code))


LIMITS = {
    manifest_bytes: 16 * MIB,
    manifest_nesting: 32,
    manifest_archives: 5000,
    name_bytes: 100,
    path_bytes: 1024,
    path_depth: 64,
    link_steps: 128,
    members: 200_000,
    dictionary_code: 28,
}


@native_only
@linux_only
@pytest.mark.parametrize(
    "publish",
    [pytest.param(each, marks=pytest.mark.slow) if each is members else each for each in LIMITS],
    ids=lambda publish: publish.__name__,
)
def test_a_limit_admits_itself_and_refuses_one_more(ctk, mirror, publish):
    # The sanitizers reserve terabytes of addresses.
    memory = [] if "ASAN_OPTIONS" in ctk.env else [f"--as={1500 * MIB}"]
    ctk.wrapper = ["prlimit", "--cpu=60", *memory]
    publish(mirror, LIMITS[publish] + 1)
    assert "limit" in ctk.refuses(4, *ONE, "-j2")
    mirror.manifest().unlink()
    publish(mirror, LIMITS[publish])
    assert (ctk.fetch(*ONE, "-j2", "--refresh") / "version.txt").exists()


def test_a_project_file_of_64_kib_and_one_more(ctk):
    for size, code in ((65536, 0), (65537, 2)):
        (ctk.folder / "minictk.toml").write_text('cuda = "12.9"'.ljust(size))
        ctk("key", code=code)


def test_a_large_bad_lock_is_refused_with_its_line(ctk):
    (ctk.folder / "minictk.lock").write_text('{\n"platforms": ' + json.dumps([{}] * 200_000) + "}")
    assert "minictk.lock:2:" in ctk("key", code=2).stderr

"""A server that misbehaves."""

import shutil
import time

import pytest
from harness.archives import TOOLKIT, Mirror
from harness.program import IS_WINDOWS, RUNNER, linux_only, tool
from harness.server import daemon, free_port, redirect, serving, status

ONE = ("-c", "nvrtc")
ARCHIVE = "nvrtc-12.9.1.tar.xz"


def fetches(ctk, *arguments, **options):
    root = ctk.fetch(*ONE, *arguments, **options)
    return (root / "lib/libnvrtc.so").read_bytes() == TOOLKIT["cuda_nvrtc"]["lib/libnvrtc.so"]


def ranges(server):
    return [asked for _, _, asked in server.asked(ARCHIVE)]


def test_a_cut_reply_resumes_in_the_same_run(ctk, server):
    server.on(ARCHIVE, serving(cut=1000), serving(cut=2000))
    assert fetches(ctk)
    assert ranges(server) == [None, "bytes=1000-", "bytes=3000-"]


def test_a_cut_reply_resumes_in_the_next_run(ctk, server):
    server.on(ARCHIVE, serving(cut=1000))
    ctk.refuses(3, *ONE, "--retries", 0)
    assert fetches(ctk)
    assert ranges(server) == [None, "bytes=1000-"]
    assert not list(ctk.cache.glob("downloads-v1/*"))


def test_a_server_that_ignores_range_is_read_from_the_start(ctk, server):
    server.on(ARCHIVE, serving(cut=1000), serving(honour_range=False))
    assert fetches(ctk)


@pytest.mark.parametrize("size", [1000, 900_000])
def test_a_wrong_partial_file_is_dropped(ctk, server, size):
    server.on(ARCHIVE, serving(cut=1000))
    ctk.refuses(3, *ONE, "--retries", 0)
    next(ctk.cache.glob("downloads-v1/*")).write_bytes(b"x" * size)
    assert fetches(ctk)


def test_a_stall_times_out_and_resumes(ctk, server):
    server.on(ARCHIVE, *[serving(cut=1000, stall=True)] * 2)
    assert "timed out" in ctk.refuses(3, *ONE, "--timeout", 1, "--retries", 0)
    assert fetches(ctk, "--timeout", 1)


@pytest.mark.parametrize("code", [408, 429, 500, 502, 503, 504])
@pytest.mark.parametrize("part", [ARCHIVE, ".json"])
def test_a_passing_fault_is_retried(ctk, server, code, part):
    server.on(part, status(code, b"<html>busy</html>"))
    assert fetches(ctk)
    assert len(server.asked(part)) == 2


def test_retry_after_is_waited_for(ctk, server):
    times = []

    def noting(reply):
        return lambda handler: (times.append(time.monotonic()), reply(handler))

    server.on(ARCHIVE, noting(status(429, Retry_After="2")), noting(serving()))
    assert fetches(ctk)
    assert times[1] - times[0] >= 2


def test_retries_end(ctk, server):
    server.on(ARCHIVE, *[status(503)] * 9)
    assert "HTTP 503" in ctk.refuses(3, *ONE, "--retries", 2)
    assert len(server.asked(ARCHIVE)) == 3


@pytest.mark.parametrize("code", [401, 403, 404])
def test_a_lasting_fault_is_not_retried(ctk, server, code):
    server.on(ARCHIVE, status(code))
    assert f"HTTP {code}" in ctk.refuses(3, *ONE)
    assert len(server.asked(ARCHIVE)) == 1


def test_connections_are_used_again_also_after_a_404(ctk, server):
    server.keeps_alive, server.lists = True, False
    server.on("13.0.2", status(404, b"<html>no such file</html>"))
    assert ctk("list", "releases").stdout == "12.9.1\n"
    assert len(server.requests) > 50
    assert len(server.connections) == 1


def test_an_upload_survives_a_connection_that_was_closed_while_idle(ctk, serve, tmp_path):
    def miss(handler):
        handler.handle_expect_100 = lambda: True
        handler.reply(404)

    def hang_up(handler):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        handler.close_connection = True

    shared = serve(tmp_path / "shared")
    shared.keeps_alive = True
    shared.on("minictk-v1", miss, hang_up)
    assert fetches(ctk, "--shared-cache", shared.url, "--retries", 0)
    assert len(shared.connections) == 2
    ctk("restore", *(tmp_path / "shared").iterdir())


@linux_only
def test_the_command_of_run_inherits_no_connection(ctk, server):
    server.keeps_alive = True
    assert "socket" not in ctk("run", "--cuda", "12.9", "ls", "-l", "/proc/self/fd/").stdout


@pytest.mark.parametrize(("code", "size", "pause"), [(300, 9999, 0), (404, 9999, 0), (404, 1, 0.2)])
def test_an_endless_error_page_is_given_up(ctk, server, code, size, pause):
    def endless(handler):
        handler.reply(code, length=1 << 40)
        while not handler.server.closing.wait(pause):
            handler.wfile.write(bytes(size))

    server.on(ARCHIVE, endless)
    assert f"HTTP {code}" in ctk.refuses(3, *ONE, "--timeout", 1)


def test_a_dead_server_is_named_and_a_warm_cache_does_without_it(ctk, server):
    root = ctk.fetch(cuda="12.9")
    server.stop()
    assert ctk.fetch(cuda="12.9") == root
    assert server.url in ctk.refuses(3, "--retries", 0, cuda="13")


def test_redirects_are_followed_and_bounded(ctk, server, serve, mirror):
    server.on(ARCHIVE, *[redirect(server.url)] * 11, redirect(serve(mirror).url))
    assert "redirects" in ctk.refuses(3, *ONE)
    assert fetches(ctk)


def test_mirrors_are_tried_in_order_for_each_file(ctk, server, serve, mirror, tmp_path):
    second = serve(shutil.copytree(mirror.folder, tmp_path / "second"))
    server.on(ARCHIVE, status(404))
    server.on("cccl", status(200, b"wrong bytes"), status(200, b"wrong bytes"))
    dead = f"http://127.0.0.1:{free_port()}"
    ctk.fetch("--mirror", dead, "--mirror", server.url, "--mirror", second.url, "--retries", 0)
    assert {path.split("/")[3] for _, path, _ in second.requests} == {"cuda_nvrtc", "cuda_cccl"}


def test_an_html_page_is_no_manifest_and_is_not_cached(ctk, server):
    server.on(".json", status(200, b"<!doctype html><p>Log in"))
    assert "HTML" in ctk.refuses(4, *ONE)
    assert fetches(ctk)


def test_a_wrong_checksum_has_the_manifest_read_again_once(ctk, server, mirror):
    mirror.add("cuda_nvrtc", TOOLKIT["cuda_nvrtc"], sha256="0" * 64)
    assert "checksum mismatch" in ctk.refuses(4, *ONE)
    assert len(server.asked(".json")) == 2
    assert not list(ctk.cache.glob("store-v1/*")) + list(ctk.cache.glob("downloads-v1/*"))
    mirror.add("cuda_nvrtc", TOOLKIT["cuda_nvrtc"])
    assert fetches(ctk)


def test_a_mirror_that_has_grown_is_read_again(ctk, mirror):
    ctk.fetch(*ONE)
    mirror.add("libcufft", {"include/cufft.h": b""})
    assert (ctk.fetch("-c", "cufft") / "include/cufft.h").exists()


def test_one_garbled_reply_is_asked_for_again(ctk, server):
    garbled = status(200, bytes(ctk.plan("--cuda", "12.9.1", *ONE)["cuda_nvrtc"]["size"]))
    server.on(ARCHIVE, garbled, garbled, garbled)
    assert "lock" not in ctk.refuses(4, *ONE).rpartition("hint:")[2]
    ctk.fetch(*ONE)
    assert len(server.asked(ARCHIVE)) == 4


def test_a_body_longer_than_its_stated_size_is_cut_off(ctk, server):
    sent = []

    def endless(handler):
        handler.reply(200, length=1 << 30)
        while len(sent) < 1024:
            sent.append(handler.wfile.write(bytes(1 << 20)))

    server.on(ARCHIVE, endless, endless)
    assert "longer than" in ctk.refuses(4, *ONE)
    assert len(sent) < 64


def test_an_untrusted_certificate_is_refused(ctk, serve, mirror, certificate):
    secure = serve(mirror, certificate)
    if IS_WINDOWS and RUNNER:
        # Wine's Schannel validates nothing itself, while with a bundle libcurl does.
        ctk.env["SSL_CERT_FILE"] = "/etc/ssl/certs/ca-certificates.crt"
    assert "certificate" in ctk.refuses(3, "--mirror", secure.url, "--retries", 0)
    assert secure.requests == []


@linux_only
def test_a_private_ca_serves_but_never_down_to_http(ctk, server, serve, mirror, certificate):
    secure = serve(mirror, certificate)
    ctk.env["SSL_CERT_FILE"] = str(certificate / "ca.pem")
    secure.on(".json", redirect(server.url), redirect(server.url))
    assert "HTTPS to HTTP" in ctk.refuses(3, "--mirror", secure.url)
    server.on(".json", redirect(secure.url))
    assert "HTTPS to HTTP" in ctk.refuses(3)
    assert len(server.requests) == 1
    assert fetches(ctk, "--mirror", secure.url)


def test_a_proxy_is_used(ctk, server, tmp_path):
    port = free_port()
    settings = tmp_path / "proxy.conf"
    settings.write_text(f"Listen 127.0.0.1\nPort {port}\nBasicAuth me hunter2\n")
    with daemon([tool("tinyproxy"), "-d", "-c", settings], port) as proxy:
        wrong = ctk.refuses(3, http_proxy=proxy.replace("//", "//me:hunter3@"))
        assert "hunter" not in wrong
        assert server.requests == []
        assert fetches(ctk, http_proxy=proxy.replace("//", "//me:hunter2@"))


def test_credentials_work_and_are_written_nowhere(ctk, server):
    server.password = "hunter2"
    assert "credentials" in ctk.refuses(3, *ONE)
    url = server.url.replace("//", "//me:hunter2@")
    server.on(ARCHIVE, status(503), status(404))
    said = ctk.refuses(3, *ONE, "--mirror", url, "-v")
    result = ctk("fetch", "--cuda", "12.9", *ONE, "--mirror", url, "-v", "--json")
    ctk("lock", "--cuda", "12.9", "--mirror", url)
    said += result.stdout + result.stderr + ctk.refuses(2, "--miror", url)
    assert "hunter2" not in said
    assert not [f for f in ctk.folder.rglob("*") if f.is_file() and b"hunter2" in f.read_bytes()]


def test_netrc_is_honoured_and_stays_with_its_host(ctk, server, serve, tmp_path):
    server.password = "hunter2"
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login me password hunter2\n")
    assert fetches(ctk, NETRC=tmp_path / ".netrc")
    other = serve(Mirror(tmp_path / "empty"))
    seen = []
    other.on("cccl", lambda h: (seen.append(h.headers["Authorization"]), h.reply(404)))
    server.on("cccl", redirect(other.url.replace("127.0.0.1", "localhost")))
    ctk.refuses(3, "-c", "cccl", NETRC=tmp_path / ".netrc")
    assert seen == [None]


def test_a_name_that_only_a_later_mirror_knows_is_found(ctk, mirror, tmp_path):
    second = Mirror(tmp_path / "second")
    second.add("libnovel", {"novel.h": b""})
    assert (ctk.fetch("-c", "novel", "--mirror", mirror, "--mirror", second) / "novel.h").exists()


def test_mirror_recovers_from_a_changed_manifest_and_mends_its_own(ctk, mirror, tmp_path):
    ctk("key", "--cuda", "12.9.1")
    mirror.add("cuda_cccl", {"include/new": b"new"})
    ctk("mirror", "out", "--cuda", "12.9.1")
    Mirror(tmp_path / "out").manifest().write_text("")
    assert "anew" in ctk("mirror", "out", "--cuda", "12.9.1").stderr
    assert (ctk.fetch("--mirror", "out", "--cache-dir", "b") / "include/new").exists()


@pytest.mark.parametrize(
    "address",
    [
        "https://me:SECRET,SECRET@127.0.0.1:1/x",
        "https://127.0.0.1:1/x?a=1,sig=SECRET",
        "https://me:123/SECRET@127.0.0.1:1/x",
        "https://SECRET?x@127.0.0.1:1/x",
        "me:SECRET@127.0.0.1:1/x",
        "https:/me:SECRET@127.0.0.1:1/x",
        "me:SECRET@https://127.0.0.1:1/x",
        "s3://KEY:SECRET@bucket/x",
    ],
)
@pytest.mark.parametrize("variable", ["MINICTK_MIRROR", "MINICTK_SHARED_CACHE"])
def test_a_malformed_address_keeps_its_secret(ctk, variable, address):
    fetch = ctk.start("fetch", "-v", "--offline", "--cuda", "12.9.1", **{variable: address})
    said = "".join(fetch.communicate())
    assert "error: " in said
    assert "secret" not in said.lower()


@pytest.mark.parametrize(
    "place",
    [
        "fetch -j",
        "fetch --platform",
        "fetch --with",
        "fetch --cache-dir",
        "fetch --lock-file",
        "fetch --prefix",
        "pack -o",
        "restore",
        "run --",
    ],
)
def test_an_address_in_the_wrong_place_keeps_its_secret(ctk, place):
    address = "https://me:SECRET,SECRET@127.0.0.1:1/x"
    code = 127 if place == "run --" else 2
    said = ctk(*place.split(), address, code=code, MINICTK_CUDA="12.9.1").stderr
    assert "an address" in said
    assert "secret" not in said.lower()


@pytest.mark.parametrize("proxy", ["foo://me:secret@127.0.0.1:1", "http://me:secret@127.0.0.1:1x"])
def test_a_malformed_proxy_is_named_and_not_tried_again(ctk, server, proxy):
    said = ctk.refuses(3, "--retries", 1, http_proxy=proxy)
    assert "the proxy's address is malformed" in said
    assert "secret" not in said
    assert "retrying" not in said


@pytest.mark.parametrize(("code", "tries"), [(407, 1), (503, 2)])
def test_a_proxys_refusal_is_named_and_retried_if_it_may_pass(ctk, serve, code, tries):
    proxy = serve(ctk.folder)
    proxy.on("", status(code), status(code))
    options = {"MINICTK_MIRROR": "https://127.0.0.1:1", "https_proxy": proxy.url}
    assert f"proxy answered HTTP {code}" in ctk.refuses(3, "--retries", 1, **options)
    assert len(proxy.requests) == tries

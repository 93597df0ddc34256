"""Ranges only ever save time: a server that serves whole files well serves every command."""

import signal

import pytest
from harness.archives import FORMS, large_cublas, members_of, noise
from harness.program import in_mount_namespace, linux_only, native_only
from harness.server import serving, status, wait_for

CUDA = ("--cuda", "12.9.1")
CUBLAS = ("-c", "cublas", "--no-deps", "--link-only")
NVRTC = ("-c", "nvrtc")
IMPATIENT = ("--timeout", 1, "--retries", 0)


def lying(reply):
    """`reply` gets the handler, the file, and the part and Content-Range that would be right."""

    def answer(handler):
        data = handler.file().read_bytes()
        reply(handler, data, *handler.part(data))

    return answer


FAULTS = {
    **{str(code): status(code) for code in (400, 403, 404, 416, 500)},
    "stall": lambda h: h.server.closing.wait(30),
    "reset": lambda h: h.connection.close(),
    "empty": status(206),
    "page": status(200, b"<html>blocked</html>" * 200),
    "part-as-200": lying(lambda h, data, part, span: h.reply(200, part, Content_Range=span)),
    "unlabelled": lying(lambda h, data, part, span: h.reply(206, part)),
    "too-long": lying(lambda h, data, part, span: h.reply(206, part + data, Content_Range=span)),
    "other-part": lying(
        lambda h, data, part, span: h.reply(
            206, b"x", Content_Range=f"bytes 99999-99999/{len(data)}"
        )
    ),
    "other-size": lying(lambda h, data, part, span: h.reply(206, part, Content_Range=span + "0")),
}
# No header gives this one away.
ZEROS = lying(lambda h, data, part, span: h.reply(206, bytes(len(part)), Content_Range=span))
EACH_FAULT = pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
EACH_FAULT_AND_ZEROS = pytest.mark.parametrize(
    "fault", [*FAULTS.values(), ZEROS], ids=[*FAULTS, "zeros"]
)


def with_range(server, part):
    return [bool(span) for _, _, span in server.asked(part)]


def left_over(ctk):
    return list(ctk.cache.glob("downloads-v1/*"))


@EACH_FAULT_AND_ZEROS
@pytest.mark.parametrize(("form", "sound_replies"), [("zip", 0), ("zip", 1), ("blocks", 1)])
def test_ranges_that_fail_give_way_to_the_archive(ctk, server, mirror, form, sound_replies, fault):
    mirror.add("libcublas", large_cublas(form))
    server.on("libcublas", *[serving()] * sound_replies)
    server.on_range = fault
    assert "reading all of" in ctk("fetch", *CUDA, *CUBLAS, *IMPATIENT).stderr
    assert with_range(server, "libcublas").count(False) == 1
    assert ctk.json("cache", "list")["toolkits"][0]["verified"]
    assert not left_over(ctk)


def test_a_stall_of_the_first_range_is_waited_for_once(ctk, server, mirror):
    mirror.add("libcublas", large_cublas("zip"))
    server.on_range = FAULTS["stall"]
    ctk.fetch(*CUBLAS, "--timeout", 1)
    assert with_range(server, "libcublas") == [True, False]


def test_ranges_that_differ_from_the_pin_give_way_to_the_archive(ctk, server, mirror):
    def forged(handler):
        part, span = handler.part(large_cublas("zip", b"// forged\n"))
        handler.reply(206, part, Content_Range=span)

    mirror.add("libcublas", large_cublas("zip"))
    ctk("lock", *CUDA, *CUBLAS, "--cache-dir", "desk")
    server.on_range = forged
    assert "files of" in ctk("fetch", "--locked", "--link-only").stderr
    root = ctk.fetch("--locked", "--link-only", cuda=None)
    assert (root / "include/cublas_v2.h").read_bytes() == b"// cublas\n"


@EACH_FAULT_AND_ZEROS
def test_the_next_run_finishes_a_download_without_range(ctk, server, fault):
    server.on("nvrtc-", serving(cut=1000))
    server.on_range = fault
    ctk.refuses(3, *NVRTC, *IMPATIENT)
    ctk.fetch(*NVRTC, *IMPATIENT)
    assert with_range(server, "nvrtc-") == [False, True, False]


@EACH_FAULT
def test_a_cut_manifest_is_finished_without_range(ctk, server, fault):
    server.on(".json", serving(cut=100))
    server.on_range = fault
    ctk("key", *CUDA, "--timeout", 1, "--retries", 1)
    assert with_range(server, ".json") == [False, True, False]


@pytest.mark.parametrize("command", [("fetch",), ("mirror", "out")])
def test_once_range_is_refused_the_retries_go_without_it(ctk, server, command):
    server.on("nvrtc-", serving(cut=1000), status(403), serving(cut=2000), serving(cut=500))
    ctk(*command, *CUDA, *NVRTC)
    assert with_range(server, "nvrtc-") == [False, True, False, False, False]


def test_wrong_bytes_after_each_cut_end_in_a_try_without_range(ctk, server):
    server.on("nvrtc-", *[serving(cut=1000), ZEROS] * 2, serving(cut=1000))
    ctk.fetch(*NVRTC)
    assert with_range(server, "nvrtc-") == [False, True, False, True, False, False]


@pytest.mark.parametrize("fault", ["403", "404", "500", "stall", "page"])
def test_a_shared_cache_needs_no_range(ctk, server, serve, fault):
    shared = serve(ctk.folder / "shared")
    shared.on_range = FAULTS[fault]
    options = (*NVRTC, "--shared-cache", shared.url, "--timeout", 3, "--retries", 1)
    # With every archive in the store, minictk only asks whether the bundle is there.
    ctk.fetch(*NVRTC)
    for prefix in ("saves", "finds"):
        ctk.fetch(*options, "--prefix", prefix)
    assert [method for method, _, _ in shared.requests].count("PUT") == 1

    shared.on("", serving(cut=1000))
    assert "restored" in ctk("fetch", *CUDA, *options, "--cache-dir", "other").stderr


KEPT = noise(9_000_000, 4)
CUPTI = ("-c", "cupti", "--no-deps", "--link-only")


@pytest.fixture
def cupti(mirror):
    """A library with no stub, which is kept whole."""
    mirror.add("cuda_cupti", FORMS["zip"](members_of({"lib/libcupti.so.12": KEPT})))


def interrupt(ctk, server, how=signal.SIGKILL):
    """Returns the spool of a fetch that was stopped two thirds of the way."""
    server.on_range = serving(cut=6_100_000, stall=True)
    process = ctk.start("fetch", *CUDA, *CUPTI)
    wait_for(lambda: any(file.stat().st_size > 6_000_000 for file in left_over(ctk)))
    process.send_signal(how)
    process.communicate()
    server.on_range = None
    server.sent.clear()
    return max(left_over(ctk), key=lambda file: file.stat().st_size)


def finishes(ctk, *options):
    root = ctk.fetch(*CUPTI, *options)
    return (root / "lib/libcupti.so.12").read_bytes() == KEPT and not left_over(ctk)


@linux_only
@pytest.mark.usefixtures("cupti")
class TestResuming:
    @pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
    def test_what_has_arrived_is_not_asked_for_again(self, ctk, server, how):
        interrupt(ctk, server, how)
        assert finishes(ctk)
        assert server.bytes_of("cupti") < 3_300_000

    def test_a_network_that_goes_down_loses_nothing(self, ctk, server):
        server.on("cupti", serving(), serving(cut=6_100_000), *[status(503)] * 9)
        ctk.refuses(3, *CUPTI, "--retries", 0)
        server.on("cupti")
        server.sent.clear()
        assert finishes(ctk)
        assert server.bytes_of("cupti") < 3_300_000

    def test_a_file_that_has_changed_is_read_anew(self, ctk, server):
        interrupt(ctk, server)
        server.on_range = serving(tag='"2"')
        assert finishes(ctk)
        assert server.bytes_of("cupti") > len(KEPT)

    def test_another_address_starts_afresh(self, ctk, server, serve, mirror):
        interrupt(ctk, server)
        other = serve(mirror)
        assert finishes(ctk, "--mirror", other.url)
        assert other.bytes_of("cupti") > len(KEPT)

    @pytest.mark.parametrize("place", [0, 30, 3_000_000])
    def test_damage_is_dropped(self, ctk, server, place):
        with interrupt(ctk, server).open("r+b") as spool:
            spool.seek(place)
            spool.write(b"damage")
        assert finishes(ctk)
        assert all(with_range(server, "cupti"))

    def test_a_spool_that_cannot_be_opened_is_no_error(self, ctk, server):
        spool = interrupt(ctk, server)
        spool.unlink()
        spool.mkdir()
        assert finishes(ctk)

    def test_the_cache_knows_the_spool_for_its_own(self, ctk, server):
        interrupt(ctk, server)
        ctk("cache", "prune", "--max-size", 0)
        assert not left_over(ctk)

    @native_only
    def test_a_full_disk_leaves_no_spool(self, ctk):
        ctk.cache.mkdir()
        ctk.wrapper = in_mount_namespace(
            'mount -t tmpfs -o size=2m none cache; "$@" || status=$?\n'
            "find cache/downloads-v1 -mindepth 1; exit $status"
        )
        assert "MB are free" in ctk.refuses(1, *CUPTI)

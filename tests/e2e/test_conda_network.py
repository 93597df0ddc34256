"""A channel that fails, stalls or wants a secret, and the way out when NVIDIA's side is down."""

import contextlib
import signal
import threading
import time
from pathlib import Path

import pytest
from harness.archives import tree_of
from harness.channel import CUBLAS, downloaded, point_at, replace, runs_micromamba
from harness.projects import write_project
from harness.server import serving, status, wait_for

pytestmark = runs_micromamba
FETCH = ("fetch", "--no-self-test", "--cuda", "12.9.1", *CUBLAS)
REAL_LIBRARY = "libcublas-12"


def is_micromamba_running(conda):
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if bytes(conda.cache) in command.read_bytes():
                return True
    return False


def files_with(secret, folder):
    paths = [path for path in folder.rglob("*") if not path.is_symlink()]
    return [
        path
        for path in paths
        if secret in path.name or (path.is_file() and secret.encode() in path.read_bytes())
    ]


@pytest.fixture(params=["password", "token"])
def secret(request, conda, forge, channel):
    if request.param == "password":
        forge.password = "hunter2"
        point_at(conda, forge.url.replace("//", "//me:hunter2@"))
    else:
        (channel.folder / "t").mkdir()
        # micromamba 2.9 asks for a package with the token masked.
        for token in ("hunter2", "*****"):
            (channel.folder / "t" / token).symlink_to("..")
        point_at(conda, f"{forge.url}/t/hunter2")
    return "hunter2"


def test_no_message_and_no_file_has_the_channels_secret(conda, forge, secret):
    forge.on("repodata", *[status(403)] * 99)
    said = conda.refuses(3, *CUBLAS, "-v")
    assert "could not read conda-forge" in said
    forge.on("repodata")
    forge.on(REAL_LIBRARY, *[status(404)] * 99)
    said += conda.refuses(3, *CUBLAS, "-v")
    assert files_with(secret, conda.cache) == []
    forge.on(REAL_LIBRARY)
    said += conda(*FETCH, "-v").stderr
    write_project(conda.folder, 'cuda = "12.9"\ncomponents = ["cccl"]\nsource = "conda"\n')
    said += conda("lock", "-v").stderr + conda("fetch", "--no-self-test", "--json").stdout
    assert secret not in said + (conda.folder / "minictk.lock").read_text()
    assert files_with(secret, conda.cache) == files_with(secret, conda.folder / ".cuda") == []


def test_no_step_of_the_channels_path_is_printed(conda, forge, channel):
    (channel.folder / "hunter2").symlink_to(".")
    point_at(conda, f"{forge.url}/hunter2")
    file = channel.file("libcublas", "12.9.10")
    replace(file, bytes(file.stat().st_size))
    said = conda.refuses(4, *CUBLAS, "-v")
    assert file.name in said
    channel.replace_cccl({"include/a": "/etc/passwd"})
    said += conda.refuses(4, "-c", "cccl", "-v", "--refresh")
    assert "hunter2" not in said
    assert files_with("hunter2", conda.cache) == []


def test_micromamba_ends_with_a_killed_minictk(conda, forge):
    forge.on(REAL_LIBRARY, serving(cut=1000, stall=True))
    process = conda.start(*FETCH)
    wait_for(lambda: forge.asked(REAL_LIBRARY))
    process.kill()
    process.communicate()
    wait_for(lambda: not is_micromamba_running(conda), seconds=10)
    assert "lib/libcublas_static.a" in tree_of(conda.fetch(*CUBLAS))
    assert [path for path in conda.cache.glob("downloads-v1/**/*") if path.is_file()] == []


def test_each_component_is_reported_as_it_arrives(conda, forge):
    released = threading.Event()
    forge.on(REAL_LIBRARY, lambda handler: released.wait(30) and handler.serve())
    process = conda.start(*FETCH, "--with", "cccl")
    assert any("downloaded cuda_cccl" in line for line in process.stderr)
    released.set()
    assert process.stderr.read().count("downloaded libcublas") == 1
    process.communicate()
    assert process.returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_ends_micromamba_too_and_the_next_run_goes_on(conda, forge, stop):
    forge.on(REAL_LIBRARY, serving(cut=1000, stall=True))
    process = conda.start(*FETCH)
    wait_for(lambda: forge.asked(REAL_LIBRARY))
    wait_for(lambda: len(list(conda.cache.glob("downloads-v1/**/repodata_record.json"))) == 2)
    process.send_signal(stop)
    # The server would stall for thirty seconds; a tighter bound would time the machine's load.
    process.communicate(timeout=10)
    assert process.returncode in (-stop, 128 + stop)
    wait_for(lambda: not is_micromamba_running(conda), seconds=10)
    assert not conda.leftovers()
    downloaded(forge)
    assert "lib/libcublas_static.a" in tree_of(conda.fetch(*CUBLAS))
    assert downloaded(forge) == {"libcublas"}


@pytest.mark.parametrize("part", ["repodata", REAL_LIBRARY])
def test_a_stall_is_bounded_by_the_timeout(conda, forge, part):
    if part != "repodata":
        conda("key", "--cuda", "12.9.1")
    forge.on(part, *[serving(cut=100, stall=True)] * 9)
    start = time.monotonic()
    assert "--timeout" in conda.refuses(3, *CUBLAS, "--timeout", 1)
    assert time.monotonic() - start < 20
    wait_for(lambda: not is_micromamba_running(conda), seconds=10)

import os
import random
import signal
import subprocess

import pytest
from harness.archives import FORMS, TOOLKIT, Mirror, members_of
from harness.channel import point_at, usual_channel
from harness.program import Program, tool
from harness.server import Server

# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def chance(request):
    """Random numbers that depend only on the run's seed and the test's name."""
    return random.Random(f"{os.environ.get('MINICTK_TEST_SEED', '0')} {request.node.name}")


@pytest.fixture
def whole_sweep():
    """Whether to try every case, as scripts/test --all does, instead of a sample."""
    return os.environ.get("MINICTK_TEST_SWEEP") == "whole"


@pytest.fixture(scope="session")
def toolkit_archives():
    """Packed once, since packing them takes as long as a typical test."""
    return {name: FORMS["one-block"](members_of(files)) for name, files in TOOLKIT.items()}


@pytest.fixture
def mirror(tmp_path, toolkit_archives):
    made = Mirror(tmp_path / "mirror")
    for name, archive in toolkit_archives.items():
        made.add(name, archive)
    return made


@pytest.fixture
def serve():
    servers = []

    def start(folder, certificate=None):
        servers.append(Server(folder, certificate))
        return servers[-1]

    yield start
    for started in servers:
        started.stop()


@pytest.fixture
def server(serve, mirror):
    return serve(mirror)


@pytest.fixture
def ctk(tmp_path, server):
    return Program(tmp_path, server.url)


@pytest.fixture(scope="session")
def usual_packages(tmp_path_factory):
    return usual_channel(tmp_path_factory.mktemp("channel"))


@pytest.fixture
def channel(tmp_path, usual_packages):
    return usual_packages.copy(tmp_path / "channel")


@pytest.fixture
def forge(serve, channel):
    """The server that stands for conda-forge."""
    return serve(channel)


@pytest.fixture
def conda(ctk, forge):
    """The program with --source conda, and a micromamba that reads `forge`."""
    point_at(ctk, forge.url)
    ctk.env |= {"MINICTK_SOURCE": "conda", "MINICTK_MICROMAMBA": tool("micromamba")}
    # As a proxy it refuses everything, so no setting of this machine can lead to the real channel.
    ctk.env |= {"https_proxy": forge.url}
    return ctk


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A private CA, and its certificate for localhost."""
    folder = tmp_path_factory.mktemp("certificate")
    new = "openssl req -x509 -newkey rsa:2048 -nodes -days 2".split()
    for options in (
        "-subj /CN=CA -keyout ca.key -out ca.pem",
        "-subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:localhost,DNS:mirror.test -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run([*new, *options.split()], cwd=folder, check=True, capture_output=True)
    return folder

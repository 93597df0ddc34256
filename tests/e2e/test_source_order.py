"""With no source named, NVIDIA's server comes first, and conda-forge serves where it is blocked."""

import json
import os
import select
import socket
import subprocess

import pytest
from harness.channel import point_at
from harness.program import linux_only, native_only, tool
from harness.server import status

pytestmark = [linux_only, native_only]

NVIDIA = "developer.download.nvidia.com"
NVCC = ["--cuda", "12.9", "-c", "nvcc"]


@pytest.fixture(scope="module")
def identity(tmp_path_factory):
    """A certificate under which a loopback server passes for NVIDIA's."""
    folder = tmp_path_factory.mktemp("identity")
    command = (
        f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN={NVIDIA}"
        f" -addext subjectAltName=DNS:{NVIDIA} -keyout server.key -out server.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


class Firewall:
    """A proxy that leads only to `inside`, the server that stands for NVIDIA's."""

    def __init__(self, proxy, inside):
        self.proxy, self.inside = proxy, inside

    def answer_with(self, reply):
        self.proxy.requests.clear()
        self.proxy.on(NVIDIA, *[reply] * 200)

    def refuse(self):
        self.answer_with(status(403))

    def drop(self):
        self.answer_with(lambda handler: handler.server.closing.wait(60))

    def open(self):
        self.answer_with(self.tunnel)

    def was_asked(self):
        return bool(self.proxy.asked(NVIDIA))

    def tunnel(self, handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection(("127.0.0.1", self.inside.server_port)) as inner:
            other = {inner: handler.connection, handler.connection: inner}
            while ready := select.select(list(other), [], [], 30)[0]:
                data = ready[0].recv(1 << 16)
                if not data:
                    return
                other[ready[0]].sendall(data)


@pytest.fixture
def firewall(ctk, serve, mirror, forge, identity, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/compute").symlink_to(str(mirror))
    proxy = serve(tmp_path / "nothing")
    point_at(ctk, forge.url)
    del ctk.env["MINICTK_MIRROR"]
    ctk.env |= {
        "https_proxy": proxy.url,
        "SSL_CERT_FILE": str(identity / "server.pem"),
        "MINICTK_MICROMAMBA": tool("micromamba"),
    }
    made = Firewall(proxy, serve(tmp_path / "site", identity))
    made.refuse()
    return made


def source_of(root):
    stamp = json.loads((root / ".minictk/stamp.json").read_text())
    return stamp["selection"].get("source", "nvidia")


def test_nvidias_server_comes_first(ctk, firewall, forge):
    firewall.open()
    assert source_of(ctk.fetch(*NVCC, cuda=None)) == "nvidia"
    assert not forge.requests


def test_conda_forge_serves_where_it_is_refused_and_one_line_says_so(ctk, firewall):
    said = ctk("fetch", "--no-self-test", *NVCC).stderr.splitlines()
    (line,) = [line for line in said if "NVIDIA" in line]
    assert "NVIDIA's server is out of reach" in line
    assert "403" in line
    assert ctk("key", *NVCC).stdout == ctk("key", *NVCC, "--source", "conda").stdout
    assert firewall.was_asked()


def test_a_silent_firewall_is_asked_only_once(ctk, firewall):
    firewall.drop()
    assert "no data for 1 s" in ctk("key", *NVCC, "--timeout", 1).stderr
    assert len(firewall.proxy.asked(NVIDIA)) == 1


def test_a_firewalls_own_page_is_a_refusal(ctk, firewall):
    firewall.open()
    firewall.inside.on("/", status(200, b"\n<html>Blocked</html>"))
    assert source_of(ctk.fetch(*NVCC, cuda=None)) == "conda"


def test_refused_archives_give_way_too(ctk, firewall):
    firewall.open()
    firewall.inside.on("cuda_nvcc/", *[status(403)] * 9)
    assert source_of(ctk.fetch(*NVCC, cuda=None)) == "conda"


def test_a_key_names_the_source_whose_archives_can_be_had(ctk, firewall):
    firewall.open()
    firewall.inside.on(".tar.xz", *[status(403)] * 9)
    assert ctk("key", *NVCC).stdout == ctk("key", *NVCC, "--source", "conda").stdout


def test_a_cached_listing_needs_no_source(ctk, firewall):
    firewall.open()
    looks = [["list", "releases"], ["provides", "--cuda", "12.9", "cublas_v2.h"]]
    said = [ctk(*look).stdout for look in looks]
    firewall.refuse()
    assert [ctk(*look).stdout for look in looks] == said
    assert not firewall.was_asked()


def test_the_choice_stays_until_refresh(ctk, firewall):
    root = ctk.fetch(*NVCC, cuda=None)
    firewall.open()
    assert ctk("key", *NVCC).stdout.strip() == root.name
    ran = ctk("run", *NVCC, "--", "printenv", "CUDA_HOME")
    assert (ran.stdout.strip(), "NVIDIA" in ran.stderr) == (str(root), False)
    assert source_of(ctk.fetch(*NVCC, "--with", "cublas", cuda=None)) == "conda"
    assert ctk("list", "releases").stdout
    assert not firewall.was_asked()

    refreshed = ctk.fetch(*NVCC, "--refresh", cuda=None)
    assert source_of(refreshed) == "nvidia"
    firewall.refuse()
    assert source_of(ctk.fetch("-c", "cublas")) == "conda"
    assert ctk.fetch(*NVCC, cuda=None) == refreshed


def test_a_cache_that_remembers_no_choice_keeps_its_toolkits(ctk, firewall):
    firewall.open()
    root = ctk.fetch(*NVCC, "--source", "nvidia", cuda=None)
    firewall.refuse()
    assert source_of(ctk.fetch("-c", "cublas")) == "conda"
    assert ctk.fetch(*NVCC, cuda=None) == root


def test_what_conda_forge_lacks_comes_from_nvidia_once_that_answers(ctk, firewall, mirror):
    mirror.add("cuda_gdb", {"bin/cuda-gdb": b"gdb"})
    ctk("key", *NVCC)
    firewall.open()
    assert "is used" not in ctk("key", "--cuda", "12.9.1", "-c", "gdb").stderr
    assert source_of(ctk.fetch("-c", "gdb")) == "nvidia"


def test_a_bundle_from_conda_forge_serves_a_request_that_names_no_source(ctk, firewall):
    bundle = ctk("pack", *NVCC, "--source", "conda").stdout.strip()
    ctk.env["MINICTK_CACHE_DIR"] = str(ctk.folder / "other")
    root = ctk("restore", bundle).stdout
    firewall.open()
    assert ctk("run", *NVCC, "--", "printenv", "CUDA_HOME").stdout == root
    assert not firewall.was_asked()


@pytest.mark.parametrize("source", ["nvidia", "conda"])
def test_init_and_lock_write_down_the_source_that_answered(ctk, firewall, source):
    firewall.open() if source == "nvidia" else firewall.refuse()
    for name in ("made", "written"):
        (ctk.folder / name).mkdir()
    ctk("init", *NVCC, cwd=ctk.folder / "made")
    assert f'source = "{source}"' in (ctk.folder / "made/minictk.toml").read_text()

    project = ctk.folder / "written"
    (project / "minictk.toml").write_text('cuda = "12.9"\ncomponents = ["nvcc"]\n')
    ctk("lock", cwd=project)
    assert json.loads((project / "minictk.lock").read_text())["request"]["source"] == source
    firewall.open()
    root = ctk.fetch("--locked", "--cache-dir", ctk.folder / "new", cuda=None, cwd=project)
    assert source_of(root) == source


@pytest.mark.parametrize("naming", ["option", "variable", "file", "mirror", "lock", "prefix"])
def test_a_named_source_never_gives_way(ctk, firewall, forge, naming):
    firewall.open()
    options = {
        "option": ["--source", "nvidia"],
        "mirror": ["--mirror", f"https://{NVIDIA}/compute"],
        "prefix": ["--prefix", "cuda"],
    }.get(naming, [])
    if naming == "variable":
        ctk.env["MINICTK_SOURCE"] = "nvidia"
    if naming == "file":
        (ctk.folder / "minictk.toml").write_text('source = "nvidia"\n')
    if naming == "lock":
        ctk("lock", *NVCC, "--with", "cublas")
    if naming == "prefix":
        ctk.fetch(*options, "-c", "cccl")
    firewall.refuse()
    said = ctk.refuses(3, *options, "-c", "nvcc", "--with", "cublas", "--retries", 0)
    assert "--source conda" in said
    assert not forge.requests


def test_a_wrong_checksum_never_changes_the_source(ctk, firewall, forge):
    firewall.open()

    def garbled(handler):
        handler.reply(200, bytes(handler.file().stat().st_size))

    firewall.inside.on("cuda_nvcc/", *[garbled] * 9)
    ctk.refuses(4, "-c", "nvcc")
    assert not forge.requests


def test_if_both_fail_the_error_gives_both_causes(ctk, firewall, forge):
    forge.on("/", *[status(418)] * 50)
    said = ctk.refuses(3, "-c", "nvcc").split("error: ")[1]
    assert "NVIDIA's server: " in said
    assert "403" in said
    assert "conda-forge: micromamba" in said


def test_conda_forge_is_not_asked_for_what_it_never_has(ctk, firewall, forge):
    for options in (["--cuda", "11.8"], ["--cuda", "12.9", "--platform", "win-64"]):
        said = ctk.refuses(3, *options, "--retries", 0, cuda=None)
        assert "conda-forge, the other source, has no such toolkit" in said
    assert not forge.requests


def test_link_only_comes_from_conda_forge_if_that_has_everything(ctk, firewall, mirror):
    mirror.add("cuda_gdb", {"bin/cuda-gdb": b"gdb"})
    firewall.open()
    assert source_of(ctk.fetch("-c", "nvcc,cublas", "--link-only")) == "conda"
    assert not firewall.was_asked()
    assert source_of(ctk.fetch("-c", "nvcc,gdb", "--link-only")) == "nvidia"
    with_gaps = ["-c", "nvcc,gdb", "--skip-missing", "--link-only"]
    assert source_of(ctk.fetch(*with_gaps, "--cache-dir", "open")) == "nvidia"
    firewall.refuse()
    assert source_of(ctk.fetch(*with_gaps, "--cache-dir", "blocked")) == "conda"


def test_link_only_waits_only_seconds_for_a_silent_conda_forge(ctk, firewall, forge):
    firewall.open()
    forge.on("/", *[lambda handler: handler.server.closing.wait(60)] * 50)
    said = ctk("fetch", "--no-self-test", *NVCC, "--link-only", "--timeout", 300).stderr
    assert "conda-forge is out of reach" in said


def test_link_only_gives_way_to_nvidia_and_keeps_what_is_there(ctk, firewall, forge):
    firewall.open()
    forge.on("/", *[status(403)] * 50)
    said = ctk("fetch", "--no-self-test", *NVCC, "--link-only")
    assert "conda-forge is out of reach" in said.stderr
    forge.on("/")
    forge.requests.clear()
    (ctk.cache / "metadata-v1/pins").rename(ctk.folder / "forgotten")
    assert (
        ctk("fetch", "--no-self-test", "--cuda", "12.9.1", "-c", "nvcc", "--link-only").stdout
        == said.stdout
    )
    assert not forge.requests


def test_an_outage_of_conda_forge_is_forgotten_after_a_day(ctk, firewall, forge):
    firewall.open()
    forge.on("/", *[status(403)] * 50)
    assert source_of(ctk.fetch("-c", "cccl", "--link-only")) == "nvidia"
    forge.on("/")
    os.utime(ctk.cache / "metadata-v1/pins/blocked-source", (1e9, 1e9))
    assert source_of(ctk.fetch("-c", "cublas", "--link-only")) == "conda"


def test_one_missing_package_is_no_outage(ctk, firewall, forge):
    firewall.open()
    forge.on("libcublas-dev", *[status(404)] * 50)
    assert source_of(ctk.fetch("-c", "cublas", "--link-only")) == "nvidia"
    assert source_of(ctk.fetch("-c", "nvrtc", "--link-only")) == "conda"


def test_link_only_gets_past_a_micromamba_that_fails(ctk, firewall):
    firewall.open()
    ctk.env["CONDARC"] = str(ctk.folder / "missing.yml")
    assert source_of(ctk.fetch("-c", "cccl", "--link-only")) == "nvidia"
    assert (
        "so NVIDIA"
        not in ctk("fetch", "--cuda", "12.9.1", "-c", "cublass", "--link-only", code=2).stderr
    )


def test_a_remembered_conda_forge_that_fails_names_the_way_out(ctk, firewall, forge):
    firewall.open()
    forge.on(".conda", *[status(403)] * 99)
    choice = ("--cuda", "12.9.1", "-c", "cccl", "--link-only")
    ctk("key", *choice)
    assert "--refresh lets NVIDIA" in ctk("fetch", *choice, code=3).stderr
    assert source_of(ctk.fetch(*choice, "--refresh", cuda=None)) == "nvidia"

"""Each thing in dist/, installed as a user would, fetching NVIDIA's real binaries."""

import os
import shutil
import subprocess
import sys

import pytest
from harness.program import DEV_CACHE, REPO, Program, hiding_toolkits, need, stand_in, tool

DIST = REPO / "dist"
STATIC = DIST / "minictk-linux-x86_64"
FETCH = "fetch --cuda 12.9 --platform linux-64"


def in_dist(pattern):
    return next(DIST.glob(pattern))


@pytest.fixture
def ctk(tmp_path, serve):
    program = Program(tmp_path, serve(stand_in()).url)
    program.wrapper = hiding_toolkits()
    return program


def test_the_checksums_cover_everything():
    checked = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=DIST, text=True)
    assert checked.count(": OK") == len(list(DIST.iterdir())) - 1


@pytest.mark.parametrize("way", ["script", "wheel", "uvx", "deb", "tarball", "git"])
def test_an_installed_minictk_builds_runs_and_self_tests(ctk, serve, way):
    wheel = in_dist("*manylinux*x86_64.whl")
    venv = f"{sys.executable} -m venv venv; venv/bin/pip install -q"
    install, program = {
        "script": (f"sh {DIST}/install.sh {serve(DIST).url}", "~/.local/bin/minictk"),
        "wheel": (f"{venv} {wheel}", "~/venv/bin/minictk"),
        "uvx": (":", f"{tool('uvx')} --offline --python {sys.executable} --from {wheel} minictk"),
        "deb": (f"dpkg -x {in_dist('*amd64.deb')} .; ls usr/share/man/man1/*", "~/usr/bin/minictk"),
        "tarball": (f"tar -xf {in_dist('*x86_64.tar.gz')} --strip-components=1", "~/bin/minictk"),
        "git": (f"{venv} git+{REPO.as_uri()}", "~/venv/bin/minictk"),
    }[way]
    pip_settings = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
    ctk.env |= pip_settings | {"CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count())}
    assert "vector-add-build: passed" in ctk.shell(f"{install}; {program} {FETCH} 2>&1")
    shutil.copytree(REPO / "examples/dice", ctk.folder / "dice")
    run = f"MINICTK_CUDA=12.9 {program} run --detect --"
    assert "on demand" in ctk.shell(f"cd dice; {run} make 2>&1")
    assert "You rolled" in ctk.shell(f"cd dice; {run} ./dice")


@pytest.mark.parametrize(
    ("glibc", "bundle"),
    [
        (None, "etc/ssl/certs/ca-certificates.crt"),
        (None, "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"),  # Fedora 44 has no other.
        ("2.17", "etc/pki/tls/certs/ca-bundle.crt"),
        ("2.28", "etc/pki/tls/certs/ca-bundle.crt"),
    ],
)
def test_the_static_file_fetches_over_https_as_nobody(tmp_path, serve, certificate, glibc, bundle):
    need(os.geteuid() == 0, "root, for chroot")
    root = tmp_path / "root"
    if glibc:
        create = [
            tool("micromamba"),
            "create",
            "-qy",
            "-c",
            "conda-forge",
            "-r",
            DEV_CACHE / "conda",
        ]
        subprocess.run([*create, "-p", tmp_path / "e", f"sysroot_linux-64={glibc}"], check=True)
        shutil.copytree(tmp_path / "e/x86_64-conda-linux-gnu/sysroot", root, symlinks=True)
    for folder in ((root / bundle).parent, root / "home"):
        folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(certificate / "ca.pem", root / bundle)
    shutil.copy(STATIC, root / "minictk")
    os.chown(root / "home", 65534, 65534)
    # libcurl knows "localhost" by itself; this name takes the system's resolver.
    (root / "etc/hosts").write_text("127.0.0.1 mirror.test\n")
    (root / "etc/nsswitch.conf").write_text("hosts: myhostname files dns\npasswd: sss files\n")
    mirror = serve(stand_in(), certificate).url.replace("localhost", "mirror.test")

    chroot = [tool("chroot"), "--userspec=65534:65534", root, "/minictk"]
    env = {"HOME": "/home", "MINICTK_MIRROR": mirror}
    # NVRTC needs libstdc++, which these roots lack, and would fail the self-test.
    fewer = ["--without", "nvrtc"]
    toolkit = subprocess.check_output([*chroot, *FETCH.split(), *fewer], env=env, text=True).strip()
    assert (root / toolkit[1:] / "bin/nvcc").is_file()
    if glibc:
        run = [*chroot, "run", "--cuda", "12.9", *fewer, "/lib64/libc.so.6"]
        assert f"version {glibc}" in subprocess.check_output(run, env=env, text=True)


def test_the_mend_is_needed_and_enough_on_debian_13(ctk):
    need(os.geteuid() == 0, "root, for debootstrap")
    root = DEV_CACHE / "roots/debian-13"
    if not (root / "usr/bin/g++").exists():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        bootstrap = [tool("debootstrap"), "--variant=minbase", "--include=g++", "trixie", root]
        subprocess.run(bootstrap, check=True, stdout=subprocess.DEVNULL)
    enter = (
        f"mount -t tmpfs none {root}/tmp; mount -t proc none {root}/proc; cp {STATIC} {root}/tmp/m;"
        f"{tool('chroot')} {root} /tmp/m {FETCH} -c nvcc --slim --cache-dir /tmp/cache"
    )
    assert "vector-add-build: passed" in ctk.shell(f"{enter} 2>&1")
    assert "exception specification" in ctk.shell(f"{enter} --no-patch-glibc 2>&1 || true")

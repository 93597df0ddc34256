"""Tiny packages and a channel in conda-forge's layout, for the real micromamba to read."""

import hashlib
import json
import os
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from benchmark.shards import write_shards

from .archives import TOOLKIT, Member, noise, symlink, tar, zipped
from .program import IS_WINDOWS, RUNNER, tool
from .server import Handler

TARGETS = {"linux-64": "x86_64-linux", "linux-aarch64": "sbsa-linux"}

runs_micromamba = pytest.mark.skipif(IS_WINDOWS or bool(RUNNER), reason="runs Linux's micromamba")

# The least that has a library, its stub and its static twin.
CUBLAS = ("-c", "cublas", "--no-deps")

PROFILE = """
TOP              = $(_HERE_)/..

CICC_PATH        = $(TOP)/nvvm/bin
PATH            += $(CICC_PATH):$(_HERE_):

INCLUDES        +=  "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)

LIBRARIES        =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs"
"""
PATCHED_PROFILE = """
TOP              = $(_HERE_)/../$(_TARGET_DIR_)

CICC_PATH        = $(TOP)/nvvm/bin
PATH            += $(TOP)/bin:$(CICC_PATH):$(TOP)/../../bin:$(TOP)/../../$(_NVVM_BRANCH_)/bin:

INCLUDES        +=  "-I$(TOP)/include" $(_SPACE_)

LIBRARIES        =+ $(_SPACE_) "-L$(TOP)/lib/stubs"
"""


def zstd(data):
    """A frame of blocks that are stored as they are."""
    blocks = [data[start : start + (1 << 17)] for start in range(0, len(data), 1 << 17)]
    frame = b"\x28\xb5\x2f\xfd\x00\x38"
    for number, block in enumerate(blocks, 1):
        frame += struct.pack("<I", len(block) << 3 | (number == len(blocks)))[:3] + block
    return frame


def member_of(path, data):
    """Bytes are a file, and text is a link's target."""
    if isinstance(data, Member):
        return data
    if isinstance(data, str):
        return symlink(path, data)
    return Member(path, data, 0o755 if "bin/" in path else 0o644)


def package(stem, index, files):
    paths = [
        {"_path": path, "path_type": "hardlink", "size_in_bytes": len(data)}
        | {"sha256": hashlib.sha256(data).hexdigest()}
        if isinstance(data, bytes)
        else {"_path": path, "path_type": "softlink"}
        for path, data in files.items()
    ]
    info = [
        Member("info/index.json", json.dumps(index).encode()),
        Member("info/paths.json", json.dumps({"paths": paths, "paths_version": 1}).encode()),
        Member("info/licenses/LICENSE", b"terms"),
    ]
    payload = [member_of(path, data) for path, data in files.items()]
    parts = [
        Member("metadata.json", b'{"conda_pkg_format_version": 2}'),
        Member(f"pkg-{stem}.tar.zst", zstd(tar(payload))),
        Member(f"info-{stem}.tar.zst", zstd(tar(info))),
    ]
    return zipped(parts, zipfile.ZIP_STORED)


def replace(file, data):
    """A copy of a channel shares its files."""
    file.unlink(missing_ok=True)
    file.write_bytes(data)


class Channel:
    """Its folder holds conda-forge/, as a channel_alias does."""

    def __init__(self, folder):
        self.folder = Path(folder)

    def __str__(self):
        return str(self.folder)

    def copy(self, folder):
        return Channel(shutil.copytree(self.folder, folder, copy_function=os.link))

    def add(self, name, version, files, depends=(), subdir="linux-64", build="h0_0"):
        """Publishes a package, in place of any of that name and version. Returns its file."""
        stem = f"{name}-{version}-{build}"
        index = {"name": name, "version": version, "build": build, "build_number": 0}
        index |= {"depends": list(depends), "subdir": subdir, "timestamp": 1_700_000_000_000}
        data = package(stem, index, files)
        file = self.folder / "conda-forge" / subdir / f"{stem}.conda"
        file.parent.mkdir(parents=True, exist_ok=True)
        replace(file, data)
        listing = file.with_name("repodata.json")
        records = json.loads(listing.read_text())["packages.conda"] if listing.exists() else {}
        records[file.name] = index | {"sha256": hashlib.sha256(data).hexdigest(), "size": len(data)}
        repodata = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": records}
        replace(listing, json.dumps(repodata).encode())
        return file

    def remove(self, name):
        """Takes every version of it off the list, as a partial mirror would."""
        listing = self.folder / "conda-forge/linux-64/repodata.json"
        repodata = json.loads(listing.read_text())
        records = repodata["packages.conda"].items()
        repodata["packages.conda"] = {file: one for file, one in records if one["name"] != name}
        replace(listing, json.dumps(repodata).encode())

    def file(self, name, version, subdir="linux-64"):
        (found,) = self.folder.glob(f"conda-forge/{subdir}/{name}-{version}-*.conda")
        return found

    def replace_cccl(self, files):
        """That of CUDA 12.9.1, which is one package and needs no other."""
        line = ["cuda-version >=12.9,<12.10.0a0"]
        return self.add("cuda-cccl_linux-64", version_in("12.9.1"), files, line, "noarch")

    def add_release(self, release, subdir="linux-64"):
        major, minor, _ = map(int, release.split("."))
        version = version_in(release)
        line = [f"cuda-version >={major}.{minor},<{major}.{minor + 1}.0a0"]
        self.add("cuda-version", f"{major}.{minor}", {}, subdir="noarch")
        packages = toolkit_packages(release, subdir)
        for name, files in packages.items():
            self.add(name, version, files, line, "noarch" if "_" in name else subdir)
        pinned = [f"{name} {version}.*" for name in ("cuda-nvcc", "cuda-cudart", "cuda-cccl")]
        self.add("cuda-toolkit", release, {}, pinned, subdir)

    def add_product(self, name, version, major, least_minor=0):
        files = {f"include/{name}.h": f"{version} for {major}".encode(), f"lib/lib{name}.so": b"so"}
        line = [f"cuda-version >={major}.{least_minor},<{major + 1}.0a0"]
        self.add(name, version, files, line, build=f"cuda{major}_0")

    def add_gcc(self, version, subdir="linux-64"):
        """Its programs print their version, their arguments and LIBRARY_PATH."""
        triple = f"{'x86_64' if subdir == 'linux-64' else 'aarch64'}-conda-linux-gnu"
        program = f'#!/bin/sh\necho "#define __GNUC__ {version} $* $LIBRARY_PATH"\n'.encode()
        own = f"lib/gcc/{triple}/{version}"
        gcc = {f"bin/{triple}-gcc": program, f"bin/{triple}-ar": program, f"{own}/specs": b"rpath"}
        gcc |= {f"{own}/libgomp.so": "../../../libgomp.so", f"{own}/libasan.a": b"asan"}
        self.add(f"gcc_impl_{subdir}", version, gcc, ["libsanitizer"], subdir)
        gxx = {f"bin/{triple}-g++": program, f"libexec/gcc/{triple}/{version}/cc1plus": b"cc1plus"}
        self.add(f"gxx_impl_{subdir}", version, gxx, [f"gcc_impl_{subdir} {version}"], subdir)
        self.add("libsanitizer", "1.0", {"lib/libasan.so": b"asan"}, subdir=subdir)
        sysroot = {f"{triple}/sysroot/usr/include/stdio.h": b"// stdio\n"}
        self.add(f"sysroot_{subdir}", "2.17", sysroot, subdir="noarch")


def version_in(release):
    """Of every component."""
    line, patch = release.rsplit(".", 1)
    return f"{line}.{int(patch) * 10}"


def library_packages(name, stem, header, release, target):
    """The real library, its headers and stub, and its static twin."""
    real = f"lib{stem}.so.{version_in(release)}"
    soname = f"lib{stem}.so.{release.split('.')[0]}"
    lib = f"{target}/lib"
    return {
        name: {
            f"{lib}/{real}": noise(50_000),
            f"{lib}/{soname}": real,
            f"lib/{real}": f"../{lib}/{real}",
            f"lib/{soname}": f"../{lib}/{real}",
        },
        f"{name}-dev": {
            f"{target}/include/{header}": f"// {stem} {release}\n".encode(),
            f"{lib}/lib{stem}.so": real,
            f"{lib}/stubs/lib{stem}.so": b"stub",
            f"lib/lib{stem}.so": f"../{lib}/{real}",
        },
        f"{name}-static": {f"{lib}/lib{stem}_static.a": b"static"},
    }


def toolkit_packages(release, subdir):
    target = f"targets/{TARGETS[subdir]}"
    nvcc, cudart = TOOLKIT["cuda_nvcc"], TOOLKIT["cuda_cudart"]
    packages = {
        "cuda-nvcc-tools": {
            "bin/nvcc": nvcc["bin/nvcc"] + f"# for {subdir}\n".encode(),
            "bin/nvcc.profile": PATCHED_PROFILE.encode(),
            f"{target}/bin/nvcc": "../../../bin/nvcc",
            "etc/conda/activate.d/nvcc.sh": b"export CC=conda",
        },
        f"cuda-nvcc-dev_{subdir}": {f"{target}/include/fatbinary_section.h": b"// fatbinary\n"},
        f"cuda-crt-dev_{subdir}": {
            f"{target}/{path}": data for path, data in nvcc.items() if path.startswith("include/")
        },
        "cuda-nvvm-tools": {"nvvm/bin/cicc": b"cicc", f"{target}/nvvm": "../../nvvm"},
        "cuda-nvvm-impl": {"nvvm/lib64/libnvvm.so": b"nvvm"},
        f"libnvptxcompiler-dev_{subdir}": {f"{target}/include/nvPTXCompiler.h": b"// ptx\n"},
        "cuda-cudart-dev": {
            "lib/libcudart.so": f"../{target}/lib/libcudart.so.12",
            "lib/pkgconfig/cudart-12.9.pc": cudart["pkg-config/cudart-12.9.pc"],
        },
        f"cuda-cudart-dev_{subdir}": {
            f"{target}/include/cuda.h": cudart["include/cuda.h"],
            f"{target}/lib/libcudart.so": "libcudart.so.12",
        },
        f"cuda-cudart_{subdir}": {f"{target}/lib/libcudart.so.12": f"for {subdir}".encode()},
        f"cuda-cudart-static_{subdir}": {f"{target}/lib/libcudart_static.a": b"static runtime"},
        f"cuda-driver-dev_{subdir}": {f"{target}/lib/stubs/libcuda.so": b"stub"},
        f"cuda-cccl_{subdir}": {f"{target}/include/nv/target": b"// target\n"},
        "cuda-profiler-api": {f"{target}/include/cuda_profiler_api.h": b"// profiler\n"},
    }
    if release.startswith("13"):
        packages["cuda-culibos-static"] = {f"{target}/lib/libculibos.a": b"culibos"}
    for library in (
        ("cuda-nvrtc", "nvrtc", "nvrtc.h"),
        ("libnvjitlink", "nvJitLink", "nvJitLink.h"),
        ("libcublas", "cublas", "cublas_v2.h"),
        ("libcusparse", "cusparse", "cusparse.h"),
        ("libcusolver", "cusolver", "cusolverDn.h"),
    ):
        packages |= library_packages(*library, release, target)
    del packages["libnvjitlink-dev"][f"{target}/lib/stubs/libnvJitLink.so"]
    return packages


def usual_channel(folder):
    channel = Channel(folder)
    for release in ("12.4.1", "12.9.0", "12.9.1", "13.0.2"):
        channel.add_release(release)
    channel.add_release("12.9.1", "linux-aarch64")
    for major in (12, 13):
        channel.add_product("cudnn", "9.10.2.21", major)
    channel.add_product("cudnn", "8.9.7.29", 12)
    channel.add_product("nccl", "2.27.7.1", 12)
    return channel


def point_at(program, address, settings=""):
    """Writes the user's own settings of micromamba."""
    (program.folder / ".condarc").write_text(f"channel_alias: {address}\n{settings}")


class AnswersHead(Handler):
    def do_HEAD(self):
        self.reply(200 if self.file().is_file() else 404)


def add_shards(server):
    """Gives its channel the index that conda-forge's own server has too."""
    for listing in server.folder.glob("conda-forge/*/repodata.json"):
        write_shards(json.loads(listing.read_text()), listing.parent, zstd)
    server.RequestHandlerClass = AnswersHead


def posing_as(version, file):
    """The real micromamba, which gives another version and notes each use beside itself."""
    answer = f'[ "$1" != --version ] || {{ echo {version}; exit; }}'
    return script(file, f'{answer}\necho "$1" >>"$0.log"\nexec {tool("micromamba")} "$@"')


def downloaded(server):
    """The names of the packages that were asked for since the last call."""
    names = {Path(path).name.rsplit("-", 2)[0] for _, path, _ in server.asked(".conda")}
    server.requests.clear()
    return names


def forbid_micromamba(program):
    program.env["MINICTK_MICROMAMBA"] = str(script(program.folder / "forbidden", "exit 99"))


def script(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file

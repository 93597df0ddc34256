"""Tiny archives and mirrors in NVIDIA's layout."""

import functools
import hashlib
import io
import json
import lzma
import random
import re
import stat
import struct
import tarfile
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

KEYS = ("linux-x86_64", "linux-sbsa", "windows-x86_64")


@dataclass
class Member:
    name: str
    data: bytes = b""
    mode: int = 0o644
    kind: bytes = tarfile.REGTYPE
    link: str = ""


def symlink(name, target):
    return Member(name, kind=tarfile.SYMTYPE, link=target)


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def members_of(files):
    """Bytes are a file, and text is a link's target."""
    return [
        symlink(f"top/{path}", data)
        if isinstance(data, str)
        else Member(f"top/{path}", data, 0o755 if path.startswith("bin/") else 0o644)
        for path, data in files.items()
    ]


def tar(members, layout=tarfile.GNU_FORMAT):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=layout) as archive:
        for member in members:
            info = tarfile.TarInfo(member.name)
            info.size, info.mode = len(member.data), member.mode
            info.type, info.linkname = member.kind, member.link
            archive.addfile(info, io.BytesIO(member.data))
    return buffer.getvalue()


def xz(data):
    return lzma.compress(data, preset=0)


def varint(number):
    rest = varint(number >> 7) if number >= 128 else b""
    return bytes([number & 127 | (128 if rest else 0)]) + rest


def padded(data):
    return data + bytes(-len(data) % 4)


def with_crc(data):
    return data + struct.pack("<I", zlib.crc32(data))


def xz_blocks(data, size, corrupt=(), dictionary=12, claimed=None):
    """Blocks that state their sizes, as xz -T2 writes. Those numbered in `corrupt` are spoilt."""
    flags = b"\0\1"
    body, records = b"", []
    for number, start in enumerate(range(0, len(data), size)):
        plain = data[start : start + size]
        filters = [{"id": lzma.FILTER_LZMA2, "preset": 0}]
        packed = lzma.compress(plain, format=lzma.FORMAT_RAW, filters=filters)
        if number in corrupt:
            packed = b"\x7f" + packed[1:]
        sizes = varint(len(packed)) + varint(claimed or len(plain))
        fields = padded(b"\0\xc0" + sizes + bytes([0x21, 1, dictionary]))
        header = with_crc(bytes([len(fields) // 4]) + fields[1:])
        body += header + padded(packed) + struct.pack("<I", zlib.crc32(plain))
        records.append(varint(len(header) + len(packed) + 4) + varint(len(plain)))
    index = with_crc(padded(b"\0" + varint(len(records)) + b"".join(records)))
    footer = struct.pack("<I", len(index) // 4 - 1) + flags
    ending = struct.pack("<I", zlib.crc32(footer)) + footer + b"YZ"
    return b"\xfd7zXZ\0" + with_crc(flags) + body + index + ending


def zipped(members, method=zipfile.ZIP_DEFLATED):
    kinds = {
        tarfile.REGTYPE: stat.S_IFREG,
        tarfile.SYMTYPE: stat.S_IFLNK,
        tarfile.CHRTYPE: stat.S_IFCHR,
        tarfile.FIFOTYPE: stat.S_IFIFO,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for member in members:
            info = zipfile.ZipInfo(member.name)
            info.external_attr = (kinds[member.kind] | member.mode) << 16
            archive.writestr(info, member.link or member.data, method)
    return buffer.getvalue()


FORMS = {
    "one-block": lambda members: xz(tar(members)),
    "blocks": lambda members: xz_blocks(tar(members), 64 << 10),
    "zip": zipped,
}


class Mirror:
    def __init__(self, folder):
        self.folder = Path(folder)

    def __str__(self):
        return str(self.folder)

    def manifest(self, release="12.9.1", product="cuda"):
        return self.folder / product / "redist" / f"redistrib_{release}.json"

    def add(self, name, content, release="12.9.1", product="cuda", variant=None, **overrides):
        """Publishes files, or an archive's bytes, for every platform. Returns the archive."""
        data = FORMS["one-block"](members_of(content)) if isinstance(content, dict) else content
        path = f"{name}/{name}-{release}.{'zip' if data.startswith(b'PK') else 'tar.xz'}"
        file = self.manifest(release, product)
        archive = file.parent / path.replace("../", "")
        archive.parent.mkdir(parents=True, exist_ok=True)
        archive.write_bytes(data)
        digest = hashlib.sha256(data).hexdigest()
        entry = {"relative_path": path, "sha256": digest, "size": str(len(data)), **overrides}
        entry = {key: value for key, value in entry.items() if value is not None}
        manifest = json.loads(file.read_text()) if file.exists() else {}
        manifest[name] = {"version": release}
        manifest[name] |= dict.fromkeys(KEYS, {variant: entry} if variant else entry)
        file.write_text(json.dumps(manifest, indent=1))
        return archive


TOOLKIT = {
    "cuda_nvcc": {
        "bin/nvcc": b"#!/bin/sh\necho fake nvcc\n",
        "include/crt/host_config.h": b"#if __GNUC__ > 99\n",
        "include/crt/math_functions.h": b"extern double sinpi(double x);\n",
        "LICENSE": b"nvcc's terms",
    },
    "cuda_cudart": {
        "include/cuda.h": b"// cuda.h\n",
        "lib/libcudart.so.12": b"runtime",
        "lib/libcudart.so": "libcudart.so.12",
        "lib/libcudart_static.a": b"static runtime",
        "lib/stubs/libcuda.so": b"stub",
        "pkg-config/cudart-12.9.pc": b"cudaroot=/usr/local/cuda-12.9\nName: cudart\n"
        b"Description: x\nVersion: 12.9\n"
        b"Libs: -L${cudaroot}/targets/x86_64-linux/lib -lcudart\n",
        "LICENSE": b"cudart's terms",
    },
    "cuda_cccl": {"include/nv/target": b"// target\n"},
    "cuda_nvrtc": {
        "lib/libnvrtc.so": noise(300_000, 1),
        "lib/libnvrtc.alt.so": b"alt",
        "lib/libnvrtc_static.a": b"static",
    },
    "cuda_profiler_api": {"include/cuda_profiler_api.h": b"// profiler\n"},
    "libnvjitlink": {"include/nvJitLink.h": b"// jitlink\n"},
    "libcublas": {"include/cublas_v2.h": b"// cublas\n"},
}


def tree_of(root):
    """Every file's bytes and every link's target, without minictk's records."""
    return {
        str(path.relative_to(root)): str(path.readlink())
        if path.is_symlink()
        else path.read_bytes()
        for path in Path(root).rglob("*")
        if (path.is_symlink() or path.is_file()) and ".minictk" not in path.parts
    }


def without_links_for_compilers(tree):
    """These two folders only repeat include/ and lib/."""
    return {
        path: data
        for path, data in tree.items()
        if not re.match(r"host-include/|targets/[^/]+/lib(/|$)", path)
    }


CUBLAS = {
    "lib/libcublas_static.a": noise(4_000_000, 2),
    "include/cublas_v2.h": b"// cublas\n",
    "lib/libcublas.so": "libcublas.so.12",
    "lib/libcublas.so.12": "libcublas.so.12.9",
    "lib/stubs/libcublas.so": b"stub",
    "lib/libcublas.so.12.9": noise(4_500_000, 3),
    "lib/x64/cublas.lib": b"import library",
    "src/fortran.c": b"sample",
    "LICENSE": b"terms",
}


@functools.cache
def large_cublas(form, header=CUBLAS["include/cublas_v2.h"]):
    """An archive that is large enough to be read by ranges."""
    return FORMS[form](members_of(CUBLAS | {"include/cublas_v2.h": header}))

"""Writes an index in shards, one for each package's name, as conda-forge's server has (CEP 16)."""

import hashlib
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

SECTIONS = ("packages", "packages.conda")


def msgpack(value: object) -> bytes:
    """Always in the widest form, which every reader accepts."""
    match value:
        case None:
            return b"\xc0"
        case bool():
            return b"\xc3" if value else b"\xc2"
        case int():
            return struct.pack(">BQ", 0xCF, value)
        case str():
            return struct.pack(">BI", 0xDB, len(value.encode())) + value.encode()
        case bytes():
            return struct.pack(">BI", 0xC6, len(value)) + value
        case list():
            return struct.pack(">BI", 0xDD, len(value)) + b"".join(map(msgpack, value))
        case dict():
            pairs = (msgpack(key) + msgpack(member) for key, member in value.items())
            return struct.pack(">BI", 0xDF, len(value)) + b"".join(pairs)
    raise TypeError(value)


def write_shards(index: dict[str, Any], folder: Path, zstd: Callable[[bytes], bytes]) -> None:
    """`index` is the repodata.json of the platform that `folder` is named after."""
    shards: dict[str, dict[str, Any]] = {}
    for section in SECTIONS:
        for file, record in index.get(section, {}).items():
            digests = {
                key: bytes.fromhex(record[key]) for key in ("sha256", "md5") if key in record
            }
            shard = shards.setdefault(record["name"], {name: {} for name in SECTIONS})
            shard[section][file] = record | digests
    (folder / "shards").mkdir()
    names = {}
    for name, shard in shards.items():
        data = zstd(msgpack(shard))
        names[name] = hashlib.sha256(data).digest()
        (folder / f"shards/{names[name].hex()}.msgpack.zst").write_bytes(data)
    info = {"base_url": "", "shards_base_url": "./shards/", "subdir": folder.name}
    listing = msgpack({"version": 1, "info": info, "shards": names})
    (folder / "repodata_shards.msgpack.zst").write_bytes(zstd(listing))

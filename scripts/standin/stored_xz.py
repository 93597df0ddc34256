"""A filter that writes valid xz in 24 MiB blocks, and compresses nothing.

Even `xz -0` takes a quarter of an hour over the maths libraries, which tests only link.
"""

import struct
import sys
import zlib

BLOCK, CHUNK = 24 << 20, 1 << 16
WITH_CRC32 = b"\0\1"
LZMA2_WITH_8_MIB = b"\x21\1\x16"


def number(value: int) -> bytes:
    rest = number(value >> 7) if value >= 128 else b""
    return bytes([value & 127 | (128 if rest else 0)]) + rest


def crc(data: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(data))


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


def stored_chunks(data: bytes) -> bytes:
    chunks = (data[start : start + CHUNK] for start in range(0, len(data), CHUNK))
    return b"".join(b"\1" + struct.pack(">H", len(chunk) - 1) + chunk for chunk in chunks) + b"\0"


def main() -> None:
    write = sys.stdout.buffer.write
    write(b"\xfd7zXZ\0" + WITH_CRC32 + crc(WITH_CRC32))
    records = []
    while data := sys.stdin.buffer.read(BLOCK):
        body = stored_chunks(data)
        fields = padded(b"\0\xc0" + number(len(body)) + number(len(data)) + LZMA2_WITH_8_MIB)
        header = bytes([len(fields) // 4]) + fields[1:]
        write(header + crc(header) + padded(body) + crc(data))
        records.append(number(len(header) + 4 + len(body) + 4) + number(len(data)))
    index = padded(b"\0" + number(len(records)) + b"".join(records))
    footer = struct.pack("<I", len(index) // 4) + WITH_CRC32
    write(index + crc(index) + crc(footer) + footer + b"YZ")


main()

"""Time and memory at ten times the bytes, and at ten times the files."""

import hashlib
import json
from pathlib import Path

from .measure import Bench


def write_mirror(folder: Path, archives: list[bytes]) -> str:
    """Returns the options that fetch all of it."""
    redist = folder / "cuda/redist"
    redist.mkdir(parents=True)
    manifest = {}
    for number, data in enumerate(archives):
        # Stream padding gives each copy a digest of its own.
        padded = data + bytes(4 * number)
        path = f"{number}.tar.xz"
        (redist / path).write_bytes(padded)
        digest = hashlib.sha256(padded).hexdigest()
        entry = {"relative_path": path, "sha256": digest, "size": len(padded)}
        manifest[f"part{number}"] = {"linux-x86_64": entry}
    (redist / "redistrib_12.9.1.json").write_text(json.dumps(manifest))
    return "-j2 -c " + ",".join(manifest)


def compare(bench: Bench, what: str, once: list[bytes], tenfold: list[bytes]) -> None:
    figures = []
    for name, archives in (("once", once), ("tenfold", tenfold)):
        mirror = bench.scratch / name
        figures.append(
            bench.seconds_and_megabytes(bench.fetch(mirror, write_mirror(mirror, archives)))
        )
        bench.shell(f"rm -r {mirror}")
    (time_1, memory_1), (time_10, memory_10) = figures
    bench.ratio(f"ten times the {what}, against once", time_10, time_1)
    bench.row(
        "its peak memory, with two threads", f"once: {memory_1:.0f} MB", memory_10, " MB", 400
    )


def growth(bench: Bench) -> None:
    for form in ("one-block", "blocks"):
        archives = [path.read_bytes() for path in bench.archives(form)]
        compare(bench, f"bytes ({form})", archives, archives * 10)
    root = bench.shell(bench.fetch(bench.url("blocks"), cache="warm"))
    headers = []
    for copies in (1, 10):
        copy = f"for n in $(seq {copies}); do cp -r {root}/include top/$n; done"
        bench.shell(f"rm -rf top; mkdir top; {copy}; tar -I 'xz -0 -T1' -cf headers top")
        headers.append([(bench.scratch / "headers").read_bytes()])
    compare(bench, "files (headers alone)", *headers)

"""A real job: nvcc with four maths libraries, for a machine that only builds."""

import hashlib
import json

from standin.catalogue import MATHS_13

from .measure import EMPTY_OUT, Bench
from .servers import slow_link

LIBRARIES = ",".join(MATHS_13)
JOB = f"-c nvcc,{LIBRARIES}"
FETCH = f"fetch --no-self-test {JOB}"
RATE, DELAY = 25e6, 0.03


def share_read(bench: Bench, job: str, platform: str, most: float) -> None:
    choice = f"-c {LIBRARIES} --no-deps --link-only --platform {platform}"
    result = json.loads(bench.shell(f"{EMPTY_OUT}; " + bench.on_13(f"fetch --json {choice}")))
    read, whole = result["download_bytes"], sum(part["size"] for part in result["components"])
    bench.row(job, f"{read / 1e6:.1f} of {whole / 1e6:.0f} MB", 100 * read / whole, "%", most)


def ranges(bench: Bench) -> None:
    share_read(bench, "bytes read of the four libraries, Linux", "linux-64", 15)
    fetch = bench.on_13(f"{FETCH} --link-only")
    bench.row("peak memory", "", bench.seconds_and_megabytes(fetch)[1], " MB", 400)

    # Ranges prove no digest, so each copy can claim one of its own.
    redist = bench.scratch / "tenfold/cuda/redist"
    redist.mkdir(parents=True)
    manifest = {}
    for name in MATHS_13:
        (archive,) = (bench.dev_cache / "stand-in" / bench.maths).rglob(f"{name}-linux-*")
        (redist / archive.name).symlink_to(archive)
        for copy in (f"{name}{letter}" for letter in "abcdefghij"):
            digest = hashlib.sha256(copy.encode()).hexdigest()
            entry = {
                "relative_path": archive.name,
                "sha256": digest,
                "size": archive.stat().st_size,
            }
            manifest[copy] = {"linux-x86_64": entry}
    (redist / "redistrib_12.9.1.json").write_text(json.dumps(manifest))
    tenfold = bench.fetch("tenfold", "-j16 --link-only -c " + ",".join(manifest))
    bench.row(
        "the same at ten times the bytes, with 16 threads",
        "",
        bench.seconds_and_megabytes(tenfold)[1],
        " MB",
        400,
    )
    bench.shell("rm -r tenfold")


def zip_ranges(bench: Bench) -> None:
    share_read(bench, "bytes read of the four libraries, Windows", "win-64", 2)


def one_block(bench: Bench) -> None:
    fetch = bench.on_13(FETCH, "one-block-0-padded")
    slim, ours = bench.seconds(f"{fetch} --slim", f"{fetch} --link-only", is_slow=True)
    bench.ratio("one-block archives, against `--slim`", ours, slim, 1)
    size = int(bench.shell("du -sB1 out").split()[0])
    bench.row("its cache on disk", "", size / 1e6, " MB", 400)


def small_bundle(bench: Bench) -> None:
    for name, options in (("full", ""), ("small", "--link-only")):
        bench.shell(bench.on_13(f"pack {JOB} {options} -o {name}", cache="maths"))
    bench.shell("rm -r maths")
    size = (bench.scratch / "small").stat().st_size
    bench.row("the link-only bundle", "", size / 1e6, " MB", 110)
    restores = (f"{bench.binary} restore {name} --cache-dir out" for name in ("small", "full"))
    ours, full = bench.seconds(*restores)
    bench.speedup("its `restore`, against the full set's", ours, full, 4)


def real_job(bench: Bench) -> None:
    with slow_link(bench.port, RATE, DELAY) as port:
        fetch = bench.on_13(FETCH, port=port)
        (ours,) = bench.seconds(f"{fetch} --link-only")
        whole, _ = bench.seconds_and_megabytes(fetch)
    result = bench.shell(f"{EMPTY_OUT}; " + bench.on_13(f"{FETCH} --link-only --json"))
    read = json.loads(result)["download_bytes"]
    job = f"13.0 at 25 MB/s and 30 ms, against the time of its {read / 1e6:.0f} MB"
    bench.ratio(job, ours, read / RATE, 1.4)
    bench.ratio("the same from whole archives, against `--link-only`", whole, ours)

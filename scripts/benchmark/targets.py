"""The jobs that have a target."""

import os

from .measure import Bench, in_bash, words
from .servers import slow_link


def side_by_side(bench: Bench) -> str:
    cores = len(os.sched_getaffinity(0))
    return in_bash(
        f"echo {words(bench.archives('one-block'))} | xargs -n1 -P{cores} xz -dc >/dev/null"
    )


def cold(bench: Bench) -> None:
    ours, xz = bench.seconds(bench.fetch(bench.url("one-block")), side_by_side(bench))
    bench.ratio("cold, one block an archive, against `xz -dc` side by side", ours, xz, 1.3)
    blocks = bench.url("blocks")
    threaded = f"xz -dc -T0 {words(bench.archives('blocks'))}"
    full, slim, xz = bench.seconds(bench.fetch(blocks), bench.fetch(blocks, "--slim"), threaded)
    bench.ratio("cold, 24 MiB blocks, against `xz -dc -T0`", full, xz, 1.3)
    bench.ratio("the same with `--slim`", slim, xz, 0.85)


def link(bench: Bench) -> None:
    with slow_link(bench.port, 25e6) as port:
        base = f"http://127.0.0.1:{port}"
        paths = [path.relative_to(bench.dev_cache) for path in bench.archives("one-block")]
        download = "curl -sfZ --parallel-immediate " + words([f"{base}/{path}" for path in paths])
        fetch = bench.fetch(bench.url("one-block", port))
        ours, *alone = bench.seconds(fetch, download, side_by_side(bench), is_slow=True)
    bench.ratio("cold at 25 MB/s, against the slower of download and decode", ours, max(alone), 1.3)


def cores(bench: Bench) -> None:
    fetch = bench.on_13("fetch -c cublas --no-deps")
    (archive,) = (bench.dev_cache / "stand-in" / bench.maths).rglob("libcublas-linux-*")
    usable = sorted(os.sched_getaffinity(0))
    for count in (2, 4, 16):
        job = f"cuBLAS in blocks on {count} cores, against `xz -dc -T{count}`"
        if count > len(usable):
            print(f"| {job} | skipped: there are {len(usable)} cores | | |")
            continue
        pinned = "taskset -c " + ",".join(map(str, usable[:count]))
        commands = f"{pinned} {fetch}", f"{pinned} xz -dc -T{count} {archive}"
        ours, xz = bench.seconds(*commands, is_slow=True)
        bench.ratio(job, ours, xz)


def zips(bench: Bench) -> None:
    unzip = in_bash(f"for zip in {words(bench.archives('zip'))}; do unzip -q $zip -d out; done")
    ours, theirs = bench.seconds(bench.fetch(bench.url("zip")), unzip)
    bench.speedup("zips, against `unzip`", ours, theirs, 2.5)


def warm(bench: Bench) -> None:
    mirror = bench.url("blocks")
    root = bench.shell(bench.fetch(mirror, cache="warm"))
    commands = bench.minictk("env", mirror, "warm"), f"{bench.binary} --version"
    env, version = bench.seconds(*commands, prepare="", batch=50)
    bench.ratio("warm `env`, against `--version`", env, version, round(1.5 + 0.003 / version, 2))
    commands = bench.fetch(mirror, "--prefix out/new", "warm"), f"cp -al {root} out/new"
    ours, copy = bench.seconds(*commands, batch=5)
    bench.ratio("a new `--prefix`, against `cp -al`", ours, copy, 4)


def bundles(bench: Bench) -> None:
    mirror = bench.url("blocks")
    root = bench.shell(bench.fetch(mirror, cache="warm"))
    pack = bench.minictk("pack -o out/bundle", mirror, "warm")
    ours, gzip = bench.seconds(pack, f"tar -czf out/tree.tgz -C {root} .", is_slow=True)
    bench.speedup("`pack`, against `tar -czf`", ours, gzip, 10)
    bench.shell(f"{pack}; mv out/bundle .; tar -I zstd -cf tree.tar.zst -C {root} .")
    bench.row("the bundle's size", "", (bench.scratch / "bundle").stat().st_size / 1e6, " MB", 230)
    restore = f"{bench.binary} restore bundle --cache-dir out"
    ours, tar = bench.seconds(restore, "tar -I zstd -xf tree.tar.zst -C out")
    bench.ratio("`restore`, against `tar -I zstd -x`", ours, tar, 0.8)
    bench.row("peak memory of `restore`", "", bench.seconds_and_megabytes(restore)[1], " MB", 600)


def detect(bench: Bench) -> None:
    source = '#include <vector>\n#include "own.h"\n' + "int f(int x) { return x; }  // cuda\n" * 100
    for folder in (bench.scratch / f"sources/{a}/{b}" for a in range(40) for b in range(50)):
        folder.mkdir(parents=True)
        for number in range(50):
            extra = "#include <cublas_v2.h>\n" if number == 0 else ""
            (folder / f"{number}.cpp").write_text(extra + source)
    key = bench.on_13("key --detect", cache=f"{bench.scratch}/warm")
    commands = (in_bash(f"cd sources; {command}") for command in (key, "grep -rl cublas . | cat"))
    ours, grep = bench.seconds(*commands, prepare="", batch=2)
    bench.shell("rm -r sources")
    bench.ratio("`--detect` in 100,000 files, against `grep -rl`", ours, grep, 3)

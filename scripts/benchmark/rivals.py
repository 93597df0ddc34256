"""Other ways to get the same files."""

from standin.catalogue import SETS

from . import channel
from .measure import Bench, in_bash, words


def shell_steps(bench: Bench) -> str:
    """What CI jobs do by hand: one archive at a time, a tar.gz for their cache, and a copy."""
    paths = [path.relative_to(bench.dev_cache) for path in bench.archives("one-block")]
    return in_bash(
        f"cd out; mkdir merged; for path in {words(paths)}; do "
        f"curl -sf http://127.0.0.1:{bench.port}/$path -o archive; "
        "tar -xf archive -C merged --strip-components=1; done; "
        "tar -czf cache.tar.gz merged; cp -r merged toolkit"
    )


def micromamba(bench: Bench, names: list[str], port: int) -> str:
    """From an explicit list, so that it solves nothing. Its packages are zstd."""
    folder = channel.build(bench.dev_cache)
    packages = [next(folder.rglob(f"{name}-*.conda")) for name in names]
    urls = [f"http://127.0.0.1:{port}/{path.relative_to(bench.dev_cache)}" for path in packages]
    listing = bench.scratch / f"explicit-{len(names)}.txt"
    listing.write_text("\n".join(["@EXPLICIT", *urls]))
    out = bench.scratch / "out"
    return f"micromamba create -qy --no-rc -r {out} -p {out}/env -f {listing}"


def rivals(bench: Bench) -> None:
    names = [f"{name}-{part.version}" for part in SETS["12.9.1"] for name in part.conda]
    one_block, blocks = bench.url("one-block"), bench.url("blocks")
    manifest = f"{one_block}/cuda/redist/redistrib_12.9.1.json"
    commands = {
        "minictk": bench.fetch(one_block),
        "minictk --slim": bench.fetch(one_block, "--slim"),
        "minictk --slim, archives in blocks": bench.fetch(blocks, "--slim"),
        "micromamba, from zstd packages": micromamba(bench, names, bench.port),
        "NVIDIA's parse_redist.py": in_bash(f"cd out; nvidia-binarchive -u {manifest} -o toolkit"),
        "curl, tar, tar.gz and cp": shell_steps(bench),
    }
    times = dict(zip(commands, bench.seconds(*commands.values(), is_slow=True), strict=True))
    for name, seconds in list(times.items())[1:]:
        bench.ratio(f"{name}, against a plain cold fetch", seconds, times["minictk"])

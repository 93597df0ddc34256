"""Other ways to get the same files."""

from pathlib import Path

from standin.catalogue import SETS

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
    packages = [next((bench.dev_cache / "conda").rglob(f"{name}-*.conda")) for name in names]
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


def write_chart(times: dict[str, float], path: Path) -> None:
    scale = 390 / max(times.values())
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{44 + 28 * len(times)}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-weight="bold">nvcc 13.0 with cuBLAS, cuSPARSE, cuSOLVER and'
        " cuRAND, cold, at 25 MB/s</text>",
    ]
    for row, (name, seconds) in enumerate(sorted(times.items(), key=lambda item: item[1])):
        y, width = 36 + 28 * row, round(seconds * scale)
        colour = "#3b7d23" if name.startswith("minictk") else "#999"
        lines += [
            f'<text x="255" y="{y + 14}" text-anchor="end">{name}</text>',
            f'<rect x="265" y="{y}" width="{width}" height="20" fill="{colour}"/>',
            f'<text x="{271 + width}" y="{y + 14}">{seconds:.1f} s</text>',
        ]
    path.write_text("\n".join([*lines, "</svg>\n"]))

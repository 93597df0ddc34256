"""`--source conda` against micromamba alone. Both read one channel on loopback, with no cache."""

import shutil

from . import channel
from .link_only import DELAY, FETCH, RATE
from .measure import Bar, Bench, words
from .servers import slow_link


def on_channel(bench: Bench, port: int, command: str) -> str:
    """With none of the user's settings, and with all that micromamba keeps under out/."""
    out = bench.scratch / "out"
    variables = [
        "PATH=/usr/bin:/bin",
        f"HOME={out}",
        "MAMBA_NO_RC=true",
        f"MAMBA_ROOT_PREFIX={out}/root",
        f"MAMBA_CHANNEL_ALIAS=http://127.0.0.1:{port}/{channel.FOLDER}",
        f"MINICTK_MICROMAMBA={shutil.which('micromamba')}",
        f"MINICTK_MIRROR=http://127.0.0.1:{port}/stand-in/native-0",
        # nginx refuses to be a proxy, so a run that ignored the alias would fail.
        f"https_proxy=http://127.0.0.1:{bench.port}",
    ]
    return f"env -i {words(variables)} {command}"


def minictk(bench: Bench, port: int, command: str, release: str) -> str:
    options = f"-q --source conda --cuda {release} --cache-dir out"
    return on_channel(bench, port, f"{bench.binary} {command} {options}")


def micromamba(bench: Bench, port: int, arguments: list[str]) -> str:
    create = f"create -qy -p {bench.scratch}/out/env --override-channels -c conda-forge"
    return on_channel(bench, port, f"{shutil.which('micromamba')} {create} {words(arguments)}")


def real_job(bench: Bench, release: str) -> None:
    cuda = release.rpartition(".")[0]
    specs = channel.hand_made_list(release)
    pieces: list[int] = []
    with slow_link(bench.port, RATE, DELAY, pieces.append) as port:
        fetch = minictk(bench, port, f"{FETCH} --link-only", release)
        memory = bench.own_megabytes(fetch)
        megabytes = sum(pieces) / 1e6
        ours, by_hand = bench.seconds(fetch, micromamba(bench, port, ["--no-deps", *specs]))
        pieces.clear()
        solved, _ = bench.seconds_and_megabytes(micromamba(bench, port, specs))
    bench.row(f"conda, {cuda}, `--link-only`: downloaded", "", megabytes, " MB", 90)
    bench.ratio(f"{cuda} at 25 MB/s, against micromamba with a hand-made list", ours, by_hand, 1.15)
    job = f"{cuda} at 25 MB/s, against micromamba with dependencies ({sum(pieces) / 1e6:,.0f} MB)"
    bench.speedup(job, ours, solved, 6)
    bench.row(f"{cuda}, peak memory without micromamba's", "", memory, " MB", 400)
    bench.bars += [
        Bar(cuda, "conda-forge", "minictk --link-only", ours),
        Bar(cuda, "conda-forge", "micromamba, hand-made list", by_hand),
        Bar(cuda, "conda-forge", "micromamba, with dependencies", solved),
    ]


def default_set(bench: Bench) -> None:
    fetch = minictk(bench, bench.port, "fetch --no-self-test", "12.9.1")
    create = micromamba(bench, bench.port, ["--no-deps", *channel.default_set("12.9.1")])
    ours, theirs = bench.seconds(fetch, create)
    bench.ratio("conda, 12.9's default set, unthrottled, against micromamba", ours, theirs, 1.25)
    bench.row("its peak memory without micromamba's", "", bench.own_megabytes(fetch), " MB", 400)


def warm(bench: Bench) -> None:
    env = f"{bench.binary} env -q --cuda 12.9.1 --cache-dir both --source"
    commands = [on_channel(bench, bench.port, f"{env} {source}") for source in ("conda", "nvidia")]
    for command in commands:
        bench.shell(command)
    ours, nvidias = bench.seconds(*commands, prepare="", batch=50)
    bench.shell("rm -r both")
    bench.ratio("conda, 12.9, warm `env`, against that of the stand-in", ours, nvidias, 1.1)


def conda(bench: Bench) -> None:
    channel.build(bench.dev_cache)
    for release in channel.MATHS:
        real_job(bench, release)
    default_set(bench)
    warm(bench)

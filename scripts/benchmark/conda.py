"""`--source conda` against micromamba alone. Both read one channel on loopback, with no cache."""

import re
import shutil

from . import channel
from .link_only import DELAY, FETCH, RATE
from .measure import Bench, against, words
from .servers import slow_link

INDEX_DELAY = 0.05


def on_channel(bench: Bench, port: int, command: str, form: str = "flat") -> str:
    """With none of the user's settings, and with all that micromamba keeps under out/."""
    out = bench.scratch / "out"
    variables = [
        "PATH=/usr/bin:/bin",
        f"HOME={out}",
        "MAMBA_NO_RC=true",
        f"MAMBA_ROOT_PREFIX={out}/root",
        f"MAMBA_CHANNEL_ALIAS=http://127.0.0.1:{port}/{channel.FOLDER}/{form}",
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


def locked_fetch(bench: Bench, port: int, release: str) -> str:
    """The same job from a lock, so with packages that are known."""
    project = bench.scratch / f"project-{release}"
    project.mkdir()
    choice = FETCH.removeprefix("fetch --no-self-test")
    lock = minictk(bench, bench.port, f"lock {choice}", release)
    bench.shell(f"cd {project}; {lock} 2>&1")
    fetch = f"fetch -q --no-self-test --locked --link-only --cache-dir {bench.scratch}/out"
    return on_channel(bench, port, f"env -C {project} {bench.binary} {fetch}")


def real_job(bench: Bench, release: str) -> None:
    cuda = release.rpartition(".")[0]
    specs = channel.hand_made_list(release)
    pieces: list[int] = []
    with slow_link(bench.port, RATE, DELAY, pieces.append) as port:
        fetch = minictk(bench, port, f"{FETCH} --link-only", release)
        memory = bench.own_megabytes(fetch)
        megabytes = sum(pieces) / 1e6
        ours, locked, by_hand = bench.seconds(
            fetch,
            locked_fetch(bench, port, release),
            micromamba(bench, port, ["--no-deps", *specs]),
        )
        pieces.clear()
        solved, _ = bench.seconds_and_megabytes(micromamba(bench, port, specs))
    bench.row(f"conda, {cuda}, `--link-only`: downloaded", "", megabytes, " MB", 90)
    bench.ratio(f"{cuda} at 25 MB/s, against micromamba with a hand-made list", ours, by_hand, 1.1)
    bench.ratio(f"{cuda}, the same from a lock", locked, by_hand, 1.1)
    job = f"{cuda} at 25 MB/s, against micromamba with dependencies ({sum(pieces) / 1e6:,.0f} MB)"
    bench.speedup(job, ours, solved, 6)
    bench.row(f"{cuda}, peak memory without micromamba's", "", memory, " MB", 400)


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


def conda_index(bench: Bench) -> None:
    """A first listing on both forms of the index, and both ways to ask the sharded one."""
    channel.build(bench.dev_cache)
    program = shutil.which("micromamba")
    listing = f"{bench.binary} list releases --source conda --cache-dir out"
    log = bench.shell(f"rm -rf out; {on_channel(bench, bench.port, listing)} -v 2>&1")
    search = f"{program} {re.findall(r'search .*', log)[0]}"
    solve = f"{program} create -y --dry-run -p {bench.scratch}/out/env -c conda-forge"
    solve += " gxx_impl_linux-64=13 sysroot_linux-64=2.17"
    whole, by_shards = (f"MAMBA_USE_SHARDED_REPODATA={value}" for value in ("false", "true"))
    with slow_link(bench.port, RATE, INDEX_DELAY) as port:

        def seconds(form: str, *commands: str) -> list[float]:
            return bench.seconds(*(on_channel(bench, port, one, form) for one in commands))

        for form in ("flat", "sharded"):
            ours, theirs = seconds(form, listing, f"{whole} {search}")
            job = f"the first listing, {form} channel, against a search of the whole index"
            bench.row(job, against(ours, theirs), ours, " s", 5)
        forced, usual = (
            bench.seconds_and_megabytes(on_channel(bench, port, command, "sharded"))[0]
            for command in (f"{by_shards} {listing}", search)
        )
        bench.ratio("that listing by shards, against micromamba's own search", forced, usual)
        few, every = seconds("sharded", f"{by_shards} {solve}", f"{whole} {solve}")
        bench.ratio("micromamba's solving for GCC by shards, against the whole index", few, every)


def conda(bench: Bench) -> None:
    channel.build(bench.dev_cache)
    for release in channel.MATHS:
        real_job(bench, release)
    default_set(bench)
    warm(bench)

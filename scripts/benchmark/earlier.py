"""This program against another build of it."""

from dataclasses import replace
from pathlib import Path

from .link_only import FETCH
from .measure import EMPTY_OUT, Bench


def jobs_of(bench: Bench, cache: str) -> dict[str, tuple[str, int]]:
    """Each job's command, and how often it is run at a time."""
    blocks = bench.url("blocks")
    bench.shell(bench.fetch(blocks, cache=cache))
    bench.shell(bench.minictk(f"pack -o {cache}.tar.zst", blocks, cache))
    project = f"{cache}-project"
    bench.shell(f"mkdir {project}; echo 'prefix = \".cuda\"' >{project}/minictk.toml")
    in_project = f"--lock-file {project}/minictk.lock"
    bench.shell(bench.minictk(f"lock {in_project}", blocks, cache))
    bench.shell(bench.fetch(blocks, in_project, cache))
    return {
        "cold, one block an archive": (bench.fetch(bench.url("one-block")), 1),
        "cold, in blocks": (bench.fetch(blocks), 1),
        "cold, `--slim`": (bench.fetch(blocks, "--slim"), 1),
        "cold, zips": (bench.fetch(bench.url("zip")), 1),
        "cold, `--link-only` by ranges": (bench.on_13(f"{FETCH} --link-only"), 1),
        "`restore`": (f"{bench.binary} restore {cache}.tar.zst --cache-dir out", 2),
        "a new `--prefix`": (bench.fetch(blocks, "--prefix out/new", cache), 10),
        "warm `env`": (bench.minictk("env", blocks, cache), 50),
        "warm `env` in a project": (bench.minictk(f"env {in_project}", blocks, cache), 50),
        "the same `env` with `--locked`": (
            bench.minictk(f"env --locked {in_project}", blocks, cache),
            50,
        ),
    }


def compare(bench: Bench, other: Path) -> None:
    theirs = jobs_of(replace(bench, binary=other), "theirs")
    for job, (command, batch) in jobs_of(bench, "ours").items():
        prepare = "" if "env" in job else EMPTY_OUT
        ours, earlier = bench.seconds(command, theirs[job][0], prepare=prepare, batch=batch)
        bench.ratio(f"{job}, against {other.name}", ours, earlier)

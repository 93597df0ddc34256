"""Prints a Markdown table, and fails if a target is missed."""

import argparse
import os
import tempfile
from pathlib import Path

from . import growth, rivals, targets
from .measure import Bench
from .servers import nginx

GROUPS = {
    job.__name__: job
    for job in (
        *(targets.cold, targets.link, targets.threads, targets.zips, targets.warm),
        *(targets.bundles, growth.growth),
    )
}


def main() -> None:
    names = [*GROUPS, "rivals"]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("groups", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--binary", type=Path, default=Path("build/minictk"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="write the rivals' times there, as SVG")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"unknown group: {', '.join(unknown)}")

    dev_cache = Path(os.environ["MINICTK_DEV_CACHE"])
    with (
        tempfile.TemporaryDirectory(dir=dev_cache) as scratch,
        nginx(dev_cache, Path(scratch)) as port,
    ):
        bench = Bench(options.binary.resolve(), dev_cache, Path(scratch), port, options.runs)
        print("| Job | Measured | Result | Target |\n|---|---|---|---|")
        for name in options.groups:
            if name in GROUPS:
                GROUPS[name](bench)
                continue
            times = rivals.rivals(bench)
            if options.chart:
                rivals.write_chart(times, options.chart)
    if bench.missed:
        raise SystemExit("missed: " + "; ".join(bench.missed))


main()

"""Prints a Markdown table, and fails if a target is missed."""

import argparse
import os
import tempfile
from pathlib import Path

from . import (
    chart,
    conda,
    earlier,
    growth,
    link_only,
    on_demand,
    programs,
    rivals,
    stand_ins,
    targets,
)
from .measure import Bench
from .servers import nginx

GROUPS = {
    job.__name__: job
    for job in (
        *(on_demand.on_demand, link_only.real_job, conda.conda, conda.conda_index),
        *(link_only.ranges, link_only.zip_ranges, link_only.one_block, link_only.small_bundle),
        *(targets.cold, targets.link, targets.cores, targets.zips, targets.warm),
        *(targets.bundles, targets.detect, programs.programs, growth.growth, rivals.rivals),
    )
}


def main() -> None:
    names = list(GROUPS)
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("groups", nargs="*", default=names, help=", ".join(names))
    parser.add_argument("--binary", type=Path, default=Path("build/minictk"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draw on_demand there, as SVG")
    parser.add_argument("--against", type=Path, help="also time another minictk")
    parser.add_argument("--maths", default="native-0-padded", help="the stand-in of CUDA 13")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"unknown group: {', '.join(unknown)}")
    if options.chart and "on_demand" not in options.groups:
        parser.error("--chart needs the group on_demand")

    stand_ins.make_for(options.groups + (["against"] if options.against else []))
    dev_cache = Path(os.environ["MINICTK_DEV_CACHE"])
    with (
        tempfile.TemporaryDirectory(dir=dev_cache) as scratch,
        nginx(dev_cache, Path(scratch)) as port,
    ):
        bench = Bench(
            options.binary.resolve(), dev_cache, Path(scratch), port, options.runs, options.maths
        )
        print("| Job | Measured | Result | Target |\n|---|---|---|---|")
        for name in options.groups:
            GROUPS[name](bench)
        if options.chart:
            chart.write(bench.bars, options.chart)
        if options.against:
            earlier.compare(bench, options.against.resolve())
    if bench.missed:
        raise SystemExit("missed: " + "; ".join(bench.missed))


main()

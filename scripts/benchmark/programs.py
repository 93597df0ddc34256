"""--for, on a Python environment with torch."""

import shutil
from pathlib import Path

from .measure import Bench, in_bash


def environment_with_torch(bench: Bench) -> Path:
    folder = bench.dev_cache / "torch-environment"
    if not (folder / ".done").exists():
        bench.shell(
            f"python3 -m venv --clear {folder}; {folder}/bin/pip install -q torch;"
            f"touch {folder}/.done; sleep 2"
        )
    return folder


def programs(bench: Bench) -> None:
    environment = environment_with_torch(bench)

    def run(folder: Path, cache: str) -> str:
        return bench.on_13(f"run --for {folder}", cache=cache) + " -- true"

    grep = in_bash(f"grep -rl libcublas.so.11 {environment} | cat")
    ours, theirs = bench.seconds(run(environment, "out"), grep)
    bench.ratio("the first `run --for`, against `grep -rl`", ours, theirs, 1)

    commands = run(environment, "warm"), bench.on_13("run -c cudart", cache="warm") + " -- true"
    for command in commands:
        bench.shell(command)
    later, plain = bench.seconds(*commands, prepare="", batch=10)
    figures = f"{later * 1000:.1f} ms against {plain * 1000:.1f} ms"
    bench.row("what `--for` adds to a later `run`", figures, (later - plain) * 1000, " ms", 50)

    copies = bench.scratch / "environments"
    bench.shell(f"mkdir {copies}; for n in $(seq 10); do cp -al {environment} {copies}/$n; done")
    for job, folder in (("its peak memory", environment), ("at ten times the files", copies)):
        files = bench.shell(f"find {folder} -type f | wc -l")
        megabytes = bench.seconds_and_megabytes(run(folder, "out"))[1]
        bench.row(job, f"{int(files):,} files", megabytes, " MB", 200)
    shutil.rmtree(copies)

"""`minictk run` with libraries on demand: cold against micromamba, warm, and the hook's cost."""

import json
import shlex
import subprocess

from . import channel
from .conda import micromamba, on_channel
from .link_only import DELAY, RATE
from .measure import Bar, Bench, against
from .programs import environment_with_torch
from .servers import slow_link

PROGRAM = """
#include <cublas_v2.h>
#include <cufft.h>
int main() { cublasHandle_t blas; cufftHandle fft; return cublasCreate(&blas) + cufftCreate(&fft); }
"""
BUILD = "nvcc a.cu -o app -lcublas -lcufft"
CALLS = 300_000_000
CALLER = f"int f(int); int main() {{ for (int i = 0; i < {CALLS}; ++i) f(i); }}"


def minictk(bench: Bench, port: int, folder: str, cache: str, arguments: str) -> str:
    variables = f"MINICTK_SOURCE=conda MINICTK_CACHE_DIR={bench.scratch}/{cache}"
    return on_channel(bench, port, f"env -C {folder} {variables} {bench.binary} -q {arguments}")


def first_build(bench: Bench, release: str, packages: list[str]) -> None:
    cuda = release.rpartition(".")[0]
    run = f"run --cuda {cuda} --detect --"
    bench.shell(minictk(bench, bench.port, "small", "warm", f"{run} true"))
    (compiling,) = bench.seconds(minictk(bench, bench.port, "small", "warm", f"{run} {BUILD}"))
    pieces: list[int] = []
    with slow_link(bench.port, RATE, DELAY, pieces.append) as port:
        cold = minictk(bench, port, "small", "out", f"{run} {BUILD}")
        bench.seconds_and_megabytes(cold)
        megabytes = sum(pieces) / 1e6
        ours, by_hand = bench.seconds(cold, micromamba(bench, port, ["--no-deps", *packages]))
        pieces.clear()
        usual, _ = bench.seconds_and_megabytes(micromamba(bench, port, channel.usual_list(release)))
    bench.row(f"{cuda}, downloaded before the first compile", "", megabytes, " MB", 100)
    job = f"{cuda}, a linked program, against micromamba with"
    bench.ratio(f"{job} a hand-made list", ours, by_hand + compiling, 1.15)
    bench.speedup(
        f"{job} the usual list ({sum(pieces) / 1e6:,.0f} MB)", ours, usual + compiling, 10
    )
    bench.bars += [
        Bar(cuda, "minictk run", ours),
        Bar(cuda, "micromamba, a hand-made list", by_hand + compiling),
        Bar(cuda, "micromamba, cuda-nvcc cuda-libraries-dev", usual + compiling),
    ]


def warm_run(bench: Bench) -> None:
    project = bench.scratch / "large"
    for number in range(10_000):
        source = project / f"src/part{number // 100}/file{number}.{'cpp' if number % 10 else 'cu'}"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text("#include <cublas_v2.h>\n" + "int value = 0;  // A line.\n" * 200)
    (project / ".venv").symlink_to(environment_with_torch(bench))
    # A file that has only just been written is read again.
    bench.shell("sleep 2")
    for command in ("/bin/true", f"{project}/.venv/bin/python -V"):
        run, version = (
            minictk(bench, bench.port, "large", "warm", arguments)
            for arguments in (f"run -- {command}", "--version")
        )
        bench.shell(run)
        ours, start, alone = bench.seconds(run, version, command, prepare="", batch=10)
        job = f"a warm `run -- {command.split('/')[-1]}` in 10,000 files with torch"
        added = (ours - alone - start) * 1000
        bench.row(f"{job}, more than `--version`", against(ours - alone, start), added, " ms", 50)


def hook(bench: Bench) -> None:
    env = minictk(bench, bench.port, "small", "warm", "env --json")
    exports = json.loads(bench.shell(env))
    exports = {name: value for name, value in exports.items() if name != "PATH"}
    bench.shell(
        "echo 'int f(int i) { return i; }' | cc -xc -O2 -shared -fPIC - -o libf.so;"
        f"echo {shlex.quote(CALLER)} | cc -xc -O2 - -o caller -L. -lf -Wl,-rpath,$PWD"
    )

    def with_and_without(program: str, batch: int) -> list[float]:
        commands = (
            shlex.join(["env", "-i", *map("=".join, variables.items()), program])
            for variables in (exports, exports | {"LD_AUDIT": ""})
        )
        return bench.seconds(*commands, prepare="", batch=batch)

    hooked, plain = with_and_without("/bin/true", 300)
    bench.row("the hook, for a process", against(hooked, plain), (hooked - plain) * 1e3, " ms", 0.2)
    hooked, plain = with_and_without("./caller", 2)
    bench.ratio("calls between libraries, with the hook", hooked, plain, 1.05)


def packages_of(bench: Bench, release: str) -> list[str]:
    """What minictk takes, as micromamba names it."""
    options = ["--source", "conda", "--cuda", release, "--cache-dir", f"{bench.scratch}/listing"]
    command = [str(bench.binary), "fetch", "-q", "--detect", "--dry-run", "--json", *options]
    plan = json.loads(subprocess.check_output(command, cwd=bench.scratch / "empty"))
    files = [package["file"] for part in plan["components"] for package in part["packages"]]
    return ["=".join(file.split("/")[1].removesuffix(".conda").rsplit("-", 2)) for file in files]


def on_demand(bench: Bench) -> None:
    bench.shell("mkdir -p empty small")
    (bench.scratch / "small/a.cu").write_text(PROGRAM)
    lists = {release: packages_of(bench, release) for release in channel.ON_DEMAND}
    channel.build(bench.dev_cache)
    channel.extend(bench.dev_cache, [*lists.values(), *map(channel.usual_list, lists)])
    for release, packages in lists.items():
        first_build(bench, release, packages)
    warm_run(bench)
    hook(bench)

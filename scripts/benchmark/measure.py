"""Runs commands under hyperfine, and prints each result against its target."""

import json
import re
import shlex
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

EMPTY_OUT = "rm -rf out; mkdir out; sync"


@dataclass
class Bar:
    """One way to a first build, for the chart."""

    cuda: str
    way: str
    seconds: float


@dataclass
class Bench:
    binary: Path
    dev_cache: Path
    scratch: Path
    port: int
    runs: int
    # The stand-in of CUDA 13 with its maths libraries at their real size.
    maths: str
    missed: list[str] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)

    def url(self, form: str, port: int = 0) -> str:
        return f"http://127.0.0.1:{port or self.port}/stand-in/{form}-6"

    def archives(self, form: str) -> list[Path]:
        """The default set, largest first."""
        found = (self.dev_cache / f"stand-in/{form}-6").rglob("*-archive.*")
        return sorted(found, key=lambda path: -path.stat().st_size)

    def minictk(self, command: str, mirror: object, cache: str = "out") -> str:
        return f"{self.binary} {command} -q --cuda 12.9.1 --mirror {mirror} --cache-dir {cache}"

    def fetch(self, mirror: object, options: str = "", cache: str = "out") -> str:
        return self.minictk(f"fetch --no-self-test {options}", mirror, cache)

    def on_13(self, command: str, stand_in: str = "", port: int = 0, cache: str = "out") -> str:
        mirror = f"http://127.0.0.1:{port or self.port}/stand-in/{stand_in or self.maths}"
        return f"{self.binary} {command} -q --cuda 13.0 --mirror {mirror} --cache-dir {cache}"

    def shell(self, script: str) -> str:
        return subprocess.check_output(["bash", "-ec", script], cwd=self.scratch, text=True).strip()

    def seconds(
        self, *commands: str, prepare: str = EMPTY_OUT, batch: int = 1, is_slow: bool = False
    ) -> list[float]:
        """Medians. The commands take turns, also at being first, so drift falls on all alike."""
        export = self.scratch / "times.json"
        options = ["-N", "--style=none", f"--runs={batch}", f"--export-json={export}"]
        options += [f"--prepare=sh -c {shlex.quote(prepare)}"] if prepare else []
        times: list[list[float]] = [[] for _ in commands]
        for turn in range((self.runs + 1) // 2 if is_slow else self.runs):
            step = -1 if turn % 2 else 1
            result = subprocess.run(
                ["hyperfine", *options, *commands[::step]],
                cwd=self.scratch,
                capture_output=True,
                check=False,
            )
            if result.returncode != 0:
                raise SystemExit(result.stderr.decode())
            results = json.loads(export.read_text())["results"]
            for own, measured in zip(times[::step], results, strict=True):
                own.extend(measured["times"])
        return [statistics.median(own) for own in times]

    def seconds_and_megabytes(self, command: str) -> tuple[float, float]:
        figures = self.shell(f"{EMPTY_OUT}; command time -f '%e %M' {command} 2>&1 >/dev/null")
        seconds, kibibytes = figures.split()[-2:]
        return float(seconds), int(kibibytes) * 1024 / 1e6

    def own_megabytes(self, command: str) -> float:
        """The peak memory of one process. `time` would report its largest child's instead."""
        self.shell(EMPTY_OUT)
        kibibytes = 0
        arguments = shlex.split(command)
        with subprocess.Popen(arguments, cwd=self.scratch, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                status = Path(f"/proc/{process.pid}/status").read_text()
                if peak := re.search(r"VmHWM:\s*(\d+)", status):
                    kibibytes = int(peak[1])
                time.sleep(0.002)
        if process.returncode != 0:
            raise SystemExit(f"failed: {command}")
        return kibibytes * 1024 / 1e6

    def row(
        self, job: str, figures: str, value: float, unit: str, most: float = 0, least: float = 0
    ) -> None:
        is_met = least <= value <= (most or value)
        target = f"≤ {most:g}{unit}" if most else f"≥ {least:g}{unit}" if least else ""
        print(
            f"| {job} | {figures} | {value:.3g}{unit} | {target}{'' if is_met else ' MISSED'} |",
            flush=True,
        )
        if not is_met:
            self.missed.append(job)

    def ratio(self, job: str, ours: float, baseline: float, most: float = 0) -> None:
        self.row(job, against(ours, baseline), ours / baseline, "x", most=most)

    def speedup(self, job: str, ours: float, baseline: float, least: float) -> None:
        self.row(job, against(ours, baseline), baseline / ours, "x as fast", least=least)


def against(ours: float, baseline: float) -> str:
    scale, unit = (1000, "ms") if max(ours, baseline) < 0.2 else (1, "s")
    return f"{ours * scale:.2f} {unit} against {baseline * scale:.2f} {unit}"


def in_bash(script: str) -> str:
    return f"bash -ec {shlex.quote(script)}"


def words(items: list[Path] | list[str]) -> str:
    return " ".join(map(str, items))

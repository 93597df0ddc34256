"""Runs the program under test, natively or under wine or qemu."""

import importlib
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MINICTK_TEST_BINARY", REPO / "build/minictk")).resolve()
# In full paths, as a test may change PATH.
RUNNER = [
    shutil.which(word) or word for word in shlex.split(os.environ.get("MINICTK_TEST_RUNNER", ""))
]
DEV_CACHE = Path(os.environ.get("MINICTK_DEV_CACHE") or Path.home() / ".cache/minictk-dev")
IS_WINDOWS = BINARY.suffix == ".exe"
PLATFORM = "win-64" if IS_WINDOWS else "linux-aarch64" if RUNNER else "linux-64"

linux_only = pytest.mark.skipif(IS_WINDOWS, reason="about Linux")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="about the Windows program")
native_only = pytest.mark.skipif(bool(RUNNER), reason="not under an emulator")


def need(condition, what):
    """A user's machine may lack a tool. CI may not."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return condition


def module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return need(False, f"the Python module {name}")


def tool(name):
    folders = [DEV_CACHE / "tools/bin", DEV_CACHE / "venv/bin", "/usr/sbin", os.environ["PATH"]]
    return need(shutil.which(name, path=":".join(map(str, folders))), name)


def in_mount_namespace(script):
    """A command prefix that first runs `script` where mounts are private."""
    unshare = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
    need(subprocess.run([*unshare, "true"], check=False).returncode == 0, "mount namespaces")
    return [*unshare, "sh", "-ec", f'{script}\nexec "$@"', "sh"]


def hiding_toolkits():
    """A test that could see this machine's own CUDA would pass for the wrong reason."""
    return in_mount_namespace(
        'for d in /usr/local/cuda*/ /opt/cuda/; do [ ! -d "$d" ] || mount -t tmpfs none "$d"; done'
    )


def stand_in():
    folder = os.environ.get("MINICTK_TEST_STAND_IN")
    return Path(need(folder, "the stand-in mirror, which scripts/test makes with micromamba"))


def local(path):
    return Path(path.removeprefix("Z:").replace("\\", "/") if IS_WINDOWS else path)


class Program:
    def __init__(self, folder, mirror):
        self.folder = folder
        self.cache = folder / "cache"
        self.wrapper = []
        passed_on = ["ASAN_OPTIONS", "TSAN_OPTIONS"]
        if IS_WINDOWS:
            # Winsock does not start without it, though wine's does.
            passed_on += ["SYSTEMROOT"]
            # Wine finds its server in TMPDIR, and a second server would overwrite the registry.
            passed_on += ["WINEPREFIX", "WINEDEBUG", "TMPDIR"]
        self.env = {name: os.environ[name] for name in passed_on if name in os.environ} | {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "MINICTK_CACHE_DIR": str(self.cache),
            "MINICTK_MIRROR": str(mirror),
            # Where none is named or found, minictk downloads one.
            "MINICTK_MICROMAMBA": "no-micromamba",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }

    def start(self, *arguments, cwd=None, **env):
        return subprocess.Popen(
            [*self.wrapper, *RUNNER, BINARY, *map(str, arguments)],
            env=self.env | {name: str(value) for name, value in env.items()},
            cwd=cwd or self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def __call__(self, *arguments, code=0, **options):
        process = self.start(*arguments, **options)
        try:
            out, err = process.communicate(timeout=300)
        finally:
            process.kill()
        assert process.returncode == code, f"exit {process.returncode}: {out}{err}"
        return subprocess.CompletedProcess(arguments, code, out, err)

    def shell(self, script):
        command = [*self.wrapper, "sh", "-ec", script]
        options = {"env": self.env, "cwd": self.folder, "capture_output": True, "text": True}
        result = subprocess.run(command, check=False, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def fetch(self, *arguments, cuda="12.9.1", **options):
        release = ["--cuda", cuda] if cuda else []
        result = self("fetch", "--no-self-test", *release, *arguments, **options)
        return local(result.stdout.removesuffix("\n"))

    def refuses(self, code, *arguments, cuda="12.9.1", **options):
        """A fetch that must fail cleanly. Returns its message."""
        before = self.leftovers()
        release = ["--cuda", cuda] if cuda else []
        result = self("fetch", "--no-self-test", *release, *arguments, code=code, **options)
        assert result.stdout == ""
        assert "error: " in result.stderr
        assert self.leftovers() <= before
        return result.stderr

    def plan(self, *arguments, **options):
        plan = self.json("fetch", "--dry-run", *arguments, **options)
        return {component["name"]: component for component in plan["components"]}

    def leftovers(self):
        return {*self.cache.glob("toolkits-v1/*"), *self.cache.glob("staging-v1/*")}


def but_for_folders(flags):
    """Without the -L flags, which only a machine with a CUDA of its own gets."""
    return " ".join(word for word in flags.split() if not word.startswith("-L"))

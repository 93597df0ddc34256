"""Projects with a prefix, and builds that keep running on one."""

import contextlib

from .archives import TOOLKIT
from .server import wait_for

PROJECT = 'cuda = "12.9.1"\ncomponents = ["nvcc"]\nprefix = ".cuda"\n'


def write_project(folder, text=PROJECT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "minictk.toml").write_text(text)
    return folder / "minictk.toml"


def add_release(mirror, release):
    """The usual toolkit, with the release at the end of each header."""
    for name, files in TOOLKIT.items():
        headers = {p: d + release.encode() for p, d in files.items() if p.startswith("include/")}
        mirror.add(name, files | headers, release)
    if not release.startswith(("11.", "12.")):
        for name in ("cuda_crt", "libnvvm"):
            mirror.add(name, {"LICENSE": name.encode()}, release)


@contextlib.contextmanager
def running_build(ctk, *options):
    build = ctk.start("run", *options, "sh", "-c", "touch up; until [ -e go ]; do sleep .02; done")
    try:
        wait_for((ctk.folder / "up").exists)
        yield build
    finally:
        (ctk.folder / "go").touch()
        build.communicate()

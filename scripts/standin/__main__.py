"""Makes the stand-in mirror, or what is missing of it, and prints its folder."""

import argparse
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import installed, packing, sources
from .catalogue import ONLY_WHEELS, SETS, Archive

CACHE = Path(os.environ.get("MINICTK_DEV_CACHE") or Path.home() / ".cache/minictk-dev")
# Raise it when an archive that is cached would now be made otherwise.
RECIPE = "2"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="stand-in-mirror", description=__doc__)
    parser.add_argument("sets", nargs="*", default=["12.9.1"], help=", ".join(SETS))
    parser.add_argument("--level", type=int, default=0, help="compression level; NVIDIA's is 6")
    parser.add_argument("--form", choices=["one-block", "blocks", "zip"], help="default: NVIDIA's")
    parser.add_argument("--pad", action="store_true", help="with NVIDIA's sizes and stubs")
    parser.add_argument("--from-wheels", action="store_true", help="13.0, with no micromamba")
    parser.add_argument("--from-toolkit", type=Path, help="repack this installed toolkit instead")
    parser.add_argument("--with-maths", nargs="+", default=[], help="and these, such as libcublas")
    return parser.parse_args()


def lay_out(archive: Archive, tree: Path, pad: bool) -> None:
    if archive.conda:
        sources.from_conda(archive, tree, CACHE)
    if archive.conda and archive.wheel:
        sources.stubs_as_import_libraries(tree)
    if archive.wheel:
        sources.from_wheel(archive, tree)
    if pad and archive.component == "libnvjitlink":
        sources.add_jitlink_stub(tree)
    if pad and archive.padded_megabytes and archive.platform.startswith("linux"):
        sources.pad_with_static_libraries(tree, archive.padded_megabytes)


def open_mirror(name: str) -> Path:
    mirror = CACHE / "stand-in" / name
    stamp = mirror / "recipe"
    if not stamp.exists() or stamp.read_text() != RECIPE:
        shutil.rmtree(mirror, ignore_errors=True)
        mirror.mkdir(parents=True)
        stamp.write_text(RECIPE)
    return mirror


def main() -> None:
    options = parse_arguments()
    form = "installed" if options.from_toolkit else options.form or "native"
    form = "wheels" if options.from_wheels else form
    mirror = open_mirror(f"{form}-{options.level}{'-padded' if options.pad else ''}")
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch, ThreadPoolExecutor() as pool:
        trees = Path(scratch)
        if options.from_toolkit:
            shutil.rmtree(mirror)
            archives = installed.split(options.from_toolkit, trees, options.with_maths)
        elif options.from_wheels:
            archives = ONLY_WHEELS
        else:
            archives = [archive for name in options.sets for archive in SETS[name]]
        jobs = []
        for archive in archives:
            form = options.form or packing.native_form(
                archive, options.level == 0 and not options.pad
            )
            redist, path = mirror / archive.product / "redist", packing.relative_path(archive, form)
            job = None
            if not (redist / path).exists():
                print(f"repacking {archive.stem}", file=sys.stderr)
                tree = trees / archive.stem
                lay_out(archive, tree, options.pad)
                job = pool.submit(packing.compress, tree, redist / path, form, options.level)
            jobs.append((job, archive, redist, path))
        for job, archive, redist, path in jobs:
            if job:
                job.result()
            packing.enter(archive, redist, path)
    print(mirror)


main()

"""Makes the stand-in mirrors that a run reads. All of them together take long to compress."""

import subprocess
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "stand-in-mirror"
# The tests' own, which is quick to make.
QUICK = "12.9.1"
MATHS = "--pad 13.0.2 maths-13"
DEFAULT_SET = [f"--level 6 --form {form} 12.9.1" for form in ("one-block", "blocks", "zip")]
ALL = [
    *DEFAULT_SET,
    f"{MATHS} maths-windows",
    f"--form one-block {MATHS}",
]
# The groups that need less.
FEWER = {"conda": [QUICK], "conda_index": [], "real_job": [MATHS], "programs": [MATHS]}
FEWER |= {"on_demand": [], "warm": DEFAULT_SET, "against": [*DEFAULT_SET, MATHS]}


def make_for(groups: list[str]) -> None:
    wanted = (arguments for group in groups for arguments in FEWER.get(group, ALL))
    for arguments in dict.fromkeys(wanted):
        subprocess.run([SCRIPT, *arguments.split()], stdout=subprocess.DEVNULL, check=True)

"""Reads which packages make which component, from the table that minictk embeds."""

from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "src/source/conda/packages.txt"
# Each takes one more of a row's lists.
SUBSETS = ("link-only", "slim", "all")


def packages_of(component: str, subset: str) -> tuple[str, ...]:
    """On linux-64, by the component's first row, with the packages that may be missing."""
    for line in TABLE.read_text().replace("@", "linux-64").replace("?", "").splitlines():
        name, _, lists = line.partition(" ")
        if name == component:
            return tuple(" ".join(lists.split("|")[: SUBSETS.index(subset) + 1]).split())
    raise KeyError(f"{TABLE} has no row for {component}")

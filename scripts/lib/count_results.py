"""Prints one count for all the JUnit files named."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


cases = (case for file in sys.argv[1:] for case in ElementTree.parse(file).iter("testcase"))
counts = Counter(map(outcome, cases))
print(", ".join(f"{counts[name]} {name}" for name in ("passed", "failed", "skipped")))

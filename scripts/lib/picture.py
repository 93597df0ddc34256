"""picture.py FILE COMMAND...: runs each command on a terminal, and draws the screen as SVG."""

import contextlib
import html
import os
import re
import subprocess
import sys
from pathlib import Path

# By the terminal's code for each.
COLOURS = {"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "36": "#79c0ff", "1": "#ffffff"}
PLAIN = "#c9d1d9"
LINE_HEIGHT = 19


def run_on_terminal(command: str) -> str:
    ours, theirs = os.openpty()
    written = b""
    with subprocess.Popen(command, shell=True, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        # Reading fails once the command has closed the terminal.
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 4096):
                written += piece
    if process.returncode != 0:
        sys.exit(f"{command} failed:\n{written.decode()}")
    return written.decode().replace("\r\n", "\n")


def lines_left_on_screen(written: str) -> list[str]:
    """minictk redraws its bars by moving up and erasing the rest."""
    first, *rest = re.split(r"\x1b\[(\d+)A\x1b\[J", written)
    lines = first.splitlines()
    for count, text in zip(rest[::2], rest[1::2], strict=True):
        lines = lines[: -int(count)] + text.splitlines()
    return lines


def coloured(line: str) -> str:
    first, *rest = re.split(r"\x1b\[(\d+)m", html.escape(line))
    spans = [
        f'<tspan fill="{COLOURS.get(code, PLAIN)}">{text}</tspan>'
        for code, text in zip(rest[::2], rest[1::2], strict=True)
    ]
    return first + "".join(spans)


def main(file: str, *commands: str) -> None:
    lines = []
    for command in commands:
        lines += [f"\x1b[1m$ {command}", *lines_left_on_screen(run_on_terminal(command))]
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720"'
        f' height="{LINE_HEIGHT * (len(lines) + 1)}" font-family="monospace" font-size="13"'
        f' fill="{PLAIN}" xml:space="preserve">',
        '<rect width="100%" height="100%" rx="6" fill="#0d1117"/>',
    ]
    for number, line in enumerate(lines, start=1):
        svg.append(f'<text x="14" y="{LINE_HEIGHT * number + 4}">{coloured(line)}</text>')
    Path(file).write_text("\n".join([*svg, "</svg>\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The times of a first build, as SVG."""

from pathlib import Path

from .measure import Bar

TITLE = "From an empty cache to a linked cuBLAS and cuFFT program, at 25 MB/s"


def write(bars: list[Bar], path: Path) -> None:
    scale = 350 / max(bar.seconds for bar in bars)
    lines = [f'<text x="10" y="20" font-weight="bold">{TITLE}</text>']
    y = 26
    for cuda in sorted({bar.cuda for bar in bars}):
        y += 10
        for bar in sorted((bar for bar in bars if bar.cuda == cuda), key=lambda bar: bar.seconds):
            width = round(bar.seconds * scale)
            colour = "#3b7d23" if bar.way.startswith("minictk") else "#999"
            lines += [
                f'<text x="10" y="{y + 14}">CUDA {bar.cuda}</text>',
                f'<text x="95" y="{y + 14}">{bar.way}</text>',
                f'<rect x="390" y="{y}" width="{width}" height="20" fill="{colour}"/>',
                f'<text x="{396 + width}" y="{y + 14}">{bar.seconds:.1f} s</text>',
            ]
            y += 26
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="810" height="{y + 6}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    path.write_text("\n".join([*head, *lines, "</svg>\n"]))

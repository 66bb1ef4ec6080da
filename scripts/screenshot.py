"""Regenerates docs/explorer.svg from the explorer itself: python scripts/screenshot.py

Textual's own export loads a font from the web and leaves gaps between lines. This one places
every character, and draws lines and bars as shapes, so it looks the same in any monospace font.
"""

import asyncio
import sys
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from seedtui.app.explorer import Explorer
from seedtui.app.screens.run import RunScreen
from seedtui.loading import Source

SIZE = 144, 40
TARGET = Path(__file__).parent.parent / "docs" / "explorer.svg"

WIDE, TALL, MARGIN = 9, 19, 14
FONTS = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono','Liberation Mono',monospace"
DARK = {
    "paper": "#161a21",
    "default": "#d8dee9",
    1: "#ff7b72",
    2: "#7ee787",
    5: "#d2a8ff",
    6: "#56d4dd",
}

ARMS = dict(
    zip(
        "─│┼┬┴┤└┘╭╮╰╯",
        ["lr", "ud", "lrud", "lrd", "lru", "lud", "ur", "ul", "rd", "ld", "ru", "lu"],
        strict=True,
    )
)
BARS = "▁▂▃▄▅▆▇█"
SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}


def lines_of(app: Explorer) -> list[list[Segment]]:
    return [list(strip) for strip in app.screen._compositor.render_strips()]


def as_svg(lines: Sequence[Sequence[Segment]], colours: dict[str | int, str] = DARK) -> str:
    width = Segment.get_line_length(list(lines[0])) * WIDE + 2 * MARGIN
    height = len(lines) * TALL + 2 * MARGIN
    shapes = []
    for row, line in enumerate(lines):
        x = MARGIN
        for text, style, _ in Segment.simplify(line):
            shapes += _shapes(text, style or Style(), x, MARGIN + row * TALL, colours)
            x += cell_len(text) * WIDE
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="{FONTS}" font-size="14.5">',
            "<title>The seedtui explorer</title>",
            f'<rect width="{width}" height="{height}" rx="8" fill="{colours["paper"]}"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _shapes(
    text: str, style: Style, x: int, y: int, colours: dict[str | int, str]
) -> Iterator[str]:
    ink = colours.get(style.color.number if style.color else None, colours["default"])
    span = cell_len(text) * WIDE
    if style.reverse:
        yield _box(x, y, span, TALL, ink)
        ink = colours["paper"]
    if style.underline:
        yield _box(x, y + TALL - 2, span, 1, ink)
    faint = ' opacity="0.55"' if style.dim else ""
    letters, strokes = [], []
    for character in text:
        middle = x + WIDE / 2
        if character in ARMS:
            ends = {"l": f"H{x}", "r": f"H{x + WIDE}", "u": f"V{y}", "d": f"V{y + TALL}"}
            strokes += [f"M{middle} {y + TALL / 2}{ends[arm]}" for arm in ARMS[character]]
        elif character in "═╪":
            strokes += [f"M{x} {y + TALL / 2 + apart}h{WIDE}" for apart in (-2, 2)]
            strokes += [f"M{middle} {y}v{TALL}"] * (character == "╪")
        elif character in BARS:
            tall = (BARS.index(character) + 1) * TALL / len(BARS)
            yield _box(x, y + TALL - tall, WIDE, tall, ink)
        elif character in SHADES:
            yield _box(x, y, WIDE, TALL, ink, SHADES[character])
        elif character != " ":
            letters.append(f'<tspan x="{middle}">{escape(character)}</tspan>')
        x += cell_len(character) * WIDE
    if strokes:
        yield f'<path d="{"".join(strokes)}" stroke="{ink}"{faint}/>'
    if letters:
        weight = ' font-weight="bold"' if style.bold else ""
        start = f'<text y="{y + 14.5}" text-anchor="middle" fill="{ink}"{weight}{faint}>'
        yield f"{start}{''.join(letters)}</text>"


def _box(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    return (
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" '
        f'opacity="{opacity}" shape-rendering="crispEdges"/>'
    )


async def picture() -> str:
    run = RunScreen(Source.of("thornbury"))
    app = Explorer(run)
    async with app.run_test(size=SIZE) as pilot:
        while run.tab is None and app.is_running:
            await pilot.pause(0.05)
        await pilot.pause(0.5)
        return as_svg(lines_of(app))


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else TARGET
    target.write_text(asyncio.run(picture()), encoding="utf-8")

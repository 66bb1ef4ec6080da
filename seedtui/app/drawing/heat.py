"""A heat map, with the selected trial in brackets."""

import math

from rich.style import Style

from seedtui.analysis.digits import number
from seedtui.app.drawing.lines import Line, cells_in, fit, ink, kept_apart
from seedtui.app.drawing.styles import ACCENT, CURSOR, FAINT, FLAG, STRONG
from seedtui.data.scores import FAILED
from seedtui.present.browsing.heat import Heat
from seedtui.present.browsing.listings import LEFT_OUT

_SHADES = "·░▒▓█"
_BLANKS = {FAILED: ("×", FLAG), LEFT_OUT: ("-", FAINT)}
_NARROWEST, _WIDEST = 3, 6
_WIDEST_SEED = 12


def shaded(heat: Heat, key: str, seed: str, width: int, height: int) -> list[Line]:
    """Of a map too large for its room, the part that holds the row `key` and the column `seed`."""
    down, across = heat.values.shape
    if not down * across:
        return []
    row, column = heat.row_of.get(key), heat.column_of.get(seed)
    rows = _page(row, down, height - 3)
    names = kept_apart(tuple(heat.rows[at] for at in rows), width // 2)
    margin = max(map(cells_in, [heat.rows_label, *names.values()])) + 1
    wide = min(max((width - margin - 1) // across, _NARROWEST), _WIDEST)
    columns = _page(column, across, (width - margin - 1) // wide)

    # As many seeds are named as fit, each above its own column.
    longest = min(max(cells_in(heat.columns[at]) for at in columns), _WIDEST_SEED)
    stride = -(-(longest + 1) // wide)
    lines = [fit([ink(heat.rows_label, FAINT)], margin + 1)]
    for at in columns[::stride]:
        lines[0] += [*fit([ink(heat.columns[at], FAINT)], stride * wide - 1), ink(" ")]
    for y in rows:
        edges = {column: "[", column + 1: "]"} if y == row and column is not None else {}
        line = fit([ink(names[heat.rows[y]], STRONG if y == row else FAINT)], margin)
        for x in range(columns.start, columns.stop + 1):
            line.append(ink(edges[x], CURSOR) if x in edges else ink(" "))
            if x in columns:
                glyph, style = _shade(heat, y, x)
                line.append(ink(glyph * (wide - 1), style))
        lines.append(line)
    low, high = (number(end, heat.shade.decimals) for end in heat.ends or (None, None))
    used = {FAILED: heat.failed.any(), LEFT_OUT: heat.unused.any()}
    blanks = "".join(f"   {glyph} {why}" for why, (glyph, _) in _BLANKS.items() if used[why])
    scale = ink("".join(shade * 2 for shade in _SHADES), ACCENT)
    return [*lines, [], [ink(f"{low} ", FAINT), scale, ink(f" {high}{blanks}", FAINT)]]


def _page(selected: int | None, total: int, room: int) -> range:
    room = max(room, 1)
    start = max(min((selected or 0) // room * room, total - room), 0)
    return range(start, min(start + room, total))


def _shade(heat: Heat, row: int, column: int) -> tuple[str, Style]:
    if heat.ends is None or math.isnan(value := float(heat.values[row, column])):
        why = FAILED if heat.failed[row, column] else LEFT_OUT * bool(heat.unused[row, column])
        return _BLANKS.get(why, (" ", FAINT))
    low, high = heat.ends
    share = (min(max(value, low), high) - low) / (high - low) if high > low else 0.5
    return _SHADES[min(int(share * len(_SHADES)), len(_SHADES) - 1)], ACCENT

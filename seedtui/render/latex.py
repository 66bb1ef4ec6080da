"""A page as LaTeX to `\\input`. It needs only the package booktabs."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from seedtui.render.blocks import Block, Entry, Heading, Hint, Paragraph, Table, Title
from seedtui.render.characters import safe

_ROWS_A_PAGE = 40
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After a line break, these would be read as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": r"\ensuremath{-}",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "²": r"\textsuperscript{2}",
    "–": "--",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def as_latex(blocks: Iterable[Block]) -> str:
    parts = ("\n".join(_lines(block)) for block in blocks)
    return "\n\n".join(["% Needs \\usepackage{booktabs}.", *filter(None, parts)]) + "\n"


def escaped(text: str) -> str:
    # The braces keep `--seed` from becoming a dash.
    unjoined = re.split(r"(?<=-)(?=-)", unicodedata.normalize("NFC", safe(text)))
    return "{}".join("".join(map(_character, part)) for part in unjoined)


def _character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdfLaTeX stops at a character that it lacks.


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Title():
            yield rf"\subsection*{{{escaped(block.text)}}}"
            yield escaped(block.subtitle)
        case Heading():
            yield rf"\subsubsection*{{{escaped(block.text)}}}"
        case Paragraph() if block.text:
            caution = r"\textbf{Caution:} " if block.tone == "caution" else ""
            text = "; ".join(filter(None, [block.text, *block.details]))
            yield rf"\noindent {caution}{escaped(text)}\par\smallskip"
        case Hint():
            yield rf"\noindent {escaped(block.text)}.\par\smallskip"
        case Entry():
            tags = [r"\textbf{sign changes}"] if block.sign_changes else []
            tags += [escaped(tag) for tag in (block.signs, block.verdict) if tag]
            yield rf"\noindent\textbf{{{escaped(block.title)}}} ({'; '.join(tags)})."
            yield escaped(" ".join([block.sentence, *block.remarks])) + r"\par\smallskip"
        case Table():
            for start in range(0, len(block.rows), _ROWS_A_PAGE):
                yield from _table(block, block.rows[start : start + _ROWS_A_PAGE])


def _table(table: Table, rows: Sequence[Sequence[str] | str]) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = table.columns
    # A name folds when it is longer than the other columns leave room for.
    room, folded = (48, r"p{.5\linewidth}") if len(columns) <= 4 else (24, r"p{.25\linewidth}")
    layout = ""
    for index, column in enumerate(columns):
        longest = max((len(row[index]) for row in rows if not isinstance(row, str)), default=0)
        layout += "r" if not column.is_text else "l" if longest <= room else folded
    yield r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}"
    yield rf"\begin{{tabular}}{{{layout}}}"
    yield r"\toprule"
    if any(column.over for column in columns):
        spans = [(over, len(list(own))) for over, own in groupby(c.over for c in columns)]
        yield line(rf"\multicolumn{{{width}}}{{c}}{{{escaped(over)}}}" for over, width in spans)
    yield line(escaped(column.name) for column in columns)
    yield r"\midrule"
    for row in rows:
        if isinstance(row, str):
            yield line([rf"\multicolumn{{{len(columns)}}}{{l}}{{\emph{{{escaped(row)}}}}}"])
        else:
            yield line(map(escaped, row))
    yield r"\bottomrule"
    yield r"\end{tabular}"
    yield r"\end{center}"

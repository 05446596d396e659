"""Tables as GitHub Markdown or booktabs LaTeX, and data frames as CSV."""

from __future__ import annotations

import csv
import io
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sitegen.analysis.formatting import MISSING
from sitegen.comparison.results import Entry
from sitegen.exports.escape import csv_cell, latex, markdown
from sitegen.exports.table import TIED_MARK, Cell, Table

if TYPE_CHECKING:
    import pandas as pd

Link = Callable[[Entry], str | None]

_NUMBER = re.compile(r"(?<![\w.])([-+]?\d(?:[\d.]|,(?=\d))*)(?:e([-+]\d+))?")
_SYMBOLS = str.maketrans({"±": r"$\pm$", TIED_MARK: r"$^\dagger$", MISSING: "--"})
_LINE = 72  # letters that fit across a page of text


def to_markdown(tables: Sequence[Table], link: Link | None = None) -> str:
    """Returns the tables with their titles and notes. `link` gives the address of an entry."""
    blocks = []
    for table in tables:
        rule = ["--:" if numeric else ":--" for numeric in table.numeric_columns()]
        rows = [[_markdown_cell(cell, link) for cell in row] for row in table.rows]
        lines = (f"| {' | '.join(row)} |" for row in ([*map(markdown, table.header)], rule, *rows))
        blocks += [f"**{markdown(table.title)}**"] * bool(table.title)
        blocks += ["\n".join(lines), *map(markdown, table.notes)]
    return "\n\n".join(blocks) + "\n"


def _markdown_cell(cell: Cell, link: Link | None) -> str:
    text = cell.text if cell.numeric else markdown(cell.text)
    if url := link and cell.entry and link(cell.entry):
        text = f"[{text}]({url})"
    return {"best": f"**{text}**", "tied": text + TIED_MARK, None: text}[cell.mark]


def to_latex(tables: Sequence[Table]) -> str:
    """Returns bare tabulars, so that the paper supplies the float, the caption and the label."""
    return "% Needs \\usepackage{booktabs}\n" + "\n\n\\medskip\n".join(map(_tabular, tables)) + "\n"


def _tabular(table: Table) -> str:
    texts = [table.header, *([cell.text for cell in row] for row in table.rows)]
    letters = sum(max(map(len, column)) + 2 for column in zip(*texts, strict=True))

    def across(text: str, place: str, size: str = "") -> list[str]:
        # TeX breaks no line in a cell, and a long one would stretch the last column.
        lines = textwrap.wrap(text, max(letters * 5 // 6, 55), break_on_hyphens=False)
        span = rf"\multicolumn{{{len(table.header)}}}{{{place}}}"
        return [rf"{span}{{{size}{_latex_text(line)}}} \\" for line in lines]

    lines = [
        rf"\begin{{tabular}}{{{''.join('lr'[numeric] for numeric in table.numeric_columns())}}}",
        r"\toprule",
        *([*across(table.title, "c"), r"\midrule"] if table.title else []),
        " & ".join(map(_latex_text, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows),
        r"\bottomrule" + r"\addlinespace[2pt]" * bool(table.notes),
        *(line for note in table.notes for line in across(note, "l", r"\footnotesize ")),
        r"\end{tabular}%",
    ]
    if letters > _LINE:
        lines = [
            r"{\footnotesize\setlength{\tabcolsep}{4pt}\sbox0{%",
            *lines,
            r"}% With \usepackage{graphicx}, a table that is too wide shrinks to fit.",
            r"\ifdefined\resizebox\ifdim\wd0>\linewidth"
            r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0}",
        ]
    return "\n".join(lines)


def _latex_text(text: str) -> str:
    return latex(text).translate(_SYMBOLS)


def _latex_cell(cell: Cell) -> str:
    text = _latex_text(cell.text)
    if cell.numeric:
        text = _NUMBER.sub(_latex_number, text)
    best, tied = rf"\textbf{{\boldmath {text}}}", rf"{text}\rlap{{{_latex_text(TIED_MARK)}}}"
    return {"best": best, "tied": tied, None: text}[cell.mark]


def _latex_number(found: re.Match[str]) -> str:
    power = rf"\times10^{{{int(found[2])}}}" if found[2] else ""
    return f"${found[1].replace(',', '{,}')}{power}$"


def to_csv(frame: pd.DataFrame) -> str:
    """Returns the frame with exact numbers, and with no text that a spreadsheet would run."""
    out = io.StringIO()
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    csv.writer(out, lineterminator="\n").writerows(
        [csv_cell(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (frame.columns, *rows)
    )
    return out.getvalue()

"""Rankings as GitHub Markdown, booktabs LaTeX or CSV."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from sitegen.analysis.formatting import MISSING, number, rough
from sitegen.analysis.results import Spread
from sitegen.comparison.ranking import Ranking, Row
from sitegen.exports.citation import run_url
from sitegen.exports.escape import csv_cell, latex, markdown
from sitegen.settings import Settings

DIRECTION = {"min": "lower is better", "max": "higher is better", None: "better direction unknown"}


def setting_text(value: Any) -> str:
    """A setting exactly as it was given, since rounding could make two of them look the same."""
    if value is None:
        return MISSING
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> str:
    """The cells are already escaped. Those after the text columns are aligned as numbers."""
    rule = [":--" if place < text_columns else "--:" for place in range(len(header))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def to_markdown(rankings: Sequence[Ranking], settings: Settings) -> str:
    blocks = []
    for ranking in rankings:
        header, rows = table_cells(ranking, markdown)
        for row, cells in zip(ranking.rows, rows, strict=True):
            if not row.entry.group and (url := run_url(row.entry.cards[0].id, settings)):
                cells[0] = f"[{cells[0]}]({url})"
        blocks.append(f"**{markdown(title(ranking))}**")
        blocks.append(markdown_table(header, rows, 2 + len(ranking.settings)))
        blocks += map(markdown, notes(ranking))
    return "\n\n".join(blocks) + "\n"


def to_latex(rankings: Sequence[Ranking]) -> str:
    """Bare tabulars, so that the paper supplies the float, the caption and the label."""
    blocks = []
    for ranking in rankings:
        header, rows = table_cells(ranking, _latex_text, _latex_number, r" $\pm$ ")
        left = 2 + len(ranking.settings)
        if all(row.status in ("finished", "unknown") for row in ranking.rows):
            # Space is short on paper, and such a column says nothing about the results.
            for cells in (header, *rows):
                del cells[1]
            left -= 1
        width = len(header)
        small = [rf"{{\footnotesize {_latex_text(note)}}}" for note in notes(ranking)]
        lines = [
            rf"\begin{{tabular}}{{{'l' * left}{'r' * (width - left)}}}",
            r"\toprule",
            rf"\multicolumn{{{width}}}{{c}}{{{latex(title(ranking))}}} \\",
            r"\midrule",
            " & ".join(header) + r" \\",
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in rows),
            r"\bottomrule",
            *(rf"\multicolumn{{{width}}}{{l}}{note} \\" for note in small),
            r"\end{tabular}",
        ]
        blocks.append("\n".join(lines))
    return "% Needs \\usepackage{booktabs}\n" + "\n\n\\medskip\n".join(blocks) + "\n"


def _latex_text(text: str) -> str:
    return "--" if text == MISSING else latex(text)


def _latex_number(value: float | None) -> str:
    text = number(value)
    if not text[-1].isdigit():
        return _latex_text(text)
    text = re.sub(r"e(.+)", lambda power: rf"\times10^{{{int(power[1])}}}", text)
    return f"${text.replace(',', '{,}')}$"


def title(ranking: Ranking) -> str:
    return f"{ranking.metric} ({DIRECTION[ranking.goal]})" if ranking.metric else "No results"


def _has_seeds(ranking: Ranking) -> bool:
    return any(row.entry.group for row in ranking.rows)


def notes(ranking: Ranking) -> list[str]:
    meaning = ["Seed groups: mean and standard deviation over n seeds."] * _has_seeds(ranking)
    return meaning + [note for row in ranking.rows for note in row.entry.caveats()]


def table_cells(
    ranking: Ranking,
    text: Callable[[str], str] = str,
    figure: Callable[[float | None], str] = number,
    plus_minus: str = " \N{PLUS-MINUS SIGN} ",
) -> tuple[list[str], list[list[str]]]:
    """The header and a row for each of the ranking's, as plain text unless told otherwise."""
    count = ["n"] * _has_seeds(ranking)
    results = ["Best"] * bool(ranking.goal) + ["Last"] * bool(ranking.metric)

    def cell(value: Spread | None, n: int) -> str:
        if value is None:
            return figure(None)
        deviation = "" if value.sd is None else plus_minus + figure(rough(value.sd, 2))
        return figure(value.mean) + deviation + ("" if value.n == n else f" (n = {value.n})")

    def cells(row: Row) -> list[str]:
        n = len(row.entry.counted())
        values = [{"Best": row.best, "Last": row.last}[name] for name in results] + row.extra
        words = [row.entry.name, row.status, *map(setting_text, row.settings)]
        return [*map(text, words), *[str(n)] * len(count), *(cell(value, n) for value in values)]

    header = ["Run", "Status", *ranking.settings, *count, *results, *ranking.extra]
    return list(map(text, header)), list(map(cells, ranking.rows))


def to_csv(rankings: Sequence[Ranking]) -> str:
    """One row an entry, with exact values. The rows of one headline are adjacent."""
    keys = list(dict.fromkeys(key for ranking in rankings for key in ranking.settings))
    results = ["best", "last", *rankings[0].extra]
    header = ["run", "status", "metric", "goal", "n", *keys]
    header += [name + part for name in results for part in ("", "_sd", "_ci95")] + ["left_out"]
    table: list[list[Any]] = [header]
    for ranking in rankings:
        for row in ranking.rows:
            stated = dict(zip(ranking.settings, row.settings, strict=True))
            line = [row.entry.name, row.status, ranking.metric, ranking.goal]
            numbers = [
                number
                for one in (row.best, row.last, *row.extra)
                for number in ((one.mean, one.sd, one.interval) if one else (None,) * 3)
            ]
            left_out = "; ".join(f"{run}: {why}" for run, why in row.entry.left_out.items())
            count = len(row.entry.counted())
            table.append([*line, count, *map(stated.get, keys), *numbers, left_out])
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [csv_cell(cell) if isinstance(cell, str) else cell for cell in line] for line in table
    )
    return out.getvalue()

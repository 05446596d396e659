"""The table model as HTML that stands on one line, so that it fits anywhere in Markdown."""

from collections.abc import Sequence

from markupsafe import Markup

from sitegen.exports.table import TIED_MARK, Cell, Table
from sitegen.exports.writers import to_latex, to_markdown
from sitegen.report.addresses import Links
from sitegen.report.templating import escape, lines


def table_html(
    table: Table, links: Links, caption: str = "", down: str = "", across: str = ""
) -> Markup:
    """Returns the table with its notes, and with the text that `sitegen table` prints, for Copy.

    Where `down` or `across` says that the rows or columns are each a "task" or a "method", the
    browser hides those that the reader's filter leaves empty.
    """
    kinds = ["", *[across] * (len(table.header) - 1)]
    marks = [_mark(kind, name) for kind, name in zip(kinds, table.header, strict=True)]
    numeric = table.numeric_columns()
    head = "".join(
        f'<th scope="col"{_classes("sg-number" * right)}{mark}>{escape(name)}</th>'
        for name, right, mark in zip(table.header, numeric, marks, strict=True)
    )
    body = "".join(
        f"<tr{_mark(down, row[0].text)}>{_row(row, numeric, marks, links)}</tr>"
        for row in table.rows
    )
    copies = (
        f'data-markdown="{lines(to_markdown([table]))}" data-latex="{lines(to_latex([table]))}"'
    )
    return Markup(
        '<div class="sg-results-table">'
        + f'<p class="sg-caption">{escape(caption)}</p>' * bool(caption)
        + f'<div class="sg-scroll"><table class="sg-table" data-all {copies}>'
        + f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        + f'<p class="sg-table-notes">{escape(" ".join(table.notes))}</p></div>'
    )


def _row(row: Sequence[Cell], numeric: list[bool], marks: list[str], links: Links) -> str:
    first, *rest = row
    cells = [f'<th scope="row">{_content(first, links)}</th>']
    for cell, right, mark in zip(rest, numeric[1:], marks[1:], strict=True):
        classes = _classes("sg-number" * right, f"sg-{cell.mark}" * bool(cell.mark))
        cells.append(f"<td{classes}{mark}>{_content(cell, links)}</td>")
    return "".join(cells)


def _content(cell: Cell, links: Links) -> str:
    """A spread or an interval is set lighter than the value that it belongs to."""
    value, sign, rest = cell.text, "", ""
    if cell.numeric:
        value, sign, rest = cell.text.partition(" ± " if " ± " in cell.text else " [")
    text = f"<strong>{escape(value)}</strong>" if cell.mark == "best" else str(escape(value))
    text += f'<span class="sg-sd">{escape(sign + rest)}</span>' * bool(sign)
    text += TIED_MARK * (cell.mark == "tied")
    return f'<a href="{escape(links.entry(cell.entry))}">{text}</a>' if cell.entry else text


def _classes(*names: str) -> str:
    return f' class="{" ".join(filter(None, names))}"' * any(names)


def _mark(kind: str, name: str) -> str:
    return f' data-{kind}="{escape(name)}"' * bool(kind)

"""Rows of bare numbers below a line of names, as fastai, Chainer and YOLO print them."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from sitegen.decode.console import Console, Shape
from sitegen.readers.printed.layout import Counter, Layout, cell_of
from sitegen.readers.printed.phrases import N, marked
from sitegen.readers.printed.words import counter_unit, is_result

_HEADER = re.compile(
    rb"(?i)[\s|]*+(?:epoch|step|iter(?:ation)?|episode|class)[\s|]++[a-z][^=,[]{3,400}+(?:\[.*)?"
)
_ROW = re.compile(
    rb"[\s|]*+(?:0(?:/0)?|all)(?:[\s|]++(?:0(?::0|[^\s|:]){0,4}|nan)){2,100}+(?:[\s|]*|: .{0,100})"
)
_BAR = re.compile(r": +\S+%\|\| *(\S+)/(\S+) \[.*")
_WIDE_GAP = re.compile(r"\s*[|\t]\s*|\s{2,}")
_NUMBER = re.compile(rf"({N}|nan)[%A-Za-z]?")


def headed_rows(console: Console) -> Iterator[tuple[Shape, Layout]]:
    """The shapes that are rows, each with the layout that the header above it gives."""
    firsts = [
        int(shape.lines[0]) for shape in console.shapes(lambda text, _: _HEADER.fullmatch(text))
    ]
    headers = [_BAR.sub("", console.text(line)).strip(" |\t") for line in firsts]
    for shape in console.shapes(lambda text, _: _ROW.fullmatch(text)) if headers else ():
        row = marked(shape.text)
        bar = _BAR.search(row)
        cells = _BAR.sub("", row).replace("|", " ").split()
        for header in headers[: bisect_left(firsts, shape.lines[0])][:-5:-1]:
            splits = (_WIDE_GAP.split(header), header.replace("|", " ").split())
            names = next((names for names in splits if len(names) == len(cells)), None)
            if names and (layout := _layout(names, cells)):
                if bar and all(map(_NUMBER.fullmatch, bar.groups())):
                    layout.bar, layout.step = (
                        "tqdm",
                        Counter(cell_of(bar[1][0]), cell_of(bar[2][0])),
                    )
                yield shape, layout
                break


def _layout(names: list[str], cells: list[str]) -> Layout | None:
    layout = Layout()
    counts_epochs = counter_unit(names[0], leads=True) == "epoch"
    if (cells[0] == "all") != (names[0].lower() == "class"):
        return None
    if not counts_epochs and not any(map(is_result, names)):
        return None
    for name, cell in zip(names, cells, strict=True):
        value, _, total = cell.partition("/")
        if not (number := _NUMBER.fullmatch(value)):
            continue
        unit = counter_unit(name, leads=True)
        if unit is None:
            layout.metrics[name if "(" in name else name.rstrip(")")] = cell_of(number[1])
            continue
        planned = cell_of(total) if re.fullmatch(N, total) else None
        counter = Counter(cell_of(number[1]), planned, unit, name)
        if unit == "epoch":
            layout.epoch = counter
        else:
            layout.step = layout.step or counter
    if cells[0] == "all":  # a detector's evaluation, over all classes
        layout.split, layout.splits = "val", dict.fromkeys(layout.metrics, "val")
    return layout

"""What all figures share: type, colours, and the legend and notes below the panels."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from sitegen.errors import SitegenError
from sitegen.exports.escape import one_line

# Okabe and Ito's colour-blind-safe palette, without the yellow that vanishes on white paper, and
# then those of Paul Tol's muted palette that are furthest from it.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"),
    *("#882255", "#999933", "#332288", "#999999", "#117733"),
)
DASHES = ("-", "--")
COLUMN_INCHES, PAGE_INCHES = 3.25, 6.75
_LETTER = 0.58  # the width of an average letter, as a share of the type's size
_NOTE_POINTS = 6.5
_GAP_INCHES = 0.03
_CJK_FONTS = (
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
)

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlepad": 3,
    "axes.titlesize": 8,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 2.5,
    **{
        f"{axis}tick.{kind}.{key}": value
        for axis in "xy"
        for kind, size in (("major", 2), ("minor", 1))
        for key, value in (("size", size), ("width", 0.6), ("pad", 1.5))
    },
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "sitegen",
    "savefig.dpi": 300,
}
# Without these, each file would carry the time it was made.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}

Key = tuple[str, Artist]  # a legend's label, and the sample beside it


@contextmanager
def in_our_style() -> Iterator[None]:
    """Sets the user's own style aside, and refuses a letter that would be drawn as a box."""
    installed = {font.name for font in fontManager.ttflist}
    fonts = {"font.family": ["DejaVu Sans", *filter(installed.__contains__, _CJK_FONTS)]}
    with matplotlib.style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("error", r"Glyph \d+ ")
        try:
            yield
        except UserWarning as missing:
            raise SitegenError(
                f"A name cannot be drawn: {missing} Give the run a `title` in its sitegen.yml."
            ) from missing


def file_of(figure: Figure, kind: str) -> bytes:
    """Returns the figure as the bytes of a file. `kind` is pdf, svg or png."""
    out = io.BytesIO()
    with in_our_style():
        figure.savefig(out, format=kind, metadata=_METADATA[kind])
    return out.getvalue()


def pen(style: int) -> dict[str, Any]:
    """Returns the colour and the dashes of the method with this number."""
    lap, colour = divmod(style, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[lap % len(DASHES)]}


def fitted(name: str, inches: float, points: float) -> str:
    """Breaks a name into lines of this width, between its words where it can."""
    letters = _letters(inches, points)
    lines = [""]
    for word in re.split(r"(?<=[-_/ ,])(?!v\d)|(?<=[a-z])(?=[A-Z])", one_line(name)):
        for start in range(0, len(word), letters):
            piece = word[start : start + letters]
            if len(lines[-1] + piece.rstrip()) > letters:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def add_surround(
    figure: Figure,
    title: str | None,
    keys: Sequence[Key],
    notes: Sequence[str],
    xlabel: str = "",
    ylabel: str = "",
) -> None:
    """Adds the title and the labels that all panels share, and below them the legend and the notes.

    The figure grows to make room, so nothing hides data.
    """
    width, height = figure.get_size_inches()
    inches = figure.dpi_scale_trans
    centred: dict[str, Any] = {"ha": "center", "transform": inches, "parse_math": False}
    bottom, left = _GAP_INCHES, 0.0

    def above(artist: Artist) -> float:
        return float(artist.get_window_extent().y1 / figure.dpi + _GAP_INCHES)

    if notes:
        text = textwrap.fill(one_line(" ".join(notes)), _letters(width, _NOTE_POINTS))
        note = figure.text(width / 2, bottom, text, va="bottom", size=_NOTE_POINTS, **centred)
        note.set_color("#444444")
        bottom = above(note)
    if keys:
        bottom = above(_legend(figure, keys, bottom))
    if xlabel:
        bottom = above(figure.text(width / 2, bottom, xlabel, va="bottom", **centred))
    if ylabel:
        text = fitted(ylabel, height, 8)
        upright = {"rotation": 90, "va": "center", **centred, "ha": "left"}
        label = figure.text(_GAP_INCHES, bottom + height / 2, text, **upright)
        left = label.get_window_extent().x1 / figure.dpi / width
    top = bottom + height
    if title:
        text = fitted(title, width, 9)
        top = above(figure.text(width / 2, top, text, va="bottom", size=9, **centred))
    figure.set_figheight(top)
    figure.set_layout_engine(
        "constrained", rect=(left, bottom / top, 1 - left, height / top), h_pad=0.03, wspace=0.04
    )


def _letters(inches: float, points: float) -> int:
    return max(6, int(72 * inches / (_LETTER * points)))


def _legend(figure: Figure, keys: Sequence[Key], bottom: float) -> Artist:
    width = figure.get_figwidth()
    labels = [fitted(label, width - 0.5, 7) for label, _ in keys]
    longest = max(len(part) for label in labels for part in label.split("\n"))
    rows = -(-len(keys) // max(1, _letters(width, 7) // (longest + 6)))
    legend = figure.legend(
        [handle for _, handle in keys],
        # Older matplotlib drops a label that starts with an underscore, so the text is set after.
        ["label"] * len(keys),
        loc="lower center",
        bbox_to_anchor=(width / 2, bottom),
        bbox_transform=figure.dpi_scale_trans,
        ncols=-(-len(keys) // rows),
        frameon=False,
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1.2,
        handlelength=1.6,
        handletextpad=0.5,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    return legend

"""The kinds of Bokeh figure. A page fills a copy of one with data when it scrolls into view.

Bokeh's Python takes tens of milliseconds a figure, and half a second to import. So the kinds are
made ahead, by `python -m sitegen.report.figures`, and committed in `theme/dist`.
`theme/scripts/plot/canvas.js` finds the parts by their names, and sets ticks, colours and data.
"""

import json
import re
from importlib.metadata import version
from itertools import count
from typing import Any

from sitegen.report.assets import ANY_VERSION
from sitegen.report.templating import THEME

# For each kind, whether x and whether y is on a log scale.
_KINDS = {"linear": (False, False), "log": (False, True), "logX": (True, False)}
_COLUMNS = ("x", "y", "xs", "ys", "color", "alpha", "fill", "dash", "width", "size", "marker")


def figure_script() -> str:
    """Returns a data script with each kind, as the item that `Bokeh.embed.embed_item` takes."""
    from bokeh.embed import json_item

    items = {kind: json_item(_figure(*scales)) for kind, scales in _KINDS.items()}
    # Bokeh numbers its models from wherever the process has got to; the site must not vary.
    numbers: dict[str, int] = {}
    fresh = count()
    kinds = re.sub(
        r'(?<=id": ")[^"]+',
        lambda match: f"p{numbers.setdefault(match[0], next(fresh))}",
        json.dumps(items),
    )
    kinds = kinds.replace(f'"version": "{version("bokeh")}"', f'"version": "{ANY_VERSION}"')
    return f"document.currentScript.payload={kinds};\n"


def _figure(log_x: bool, log_y: bool) -> Any:
    from bokeh import models

    plot = models.Plot(
        name="plot",
        title=None,
        sizing_mode="stretch_both",
        x_range=models.Range1d(start=1, end=10),
        y_range=models.Range1d(start=1, end=10),
        x_scale=models.LogScale() if log_x else models.LinearScale(),
        y_scale=models.LogScale() if log_y else models.LinearScale(),
        toolbar_location=None,
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        # `.sg-preview` in the style sheet has the same margins.
        min_border_left=48,
        min_border_right=22,
        min_border_top=8,
        min_border_bottom=40,
    )
    y_axis = _axis("y", log_y, major_tick_line_color=None, axis_line_color=None, major_tick_out=0)
    plot.add_layout(_axis("x", log_x, major_tick_out=4), "below")
    plot.add_layout(y_axis, "left")
    plot.add_layout(models.Grid(name="grid", axis=y_axis, dimension=1))
    for name, glyph in _glyphs().items():
        source = models.ColumnDataSource({column: [] for column in _COLUMNS}, name=name)
        plot.add_glyph(source, glyph)
    return plot


def _axis(name: str, log: bool, **style: Any) -> Any:
    from bokeh import models

    return (models.LogAxis if log else models.LinearAxis)(
        name=name,
        ticker=models.FixedTicker(ticks=[]),
        major_tick_in=0,
        major_label_text_font_size="11px",
        axis_label_text_font_size="11px",
        axis_label_text_font_style="normal",
        axis_label_standoff=2,
        **style,
    )


def _glyphs() -> dict[str, Any]:
    """The layers of a figure, from the bottom to the top."""
    from bokeh import models

    curves = {"xs": "xs", "ys": "ys"}
    points = {"x": "x", "y": "y", "size": "size"}
    stroke = {"line_color": "color", "line_alpha": "alpha", "line_join": "round"}
    filled = {"fill_color": "color", "fill_alpha": "alpha", "line_color": None}
    return {
        "bands": models.Patches(**curves, **filled),
        "rules": models.VSpan(x="x", line_color="color", line_dash="dashed"),
        "faint": models.MultiLine(**curves, **stroke),
        "lines": models.MultiLine(
            **curves, **stroke, line_width="width", line_dash={"field": "dash"}
        ),
        "dots": models.Scatter(**points, **filled),
        "marks": models.Scatter(
            **points, **stroke, marker="marker", fill_color="fill", line_width=1.75
        ),
    }


if __name__ == "__main__":
    (THEME / "dist/figures.js").write_bytes(figure_script().encode())

"""The kinds of Bokeh figure. A page fills a copy of one with data when it scrolls into view.

Bokeh's Python takes tens of milliseconds a figure, so no figure is made per metric.
`theme/scripts/plot/canvas.js` finds the parts by their names.
"""

import json
import re
from itertools import count
from typing import Any

# Kind: the x scale and the y scale. "category" has a tick for each value of a setting.
_KINDS = {
    "linear": ("linear", "linear"),
    "log": ("linear", "log"),
    "logX": ("log", "linear"),
    "category": ("category", "linear"),
}


def figure_kinds() -> str:
    """JSON: for each kind, the item that `Bokeh.embed.embed_item` takes."""
    from bokeh.embed import json_item

    items = {kind: json_item(_figure(*scales)) for kind, scales in _KINDS.items()}
    # Bokeh numbers its models from wherever the process has got to; the site must not vary.
    numbers: dict[str, int] = {}
    fresh = count()
    return re.sub(
        r'(?<=id": ")[^"]+',
        lambda match: f"p{numbers.setdefault(match[0], next(fresh))}",
        json.dumps(items),
    )


def _figure(x_scale: str, y_scale: str) -> Any:
    from bokeh import models

    scales = {"log": models.LogScale}
    zoom = models.BoxZoomTool(dimensions="width")
    plot = models.Plot(
        name="plot",
        title=models.Title(name="title", text="", visible=False, text_font_size="14px"),
        sizing_mode="stretch_both",
        x_range=models.Range1d(start=1, end=10),
        y_range=models.Range1d(start=1, end=10),
        x_scale=scales.get(x_scale, models.LinearScale)(),
        y_scale=scales.get(y_scale, models.LinearScale)(),
        toolbar=models.Toolbar(tools=[zoom], active_drag=zoom),
        toolbar_location=None,
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        min_border_left=48,
        min_border_right=16,
        min_border_top=8,
        min_border_bottom=0,
    )
    x_axis, y_axis = _axis("x", x_scale), _axis("y", y_scale)
    plot.add_layout(x_axis, "below")
    plot.add_layout(y_axis, "left")
    plot.add_layout(models.Grid(name="grid", axis=y_axis, dimension=1))
    layers = {name: _layer(plot, name, glyph) for name, glyph in _glyphs().items()}
    legend = models.Legend(
        name="legend",
        visible=False,  # pages have their own; downloads show this one
        items=[models.LegendItem(label={"field": "label"}, renderers=[layers["lines"]])],
        location="left",
        border_line_color=None,
        background_fill_color=None,
        label_text_font_size="12px",
        spacing=0,
    )
    plot.add_layout(legend, "below")
    small = {"text_font_size": "11px", "text_font_style": "normal"}
    plot.add_layout(models.Title(name="notes", text="", visible=False, **small), "below")
    return plot


def _axis(name: str, scale: str) -> Any:
    from bokeh import models

    tickers = {
        "linear": models.BasicTicker(desired_num_ticks=5, num_minor_ticks=0),
        "log": models.LogTicker(desired_num_ticks=5, num_minor_ticks=0),
        "category": models.FixedTicker(ticks=[]),
    }
    return (models.LogAxis if scale == "log" else models.LinearAxis)(
        name=name,
        ticker=tickers[scale],
        formatter=models.CustomJSTickFormatter(code="return window.sitegen.tick(tick, ticks)"),
        major_tick_in=0,
        major_tick_out=4 if name == "x" else 0,
        major_label_text_font_size="11px",
        axis_label_text_font_size="11px",
        axis_label_text_font_style="normal",
        axis_label_standoff=2,
    )


def _glyphs() -> dict[str, Any]:
    """From the bottom layer to the top."""
    from bokeh import models

    line = {"xs": "xs", "ys": "ys", "line_color": "color", "line_join": "round"}
    return {
        "bands": models.Patches(
            xs="xs", ys="ys", fill_color="color", fill_alpha=0.16, line_color=None
        ),
        "rules": models.VSpan(x="x", line_color="color", line_dash="dashed"),
        "faint": models.MultiLine(**line, line_alpha=0.28),
        "lines": models.MultiLine(**line, line_width=1.75, line_dash={"field": "dash"}),
        "dots": models.Scatter(x="x", y="y", size="size", fill_color="color", line_color=None),
        "marks": models.Scatter(
            x="x", y="y", size="size", marker="marker", fill_color="fill", line_color="color",
            line_width=1.75,
        ),
    }  # fmt: skip


def _layer(plot: Any, name: str, glyph: Any) -> Any:
    from bokeh import models

    columns = ["x", "y", "xs", "ys", "color", "fill", "dash", "size", "marker", "label"]
    source = models.ColumnDataSource({column: [] for column in columns}, name=name)
    return plot.add_glyph(source, glyph)

"""The headline's curves as SVG paths, on screen from a page's first paint until Bokeh has drawn."""

from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.thin import thin
from sitegen.model import Floats

_POINTS = 240
_SIDE = 1000  # of the square in which the paths lie; the page stretches it
# The shares of the range that theme/scripts/plot/scene.js leaves free, so that the line stays put.
_X_MARGIN, _Y_MARGIN = 0.022, 0.07


@dataclass(slots=True)
class Preview:
    """A path for each curve, and the values at the ends of the axes."""

    paths: list[str]
    x: tuple[float, float]
    y: tuple[float, float]


def preview(curves: list[Curve]) -> Preview | None:
    """Draws the curves of one plot. Returns None if they have no finite value."""
    lines = []
    for curve in curves:
        rows = thin(curve.value, _POINTS)
        rows = rows[np.isfinite(curve.value[rows])]
        x = rows.astype(float) if curve.step is None else curve.step[rows]
        lines.append((x, curve.value[rows]))
    if not any(len(x) for x, _ in lines):
        return None
    x_range = _range(np.concatenate([x for x, _ in lines]))
    y_range = _range(np.concatenate([y for _, y in lines]))
    paths = []
    for x, y in lines:
        across, up = _scaled(x, x_range, _X_MARGIN), _scaled(y, y_range, _Y_MARGIN)
        corners = " ".join(map(str, np.column_stack([across, _SIDE - up]).ravel().tolist()))
        paths.append(f"M{corners}h0" if corners else "")  # `h0` makes a lone point a dot
    return Preview(paths, x_range, y_range)


def _range(values: Floats) -> tuple[float, float]:
    return float(values.min()), float(values.max())


def _scaled(values: Floats, ends: tuple[float, float], margin: float) -> Floats:
    low, span = ends[0] / 2, ends[1] / 2 - ends[0] / 2  # halved, so as not to overflow
    shares = (values / 2 - low) / span if span else np.full(len(values), 0.5)
    return np.rint(_SIDE * (shares + margin) / (1 + 2 * margin)).astype(int)

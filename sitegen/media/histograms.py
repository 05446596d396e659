"""Reduces the histograms that were logged under one name to quantiles over steps."""

from collections.abc import Sequence
from itertools import islice

import msgspec
import numpy as np

from sitegen.media.budget import spread
from sitegen.media.pictures import Prepared
from sitegen.media_names import content_name
from sitegen.model import Floats, LoggedMedia, MediaItem

QUANTILES = (0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0)
_MOST_STEPS, _FEWEST_STEPS = 200, 16
_IN_ONE_RUN = 3_000  # histograms, which bounds the time that they add to a build


def prepare_histogram(logged: Sequence[LoggedMedia], albums: int) -> Prepared | None:
    """Returns one item whose rows are a step and its quantiles. The run has so many `albums`."""
    by_step = {media.step or 0: media for media in logged}
    steps = sorted(by_step)
    most = min(_MOST_STEPS, max(_FEWEST_STEPS, _IN_ONE_RUN // albums))
    rows = []
    for step in sorted(steps[at] for at in islice(spread(len(steps)), most)):
        read = by_step[step].content
        if callable(read) and (values := quantiles(*read())):
            rows.append([step, *values])
    if not rows:
        return None
    content = msgspec.json.encode({"columns": ["step", *map(str, QUANTILES)], "rows": rows})
    name = content_name(content, "json")
    return MediaItem(name, rows=len(rows), cut=len(steps) > most), {name: content}


def quantiles(edges: Floats, counts: Floats) -> list[float]:
    """Returns the `QUANTILES`, if there are values. Those of one bucket lie evenly in it."""
    edges, counts = np.asarray(edges, float), np.asarray(counts, float)
    filled = np.flatnonzero(counts > 0)
    if len(edges) != len(counts) + 1 or not len(filled):
        return []
    counts, left, right = counts[filled], edges[filled], edges[filled + 1]
    with np.errstate(all="ignore"):
        reached = counts.cumsum()
        wanted = reached[-1] * np.array(QUANTILES)
        at = reached.searchsorted(wanted).clip(max=len(counts) - 1)
        values = right[at] - (right[at] - left[at]) * (reached[at] - wanted) / counts[at]
    return [float(f"{value:.6g}") for value in values] if np.isfinite(values).all() else []

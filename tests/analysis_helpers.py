"""Small runs and cards for the analysis and export tests."""

from dataclasses import replace

import numpy as np

from sitegen.analysis.analyse import analyse
from sitegen.model import Run, Series
from sitegen.settings import Settings


def series(values, steps=None, *, attempt=0, superseded=False, epoch=None, **facts):
    value = np.array(values, dtype=float)
    count = len(value)
    made = Series(
        value=value,
        step=np.arange(1.0, count + 1) if steps is None else np.array(steps, dtype=float),
        epoch=None if epoch is None else np.array(epoch, dtype=float),
        time=None,
        attempt=np.broadcast_to(attempt, count).astype(np.int32),
        superseded=np.broadcast_to(superseded, count).astype(bool),
    )
    return replace(made, **facts)


def run_of(metrics, id="run", **facts):
    """`metrics` maps each name to a series, or to values at steps 1, 2, 3..."""
    made = {name: s if isinstance(s, Series) else series(s) for name, s in metrics.items()}
    return Run(id, series=made, **facts)


def analysis_of(metrics, settings=None, **facts):
    return analyse(run_of(metrics, **facts), settings or Settings())


def card_of(metrics, id="run", settings=None, **facts):
    return analyse(run_of(metrics, id, **facts), settings or Settings()).card

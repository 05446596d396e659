"""A fresh start that a reader states cuts every series at the same place."""

import numpy as np

from sitegen.assembly.assemble import assemble
from sitegen.readers.api import Part, Points


def training(scores):
    steps = np.arange(4.0)
    series = {"loss": Points(1 / (steps + 1), steps, row=steps)}
    if scores:
        series["acc"] = Points(steps[:scores] / 10, steps[:scores], row=steps[:scores])
    return Part(series, begins="fresh", format="printed")


def test_a_lone_score_on_a_trainings_first_row_stays_in_that_training():
    run = assemble([training(0), training(1), training(2)], ["printed"])
    assert run.series["acc"].attempt.tolist() == [1, 2, 2]

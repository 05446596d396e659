import io

import numpy as np

from sitegen.model import Series
from sitegen.store.points import read_points, write_points


def series(steps):
    zeros = np.zeros(len(steps), np.int32)
    return Series(np.ones(len(steps)), np.array(steps, float), None, None, zeros, zeros > 0)


def test_only_equal_clocks_share_their_memory():
    steps = {"a": [1, 2, 9], "b": [1, 2, 9], "c": [1, 3, 9]}
    written = write_points({name: series(own) for name, own in steps.items()})
    read = read_points(io.BytesIO(written))
    assert {name: one.step.tolist() for name, one in read.items()} == steps
    assert read["a"].step is read["b"].step

from math import nan

import numpy as np

from sitegen.same_value import same_value


def test_a_value_survives_float32_and_printing():
    assert same_value([0.1, nan, 3e-9], np.float32([0.1, nan, 3e-9])).all()
    assert same_value([0.12345] * 2, [0.123] * 2, rounded=[True, False]).tolist() == [True, False]
    assert not same_value([1e-8, 0.5], [2e-8, nan]).any()

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal.transformations import SAX

X = np.random.default_rng(0).normal(size=(3, 1, 12))


def long(times):
    return pd.concat({i: pd.DataFrame(case.T, times) for i, case in enumerate(X)})


@pytest.mark.parametrize(
    "frame",
    [
        long(pd.date_range("2020", periods=12, freq="MS", tz="Europe/Paris")),
        long(np.arange(12) / 10).convert_dtypes(),
        pd.DataFrame(X[:, 0]).add_prefix("t").convert_dtypes(),
        pd.DataFrame(X[:, 0], columns=[f"t-{lag}" for lag in range(12, 0, -1)]),
    ],
)
def test_frames_in_time_order_equal_the_array(frame):
    assert_array_equal(SAX().fit_transform(frame), SAX().fit_transform(X))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (long(np.arange(12).astype(str)), "numbers or dates"),
        (long(np.arange(12)).drop((1, 5)), r"skips time after .*1.*4"),
        (pd.DataFrame(X[:, 0]).add_prefix("t").sort_index(axis=1), "time order"),
    ],
)
def test_frames_whose_times_are_unclear_are_refused(frame, message):
    with pytest.raises(ValueError, match=message):
        SAX().fit(frame)

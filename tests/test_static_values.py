"""Static values, recordings and end times in the loaders' labelled series."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from aeon_ordinal.datasets import from_long, from_wide, make_windows, with_metadata


def long(values):
    table = pd.DataFrame({"id": list("abc"), "s": values})
    return table.merge(pd.DataFrame({"t": [4, 5], "x": [1, 2]}), "cross")


LOADERS = [
    lambda s: from_long(long(s), "id", "t", static=["s"]),
    lambda s: make_windows(long(s), "id", "t", length=2, static="s"),
    lambda s: from_wide(pd.DataFrame({"s": s, "t0": 1, "t1": 2}), static=["s"]),
    lambda s: with_metadata(np.ones((3, 1, 2)), static={"s": s}),
    lambda s: with_metadata(
        np.ones((3, 1, 2)), static=pd.DataFrame({"s": s}).set_axis([2, 0, 1])
    ),
]


@pytest.mark.parametrize(
    "load", LOADERS, ids=["long", "windows", "wide", "dict", "frame"]
)
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([61, None, 48], [61, np.nan, 48]),
        (pd.array([61, None, 48]), [61, np.nan, 48]),
        (["61", "n/a", " 48"], [61, np.nan, 48]),
        ([True, None, False], [1, np.nan, 0]),
        ([None] * 3, [np.nan] * 3),
        (["f ", "", "none"], ["f", None, "none"]),
        (pd.Categorical([7, None, 9]), [7, None, 9]),
    ],
)
def test_numbers_and_categories(load, values, expected):
    X, expected = load(values)[[0, 1, 2]], np.array(expected)
    assert X.shape == (3, 1, 2)
    assert X.static_s.dtype == expected.dtype
    assert_array_equal(X.static_s.values, expected)


@pytest.mark.parametrize(
    "load", LOADERS, ids=["long", "windows", "wide", "dict", "frame"]
)
@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["61", "old", "48"], "'old' in the column 's'"),
        ([1, np.inf, 2], "not a finite number"),
        (["f", "F", "m"], "has both"),
        (pd.date_range("2000", periods=3), "holds times"),
    ],
)
def test_refusals(load, values, message):
    with pytest.raises(ValueError, match=message):
        load(values)


def test_a_case_has_one_value_on_any_of_its_rows():
    table = long(0).assign(s=[None, 1, 2, None, 3, 3])
    assert_array_equal(from_long(table, "id", "t", static="s").static_s, [1, 2, 3])
    with pytest.raises(ValueError, match=r"'a' has the values \[0.0, 1.0\]"):
        from_long(table.fillna(0), "id", "t", static="s")


def test_with_metadata_needs_a_value_for_each_case():
    with pytest.raises(ValueError, match="each of the 3 cases; got 2"):
        with_metadata(np.ones((3, 1, 2)), static={"s": [1, 2]})
    with pytest.raises(TypeError, match="dict of columns"):
        with_metadata(np.ones((3, 1, 2)), static=["s"])


def test_whole_recordings_need_no_groups():
    X = from_long(long(0)[:-1][::-1], "id", "t", labelled=True)
    assert "group" not in X.coords
    assert X.recording.values.tolist() == ["c", "b", "a"]
    assert (X.end.values.tolist(), X.time_name) == ([4, 5, 5], "t")

"""Windows of logs: where they end, what they hold, and that they know no future."""

import math
import warnings

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from aeon_ordinal.datasets import from_long, make_sensor_log, make_windows

NAN = np.nan


def log_of(times, id="a", **columns):
    """A log whose channel ``x`` reads the time."""
    return pd.DataFrame({"id": id, "t": times, "x": np.array(times, float)} | columns)


def cut(log, label=None, length=4, **options):
    return make_windows(log, "id", "t", label, length=length, **options)


def ends(X):
    return X.end.values.tolist()


def test_windows_are_slices_with_the_grade_at_their_end():
    log = make_sensor_log(3, random_state=0)
    shuffled = log.sample(frac=1, random_state=0)
    X, y, ids = make_windows(
        shuffled, "engine", "cycle", "state", length=20, return_ids=True
    )
    table = log.set_index(["engine", "cycle"])
    for window, (engine, end) in zip(X.values, ids, strict=True):
        assert_array_equal(
            window.T, table.loc[engine].loc[end - 19 : end, X.channel.values]
        )
    pd.testing.assert_series_equal(y, table.state[ids].reset_index(drop=True))
    assert list(zip(X.recording.values, X.end.values, strict=True)) == ids.tolist()
    assert_array_equal(X.group, X.recording)
    life = (log.engine == "E001").sum()
    assert ends(X[X.group.values == "E001"]) == [*range(20, life, 5), life]
    assert (X.step, X.time_name) == (1, "cycle")


def messy_log(rng):
    """Uneven times, gaps, several rates, sparse labels and changing static values."""
    n = 70
    gaps = rng.choice([1, 0.2, 0.5, 0.8, 1.3, 2, 9], n, p=[0.6, *[0.07] * 5, 0.05])

    def some(values, share):
        return pd.Series(values).where(rng.random(n) < share)

    return pd.DataFrame(
        {
            "id": "a",
            "t": gaps.cumsum(),
            "x": some(rng.normal(size=n), 0.9),
            "slow": some(rng.normal(size=n), 0.15),
            "grade": some(rng.integers(3, size=n), 0.5),
            "age": some(rng.normal(size=n), 0.05),
        }
    )


def by_end(log, **options):
    """Each window of case a, with all that is said of it, by its end."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        # A sound case keeps a log that has no window from being an error.
        sound = log_of(range(9), "z", grade=0, slow=0, age=0)
        X, y = cut(pd.concat([log, sound]), "grade", static="age", step=1, **options)
    own = X.recording.values == "a"
    rows = np.c_[X.values.reshape(len(X), -1), X.static_age, y]
    return dict(zip(X.end.values[own], rows[own], strict=True))


options = st.fixed_dictionaries(
    {
        "length": st.integers(2, 8),
        "stride": st.integers(1, 4),
        "hold": st.sampled_from([0, 3, math.inf]),
        "max_gap": st.sampled_from([None, 0, 3, math.inf]),
    }
)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.integers(1, 69), options)
def test_later_rows_leave_earlier_windows_unchanged(seed, n_rows, options):
    log = messy_log(np.random.default_rng(seed))
    early, whole = by_end(log[:n_rows], **options), by_end(log, **options)
    for end in sorted(early)[:-1]:
        assert_array_equal(early[end], whole[end])
    # Every window, even a last one, could have been cut at the moment that it ended.
    for end in list(whole)[seed % 5 :: 5]:
        assert_array_equal(by_end(log[log.t <= end], **options)[end], whole[end])


@settings(max_examples=25)
@given(st.integers(0, 2**32), options)
def test_a_case_has_the_same_windows_alone_and_in_company(seed, options):
    rng = np.random.default_rng(seed)
    log, other = messy_log(rng), messy_log(rng).assign(id="b")
    mixed = pd.concat(
        [other[:1], pd.concat([other[1:], log]).sample(frac=1, random_state=0)]
    )
    np.testing.assert_equal(by_end(mixed, **options), by_end(log, **options))


@pytest.mark.parametrize(
    "times",
    [
        np.arange(300) + np.random.default_rng(0).uniform(-0.2, 0.2, 300),
        np.arange(300) * 0.1,
        pd.date_range("2000", periods=300, freq="MS"),
    ],
)
def test_a_window_of_a_whole_case_is_what_from_long_reads(times):
    log = pd.DataFrame({"id": "a", "t": times, "x": np.arange(300.0)}).drop([7, 8])
    whole = from_long(log, "id", "t", group="id")
    xr.testing.assert_identical(cut(log, length=300), whole)


def test_a_long_gap_splits_a_case_and_a_short_one_is_nan():
    X = cut(log_of([0, 1, 3, 4, 10**12, *10**12 + np.arange(1, 4)]))
    assert_array_equal(X[:2, 0], [[0, 1, NAN, 3], [1, NAN, 3, 4]])
    assert ends(X) == [3, 4, 10**12 + 3]


def test_empty_readings_are_a_gap_which_max_gap_can_cross():
    log = log_of(range(10), x=[0, 1, 2, 3, NAN, NAN, 6, 7, 8, 9])
    assert ends(cut(log)) == [3, 9]
    assert ends(cut(log, max_gap=2)) == [3, 6, 7, 8, 9]


def test_cases_without_windows_are_named():
    log = pd.concat([log_of(range(5)), log_of(range(3), "b")])
    with pytest.warns(UserWarning, match="'b' is left out, being too short"):
        assert set(cut(log).recording.values) == {"a"}
    with pytest.raises(ValueError, match="Every case is too short"):
        cut(log, length=6)
    with pytest.warns(UserWarning, match="'a' is without a window at the latest"):
        cut(log_of([0, 1, 2, 3, 20, 21]))
    log = pd.concat([log_of(range(5), grade=1), log_of(range(5), "b", grade=NAN)])
    with pytest.warns(UserWarning, match="'b' is left out, being without a label"):
        cut(log, "grade")
    with pytest.raises(ValueError, match="Every case is without a label"):
        cut(log.assign(grade=NAN), "grade")


@pytest.mark.parametrize(
    ("labels", "hold", "expected"),
    [
        ({1: 0, 4: 1, 8: 2}, None, {4: 1, 8: 2}),
        ({1: 0, 4: 1, 8: 2}, 1, {4: 1, 5: 1, 8: 2, 9: 2}),
        ({1: 0, 8: 2}, math.inf, {3: 0, 5: 0, 7: 0, 9: 2}),
        ({4.2: 1, 7.9: 2}, None, {5: 1, 8: 2}),
        ({0: 2}, None, {3: 2, 5: 2, 7: 2, 9: 2}),
        ({9: 2}, math.inf, {9: 2}),
    ],
)
def test_sparse_labels(labels, hold, expected):
    inspections = pd.DataFrame({"id": "a", "t": list(labels), "grade": labels.values()})
    X, y = cut(
        pd.concat([log_of(range(10)), inspections]), "grade", stride=2, hold=hold
    )
    assert dict(zip(ends(X), y, strict=True)) == expected
    assert y.dtype.kind == "i"


@pytest.mark.parametrize("offset", [0, 0.01, 0.3, 0.5])
def test_a_slow_channel_reaches_every_window_until_it_dies(offset):
    slow = pd.DataFrame({"id": "a", "t": np.r_[0, 10, 20] + offset, "slow": [5, 6, 7]})
    X = cut(pd.concat([log_of(range(40)), slow]), stride=1)
    assert_array_equal(X[:, 0, -1], range(3, 40))
    latest = pd.DataFrame(X.values[:, 1]).ffill(axis=1)[3]
    assert_array_equal(latest, [5] * 7 + [6] * 10 + [7] * 13 + [NAN] * 7)


def test_a_dead_channel_is_all_nan():
    log = log_of(range(8), dies=[1, 1, 1, *[NAN] * 5], dead=NAN)
    assert cut(log).isnull().all("time").values.T.tolist() == [
        [False] * 5,
        [False] * 3 + [True] * 2,
        [True] * 5,
    ]


def test_a_longer_step_averages():
    X = cut(log_of(range(14)), step=3, stride=1)
    assert_array_equal(X[:, 0], [[0.5, 3, 6, 9], [3, 6, 9, 12]])
    assert ends(X) == [10, 13]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_durations_and_dates(as_text, zone):
    times = pd.date_range("2024-03-31", periods=9, freq="30min", tz=zone)
    log = log_of(range(9)).assign(t=times.astype(str) if as_text else times)
    X = cut(log, length="2h", stride=pd.Timedelta("1h"))
    assert_array_equal(X, cut(log_of(range(9)), stride=2))
    assert_array_equal(X.end, times.to_numpy("M8[us]")[[3, 5, 7, 8]])
    assert X.step == np.timedelta64(30, "m")
    xr.testing.assert_identical(X, cut(log, stride=2, step=X.step.values[()]))


def test_an_ignored_step_counts_rows():
    assert_array_equal(cut(log_of([0, 1, 50, 51]), step="ignore"), [[[0, 1, 50, 51]]])


def test_groups_and_ids_of_several_columns():
    log = pd.concat([log_of(range(4), visit=visit) for visit in (1, 2)])
    X, ids = make_windows(
        log, ["id", "visit"], "t", length=4, group="id", return_ids=True
    )
    assert X.recording.values.tolist() == [("a", 1), ("a", 2)]
    assert X.group.values.tolist() == ["a", "a"]
    assert (ids.names, ids[1]) == (["id", "visit", "t"], ("a", 2, 3))


def test_a_static_value_is_the_latest_known():
    log = log_of(range(6), age=[*[NAN] * 4, 7, 8], make=[*[None] * 4, "b", None])
    X = cut(log, static=["age", "make"])
    assert_array_equal(X.static_age, [NAN, 7, 8])
    assert X.static_make.values.tolist() == [None, "b", "b"]


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (log_of(range(9)), {"length": 1}, "length must be a whole number"),
        (log_of(range(9)), {"length": 2.5}, "length must be a whole number"),
        (log_of(range(9)), {"stride": 0}, "stride must be a whole number"),
        (log_of(range(9)), {"max_gap": -1}, "max_gap must be a whole number"),
        (log_of(range(9)), {"length": "4s"}, "is a duration"),
        (log_of(range(9)), {"length": None}, "length must be a whole number"),
        (log_of(range(9), x=NAN), {}, "one reading or none"),
        (log_of([0, 1, 1, 2]), {}, "which are the same.*pivot"),
        (log_of([958, 959, 1000, 1001]), {"max_gap": 50}, "clock's"),
        (
            log_of([0, 1, 2, 3, 3], x=[0, 1, 2, 3, NAN], grade=range(5)),
            {"label": "grade"},
            "two labels",
        ),
    ],
)
def test_refusals(log, options, message):
    with pytest.raises(ValueError, match=message):
        cut(log, **options)


def test_the_generated_log_repeats_and_wears():
    log = make_sensor_log(4, random_state=1)
    pd.testing.assert_frame_equal(log, make_sensor_log(4, random_state=1))
    for _, engine in log.groupby("engine"):
        assert engine.state.is_monotonic_increasing
        assert engine.state.nunique() == 3
    assert log.groupby("state").temperature.mean().is_monotonic_increasing

"""Logs whose dates, categories or grades are easy to misread."""

import numpy as np
import pandas as pd
import pytest

from aeon_ordinal.classification import OrdinalShapeletClassifier
from aeon_ordinal.logs import LogGrader, render_report
from aeon_ordinal.visualisation import plot_timeline

plt = pytest.importorskip("matplotlib.pyplot")

DAYS = np.tile(np.arange(100), 4)
LOG = pd.DataFrame({"id": np.repeat(list("abcd"), 100), "t": DAYS, "y": DAYS // 50})
LOG["heat"] = np.random.default_rng(0).normal(LOG.y, 0.3)
QUICK = OrdinalShapeletClassifier(features=["values"], random_state=0)


def make(**options):
    return LogGrader("id", "t", "y", length=8, classifier=QUICK, **options)


def test_the_report_reads_dates_as_the_whole_log_does():
    pytest.importorskip("jinja2")
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(LOG.t, "D")
    # Alone, the days of inspection could have the day or the month first.
    log = LOG.assign(t=dates.dt.strftime("%d/%m/%Y"), y=LOG.y.where(dates.dt.day == 1))
    validation = make().validate(log, 2)
    assert "01/03/2024" in render_report(make().fit(log), validation)
    assert pd.DatetimeIndex(validation.ends).month.tolist() == [2, 3, 4] * 4


def test_a_category_stays_one_among_mostly_numeric_names():
    log = LOG.assign(make=LOG.id.map({"a": "300", "b": "400", "c": "GT", "d": "XL"}))
    grader = make(static="make").fit(log)
    pd.testing.assert_frame_equal(
        grader.predict(log.query("id < 'd'")),
        grader.predict(log).query("id < 'd'"),
        atol=1e-5,
    )


def test_a_grade_may_be_called_grade():
    grades = ["grade", "worn"]
    timeline = pd.DataFrame([[0.9, 0.1], [0.2, 0.8]], columns=grades)
    decided = pd.Categorical(grades, grades, ordered=True)
    timeline.insert(0, "grade", decided, allow_duplicates=True)
    (ax,) = plot_timeline(timeline)
    assert ax.collections[0].get_array().T.tolist() == [[0.9, 0.1], [0.2, 0.8]]
    plt.close(ax.figure)


def test_a_graders_rows_are_not_drawn_as_one_recording():
    with pytest.raises(TypeError, match="predict_timeline"):
        plot_timeline(make().fit(LOG).predict(LOG))

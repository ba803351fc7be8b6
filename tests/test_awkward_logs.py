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


def days(form):
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(LOG.t, "D")
    return LOG.assign(t=dates.dt.strftime(form))


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"])
def test_the_date_format_of_training_is_remembered(form):
    log = days(form)
    grader = make().fit(log)
    assert grader.time_format_ == form
    rows = grader.predict(log[:12])  # which could have the day or the month first
    assert rows.t.tolist() == log.t[[7, 9, 11]].tolist()
    other = grader.predict(days("%Y-%m-%d")[:12])
    pd.testing.assert_frame_equal(other.drop(columns="t"), rows.drop(columns="t"))


def test_a_date_format_may_be_given():
    log = days("%d/%m/%Y").assign(y=LOG.t // 10)[LOG.t < 12]
    with pytest.raises(ValueError, match="time_format="):
        make().fit(log)
    with pytest.raises(ValueError, match=r"'01/01/2024' .* does not fit"):
        make(time_format="%Y/%m/%d").fit(log)
    assert make(time_format="%d/%m/%Y").fit(log).predict(log).grade.notna().all()


def test_numbers_stay_numbers_where_they_look_like_dates():
    rows = make().fit(LOG).predict(LOG.assign(t=LOG.t + 202401)[:12])
    assert rows.t.tolist() == [202408, 202410, 202412]


def test_padded_numerals_beside_a_word_are_codes():
    log = LOG.assign(make=LOG.id.map({"a": "01", "b": "02", "c": "10", "d": "A"}))
    view = make(static="make").fit(log).classifier_.views_[-1]
    assert len(view.categories_["make"]) == 4

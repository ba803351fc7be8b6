"""Tables as people save them give the clean table's result, or name the fault."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from aeon_ordinal.datasets import from_long, from_wide

GRADES = ["None", "mild", "severe"]
X = np.random.default_rng(0).normal(size=(24, 2, 40)).round(3)
Y, IDS = np.resize(GRADES, 24), [f"r{i}" for i in range(24)]
LONG = pd.DataFrame(
    {
        "id": np.repeat(IDS, 40),
        "t": np.tile(np.arange(40), 24),
        "grade": Y.repeat(40),
        "x": X[:, 0].ravel(),
        "a": X[:, 1].ravel(),
    }
)
WIDE = pd.DataFrame(X[:, 0]).add_prefix("t").assign(id=IDS, grade=Y)
DAYS = pd.Timestamp("2024-12-05") + pd.to_timedelta(LONG["t"], "D")
HOURS = pd.Timestamp("2024-03-30 12:00", tz="Europe/Paris") + LONG["t"] * pd.Timedelta(
    "1h"
)
MONTHS = pd.date_range("2020-01-01", periods=40, freq="MS")
QUARTERS = pd.period_range("2020Q1", periods=40, freq="Q")
NIGHT = pd.date_range("2024-05-01 20:00", periods=40, freq="15min").strftime("%H:%M")

pytestmark = pytest.mark.filterwarnings("error")


def long(frame, **options):
    return from_long(frame, "id", "t", "grade", **options)


def read(text, **options):
    return pd.read_csv(StringIO(text), **{"keep_default_na": False} | options)


def with_cell(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


def assert_clean(found, wanted=X):
    assert_array_equal(found[0], wanted)
    assert found[1].tolist() == Y.tolist()


@given(st.integers(0, 2**32 - 1))
def test_any_rows_in_any_order_land_in_their_places(seed):
    rng = np.random.default_rng(seed)
    rows = LONG[:200].sample(frac=rng.uniform(0.5, 1), random_state=rng)
    cases, labels, ids = long(rows, return_ids=True)
    assert ids.tolist() == rows["id"].unique().tolist()
    for case, label, name in zip(cases, labels, ids, strict=True):
        own = rows[rows["id"] == name].set_index("t")
        wanted = own.reindex(range(own.index.min(), own.index.max() + 1))
        assert_array_equal(case, wanted[["x", "a"]].T)
        assert label == Y[IDS.index(name)]


@pytest.mark.parametrize(
    "times",
    [
        LONG["t"].astype(str),
        (LONG["t"] - 7) / 10,
        LONG["t"].astype("u1"),
        LONG["t"] + 1_700_000_000_000_000_000,
        LONG["t"] + np.random.default_rng(0).uniform(-0.15, 0.15, 960),
        pd.Categorical(LONG["t"].astype(str)),
        DAYS,
        DAYS.dt.date,
        DAYS.dt.to_period("D"),
        DAYS.dt.strftime("%Y%m%d").astype(int),
        *(
            HOURS.dt.tz_convert("UTC").dt.strftime(form).astype(int)
            for form in ("%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S")
        ),
        np.tile(QUARTERS.astype(str), 24),
        *(
            DAYS.dt.strftime(form)
            for form in ("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")
        ),
        *(DAYS.dt.strftime(form) for form in ("%d %b %Y", "%B %d, %Y", "%d-%b-%Y")),
        np.tile(MONTHS, 24),
        HOURS,
        HOURS.astype(str),  # the offset changes from +01:00 to +02:00
        HOURS.dt.tz_convert("UTC").dt.strftime("%m/%d/%Y %I:%M %p"),
        pd.to_timedelta(LONG["t"] * 20, "ms"),
        pd.to_timedelta(LONG["t"] * 20, "ms").astype(str),
        LONG["t"].map(lambda t: f"{9 + t // 20}:{t % 20 * 3:02}"),
    ],
)
def test_times_may_be_spelt_in_many_ways(times):
    frame = LONG.assign(t=times)
    assert_clean(
        long(frame.sort_values("x").sort_values("id", key=places, kind="stable"))
    )


def places(ids):
    return ids.map(IDS.index)


@pytest.mark.parametrize(
    "frame",
    [
        LONG.astype(str),
        LONG.convert_dtypes(),
        LONG.set_index(["id", "t"]),
        LONG.rename(columns=lambda name: f" {name.upper()}"),
        LONG.assign(grade=LONG["grade"].where(LONG["t"] == 0)),
        with_cell(with_cell(LONG, 41, "grade", " mild"), 3, "id", "r0 "),
        read(LONG.to_csv()),
        read(LONG.set_axis(LONG.index % 40).to_csv()),  # as pandas.concat numbers rows
        read(read(LONG.to_csv()).to_csv()),
        read(LONG.to_csv(index=False).replace("\n", ",\n")),
        read(LONG.to_csv(index=False).replace("\nr3,0,", "\n,,,,\n\nr3,0,") + " ,,,,"),
        read(LONG.to_csv(index=False).replace(",", ", ")),
    ],
)
def test_an_untidy_table_gives_the_clean_ones_result(frame):
    before = frame.copy()
    assert_clean(long(frame))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.concat([LONG, LONG[45:46]]), "'r1' has the times 5 and 5"),
        (with_cell(LONG, 45, "grade", "severe"), r"'r1' has the labels \['mild', 'sev"),
        (with_cell(LONG, 45, "grade", None), "'r1' has missing labels"),
        (with_cell(LONG, 45, "grade", " Mild"), "'grade' has both 'mild' and 'Mild'"),
        (with_cell(LONG, 45, "id", "R1"), "'id' has both 'r1' and 'R1'"),
        (with_cell(LONG, 45, "id", ""), "'id' is empty in row 45"),
        (with_cell(LONG, 45, "t", None), "'t' is empty in row 45"),
        (with_cell(LONG, 45, "t", "five"), r"'five' in the column 't' \(row 45\)"),
        (with_cell(LONG, 45, "t", 5000), "'r1' has the times 39 and 5000, so far"),
        (with_cell(LONG, 45, "t", 4.1), "'r1' has the times 4 and 4.1, less than half"),
        (with_cell(LONG, 45, "x", "<0.1"), r"'<0.1' in the column 'x' \(row 45\)"),
        (with_cell(LONG, 45, "x", np.inf), "inf.* in the column 'x'"),
        (LONG.assign(t=np.tile(NIGHT, 24)), r"'00:00' .*\(row 16\).* after midnight"),
        (LONG.assign(grade=np.repeat(["\xe9", "e\u0301"], 480)), "'grade' has both"),
        (LONG.assign(site="north"), "'north' in the column 'site'"),
        (LONG.assign(day=DAYS), "in the column 'day'"),
        (LONG.assign(id=LONG.index // 40 + 2.0**60), "lost digits"),
        (LONG.assign(t=DAYS.dt.strftime("%d/%m/%Y"))[LONG["t"] < 6], "month first"),
        (
            with_cell(LONG.assign(t=HOURS.astype(str)), 45, "t", "2024-03-30 17:00"),
            "zone",
        ),
        (with_cell(LONG.assign(t=DAYS.astype(str)), 45, "t", "soon"), "'soon' in the"),
        (read(LONG.to_csv(), keep_default_na=True), "'grade'.*keep_default_na"),
        (read(LONG.to_csv(sep=";")), "sep="),
        (read(LONG.to_csv(sep=";", decimal=","), sep=";"), "decimal="),
        (read("Trial 3,,,,\n" + LONG.to_csv(index=False)), "skiprows="),
        (LONG[["id", "t", "grade"]], "no column left"),
        (LONG[:0], "no rows"),
        (LONG.rename(columns={"a": "x"}), "two columns named 'x'"),
    ],
)
def test_a_fault_in_a_long_table_is_named(frame, message):
    with pytest.raises(ValueError, match=message):
        long(frame)


def test_labels_keep_their_kind():
    ordered = pd.Categorical(LONG["grade"], [*GRADES, "fatal"][::-1], ordered=True)
    assert long(LONG.assign(grade=ordered))[1].dtype == ordered.dtype
    numbers = LONG.assign(grade=LONG["grade"].map(GRADES.index), id=places(LONG["id"]))
    _, y, ids = long(numbers.reindex(range(961)), return_ids=True)
    assert y.dtype.kind == ids.dtype.kind == "i"


def test_new_data_needs_no_label_and_joins_back():
    frame = LONG.assign(visit=LONG["t"] // 20)
    cases, ids = from_long(frame, ["id", "visit"], "t", channels=["a"], return_ids=True)
    firsts = pd.Series(cases[:, 0, 0], ids, name="first")
    joined = frame.join(firsts, on=["id", "visit"])[frame["t"] % 20 == 0]
    assert_array_equal(joined["first"], joined["a"])
    assert_array_equal(from_long(LONG.drop(columns="grade"), "id", "t"), X)


def test_the_step_can_be_given():
    sparse = LONG.assign(t=DAYS)[LONG["t"] % 2 == 0]
    assert_array_equal(long(sparse)[0], X[..., ::2])
    assert_array_equal(long(sparse, step="1D")[0][..., ::2], X[..., ::2])
    assert_clean(long(LONG.assign(t=LONG["t"] ** 4), step="ignore"))
    with pytest.raises(ValueError, match="a duration"):
        long(sparse, step=1)


def named(form):
    return WIDE.rename(columns={f"t{t}": form(t) for t in range(40)})


@pytest.mark.parametrize(
    "frame",
    [
        WIDE,
        named(lambda t: t),
        named(lambda t: str((t - 9) / 4)),
        named(lambda t: f"{t * 5} ms"),
        named(lambda t: f"CO2_{t}"),
        named(lambda t: DAYS[t]),
        named(lambda t: QUARTERS[t]),
        named(lambda t: f"{MONTHS[t]:%b %Y}"),
        named(lambda t: f"{MONTHS[t]:%Y/%m}"),
        named(lambda t: f"level_{MONTHS[t]:%Y-%m-%d}"),
        named(lambda t: f"level {9 + t // 4:02}:{t % 4 * 15:02}"),
        named(lambda t: f"dec_{t}"),
        named(lambda t: f"t 1 {DAYS[t]:%Y-%m-%d}"),
        named(lambda t: f"{DAYS[t]:%d %b %Y}"),
        named(lambda t: f"{MONTHS[t]:%B %Y}"),
        named(lambda t: f"{t / 10:g}"),
        named(lambda t: f"{DAYS[t]:%d/%m/%Y}"),
    ],
)
def test_wide_columns_are_put_in_time_order(frame):
    in_text_order = frame[sorted(frame, key=str)]
    for table in in_text_order, frame.sample(frac=1, axis=1, random_state=0):
        assert_clean(from_wide(table, "id", "grade"), X[:, :1])
    assert_clean(from_wide(read(frame.to_csv()), "id", "grade"), X[:, :1])


def test_a_wide_table_may_have_channels_gaps_and_any_names():
    both = WIDE.join(pd.DataFrame(X[:, 1]).add_prefix("a_")).set_index("id")
    cases, _, ids = found = from_wide(both, label="grade", return_ids=True)
    assert_clean(found)
    assert ids.tolist() == IDS
    picked = from_wide(both, columns=[["a_3", "t0"], ["t5", "t4"]])
    assert_array_equal(picked[0], [[X[0, 1, 3], X[0, 0, 0]], X[0, 0, [5, 4]]])
    cases = from_wide(with_cell(WIDE.drop(columns="t7"), 0, "t0", "NA"), "id", "grade")[
        0
    ]
    assert np.flatnonzero(np.isnan(cases[0])).tolist() == [0, 7]


@pytest.mark.parametrize(
    ("names", "times"),
    [
        (["CO2", "NO2"], range(1990, 2030)),
        (["t", "h"], range(1990, 2030)),
        (["Q1", "Q2"], range(1, 41)),
        (["sensor_1", "sensor_2"], range(1, 41)),
        (["ra", "dec"], range(40)),
        (["x", "y"], MONTHS.strftime("%Y-%m")),
    ],
)
def test_a_channel_is_not_taken_for_part_of_a_date(names, times):
    headers = [f"{name}_{time}" for name in names for time in times]
    assert_array_equal(from_wide(pd.DataFrame(X.reshape(len(X), -1), None, headers)), X)


@pytest.mark.parametrize("times", [LONG["t"], DAYS])
def test_a_pivoted_table_keeps_its_channels(times):
    table = LONG.assign(t=times).pivot(index="id", columns="t", values=["x", "a"])
    assert_array_equal(from_wide(table.loc[IDS]), X)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (named(lambda t: NIGHT[t]), "after midnight.*columns="),
        (named(lambda t: f"Q{t % 4 + 1} {2020 + t // 4}"), "columns="),
        (named(lambda t: f"{MONTHS[t]:%b-%y}"), "columns="),
        (named(lambda t: f"{2020 + t // 20}-W{t % 20 + 1:02}"), "columns="),
        (named(lambda t: f"sales_{QUARTERS[t]}"), "columns="),
        (named(lambda t: f"x_{t % 4 + 1}_{2020 + t // 4}"), "columns="),
        (named(lambda t: f"0{t % 4 + 1}/02/{2020 + t // 4}"), "month first"),
        (named(lambda t: f"x_{t}_2024"), "a channel of one point"),
        (read(named(lambda t: t % 20).to_csv()), "repeat, from '0.1' on"),
        (WIDE.assign(age=50), "'age' gives no time"),
        (WIDE.assign(site2=1), "'site2' seems to be of a channel"),
        (named(lambda t: f"t{t - 40}"), "minus sign"),
        (named(lambda t: f"t{t - 9}"), "minus sign"),
        (WIDE.assign(t07=0), "which are the same"),
        (pd.concat([WIDE, WIDE[3:4]]), "'r3' has two rows"),
        (with_cell(WIDE, 3, "grade", None), "'r3' has missing labels"),
    ],
)
def test_a_fault_in_a_wide_table_is_named(frame, message):
    with pytest.raises(ValueError, match=message):
        from_wide(frame, "id", "grade")

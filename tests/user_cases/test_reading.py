"""Input that could be misread is read rightly, or refused with its cause."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from aeon_ordinal.classification import (
    OrdinalShapeletClassifier,
    ShapeletTreeClassifier,
)
from aeon_ordinal.datasets import (
    from_long,
    from_wide,
    join_cases,
    load_ordinal,
    with_metadata,
)
from aeon_ordinal.tabular import OrdinalRidgeClassifier
from aeon_ordinal.transformations import SAX, SpanFeatures

GRADES = ["none", "mild", "severe"]
X = np.random.default_rng(0).normal(size=(12, 1, 20)).round(4)
RANKS = np.arange(12) % 3
LONG = pd.DataFrame(
    {"id": np.arange(240) // 20, "t": np.arange(240) % 20, "value": X.ravel()}
)
WORDS = pd.Categorical.from_codes(RANKS.repeat(20), GRADES, ordered=True)


def read(text, **options):
    return pd.read_csv(StringIO(text), keep_default_na=False, **options)


def one_case(times, **options):
    frame = pd.DataFrame({"id": "a", "t": times, "value": range(len(times))})
    return from_long(frame, "id", "t", **options).ravel()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (X.transpose(0, 2, 1), "transpose"),
        (list(X.transpose(0, 2, 1)), "transpose"),
        (LONG, "from_long"),
        (LONG.to_numpy(), "from_long"),
        (pd.DataFrame(X[:, 0]).add_prefix("t").assign(grade=RANKS), "'grade'"),
        ([pd.DataFrame({"x": case[0], "y": case[0]}) for case in X], "name no time"),
    ],
)
def test_what_is_no_collection_of_series_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        ShapeletTreeClassifier().fit(given, np.arange(len(given)) % 3)


@pytest.mark.parametrize("form", [np.array, list, lambda X: pd.DataFrame(X[:, 0])])
def test_booleans_are_ones_and_zeros(form):
    assert_array_equal(
        SAX().fit_transform(form(X > 0)), SAX().fit_transform(1.0 * (X > 0))
    )


def test_booleans_in_a_file_are_ones_and_zeros():
    frame = read("id,t,on\na,0,TRUE\na,1,\na,2,FALSE")
    assert_array_equal(from_long(frame, "id", "t").ravel(), [1, np.nan, 0])


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("last", ["2", "2,5"])
def test_thousands_are_not_taken_for_decimals(gap, last):
    text = f"id;t;x\na;0;1.500\na;1;{gap}\na;2;{last}"
    german = {"sep": ";", "decimal": ",", "thousands": "."}
    found = from_long(read(text, na_values=["", "NA"], **german), "id", "t")
    assert found[0, 0, 0] == 1500
    with pytest.raises(ValueError, match="na_values="):
        from_long(read(text, **german), "id", "t")


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ([202351, 202352, 202401], "its week"),
        ([958, 959, 1000, 1001], "hhmm"),
        ([930, 945, 1000, 1015], "hhmm"),
        ([95958, 95959, 100000, 100001], "so far apart"),
        ([95800, 95900, 100000, 100100], "hhmm"),
        ([9.58, 9.59, 10.0, 10.01], "hhmm"),
        ([20233, 20234, 20241, 20242], "calendar"),
        ([240130, 240131, 240201, 240202], "calendar"),
        (["11:00", "12:00", "1:00"], "after noon"),
        (["1:00", "12:00", "11:00"], "after noon"),
        (["2024-05-01 11:00", "2024-05-01 12:00", "2024-05-01 1:00"], "after noon"),
        (["0:00", "23:00", "22:00"], "after midnight"),
        (["11:00 PM", "12:00 AM", "1:00 AM"], "after midnight"),
        (["01/02/24", "02/02/24", "03/02/24"], "month first"),
        (["24/12/30", "24/12/31", "25/01/01"], "the year"),
    ],
)
def test_unclear_times_are_refused(times, message):
    with pytest.raises(ValueError, match=message):
        one_case(times)


@pytest.mark.parametrize(
    "times",
    [
        ["30/12/24", "31/12/24", "01/01/25"],
        ["12/30/24", "12/31/24", "1/1/25"],
        ["13.05.24", "14.05.24", "15.05.24"],
        ["30-Dec-24", "31-Dec-24", "01-Jan-25"],
        ["12/31/24 23:00", "1/1/25 0:00", "1/1/25 1:00"],
        ["99-12-30", "99-12-31", "00-01-01"],
        ["11:00 AM", "12:00 PM", "1:00 PM"],
        [900, 1000, 1100],
    ],
)
def test_times_that_can_be_read_in_one_way_are(times):
    assert one_case(times).tolist() == [0, 1, 2]


def test_a_step_says_that_times_are_plain_numbers():
    assert len(one_case([958, 959, 1000], step=1)) == 43


@pytest.mark.parametrize(
    "values", [X, X.round(1), X.cumsum(2), np.sort(X), X * 100 // 1]
)
def test_a_wide_file_with_no_header_is_refused(values):
    text = pd.DataFrame(values[:, 0]).to_csv(header=False, index=False)
    with pytest.raises(ValueError, match="header=None"):
        from_wide(read(text))
    assert_array_equal(from_wide(read(text, header=None)).round(9), values.round(9))


@pytest.mark.parametrize("grades", [[1, 2, 10], [0.5, 1.0, 1.5]])
@pytest.mark.parametrize("options", [{}, {"na_values": [""]}])
def test_a_row_of_bare_commas_changes_nothing(grades, options):
    text = LONG.assign(grade=np.take(grades, WORDS.codes)).to_csv(index=False)
    clean, found = (
        from_long(read(file, **options), "id", "t", "grade", return_ids=True)
        for file in (text, text + ",,,\n")
    )
    for one, other in zip(clean, found, strict=True):
        assert_array_equal(one, other, strict=True)


def test_parts_with_swapped_channels_are_not_joined():
    frame = LONG.assign(other=1.0, grade=WORDS)
    orders = ["value", "other"], ["other", "value"]
    with pytest.raises(ValueError, match="channels="):
        join_cases([from_long(frame, "id", "t", "grade", order) for order in orders])


def test_tuples_are_ids():
    frame = LONG.assign(id=[("p", i) for i in LONG["id"]])
    found, ids = from_long(frame, "id", "t", group="id", return_ids=True)
    assert_array_equal(found, X)
    assert ids.tolist() == [("p", i) for i in range(12)]


def test_polars_frames_are_read():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(LONG.to_dict("list")).with_columns(
        grade=pl.Series(list(WORDS), dtype=pl.Enum(GRADES))
    )
    found, y = from_long(frame, "id", "t", "grade")
    assert_array_equal(found, X)
    assert y.cat.codes.tolist() == RANKS.tolist()
    wide = pl.DataFrame(X[:, 0], orient="row")
    assert_array_equal(from_wide(wide), X)
    assert_array_equal(SAX().fit_transform(wide), SAX().fit_transform(X))


def test_a_row_for_each_channel_is_told_how_to_pivot():
    stacked = LONG.assign(other=1.0).melt(["id", "t"], value_name="reading")
    with pytest.raises(ValueError, match=r"pivot\(index=\['id', 't'\]"):
        from_long(stacked, "id", "t")


@pytest.fixture(params=["long", "grouped", "named", "text numbers", "ts", "npz"])
def loaded(request, tmp_path):
    frame, words = LONG.assign(grade=WORDS), np.take(GRADES, RANKS)
    match request.param:
        case "ts":
            rows = [
                f"{','.join(map(str, x))}:{y}"
                for x, y in zip(X[:, 0], words, strict=True)
            ]
            (tmp_path / "a.ts").write_text("\n".join(["@data", *rows]))
            return load_ordinal(tmp_path / "a.ts", order=GRADES)
        case "npz":
            np.savez(tmp_path / "a.npz", X=X, y=RANKS, grades=GRADES)
            return load_ordinal(tmp_path / "a.npz")
        case "text numbers":
            frame["grade"] = (WORDS.codes + 8).astype(str)
    group = "id" if request.param == "grouped" else None
    found, y = from_long(frame, "id", "t", "grade", group=group)
    return with_metadata(found, ["a"]) if request.param == "named" else found, y


@pytest.mark.parametrize(
    "model",
    [
        OrdinalShapeletClassifier(),
        ShapeletTreeClassifier(),
        make_pipeline(SAX(), OrdinalShapeletClassifier()),
        make_pipeline(SpanFeatures(), OrdinalRidgeClassifier()),
    ],
)
def test_alphabetical_codes_are_refused(loaded, model):
    with pytest.raises(ValueError, match=r"order=\[0, 1, 2\]"):
        VotingClassifier([("model", model)]).fit(*loaded)
    with pytest.raises(ValueError, match=r"order=\[0, 1, 2\]"):
        cross_val_predict(model, *loaded, cv=2, method="predict_proba")


def test_codes_with_an_order_and_grades_in_alphabetical_order_are_taken():
    found, y = from_long(LONG.assign(grade=WORDS), "id", "t", "grade")
    with pytest.raises(ValueError, match="holds codes"):
        OrdinalRidgeClassifier().fit(found[:, 0], RANKS)
    OrdinalShapeletClassifier().fit(found, y)
    OrdinalShapeletClassifier(order=range(3)).fit(found, RANKS)
    letters = WORDS.rename_categories(list("abc"))
    found, _ = from_long(LONG.assign(grade=letters), "id", "t", "grade")
    OrdinalRidgeClassifier().fit(found[:, 0], RANKS)

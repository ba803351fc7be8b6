import numpy as np
import pandas as pd
import pytest

from aeon_ordinal import OrdinalScale

WORDS = ["none", "mild", "moderate", "severe"]


@pytest.mark.parametrize(
    ("y", "order"),
    [
        (["severe", "none", "moderate", "mild"], WORDS),
        (pd.Categorical(["severe", "none", "moderate", "mild"], WORDS, True), None),
        ([40, 10, 30, 20], None),
        (["11", "8", "10", "9"], None),
        (["3.0", "0.0", "2.0", "1.0"], range(4)),
        (np.array([b"11", b"8", b"10", b"9"]), None),
        ([0.5, -2, 0.25, 0], None),
        (pd.Series([0, 3, 1, 2], dtype="Int64"), [3, 2, 1, 0]),
        (pd.Categorical([3, 0, 2, 1], [3, 2, 1, 0], True), [0, 1, 2, 3]),
    ],
)
def test_ranks(y, order):
    assert OrdinalScale.from_labels(y, order).ranks(y).tolist() == [3, 0, 2, 1]


def test_a_grade_with_no_case_keeps_its_place():
    y = pd.Series(pd.Categorical(["none", "severe"], WORDS, ordered=True))
    assert OrdinalScale.from_labels(y).ranks(y).tolist() == [0, 3]
    assert OrdinalScale.from_labels(y.to_frame()) == OrdinalScale(WORDS)


def test_two_words_need_no_order():
    assert OrdinalScale.from_labels(["well", "ill"]) == OrdinalScale(["ill", "well"])


@pytest.mark.parametrize(
    ("y", "order", "message"),
    [
        (WORDS, None, r"order=\[.*Categorical.*pipelines"),
        (pd.Categorical(WORDS), None, "no numeric order"),
        (np.array(WORDS, "S"), None, "no numeric order"),
        (["1", "2", "3+"], None, "no numeric order"),
        (["none", " Mild"], WORDS, "' Mild'.* not in the order"),
        (["none", np.nan], WORDS, "case 1 is missing"),
        ([1, 2, None], None, "case 2 is missing"),
        ([0, 1, 2, 3], WORDS, "cross_val_predict.*ranks"),
        (["1", "1.0", "2"], None, "two ways"),
        ([[0, 1], [1, 0]], None, "one label for each case"),
        ([0, 1], [0, 1, 1], "each grade once"),
        ([0, 1], {0, 1}, "lowest to highest"),
        (["a", "b"], "ab", "lowest to highest"),
    ],
)
def test_bad_labels(y, order, message):
    with pytest.raises(ValueError, match=message):
        OrdinalScale.from_labels(y, order)


@pytest.mark.parametrize(
    ("cost", "grade"),
    [
        ("zero_one", "severe"),
        ("absolute", "mild"),
        ("squared", "moderate"),
        (np.tri(4, k=-1) + 20 * np.tri(4, k=-1).T, "none"),
    ],
)
def test_decisions(cost, grade):
    # The mode is rank 3, the median is rank 1, and the mean is 1.7.
    chances = {"mild": 0.35, "moderate": 0.0, "none": 0.2, "severe": 0.45}
    decided = OrdinalScale(WORDS).decide([list(chances.values())], list(chances), cost)
    assert decided.tolist() == [grade]


@pytest.mark.parametrize("cost", ["median", np.eye(3), np.full((4, 4), np.nan)])
def test_bad_costs(cost):
    with pytest.raises(ValueError, match="cost"):
        OrdinalScale(WORDS).cost_matrix(cost)

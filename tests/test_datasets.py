"""Loading and generating graded series."""

import numpy as np
import pytest
from aeon.datasets import load_classification, load_regression
from scipy.signal import find_peaks
from scipy.stats import spearmanr
from sklearn.cross_decomposition import PLSRegression

from aeon_ordinal.datasets import (
    SERIES_KINDS,
    SPECTRA_SETS,
    load_ordinal,
    load_ordinal_splits,
    make_graded_series,
)

ORDER = ["Benign", "Dominant", "Unused", "Malignant"]


def write_ts(path, labels, *, numeric=False, length=3):
    """Write a file whose case i is flat at the level i."""
    path.parent.mkdir(exist_ok=True)
    listed = " ".join(sorted(set(map(str, labels)) - {"?"}))
    target = "@targetLabel true" if numeric else f"@classLabel true {listed}"
    rows = [f"{','.join([str(i)] * length)}:{y}" for i, y in enumerate(labels)]
    path.write_text("\n".join(["@problemName Own", target, "@data", *rows]))
    return path


def test_bundled_labels_become_numbers():
    X, y = load_ordinal("Covid3Month_disc")
    X_aeon, y_aeon = load_classification("Covid3Month_disc")
    np.testing.assert_array_equal(X, X_aeon)
    np.testing.assert_array_equal(y, y_aeon.astype(float))


def test_a_bundled_target_is_cut_at_the_training_quintiles(tmp_path):
    cuts = np.percentile(
        load_regression("CardanoSentiment", "train")[1], [20, 40, 60, 80]
    )
    target = load_regression("CardanoSentiment", "test")[1]
    _, y = load_ordinal("CardanoSentiment", "test", extract_path=tmp_path)
    np.testing.assert_array_equal(y, (target[:, None] > cuts).sum(axis=1))


@pytest.mark.parametrize(
    ("name", "sizes"),
    list(zip(SPECTRA_SETS, [(158, 35), (400, 212), (60, 20)], strict=True)),
)
def test_spectra_are_distinct_and_tell_their_grades(name, sizes):
    (X, y), (X_test, y_test) = load_ordinal_splits(name)
    assert (len(X), len(X_test)) == sizes
    assert len(np.unique(load_ordinal(name)[0], axis=0)) == sum(sizes)
    assert set(y) == set(y_test) == set(range(5))
    predicted = PLSRegression(10).fit(X[:, 0], y).predict(X_test[:, 0])
    assert spearmanr(predicted, y_test).statistic > 0.8


def test_a_name_a_folder_and_a_file_agree_and_a_cut_goes_down(tmp_path):
    write_ts(tmp_path / "Own" / "Own_TRAIN.ts", range(6), numeric=True)
    test = write_ts(tmp_path / "Own" / "Own_TEST.ts", [-9, 1, 1.1, 4, 9], numeric=True)
    for _, y in [
        load_ordinal("Own", "test", tmp_path),
        load_ordinal(tmp_path / "Own", "TEST"),
        load_ordinal(tmp_path / "Own" / "Own_TRAIN.ts", "test"),
        load_ordinal(str(test)),
    ]:
        assert y.tolist() == [0, 0, 1, 3, 4]
    assert load_ordinal(test, n_grades=2)[1].tolist() == [0, 0, 0, 1, 1]


def test_words_keep_their_spelling_and_order(tmp_path):
    write_ts(tmp_path / "Own_TRAIN.ts", ["Malignant", "Benign"])
    write_ts(tmp_path / "Own_TEST.ts", [" Dominant"], length=5)
    X, y = load_ordinal(tmp_path, order=ORDER)
    assert [case.shape for case in X] == [(1, 3), (1, 3), (1, 5)]
    assert y.tolist() == ["Malignant", "Benign", "Dominant"]
    assert y.cat.ordered
    assert y.cat.categories.tolist() == ORDER


@pytest.mark.parametrize(
    ("labels", "order", "expected"),
    [
        (["Benign", "Malignant"], None, ["Benign", "Malignant"]),
        (["a", "A"], ["a", "A"], ["a", "A"]),
        (["mild", "NONE"], ["None", "Mild"], ["Mild", "None"]),
        (["0.5", "1.5", "10"], None, ["0.5", "1.5", "10"]),
        (["1.0", "3.0"], [3, 2, 1], [1, 3]),
    ],
)
def test_other_labels(tmp_path, labels, order, expected):
    _, y = load_ordinal(write_ts(tmp_path / "own.ts", labels), order=order)
    assert y.tolist() == expected


@pytest.mark.parametrize(
    ("labels", "numeric", "params", "message"),
    [
        (ORDER, False, {}, "order="),
        (ORDER, False, {"order": ORDER[:3]}, "Malignant"),
        ([1, "?"], False, {}, "case 1 is missing"),
        ([1, "?"], True, {}, "case 1 is nan"),
        ([1, 2], True, {"order": [1, 2]}, "numeric target"),
        ([1, 2], True, {"n_grades": 1}, "n_grades"),
        ([1, 2], False, {"split": "test"}, "no test split"),
        ([1, 2], False, {"split": "dev"}, "split must be"),
        ([], False, {}, "no labelled case"),
    ],
)
def test_bad_files_are_named(tmp_path, labels, numeric, params, message):
    with pytest.raises(ValueError, match=message):
        load_ordinal(write_ts(tmp_path / "own.ts", labels, numeric=numeric), **params)


def test_bad_sources_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"gone\.ts"):
        load_ordinal(tmp_path / "gone.ts")
    with pytest.raises(ValueError, match="must hold one"):
        load_ordinal(tmp_path)
    with pytest.raises(ValueError, match="Nowhere"):
        load_ordinal("Nowhere", extract_path=tmp_path)


PROPERTIES = {
    "level": np.mean,
    "total": np.sum,
    "slope": lambda x: x[-1] - x[0],
    "timing": np.argmax,
    "frequency": lambda x: np.abs(np.diff(x)).sum(),
    "count": lambda x: len(find_peaks(x, height=1)[0]),
    "shape": lambda x: x.argmax() - (x > 0).argmax(),
}


@pytest.mark.parametrize("kind", SERIES_KINDS)
def test_the_named_property_gives_the_grade(kind):
    X, y = make_graded_series(kind=kind, n_channels=2, noise=0, random_state=0)
    assert spearmanr([PROPERTIES[kind](x) for x in X[:, 0]], y).statistic > 0.95
    assert not X[:, 1].any()


@pytest.mark.parametrize("kind", SERIES_KINDS)
def test_the_seed_fixes_the_series(kind):
    a, b, c = (make_graded_series(8, kind=kind, random_state=s)[0] for s in (0, 0, 1))
    np.testing.assert_array_equal(a, b)
    assert (a != c).all()


@pytest.mark.parametrize(
    "params", [{"kind": "colour"}, {"n_grades": 1}, {"n_cases": 3}, {"noise": -1}]
)
def test_bad_generator_settings_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        make_graded_series(**params)


def test_a_rating_keeps_its_values_as_grades(tmp_path):
    file = write_ts(tmp_path / "rating.ts", [1, 2, 3] + [5] * 17, numeric=True)
    assert load_ordinal(file)[1].tolist() == [0, 1, 2] + [3] * 17
    with pytest.raises(ValueError, match=r"Too many training targets equal 5"):
        load_ordinal(file, n_grades=3)

"""A fitted model's answers lie in its own state, not in a module's constants."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from saved_models.make import NARROW, fitted

from aeon_ordinal.transformations import TRepTransformer


@pytest.mark.parametrize(
    ("name", "params", "constant", "value"),
    [
        (
            "TRepTransformer",
            {"pooling": "windows"},
            "transformations._trep._WINDOWS",
            3,
        ),
        ("TRepTransformer", {}, "transformations._trep._FARTHEST", 0.1),
        ("TRepTransformer", {}, "_trep.network._HIDDEN_DIMS", (8, 8)),
        ("TRepForecaster", {}, "_trep.network._HIDDEN_DIMS", (8, 8)),
        ("TRepAnomalyDetector", {}, "anomaly_detection._trep._DIP_WIDTHS", (1,)),
        ("TRepAnomalyDetector", {}, "anomaly_detection._allowance._MARGIN", 9),
        (
            "TRepAnomalyDetector",
            {"baseline": 3},
            "anomaly_detection._trep._LEAST_USUAL",
            1,
        ),
    ],
)
def test_a_new_default_changes_no_answer(name, params, constant, value, monkeypatch):
    model, new = fitted(name)
    answer = getattr(model.set_params(**params), "predict", None) or model.transform
    before = answer(new)
    monkeypatch.setattr(f"aeon_ordinal.{constant}", value)
    assert_array_equal(answer(new), before)


def test_a_channel_selector_describes_later_batches_as_it_did_the_first(monkeypatch):
    model, new = fitted("FuzzyRoughChannelSelector")
    y = np.resize(["none", "mild"], len(new))
    one, other = (model.clone().partial_fit(new[::-1], y) for _ in range(2))
    one.partial_fit(new, y)
    monkeypatch.setattr("aeon_ordinal.transformations._fuzzy_rough_channels.N_LAGS", 2)
    assert other.partial_fit(new, y).dependency_ == one.dependency_


@pytest.mark.parametrize("flat_spread", [None, 1e-3])
def test_a_flat_channel_counts_only_if_it_is_given_a_spread(flat_spread):
    rng = np.random.default_rng(0)
    X = np.stack([rng.normal(size=(4, 12)), np.full((4, 12), 7.0)], axis=1)
    encoder = TRepTransformer(flat_spread=flat_spread, **NARROW).fit(X)
    moved = encoder.transform(X + np.array([[0], [1]])) != encoder.transform(X)
    assert moved.any() == bool(flat_spread)
    with pytest.raises(ValueError, match="flat_spread must be above 0"):
        encoder.set_params(flat_spread=0).fit(X)

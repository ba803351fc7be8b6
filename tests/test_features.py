import numpy as np
import oracles
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from aeon_ordinal._features import shapelets, spans
from aeon_ordinal._features.signals import derive
from aeon_ordinal._series import pack
from aeon_ordinal._workers import Workers


def slide(x, slope, width):
    size = min(width + slope, len(x))
    starts = np.clip(np.arange(len(x)) - size // 2, 0, len(x) - size)
    windows = oracles.windows(x, size)[starts]
    return np.diff(windows).sum(axis=1) / max(1, size - 1) if slope else windows.mean(1)


@given(oracles.rngs, st.integers(0, 2), st.integers(1, 9))
def test_derived_series_equal_their_formulas(rng, order, width):
    X = oracles.ragged(rng, 4, 2, 1, 30)
    for case, derived in zip(X, derive(pack(X), order, width).unpack(), strict=True):
        for _ in range(max(1, order)):
            case = [slide(row, order > 0, width) for row in case]
        assert_allclose(derived, case, atol=1e-12)


def test_span_statistics_equal_their_formulas():
    x = np.random.default_rng(0).normal(size=10)
    plan = {"signals": np.array([(0, 1, 2)]), "grid": np.array(10)}

    def statistics(spans, picks):
        slopes = [w @ np.linspace(-1, 1, len(w)) / len(w) for w in spans]
        quantiles = [
            np.sort(w)[picks] - w.mean() * (np.arange(len(picks)) % 2) for w in spans
        ]
        return np.r_[np.mean(spans, 1), np.std(spans, 1), slopes, np.ravel(quantiles)]

    whole = statistics([x], [0, 2, 4, 7, 9])
    halves = statistics([x[:5], x[2:7], x[5:]], [0, 2, 4])
    found = spans.describe(plan, pack(x[None, None]))[0]
    assert_allclose(found, np.r_[10, whole, halves], atol=1e-6)
    stretched = spans.describe(plan, pack(x.repeat(2)[None, None]))[0]
    assert_array_equal(stretched[1:], found[1:])


def test_every_shapelet_can_be_traced_to_its_case_and_every_grade_has_some():
    rng = np.random.default_rng(0)
    X, ranks = oracles.ragged(rng, 30, 2, 5, 120), np.r_[2, np.arange(29) % 2]
    series = pack(X)
    chosen = shapelets.plan("cd_cover", series, ranks, rng, Workers())
    assert all(set(ranks[bank["cases"]]) == {0, 1, 2} for bank in chosen)
    for bank in chosen + shapelets.plan("dilated", series, ranks, rng, Workers()):
        signal = derive(series, *bank["signal"]).unpack()
        fields = ("cases", "channels", "starts", "dilations", "lengths")
        values = [
            signal[case][channel, start::dilation][:length]
            for case, channel, start, dilation, length in zip(
                *map(bank.get, fields), strict=True
            )
        ]
        assert_array_equal(np.concatenate(values), bank["values"])

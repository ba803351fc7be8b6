import numpy as np
import oracles
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from aeon_ordinal._features.signals import derive, to_units
from aeon_ordinal._features.spans import span_statistics
from aeon_ordinal._series import pack
from aeon_ordinal.transformations import ShapeletFeatures, SpanFeatures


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


@given(oracles.rngs, st.integers(1, 140), st.integers(1, 20))
def test_span_statistics_equal_their_formulas(rng, grid, n_cases):
    X = [*oracles.ragged(rng, n_cases, 2, 1, 2 * grid), rng.normal(size=(2, grid))]
    sizes = rng.integers(1, grid + 1, 6)
    counts = np.where(sizes > 1, rng.choice([0, 3, 7, 9], 6), 0)
    spans = np.c_[
        rng.integers(2, size=6), rng.integers(grid - sizes + 1), sizes, counts
    ]

    def statistics(case, channel, start, size, count):
        nearest = ((np.arange(grid) + 0.5) * case.shape[1] / grid + 1e-9).astype(int)
        x = case[channel, nearest][start : start + size]
        if not count:
            return [x.mean()]
        picks = np.linspace(0, size - 1, count).round().astype(int)
        quantiles = np.sort(x)[picks] - x.mean() * (np.arange(count) % 2)
        return [x.mean(), x.std(), x @ np.linspace(-1, 1, size) / size, *quantiles]

    expected = [np.hstack([statistics(case, *span) for span in spans]) for case in X]
    assert_allclose(span_statistics(pack(X), grid, spans), expected, atol=1e-5)


def test_each_span_is_described_as_it_is_measured():
    X = np.random.default_rng(0).normal(size=(1, 3, 37))
    spans = SpanFeatures().fit(X)
    table = spans.describe_features().assign(value=spans.transform(X)[0])
    means = table[table["measure"] == "mean of the values"]
    assert len(means) > 100
    starts, stops = spans.locate(means, None, [37])
    scaled = to_units(pack(X), spans.units_).unpack()[0]
    for row, start, stop in zip(means.itertuples(), *starts, *stops, strict=True):
        assert_allclose(row.value, scaled[row.channel, start:stop].mean(), atol=1e-6)
    assert len(set(spans.get_feature_names_out())) == len(table)


def test_every_shapelet_can_be_traced_to_its_case_and_every_grade_has_some():
    rng = np.random.default_rng(0)
    X, ranks = oracles.ragged(rng, 30, 2, 5, 120), np.r_[2, np.arange(29) % 2]
    for search in "dilated", "cd_cover":
        features = ShapeletFeatures(search, random_state=0).fit(X, ranks)
        series = to_units(pack(X), features.units_)
        for bank in features._banks:
            signal = derive(series, *bank["signal"]).unpack()
            values = [
                signal[s.case][s.channel, s.start : s.start + s.length : s.dilation]
                for s in features.shapelets_.query("kind == @bank['kind']").itertuples()
            ]
            assert_array_equal(np.concatenate(values), bank["values"])
    assert all(set(ranks[bank["cases"]]) == {0, 1, 2} for bank in features._banks)

import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import logm
from scipy.stats import entropy, zscore

from aeon_ordinal._features.signals import derive, to_units
from aeon_ordinal._features.spans import span_statistics
from aeon_ordinal._series import pack
from aeon_ordinal.classification._views import FAMILIES
from aeon_ordinal.transformations import (
    ChannelPairFeatures,
    MixedChannelFeatures,
    ShapeletFeatures,
    SpanFeatures,
    SpectrumFeatures,
    ValueFeatures,
)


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


def in_units(features, X):
    level, unit = features.units_[:, :, None]
    return [(case - level) / unit for case in X]


def described(features, X):
    """Yield each case in standard units, with a description of each of its values."""
    table = features.describe_features()
    for case, row in zip(in_units(features, X), features.transform(X), strict=True):
        yield case, table.assign(value=row)


@settings(max_examples=20)
@given(oracles.rngs)
def test_the_spectrum_equals_its_formulas(rng):
    X = oracles.ragged(rng, 4, 2, 12, 40)
    spectrum = SpectrumFeatures().fit(rng.normal(size=(3, 2, 40)))
    n_fft, n_bands = spectrum.n_fft_, len(spectrum.bands_)
    for case, table in described(spectrum, X):
        x, t = case[1] - case[1].mean(), np.arange(case.shape[1])
        tapered = x * np.sin(np.pi * (t + 0.5) / len(t))
        frequencies = np.arange(n_fft // 2 + 1) / n_fft
        waves = np.exp(-2j * np.pi * np.outer(frequencies, t))
        power = abs(waves @ tapered) ** 2 / len(t) + 1e-9
        bands = np.array([power[a:b].sum() for a, b in spectrum.bands_])
        own = table[table["channel"] == 1].set_index("measure")["value"]
        assert_allclose(np.exp(own[:n_bands]), bands, rtol=1e-3, atol=1e-6)
        relative = np.exp(own[n_bands : 2 * n_bands])
        assert_allclose(relative, bands / power.sum(), rtol=1e-3, atol=1e-6)
        assert own["peak frequency"] == np.float32(frequencies[power.argmax()])
        assert_allclose(own["mean frequency"], power @ frequencies / power.sum(), 1e-4)
        assert_allclose(own["spectral entropy"], entropy(power), 1e-4)


def test_a_frequency_reads_the_same_at_any_length():
    waves = [np.sin(np.pi / 4 * np.arange(n))[None] for n in (64, 30, 64, 500)]
    spectrum = SpectrumFeatures().fit(waves[:3])
    for _, table in described(spectrum, waves):
        assert table.set_index("measure").loc["peak frequency", "value"] == 0.125


@settings(max_examples=20)
@given(oracles.rngs)
def test_each_value_is_the_mean_of_the_times_that_it_names(rng):
    X = rng.normal(size=(2, 2, rng.integers(2, 150)))
    values = ValueFeatures().fit(X)
    for case, table in described(values, X):
        (starts,), (stops,) = values.locate(table, None, [case.shape[1]])
        places = zip(table["channel"], starts, stops, strict=True)
        assert_allclose(
            table["value"], [case[c, a:b].mean() for c, a, b in places], atol=1e-5
        )
    for case, table in described(values, oracles.ragged(rng, 3, 2, 1, 300)):
        last = table.loc[table["measure"] == "last reading", "value"]
        assert_allclose(last, case[:, -1], atol=1e-5)


@settings(max_examples=20)
@given(oracles.rngs)
def test_channel_pairs_equal_their_formulas(rng):
    X = oracles.ragged(rng, 5, 3, 12, 20)
    for case, table in described(ChannelPairFeatures().fit(X), X):
        own = table[table["channel"] == 0].set_index("measure")["value"]
        a, _, b = zscore(case, axis=1)
        covariance = np.cov(case, bias=True)
        floor = 1e-4 * np.trace(covariance) / 3 * np.eye(3)
        expected = {
            "correlation": a @ b / len(a),
            "lag-4 correlation": a[4:] @ b[:-4] / len(a),
            "log covariance": logm(covariance + floor)[0, 2],
        }
        for measure, value in expected.items():
            assert_allclose(
                own[f"{measure} of the values with channel 2"], value, atol=1e-3
            )


def test_pairs_grow_in_step_with_many_channels():
    few, many = (ChannelPairFeatures().fit(np.eye(n, 9)[None]) for n in (32, 128))
    assert len(many.describe_features()) == 4 * len(few.describe_features())


def test_a_mixture_recovers_the_drift_that_channels_share():
    rng = np.random.default_rng(0)
    drift = rng.normal(size=(50, 1, 1)) * np.linspace(0, 0.7, 60)
    signs = rng.choice([-1, 1], (30, 1))
    X = signs * drift + rng.normal(size=(50, 30, 60))
    mixed = MixedChannelFeatures().fit(X)
    name = "mean of the values of mixture 0"
    column = np.flatnonzero(mixed.describe_features()["measure"] == name)[0]
    assert abs(np.corrcoef(mixed.transform(X)[:, column], drift[:, 0, -1])[0, 1]) > 0.95


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@pytest.mark.parametrize("shape", [(1, 2), (3, 33)])
def test_every_column_is_described(family, shape):
    X = np.random.default_rng(0).normal(size=(6, *shape))
    table = family.clone().fit(X, np.arange(6) % 2)
    features = table.describe_features()
    assert len(features) == table.transform(X).shape[1]
    assert features["channel"].between(-1, shape[0] - 1).all()
    assert features.eval("0 <= start < stop <= 1").all()


def test_only_long_smooth_series_are_thinned_and_matches_keep_their_place():
    rng, time = np.random.default_rng(0), np.arange(2000)
    peaks = rng.integers(300, 1700, (12, 1, 1))
    X = np.exp(-(((time - peaks) / 60) ** 2)) + 1e-3 * np.sin(time / 90 + peaks)
    spiky = X.copy()
    spiky[5, 0, 1000] += 3
    assert ShapeletFeatures("dilated").fit(spiky).stride_ == 1
    view = ShapeletFeatures("dilated", random_state=0).fit(X)
    assert view.stride_ > 1
    features, shapelets = view.describe_features(), view.shapelets_
    table = view.transform(X)[:, features["measure"] == "position"]
    found = table[shapelets["case"], shapelets.index]
    assert np.mean(found == shapelets["start"]) > 0.9
    assert (shapelets["start"] + shapelets["length"] <= 2000).all()

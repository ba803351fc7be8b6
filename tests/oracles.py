"""Slow versions that read like the formulas, and small data to try them on."""

import sys
from collections import Counter
from importlib import import_module

import numpy as np
import pytest
from hypothesis import strategies
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import entropy, norm

rngs = strategies.integers(0, 2**32 - 1).map(np.random.default_rng)


def z_normalise(x):
    return (x - x.mean()) / x.std() if np.ptp(x) else np.zeros(len(x))


def windows(series, length, dilation=1):
    span = (length - 1) * dilation + 1
    held = np.pad(series, (0, max(0, span - len(series))), mode="edge")
    return sliding_window_view(held, span)[:, ::dilation]


def profile(shapelet, series, normalise, dilation=1):
    """The distance to every window."""
    form = z_normalise if normalise else np.asarray
    every = windows(series, len(shapelet), dilation)
    return np.array([np.linalg.norm(form(shapelet) - form(w)) for w in every])


def sax(series, window, size):
    z = z_normalise(series)
    means = [z[t : t + window].mean() for t in range(0, len(z), window)]
    return np.searchsorted(norm.ppf(np.arange(1, size) / size), means, side="right")


def cd_cover(coverage, sizes, alpha=0.5):
    n_grades = len(sizes)
    variance = np.repeat(range(n_grades), coverage).var()
    rates = sorted(c / n if n else 0 for c, n in zip(coverage, sizes, strict=True))
    concentration = 1 - variance / ((n_grades - 1) ** 2 / 4)
    return alpha * concentration + (1 - alpha) * (rates[-1] - rates[-2])


def coverage(word, texts, ranks, n_grades):
    counts = Counter(r for text, r in zip(texts, ranks, strict=True) if word in text)
    return tuple(counts[rank] for rank in range(n_grades))


def information_gain(distances, ranks):
    def bits(side):
        return side.mean() * entropy(np.bincount(ranks[side]), base=2)

    cuts = np.unique(distances)[:-1]
    whole = bits(np.ones(len(ranks), bool))
    return max(
        (whole - bits(distances <= c) - bits(distances > c) for c in cuts), default=0
    )


def ragged(rng, n_cases, n_channels, shortest, longest):
    """Random walks of unequal lengths."""
    lengths = rng.integers(shortest, longest + 1, n_cases)
    return [rng.normal(size=(n_channels, m)).cumsum(axis=1) for m in lengths]


def bumps(n_cases=32, n_channels=1, seed=0):
    """Noise with a bump at t = 12..19, whose height is the grade, 0 to 3."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_cases) % 4
    X = rng.normal(0, 0.3, (n_cases, n_channels, 40))
    X[:, -1, 12:20] += 2 * y[:, None] * np.hanning(10)[1:-1]
    return X, y


def hiclass(*submodule):
    """Import hiclass. Its absence is a fault, except where it has no build."""
    load = pytest.importorskip if sys.version_info >= (3, 15) else import_module
    return load(".".join(["hiclass", *submodule]))

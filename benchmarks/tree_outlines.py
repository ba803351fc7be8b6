"""The circular tree against rotation-invariant 1-NN, on generated, rotated outlines."""

import common  # isort: skip

import numpy as np
import pandas as pd

from aeon_ordinal.classification import ShapeletTreeClassifier
from aeon_ordinal.datasets import from_outlines

ANGLES = np.linspace(-np.pi, np.pi, 300, endpoint=False)
# How far the bodies of one class differ, and the share of outlines that are chipped.
CONDITIONS = {"alike": (0.01, 0), "varied": (0.06, 0), "varied, chipped": (0.06, 0.5)}


def bump(at, width):
    return np.exp((np.cos(ANGLES - at) - 1) / width**2)


def arrowhead(label, variety, chipped, rng):
    """A pointed body with no notch, two side notches or a notch in its base."""
    radii = 1 + 0.2 * np.cos(2 * ANGLES) + 0.4 * bump(0, 0.25)
    for wave in range(1, 5):
        radii += rng.normal(0, variety) * np.cos(wave * ANGLES + rng.uniform(0, 7))
    for at in ([], [2.2, -2.2], [np.pi])[label]:
        width = 0.08 if label == 1 else 0.18
        radii -= rng.uniform(0.2, 0.3) * bump(at + rng.normal(0, variety), width)
    if rng.random() < chipped:
        radii -= rng.uniform(0.2, 0.5) * bump(rng.normal(0, 0.3), 0.3)
    radii += rng.normal(0, 0.003, len(ANGLES))
    points = rng.uniform(0.5, 2) * radii * np.exp(1j * (ANGLES + rng.uniform(0, 7)))
    points = np.roll(points, rng.integers(len(points)))
    return np.c_[points.real, points.imag]


def rotation_invariant_1nn(X, y, new):
    """The label of the nearest z-normalised series, over all circular shifts."""
    known, new = (
        np.fft.rfft((a - a.mean(2, keepdims=True)) / a.std(2, keepdims=True))[:, 0]
        for a in (X, new)
    )
    correlations = np.fft.irfft(new[:, None] * known.conj(), X.shape[2])
    return y[correlations.max(axis=2).argmax(axis=1)]


def accuracies(condition, signal, seed):
    rng, y = np.random.default_rng(seed), np.arange(336) % 3
    outlines = [arrowhead(label, *CONDITIONS[condition], rng) for label in y]
    X = from_outlines(outlines, signal=signal)
    train, test = (X[:36], y[:36]), (X[36:], y[36:])
    return {
        f"circular={circular}": ShapeletTreeClassifier(
            circular=circular, random_state=seed
        )
        .fit(*train)
        .score(*test)
        for circular in (True, False)
    } | {"1-NN": np.mean(rotation_invariant_1nn(*train, test[0]) == test[1])}


def main():
    parser = common.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    rows = {
        (name, signal): pd.DataFrame(accuracies(name, signal, s) for s in seeds).mean()
        for name in CONDITIONS
        for signal in ("radius", "angle")
    }
    common.show("Accuracy, from 36 training outlines", pd.DataFrame(rows).T)


if __name__ == "__main__":
    main()

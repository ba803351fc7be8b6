"""Series with planted faults, on which the anomaly detector was designed."""

import numpy as np
from aeon import datasets
from scipy.signal import lfilter

N_TRAIN, N_TEST = 1000, 700
FAULTS = "spike", "bump", "noise", "stuck", "faster", "weaker", "skip"


def normal_series(seed=1):
    """Series of shape (channel, time) with no fault."""
    rng, n = np.random.default_rng(seed), N_TRAIN + N_TEST
    noise = rng.normal(size=(8, n))
    phase = np.cumsum(1 + lfilter([0.01], [1, -0.98], noise[0]))
    chaos = list(1.2 + 0.1 * rng.normal(size=18))
    for _ in range(n + 200):  # Mackey and Glass's equation
        chaos.append(0.9 * chaos[-1] + 0.2 * chaos[-18] / (1 + chaos[-18] ** 10))
    days = datasets.load_italy_power_demand("test")[0]
    gestures = datasets.load_gunpoint("test")[0][..., ::2]
    waves = [np.sin(phase / 6), np.sin(phase / 6 + 1) ** 3, np.cos(phase / 15)]
    series = {
        "sine": np.sin(np.arange(n) / 7) + 0.02 * noise[1],
        "sawtooth": phase % 43 / 43 + 0.02 * noise[2],
        "pulses": np.exp(8 * np.cos(phase / 14) - 8) + 0.004 * noise[3],
        "chaos": np.array(chaos[-n:]) + 0.002 * noise[4],
        "resonance": lfilter([1], [1, -1.8, 0.9], noise[4]),
        "power demand": rng.permutation(days).ravel()[:n],
        "gestures": rng.permutation(gestures).ravel()[:n],
        "three channels": waves + 0.05 * noise[5:],
    }
    return {name: np.atleast_2d(values) for name, values in series.items()}


def plant(series, fault, rng):
    """Return a copy of a series with faults of one kind, and a label for each step."""
    faulty, labels = series.copy(), np.zeros(series.shape[1], int)
    if fault == "skip":  # readings are lost, and nothing marks the place
        lost = np.hstack([at + np.arange(rng.integers(5, 15)) for at in (230, 470)])
        labels[lost + 1] = 1
        return np.delete(series, lost, axis=1), np.delete(labels, lost)
    steps = np.arange(len(labels))
    for part in [steps] * 12 if fault == "spike" else np.array_split(steps, 2):
        length = 1 if fault == "spike" else rng.integers(8, 50)
        start, channel = rng.choice(part[: -2 * length]), rng.integers(len(series))
        row, steps = series[channel], np.arange(start, start + length)
        size = rng.choice([-1, 1]) * rng.uniform(0.4, 1) * row.std()
        faulty[channel, steps] = {
            "spike": row[steps] + size,
            "bump": row[steps] + size * np.hanning(length + 2)[1:-1] ** 0.5,
            "noise": row[steps] + size * rng.normal(0, 0.4, length),
            "stuck": row[start - 1],
            "faster": row[start : start + 2 * length : 2],
            "weaker": (row[steps] + row.mean()) / 2,
        }[fault]
        labels[steps] = 1
    return faulty, labels


def faulty_sets(seed=1):
    """Yield a name, a normal series, and a test series and labels for each fault."""
    rng = np.random.default_rng(seed)
    for name, series in normal_series(seed).items():
        train, test = np.hsplit(series, [N_TRAIN])
        yield name, train, {fault: plant(test, fault, rng) for fault in FAULTS}

"""Kernels that weigh every candidate feature at once."""

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._fuzzy_rough.screen import add_square, inlined, smaller
from aeon_ordinal._lanes import WIDTH, Vector, full, load, store

_SPAN = 256  # features and cases taken together: they fit in cache, and sum accurately
_SAFE_LEAD = 0.3  # one feature seldom makes up this much. It bears on speed alone.


@kernel
def gain_bounds(
    single: np.ndarray,
    start: int,
    stop: int,
    ids: np.ndarray,
    near: np.ndarray,
    weights: np.ndarray,
    rate: float,
) -> np.ndarray:
    """Bound what each feature of a padded table adds to some cases' positive regions.

    A case's nearest negative is no farther than the best of its first two, or eight.
    """
    n_features = single.shape[2]
    # 1 - exp(-t) is a little under 1 - (1 - t / 2**h)**(2**h), which is far quicker.
    halvings = int(min(max(np.log2(rate) + 8, 0), 8))
    slope = np.float32(rate / 2**halvings)
    bounds, sums = np.zeros(n_features), np.empty(_SPAN, np.float32)
    for left in range(0, n_features, _SPAN):
        span = min(_SPAN, n_features - left)
        for top in range(start, stop, _SPAN):
            sums[:] = 0
            for case in range(top, min(top + _SPAN, stop)):
                if weights[case] == 0:
                    continue
                weight, i, n = full(weights[case]), ids[case], near[case]
                others = i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7]
                leads = (
                    full(0), full(n[1] - n[0]), full(n[2] - n[0]), full(n[3] - n[0]),
                    full(n[4] - n[0]), full(n[5] - n[0]), full(n[6] - n[0]),
                    full(n[7] - n[0]),
                )  # fmt: skip
                crowded = n[2] - n[0] < _SAFE_LEAD
                for at in range(0, span, WIDTH):
                    here = left + at, case, others, leads
                    rise = _rise(single, here, 0)
                    if crowded:
                        rise = smaller(rise, _rise(single, here, 2))
                        rise = smaller(rise, _rise(single, here, 4))
                        rise = smaller(rise, _rise(single, here, 6))
                    gain = smaller(rise * slope, 1)
                    for _ in range(halvings):
                        gain = gain * (2 - gain)
                    store(sums, at, load(sums, at) + gain * weight)
            bounds[left : left + span] += sums[:span]
    return bounds


@inlined
def _rise(
    single: np.ndarray,
    here: tuple[int, int, tuple[int, ...], tuple[Vector, ...]],
    place: int,
) -> Vector:
    """How far beyond its nearest the better of two of a case's negatives would lie."""
    feature, case, others, leads = here
    step, size = single.shape[2], single.shape[1] * single.shape[2]
    own, one, two = case * size, others[place] * size, others[place + 1] * size
    lanes = load(single, own + feature)
    a = add_square(leads[place], lanes, load(single, one + feature))
    b = add_square(leads[place + 1], lanes, load(single, two + feature))
    for part in range(1, single.shape[1]):
        at = feature + part * step
        lanes = load(single, own + at)
        a = add_square(a, lanes, load(single, one + at))
        b = add_square(b, lanes, load(single, two + at))
    return smaller(a, b)


@kernel
def sweep(
    values: np.ndarray, order: np.ndarray, codes: np.ndarray, negatives: np.ndarray
) -> np.ndarray:
    """Each case's distance to its nearest negative on each row of ``values`` alone."""
    found = np.full(values.shape, np.inf)
    for feature in range(len(values)):
        for cases in (order[feature], order[feature, ::-1].copy()):
            line, classes = values[feature][cases], codes[cases]
            latest = np.full(len(negatives), np.inf)  # each class's last negative
            looked = np.zeros(len(negatives), np.int64)  # and how far it has looked
            for place, code in enumerate(classes):
                for back in range(place - 1, looked[code] - 1, -1):
                    if negatives[code, classes[back]]:
                        latest[code] = line[back]
                        break
                looked[code] = place
                case, length = cases[place], (line[place] - latest[code]) ** 2
                found[feature, case] = min(found[feature, case], length)
    return found

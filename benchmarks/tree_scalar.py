"""Ye and Keogh's search of one node, compiled, one number at a time.

It is the baseline of tree.py, and so takes every saving that the algorithm allows:
window means and spreads are computed once for each length, classes take turns, the
order line stays sorted, and the bound is not tested while it cannot yet fail.
"""

import numpy as np
from numba import njit

compiled = njit(cache=True, fastmath=True, error_model="numpy")


def search(X, y, shortest, longest, abandon=True, prune=True):
    """Return the best (gain, gap, length, case, start), and the share of distances
    that were computed. ``X`` is (case, time) and ``y`` counts classes from 0."""
    places = np.argsort(y, kind="stable").argsort() - np.searchsorted(np.sort(y), y)
    visits = np.argsort((places + 0.5) / np.bincount(y)[y], kind="stable")
    plogp = np.arange(len(y) + 1) * np.log2(np.maximum(np.arange(len(y) + 1), 1))
    best, computed, possible = (0.0, 0.0, 0, 0, 0), 0, 0
    for length in range(longest, shortest - 1, -1):
        windows = np.lib.stride_tricks.sliding_window_view(X, length, axis=1)
        means, flat = windows.mean(axis=2), np.ptp(windows, axis=2) == 0
        scales = 1 / np.where(flat, np.inf, windows.std(axis=2))
        best, count = _search_length(
            X, y, visits, means, scales, length, plogp, best, abandon, prune
        )
        computed, possible = computed + count, possible + means.size * len(X)
    return best, computed / possible


@compiled
def _search_length(X, y, visits, means, scales, length, plogp, best, abandon, prune):
    n, sizes, computed = len(X), np.bincount(y), 0
    line, labels, shapelet = np.empty(n), np.empty(n, np.int64), np.empty(length)
    unseen, near = sizes.copy(), sizes.copy()
    steepest, choice = (plogp[n] - plogp[n - 1]) / n, 1  # the most one case can gain
    for case in range(n):
        for start in range(means.shape[1]):
            mean, scale = means[case, start], scales[case, start]
            for j in range(length):
                shapelet[j] = (X[case, start + j] - mean) * scale
            unseen[:], next_test = sizes, 1
            for seen in range(1, n + 1):
                other = visits[seen - 1]
                distance = _distance(
                    shapelet, X[other], means[other], scales[other], abandon
                )
                computed += 1
                unseen[y[other]] -= 1
                at = seen - 1
                while at and line[at - 1] > distance:
                    line[at], labels[at] = line[at - 1], labels[at - 1]
                    at -= 1
                line[at], labels[at] = distance, y[other]
                if prune and seen >= next_test:
                    slack, choice = _slack(
                        best[0] - 1e-9,
                        choice,
                        labels[:seen],
                        unseen,
                        sizes,
                        near,
                        plogp,
                    )
                    if slack < 0:
                        break
                    next_test = seen + 1 + int(slack / steepest)
            else:
                gain, gap = _best_cut(line, labels, sizes, near, plogp)
                if gain > best[0] + 1e-9 or (gain > best[0] - 1e-9 and gap > best[1]):
                    best = gain, gap, length, case, start
    return best, computed


@compiled
def _distance(shapelet, x, means, scales, abandon):
    least = 1e300
    for p in range(len(means)):
        squares, limit = 0.0, least if abandon else 1e300
        for j in range(len(shapelet)):
            squares += (shapelet[j] - (x[np.uint64(p + j)] - means[p]) * scales[p]) ** 2
            if squares >= limit:
                break
        least = min(least, squares)
    return np.sqrt(least)


@compiled
def _gain(near, sizes, plogp):
    n, n_near, bits = len(plogp) - 1, 0, 0.0
    for label in range(len(sizes)):
        count, size = near[label], sizes[label]
        bits += plogp[count] + plogp[size - count] - plogp[size]
        n_near += count
    return (bits + plogp[n] - plogp[n_near] - plogp[n - n_near]) / n


@compiled
def _best_cut(line, labels, sizes, near, plogp):
    best, widest = 0.0, 0.0
    near[:] = 0
    for i in range(len(line) - 1):
        near[labels[i]] += 1
        gain, gap = _gain(near, sizes, plogp), line[i + 1] - line[i]
        if gap > 1e-9 and (gain > best + 1e-9 or (gain > best - 1e-9 and gap > widest)):
            best, widest = gain, gap
    return best, widest


@compiled
def _slack(target, last_choice, labels, unseen, sizes, near, plogp):
    """Find a way to send each class's unseen cases to one end that gains ``target``.

    Return its excess gain, negative if there is no such way, and the way.
    """
    for change in range(1 << len(sizes)):
        choice, most = last_choice ^ change, 0.0
        for label in range(len(sizes)):
            near[label] = unseen[label] * (choice >> label & 1)
        for cut in range(len(labels) + 1):
            # The best cut never parts two neighbours of one class.
            if not (0 < cut < len(labels) and labels[cut - 1] == labels[cut]):
                most = max(most, _gain(near, sizes, plogp))
            if cut < len(labels):
                near[labels[cut]] += 1
        if most >= target:
            return most - target, choice
    return -1.0, last_choice

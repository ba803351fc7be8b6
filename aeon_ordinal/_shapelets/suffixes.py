"""Every distinct substring of a collection, through a suffix array.

The words along one edge of the suffix tree occur in the same cases. So one pass over
the tree's nodes, which are intervals of the suffix array, gives every coverage.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from aeon_ordinal._compile import kernel
from aeon_ordinal._packed import Packed
from aeon_ordinal._workers import Workers

_PART = 8192  # fewer suffixes than this are not worth a task of their own


def visit_words[Result](
    sax: Packed,
    ranks: np.ndarray,
    n_grades: int,
    shortest: int,
    longest: int,
    visit: Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], Result],
    workers: Workers,
) -> list[Result]:
    """Call ``visit(cases, starts, lengths, coverage)`` on batches of edges.

    ``sax`` has one channel. An edge is given as its shortest word of an allowed
    length, at its first occurrence in the grade that it covers best.
    """
    # Symbol 0 ends each series.
    text = np.insert(sax.values + 1, sax.offsets[1:], 0)
    firsts = sax.offsets + np.arange(len(sax.offsets))
    case_at = np.repeat(np.arange(sax.n_cases, dtype=np.int32), np.diff(firsts))
    sizes = np.bincount(ranks, minlength=n_grades)
    order, place, parts = _sort_suffixes(text, workers)
    shared = np.zeros(len(text) + 1, np.int32)
    workers.map(
        lambda part: _share(text, order, place, part.start, part.stop, shared),
        workers.split(len(text), 200.0 * len(text)),
    )
    depth = int(min(longest, sax.lengths.max()))

    def walk(part: slice) -> Result:
        suffixes = order[part]
        cases = case_at[suffixes]
        edges = np.empty((2 * len(cases), 2 + n_grades), np.int32)
        count = _walk(
            suffixes, shared[part.start + 1 :], cases, firsts, ranks, sizes,
            int(shortest), depth, np.zeros((depth + 2, 2 + 2 * n_grades), np.int32),
            np.full(sax.n_cases, -1), edges,
        )  # fmt: skip
        points, lengths = edges[:count, :2].T.astype(np.int64, order="C")
        cases = case_at[points].astype(np.int64)
        return visit(cases, points - firsts[cases], lengths, edges[:count, 2:].copy())

    return workers.map(walk, parts, "Scoring words")


def _sort_suffixes(
    text: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray, list[slice]]:
    """Return the suffix array, its inverse, and parts that share no first symbol.

    Each round doubles the depth to which suffixes are sorted, and drops those whose
    place is settled.
    """
    order = np.argsort(text, kind="stable")
    cuts = [0]
    for cut in accumulate(np.bincount(text).tolist()):
        if cut - cuts[-1] >= _PART and len(text) - cut >= _PART:
            cuts.append(cut)
    parts = [slice(*ends) for ends in pairwise([*cuts, len(text)])]
    width = int(text.max()).bit_length()
    prefixes = np.empty(len(text), np.int64)
    _pack_prefixes(text, width, prefixes)
    place = np.full(len(text) + 1, -1)
    depth = 0

    def read_keys(slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        suffixes = order[slots]
        if depth == 0:
            return slots, prefixes[suffixes]
        return slots, (place[suffixes] << 32) + place[suffixes + depth]

    def refine(task: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        slots, keys = task
        rising = np.argsort(keys)
        return slots[
            : _regroup(slots, keys[rising], order[slots[rising]], order, place)
        ]

    unsettled = [np.arange(part.start, part.stop) for part in parts]
    while unsettled:
        # All keys are read before any place changes.
        threads = workers if sum(map(len, unsettled)) > 4 * _PART else Workers()
        unsettled = threads.map(refine, threads.map(read_keys, unsettled))
        unsettled = [slots for slots in unsettled if len(slots)]
        depth = 2 * depth or 63 // width
    return order, place, parts


@kernel
def _pack_prefixes(text: np.ndarray, width: int, prefixes: np.ndarray) -> None:
    top, key = (63 // width - 1) * width, np.int64(0)
    for p in range(len(text) - 1, -1, -1):
        prefixes[p] = key = np.int64(text[p]) << top | key >> width


@kernel
def _regroup(
    slots: np.ndarray,
    keys: np.ndarray,
    suffixes: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
) -> int:
    """Put sorted suffixes in their slots. Move the slots still tied to the front."""
    n, n_tied, head = len(slots), 0, 0
    for i in range(n):
        follows = i > 0 and keys[i] == keys[i - 1]
        if not follows:
            head = slots[i]
        order[slots[i]], place[suffixes[i]] = suffixes[i], head
        if follows or (i + 1 < n and keys[i] == keys[i + 1]):
            slots[n_tied] = slots[i]
            n_tied += 1
    return n_tied


@kernel
def _share(
    text: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
    start: int,
    stop: int,
    shared: np.ndarray,
) -> None:
    """Count the symbols that each suffix shares with the one before it (Kasai)."""
    count = 0
    for p in range(start, stop):
        if text[p]:
            other = order[place[p] - 1]
            while text[p + count] and text[p + count] == text[other + count]:
                count += 1
            shared[place[p]] = count
            count -= count > 0


@kernel
def _walk(
    suffixes: np.ndarray,
    shared_with_next: np.ndarray,
    cases: np.ndarray,
    firsts: np.ndarray,
    ranks: np.ndarray,
    sizes: np.ndarray,
    shortest: int,
    longest: int,
    stack: np.ndarray,
    last_leaf: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Close the tree's nodes bottom up, writing (point, length, coverage) for each.

    A row of the stack is an open node: its depth, its first leaf, then for each grade
    the cases covered and the first point at which the word occurs.
    """
    n_grades = len(sizes)
    counts, points, nowhere = 2, 2 + n_grades, 2**31 - 1
    top = n_edges = 0
    for leaf in range(len(suffixes)):
        case, point = cases[leaf], suffixes[leaf]
        rank = ranks[case]
        if last_leaf[case] >= 0:
            # A case counts once: take it off where it meets its previous leaf.
            low, high = 0, top
            while low < high:
                middle = (low + high + 1) >> 1
                if stack[middle, 1] <= last_leaf[case]:
                    low = middle
                else:
                    high = middle - 1
            stack[low, counts + rank] -= 1
        last_leaf[case] = leaf

        depth = min(firsts[case + 1] - 1 - point, longest)
        if depth > stack[top, 0]:
            top += 1
            stack[top, 0], stack[top, 1] = depth, leaf
            for k in range(n_grades):
                stack[top, counts + k], stack[top, points + k] = 0, nowhere
        stack[top, counts + rank] += 1
        if point < stack[top, points + rank]:
            stack[top, points + rank] = point

        keep = np.int64(shared_with_next[leaf])
        while stack[top, 0] > keep:
            length = max(max(np.int64(stack[top - 1, 0]), keep) + 1, shortest)
            if length <= stack[top, 0]:
                best_rate = 0.0
                for k in range(n_grades):
                    edges[n_edges, 2 + k] = covered = stack[top, counts + k]
                    if covered and covered / sizes[k] > best_rate:
                        best_rate = covered / sizes[k]
                        edges[n_edges, 0] = stack[top, points + k]
                edges[n_edges, 1] = length
                n_edges += 1
            if stack[top - 1, 0] < keep:
                stack[top, 0] = keep  # the parent opens with this child's totals
            else:
                top -= 1
                for k in range(n_grades):
                    stack[top, counts + k] += stack[top + 1, counts + k]
                    if stack[top + 1, points + k] < stack[top, points + k]:
                        stack[top, points + k] = stack[top + 1, points + k]
    return n_edges

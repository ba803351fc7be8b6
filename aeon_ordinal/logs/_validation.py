"""How well a grader does on groups that it never saw."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm import tqdm

from aeon_ordinal._labelled import groups_of
from aeon_ordinal.benchmarking._bootstrap import score_interval
from aeon_ordinal.classification import GradeExplanation, OrdinalShapeletClassifier
from aeon_ordinal.labels import OrdinalScale
from aeon_ordinal.learners._folds import make_folds
from aeon_ordinal.logs._answers import answer, as_grades, probability_columns
from aeon_ordinal.logs._sample import Sample
from aeon_ordinal.metrics import OrdinalScorer, get_scorer

_METRICS = "mae", "accuracy", "off_by_one", "rps"


@dataclass(frozen=True, eq=False)
class Validation:
    """The result of :meth:`LogGrader.validate`.

    Attributes
    ----------
    predictions : DataFrame
        As from ``predict``, but indexed by case and time, and with the ``true`` grade.
    scores : DataFrame
        A row for each metric. The ``model`` and the ``baseline``, which always says
        the median training grade, each have a ``score``, and the ``low`` and ``high``
        ends of its 95% interval from a bootstrap over the groups.
    explanations : dict
        The explanations of a few rows of ``predictions``, by position.
    left_out : list
        The cases that gave no window with a label.
    n_groups, n_folds : int
        The numbers of groups and of folds.
    ends : ndarray
        The time of each row of ``predictions``, as a number, date or duration.
    """

    predictions: pd.DataFrame
    scores: pd.DataFrame
    explanations: dict[int, GradeExplanation]
    left_out: list[Hashable]
    n_groups: int
    n_folds: int
    ends: np.ndarray


def hold_out(
    classifier: OrdinalShapeletClassifier,
    sample: Sample,
    n_folds: int,
    monotone: bool,
    coverage: float,
) -> Validation:
    """Fit without each fold of whole groups, and grade that fold."""
    X, y = sample.X, sample.y
    scale, groups = OrdinalScale(classifier.order), np.asarray(groups_of(X))
    ranks, places = scale.ranks(y), np.arange(len(scale))
    # Row numbers for a table: no likeness of cases may take one out of its group.
    tests = make_folds(np.arange(len(y))[:, None], ranks, groups, n_folds, False).tests
    if not tests or any(np.ptp(ranks[~test]) == 0 for test in tests):
        raise ValueError(
            "Validation holds out whole groups, and those that remain must have two "
            f"grades between them. Add more: the table has {groups.max() + 1} with a "
            f"label, and the grades {np.unique(y).tolist()}."
        )
    parts, models, priors = [], [], np.empty((len(y), len(scale)))
    for test in tqdm(tests, "Validating", unit="fold", disable=not classifier.verbose):
        models.append(sample.teach(clone(classifier).set_params(verbose=False), ~test))
        part = answer(models[-1], X[test], monotone, coverage)
        parts.append(part.set_axis(np.flatnonzero(test)))
        priors[test] = np.bincount(ranks[~test], minlength=len(scale)) / (~test).sum()
    table = pd.concat(parts).sort_index().set_axis(sample.ids)
    table.insert(0, "true", as_grades(ranks, scale.grades))
    predicted = table["grade"].cat.codes.to_numpy()
    proba = table[probability_columns(scale.grades)].to_numpy()
    medians = OrdinalScale(places).decide(priors, places)
    scores = {
        "model": _score(ranks, predicted, proba, groups),
        "baseline": _score(ranks, medians, priors, groups),
    }
    folds = np.argmax(tests, axis=0)
    explanations = {
        row: models[folds[row]].explain(X[[row]])[0]
        for row in _examples(ranks, predicted)
    }
    return Validation(
        table, pd.concat(scores, axis=1), explanations, sample.left_out,
        int(groups.max()) + 1, len(tests), X["end"].values,
    )  # fmt: skip


def _score(
    true: np.ndarray, predicted: np.ndarray, proba: np.ndarray, groups: np.ndarray
) -> pd.DataFrame:
    table = pd.DataFrame(proba).add_prefix("p_")
    table = table.assign(true=true, predicted=predicted, group=groups)
    rows = []
    for scorer in map(get_scorer, _METRICS):
        assert isinstance(scorer, OrdinalScorer)
        rows.append(score_interval(table, proba.shape[1], scorer))
    return pd.DataFrame(rows, list(_METRICS), ["score", "low", "high"])


def _examples(true: np.ndarray, predicted: np.ndarray) -> list[int]:
    """Pick a row with the highest grade given, one with the lowest, and the worst."""
    errors = np.abs(true - predicted)
    kinds = predicted == predicted.max(), predicted == predicted.min()
    # The middle one of each kind, since the best would flatter the model.
    rows = [np.flatnonzero(kind)[kind.sum() // 2] for kind in kinds]
    return list(dict.fromkeys(map(int, [*rows, errors.argmax()])))

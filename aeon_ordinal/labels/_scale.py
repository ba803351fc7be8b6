"""Grades and their order."""

from collections.abc import Callable, Hashable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeon_ordinal._typing import Labels, Order

_COSTS: dict[str, Callable] = {
    "absolute": np.abs,
    "squared": np.square,
    "zero_one": lambda gap: gap != 0,
}


class OrdinalScale:
    """Grades from lowest to highest.

    Parameters
    ----------
    grades : sequence
        Each grade once, lowest first. A number matches its text, so the grade
        ``1`` also stands for the labels ``1.0`` and ``"1.0"``.

    Examples
    --------
    >>> OrdinalScale(["none", "mild", "severe"]).ranks(["severe", "none"])
    array([2, 0])
    >>> OrdinalScale.from_labels(["10", "9", "8"])
    OrdinalScale(['8', '9', '10'])
    """

    grades: np.ndarray
    is_guessed = False  # two words, of which either may be the higher

    def __init__(self, grades: Order) -> None:
        if isinstance(grades, OrdinalScale):
            grades = grades.grades
        if grades is None or np.ndim(grades) != 1 or len(grades) == 0:
            raise ValueError(
                f"order must list the grades from lowest to highest; got {grades!r}."
            )
        self.grades = np.array(list(grades))
        if pd.isna(list(grades)).any() or pd.Index(self.grades).has_duplicates:
            raise ValueError(
                f"order must name each grade once, with none missing; got {grades!r}."
            )

    @classmethod
    def from_labels(cls, y: ArrayLike, order: Order = None) -> Self:
        """Find the scale of the labels ``y``.

        It is ``order`` if given, else the categories of an ordered Categorical,
        else the labels by numeric value. Two words need no order, until a cost
        matrix asks which of them is the higher.
        """
        labels = _factorise(y)[1]
        order = declared_order(y) if order is None else order
        scale = cls(_natural_order(labels) if order is None else order)
        scale.ranks(labels)
        scale.is_guessed = order is None and are_two_words(labels)
        return scale

    @classmethod
    def _fitted(cls, grades: np.ndarray, is_guessed: bool) -> Self:
        """Rebuild the scale that a model keeps as plain state."""
        scale = cls.__new__(cls)  # the grades were checked in training
        scale.grades, scale.is_guessed = grades, is_guessed
        return scale

    def ranks(self, y: ArrayLike) -> np.ndarray:
        """Return the place of each label on the scale, from 0."""
        codes, labels = _factorise(y)
        grades = self.grades.tolist()
        exact = {grade: rank for rank, grade in enumerate(grades)}
        ranks = [exact.get(label) for label in labels]
        if None in ranks:
            by_value = {value_of(grade): rank for grade, rank in exact.items()}
            ranks = [exact.get(one, by_value.get(value_of(one))) for one in labels]
        if None in ranks:
            raise ValueError(_off_scale_message(labels, ranks, grades))
        return np.array(ranks, dtype=np.intp)[codes]

    def cost_matrix(self, cost: str | ArrayLike = "absolute") -> np.ndarray:
        """Return the cost of each decision, indexed ``[true, predicted]`` by rank."""
        size = len(self)
        if isinstance(cost, str):
            if cost not in _COSTS:
                raise ValueError(
                    f"cost must be one of {list(_COSTS)} or a matrix; got {cost!r}."
                )
            ranks = np.arange(size, dtype=float)
            return _COSTS[cost](ranks[:, None] - ranks).astype(float)
        matrix = np.asarray(cost, dtype=float)
        if matrix.shape != (size, size) or not np.isfinite(matrix).all():
            raise ValueError(
                f"A cost matrix must be finite and {size} x {size}, indexed [true, "
                f"predicted] in the order {self.grades.tolist()}; got {cost!r}."
            )
        if not np.array_equal(matrix, matrix[::-1, ::-1]):
            self._require_direction("This cost matrix")
        return matrix

    def _require_direction(self, subject: str) -> None:
        if self.is_guessed:
            raise ValueError(
                f"{subject} depends on which of {self.grades.tolist()} is the higher "
                "grade. Fit with them listed in order=, lowest first, or with y as an "
                "ordered pandas Categorical."
            )

    def decide(
        self, proba: ArrayLike, classes: ArrayLike, cost: str | ArrayLike = "absolute"
    ) -> np.ndarray:
        """Pick, for each row of ``proba``, the class with the least expected cost.

        The columns of ``proba`` follow ``classes``. Ties go to the lower grade.
        """
        ranks = self.ranks(classes)
        rising = np.argsort(ranks)
        costs = self.cost_matrix(cost)[np.ix_(ranks[rising], ranks[rising])]
        expected = np.asarray(proba)[:, rising] @ (costs / (np.abs(costs).max() or 1))
        # Rounding keeps an exact tie from being settled by the order of a sum.
        return np.asarray(classes)[rising][expected.round(12).argmin(axis=1)]

    def __len__(self) -> int:
        return len(self.grades)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, OrdinalScale)
            and self.grades.tolist() == other.grades.tolist()
        )

    def __repr__(self) -> str:
        return f"OrdinalScale({self.grades.tolist()})"


def declared_order(y: ArrayLike | Labels) -> pd.Index | None:
    """Return the categories of labels that are an ordered Categorical."""
    dtype = getattr(_column(y), "dtype", None)
    is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    return dtype.categories if is_ordered else None  # type: ignore[union-attr]


def _column(y: ArrayLike | Labels) -> ArrayLike | Labels:
    """Unwrap a table of one column, keeping a Categorical's order."""
    return y.squeeze(axis=1) if isinstance(y, pd.DataFrame) else y


def _factorise(y: ArrayLike) -> tuple[np.ndarray, list]:
    """Split labels into codes and distinct values, refusing missing ones."""
    # As objects, a NaN among words stays NaN and does not become the word "nan".
    values = np.asarray(_column(y), dtype=None if hasattr(y, "dtype") else object)
    if values.ndim != 1:
        raise ValueError(
            f"Pass one label for each case; got labels of shape {values.shape}."
        )
    codes, labels = pd.factorize(values)
    if (codes < 0).any():
        raise ValueError(
            f"The label of case {codes.argmin()} is missing (NaN or None). Drop that "
            "case or give it a grade. pandas reads the words 'None' and 'NA' as "
            "missing unless it is given keep_default_na=False."
        )
    return codes, labels.tolist()


def value_of(label: Hashable) -> Hashable:
    """Return the number that a label spells, else the label."""
    if isinstance(label, bytes):  # as HDF5 and ARFF readers give
        label = label.decode()
    if not isinstance(label, str):
        return label
    number = pd.to_numeric(label, errors="coerce")
    return float(number) if np.isfinite(number) else label


def are_two_words(labels: list) -> bool:
    return len(labels) == 2 and any(isinstance(value_of(one), str) for one in labels)


def _natural_order(labels: list) -> list:
    values = [value_of(label) for label in labels]
    if len(set(values)) < len(values):
        raise ValueError(
            f"The labels {labels[:12]} spell one number in two ways. Use one spelling."
        )
    if not any(isinstance(value, str) for value in values):
        return [label for _, label in sorted(zip(values, labels, strict=True))]
    if len(labels) > 2:
        raise ValueError(
            f"The labels {labels[:12]} have no numeric order. List them from lowest "
            "to highest, as in order=['none', 'mild', 'severe'], or pass y as an "
            "ordered pandas Categorical. Inside aeon's pipelines and ensembles, which "
            "drop a Categorical's order, only order= works."
        )
    return sorted(labels, key=str)


def _off_scale_message(labels: list, ranks: list, grades: list) -> str:
    unknown = [label for label, r in zip(labels, ranks, strict=True) if r is None]
    message = f"The labels {unknown[:12]} are not in the order {grades}. "
    if set(labels) <= set(range(len(grades))):
        return message + (
            "They look like the codes 0..K-1 that cross_val_predict(method="
            "'predict_proba') and VotingClassifier make by sorting labels "
            "alphabetically, which hides the order. There, pass "
            "y=OrdinalScale(order).ranks(y) with order=range(K), or call "
            "fit_predict_proba."
        )
    return message + "Add them to order, or correct their spelling."

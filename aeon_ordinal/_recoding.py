"""A guard against labels that have been recoded in alphabetical order.

``VotingClassifier`` and ``cross_val_predict`` replace ``y`` with the codes 0..K-1 of
its sorted labels. They pass ``X`` on as it is, so the loaders note the grades there.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from aeon_ordinal._layout import Layout, mark_grades
from aeon_ordinal._typing import Labels, Order, SeriesLike
from aeon_ordinal.labels._scale import declared_order, value_of


def note_grades[S: SeriesLike](X: S, y: Labels) -> S:
    """Note ``y``'s grades in ``X``, if their order is known and sorting hides it."""
    if (order := declared_order(y)) is not None:
        grades = order.tolist()
    else:
        grades = pd.unique(np.asarray(y)).tolist()
        if any(isinstance(value_of(grade), str) for grade in grades):
            return X
        grades = pd.Series(grades).sort_values(key=pd.to_numeric).tolist()
    in_order = pd.Index(grades).is_monotonic_increasing
    return mark_grades(X, None if in_order else list(map(str, grades)))


def check_codes(layout: Layout | Mapping, y: Labels, order: Order) -> None:
    """Refuse codes for series whose grades are noted, unless they have an order."""
    grades = layout.get("grades")
    if not grades or order is not None or declared_order(y) is not None:
        return
    codes = np.asarray(y)
    if codes.dtype.kind in "iu" and np.isin(codes, range(len(grades))).all():
        raise ValueError(
            f"X was read with the grades {grades}, but y holds codes. VotingClassifier "
            "and cross_val_predict(method='predict_proba') make such codes in "
            "alphabetical order, which is not that of the grades. Pass "
            f"y=OrdinalScale(grades).ranks(y), and order={list(range(len(grades)))} to "
            "say that the codes are ranks."
        )

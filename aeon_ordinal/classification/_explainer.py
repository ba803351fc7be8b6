"""From a head's credits to the explanations of cases."""

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np
import pandas as pd

from aeon_ordinal._typing import Collection
from aeon_ordinal.classification._attribution import Fields, Parts
from aeon_ordinal.classification._ledger import Ledger
from aeon_ordinal.classification._terms import Terms


class Evidence(TypedDict):
    """The fields of an explanation that do not depend on the decision."""

    series: np.ndarray
    _columns: Fields
    _credits: np.ndarray
    _ledger: Ledger
    _terms: Terms
    _statics: pd.DataFrame


class Explainer(NamedTuple):
    """What is needed to explain some cases."""

    parts: list[Parts]
    ledger: Ledger
    terms: list[Terms]
    cases: Collection  # as the model sees them
    series: Collection  # and as they are shown
    statics: pd.DataFrame

    def evidence(
        self, cases: np.ndarray, table: np.ndarray, credits: np.ndarray
    ) -> Iterator[Evidence]:
        """Yield that of each numbered case, from its rows of features and credits."""
        lengths = np.array([self.cases[case].shape[1] for case in cases])
        found = [parts.explain(table, credits, lengths) for parts in self.parts]
        fields = {name: np.hstack([f[name] for f in found]) for name in found[0]}
        for row, case in enumerate(cases):
            yield Evidence(
                series=self.series[case],
                _columns={name: rows[row] for name, rows in fields.items()},
                _credits=credits[row],
                _ledger=self.ledger,
                _terms=self.terms[case],
                _statics=self.statics.iloc[case : case + 1],
            )

"""From the columns that moved a score to real channels and kinds of evidence."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from aeon_ordinal.classification._attribution import Parts

REST = "(other)"


@dataclass(frozen=True, eq=False)
class Ledger:
    """How the credit of each column that a model reads is passed on.

    The sources of credit are the channels, then the static values, then the rest.
    """

    features: pd.DataFrame  # column of the table, owner, kind, and low and high
    sources: pd.Index
    shares: sparse.csr_array  # (source, feature); each feature's shares sum to 1

    @classmethod
    def of(
        cls, all_parts: list[Parts], importances: np.ndarray, channels: tuple[str, ...]
    ) -> Self:
        tables, weights, n_owners, n = [], [], 0, len(channels)
        for view, own, features, firsts, _ in all_parts:
            owners = np.searchsorted(firsts, np.arange(len(features)), "right") - 1
            tables.append(
                features.assign(
                    column=own.start + features.index, owner=n_owners + owners
                )
            )
            n_owners += len(firsts)
            joint = features[(features["channel"] < 0) & (features["static"] == "")]
            weights.append(
                np.broadcast_to(view.channel_weights(joint), (len(joint), n))
            )
        table = pd.concat(tables, ignore_index=True)
        codes, statics = pd.factorize(table["static"].replace("", None))
        first = np.where(codes < 0, table["channel"], n + codes)
        second = np.where(table["partner"] < 0, first, table["partner"])
        direct, joint = np.flatnonzero(first >= 0), np.flatnonzero(first < 0)
        shape = n + len(statics) + 1, len(table)
        halves = np.r_[first[direct], second[direct]], np.tile(direct, 2)
        shares = sparse.csr_array((np.full(2 * len(direct), 0.5), halves), shape)
        # A channel that tells the model nothing alone adds only noise to a sum.
        alone = (shares @ importances[table["column"]])[:n]
        mixed = np.abs(np.vstack(weights)) * (alone + 1e-12)
        mixed = np.c_[mixed, np.zeros((len(joint), len(statics))), ~mixed.any(axis=1)]
        passed = sparse.coo_array(mixed / mixed.sum(axis=1, keepdims=True))
        shares += sparse.csr_array(
            (passed.data, (passed.col, joint[passed.row])), shape
        )
        return cls(
            table[["column", "owner", "kind", "low", "high"]],
            pd.Index([*channels, *statics, REST], name="channel"),
            shares,
        )

    def by_source(self, credits: np.ndarray) -> pd.Series:
        """Sum a value for each column of the table. An empty rest is left out."""
        sums = pd.Series(self.shares @ credits[self.features["column"]], self.sources)
        return sums if sums.iloc[-1] else sums.iloc[:-1]

    def by_kind(self, credits: np.ndarray) -> pd.Series:
        sums = pd.Series(credits[self.features["column"]])
        return sums.groupby(self.features["kind"]).sum()

    def of_source(self, source: int, credits: np.ndarray) -> pd.DataFrame:
        """Return the features that pass credit to a source, and how much."""
        row = self.shares[[source]]
        own = self.features.iloc[row.indices]
        return own.assign(credit=row.data * credits[own["column"]])

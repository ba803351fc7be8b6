"""What the fuzzy-rough selectors of features and of channels share."""

import warnings
from collections.abc import Hashable
from numbers import Real
from typing import Self, TypedDict

import numpy as np
import pandas as pd
from aeon.transformations.collection import BaseCollectionTransformer
from sklearn.utils import check_scalar

from aeon_ordinal._frames import check_case_order
from aeon_ordinal._fuzzy_rough.reduct import STEP_FIELDS, Reduct, Settings
from aeon_ordinal._fuzzy_rough.screen import CodedLabels
from aeon_ordinal._params import check_choice, check_count, workers_of
from aeon_ordinal._protocols import FollowsScikitLearn
from aeon_ordinal._sourced import check_source_order
from aeon_ordinal._typing import Collection, Hierarchy, Labels, Tags
from aeon_ordinal.labels import LabelTree
from aeon_ordinal.labels._scale import _factorise
from aeon_ordinal.labels._targets import check_flat_classes, check_label_count

_MOST_NODES = 20_000  # which classes are negatives of which takes a byte for each pair


class _State(TypedDict):
    classes: list[Hashable]
    reduct: dict  # by name, the fields of _core
    dependency: float
    target: float
    n_cases: int


class BaseFuzzyRough(FollowsScikitLearn, BaseCollectionTransformer):
    """Keeps a reduct of whatever ``_describe`` calls the features."""

    _tags: Tags = {"capability:multithreading": True, "requires_y": True}
    _core = Reduct

    strategy: str
    hierarchy: Hierarchy
    sigma: float | str
    epsilon: float
    max_features: int | str | None
    is_fitted: bool
    _state: _State

    def partial_fit(self, X: Collection, y: Labels, prune: bool = True) -> Self:
        """Take in more cases, and select more if the selection no longer suffices.

        The selector keeps every case and label that it is given this way, and they are
        saved with it. ``fit`` keeps none, so this cannot follow it. If this raises an
        error or is interrupted, the selector is as it was.

        Parameters
        ----------
        X, y : as for ``fit``
            One case or more. Their classes may be new.
        prune : bool, default=True
            Whether to drop what is no longer needed. If not, call ``prune`` at the end.
        """
        if not self.is_fitted:
            self.reset()
        elif not len(self._reduct().cases):
            raise ValueError(
                "partial_fit needs the earlier cases, and fit keeps none. Give every "
                "batch, the first too, to partial_fit of a new selector."
            )
        check_case_order(X, y)
        X = self._preprocess_collection(X, store_metadata=not self.is_fitted)
        self._check_shape(X)
        self._learn(X, y, prune)
        return self

    def prune(self) -> Self:
        """Drop whatever the dependency does not need, the earliest selected first."""
        reduct = self._reduct()
        if len(reduct.cases):  # fit has none, and has pruned already
            reduct.prune(self._settings())
            self._keep(self._state["classes"], reduct)
        return self

    @property
    def selected_(self) -> np.ndarray:
        return np.array(self._reduct().selected)

    @property
    def gains_(self) -> np.ndarray:
        last = self.steps_.drop_duplicates("feature", keep="last").set_index("feature")
        return last["gain"][self.selected_].to_numpy()

    @property
    def steps_(self) -> pd.DataFrame:
        return pd.DataFrame(self._reduct().steps, columns=list(STEP_FIELDS))

    @property
    def dependency_(self) -> float:
        return self._fitted_state()["dependency"]

    @property
    def full_dependency_(self) -> float:
        return self._fitted_state()["target"]

    @property
    def sigma_(self) -> float:
        return self._reduct().sigma

    @property
    def n_cases_seen_(self) -> int:
        return self._fitted_state()["n_cases"]

    def _describe(self, X: Collection) -> np.ndarray:
        """The cases as a float64 array of shape (cases, width, features)."""
        raise NotImplementedError

    def _check_y(self, y: Labels, n_cases: int) -> None:
        """Leave labels to ``_learn``: aeon refuses lists, and transform ignores y."""

    def _fit(self, X: Collection, y: Labels) -> None:
        self._learn(X, y, prune=True)
        reduct = self._reduct()
        self._state["reduct"] = reduct.without_cases().state
        if np.isinf(reduct.on_all).all():
            warnings.warn(
                f"Under strategy={self.strategy!r} no class in y has another to be "
                "told from, so the selection is arbitrary.",
                stacklevel=4,
            )

    def _learn(self, X: Collection, y: Labels | None, prune: bool) -> None:
        check_source_order(X, y)
        settings, table = self._settings(), self._describe(X)
        if y is None:
            raise ValueError("Selection needs labels, but y is None.")
        codes, labels = _factorise(y)
        check_label_count(len(codes), len(table))
        earlier = self._state["classes"] if self.is_fitted else []
        classes = list(dict.fromkeys(earlier + labels))
        numbers = {label: number for number, label in enumerate(classes)}
        codes = np.array([numbers[label] for label in labels], np.int64)[codes]
        reduct = self._reduct() if self.is_fitted else self._core()
        if self.hierarchy is None:
            check_flat_classes(classes, len(reduct.codes) + len(codes))
        reduct.absorb(
            table, CodedLabels(codes, self._negatives(classes)), settings, prune
        )
        if reduct.target <= settings.epsilon and table.shape[2] > 1:
            warnings.warn(
                f"All the features together have a dependency of {reduct.target:z.2g}, "
                "which is within epsilon of none, so the selection means nothing. "
                "Either sigma is too wide, or nearly every case has a twin in another "
                "class: for such data, use a test of relevance, such as SelectKBest.",
                stacklevel=3,
            )
        self._keep(classes, reduct)

    def _keep(self, classes: list[Hashable], reduct: Reduct) -> None:
        self._state = {
            "classes": classes,
            "reduct": reduct.state,
            "dependency": reduct.dependency,
            "target": reduct.target,
            "n_cases": len(reduct.codes),
        }
        self.is_fitted = True

    def _negatives(self, classes: list[Hashable]) -> np.ndarray:
        """A matrix that is true at ``[a, b]`` if class b is a negative of class a."""
        check_choice(self.strategy, "strategy", ("inclusive", "sibling", "exclusive"))
        labels = np.fromiter(classes, object)
        tree = LabelTree.from_labels(labels, self.hierarchy)
        if len(tree) > _MOST_NODES:
            raise ValueError(
                f"There are {len(tree):,} classes, and the limit is {_MOST_NODES:,}."
            )
        nodes = tree.index(labels)
        if self.strategy == "inclusive":
            return np.ascontiguousarray(~tree.is_ancestor[np.ix_(nodes, nodes)])
        others, parents = nodes[:, None] != nodes, tree.parents[nodes]
        if self.strategy == "sibling":
            others &= parents[:, None] == parents
        return others

    def _settings(self) -> Settings:
        sigma = None
        if not (isinstance(self.sigma, str) and self.sigma == "auto"):
            if not (isinstance(self.sigma, Real) and 1e-9 <= float(self.sigma) <= 1e9):
                raise ValueError(
                    "sigma must be 'auto' or a number from 1e-9 to 1e9; got "
                    f"{self.sigma!r}."
                )
            sigma = float(self.sigma)
        if not 0 <= check_scalar(self.epsilon, "epsilon", Real) < 1:
            raise ValueError(f"epsilon must be from 0 to below 1; got {self.epsilon}.")
        most = np.iinfo(np.int64).max
        return self._limit(Settings(sigma, float(self.epsilon), most, workers_of(self)))

    def _limit(self, settings: Settings) -> Settings:
        """Apply ``max_features``."""
        if self.max_features is None:
            return settings
        most = check_count(self.max_features, "max_features")
        return settings._replace(max_features=most)

    def _reduct(self) -> Reduct:
        return self._core(**self._fitted_state()["reduct"])

    def _fitted_state(self) -> _State:
        self._check_is_fitted()
        return self._state

"""State saved in format 1, converted into today's objects.

The numbers and names here are those that format 1 took for granted. They describe old
files, so they never change. An unfitted estimator, and an sktime object of the same
name, come with their parameters alone.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from aeon_ordinal._hierarchy.parents import number_classes
from aeon_ordinal.classification._table_columns import TableColumns
from aeon_ordinal.classification._usual import without_ranges
from aeon_ordinal.classification._views import FAMILIES
from aeon_ordinal.learners import Calibration, Forest, Ridge, Scaling, Stack
from aeon_ordinal.learners._blocks import Learner
from aeon_ordinal.tabular import OrdinalStackingClassifier
from aeon_ordinal.transformations import BaseFeatures, ShapeletFeatures, SpanFeatures

type State = dict[str, Any]  # whatever the file holds

_MEASURES = [
    "distance",
    "position",
    "level of the match",
    "spread of the match",
    "share of matching windows",
]


def upgrade(cls: type, state: State) -> State:
    """Convert the state of an estimator of this class, or of a user's subclass."""
    for parent in cls.mro():
        if (
            parent.__module__.startswith("aeon_ordinal.")
            and parent.__name__ in UPGRADES
        ):
            return UPGRADES[parent.__name__](state)
    return state


def _ordinal_classifier(state: State) -> State:
    state["max_cases"] = 20_000
    if "_views" not in state:
        return state
    old = state.pop("_views")
    views, scalings = zip(*(_view(view, state) for view in old), strict=True)
    widths = [int(view["width"]) for view in old]
    firsts = np.cumsum(widths) - widths
    scaling = Scaling.join(
        [
            replace(s, columns=s.columns + at)
            for s, at in zip(scalings, firsts, strict=True)
        ]
    )
    state |= {"views_": list(views), "_widths": widths, "_is_guessed": False}
    state |= _unlearned(state) | {"_filter": None, "_conformity": None}
    if "estimator_" in state:
        return state | {"_scaling": scaling}
    usual = without_ranges(state["metadata_"]["n_timepoints"] or 64)
    return state | {"head_": _head(state, scaling), "_usual": usual}


def _unlearned(state: State) -> State:
    """What format 1 did not learn. With no imputer, the priors are never read."""
    priors = np.full(state["n_classes_"], 1 / state["n_classes_"])
    unknown = dict.fromkeys(["_envelope", "_imputer", "_thinning"])
    return unknown | {"_sharpness": 1.0, "_priors": priors}


def _head(state: State, scaling: Scaling) -> OrdinalStackingClassifier:
    head = OrdinalStackingClassifier(list(range(state["n_classes_"])))
    head.order_ = head.classes_ = np.arange(state["n_classes_"])
    head._is_guessed = False
    head.n_features_in_ = sum(state["_widths"])
    learners: list[Learner] = []
    moves, first = [], 0
    weights = state.pop("shares_")
    for pair, own in zip(state.pop("_pairs"), weights, strict=True):
        columns = first + np.arange(len(pair["means"]))
        ridge = Ridge(first, pair["coef"], pair["intercept"], pair["means"])
        learners += [ridge, _forest(pair["trees"]).moved(columns)]
        moves.append(own @ pair["sway"])
        first += len(columns)
    summed = np.bincount(scaling.columns, np.concatenate(moves), head.n_features_in_)
    head.feature_importances_ = summed / (summed.sum() or 1)
    sources = np.arange(len(learners)) // 2
    head.stack_ = Stack(
        scaling,
        learners,
        weights.ravel(),
        sources,
        head.n_features_in_,
        state["n_classes_"] - 1,
    )
    head._calibration = _calibration(state.pop("_calibration"))
    return head


def _forest(trees: State) -> Forest:
    values = csr_array(trees.pop("values"))
    offsets, targets = values.indptr.astype(np.uint32), values.indices.astype(np.uint32)
    entries = {"offsets": offsets, "targets": targets, "fractions": values.data}
    return Forest(**trees, **entries, n_targets=values.shape[1])


def _ordinal_ridge(state: State) -> State:
    if "_calibration" in state:
        state["_calibration"] = _calibration(state["_calibration"])
    return _table_classifier(state)


def _table_classifier(state: State) -> State:
    if "order_" in state:
        bounds = np.full((2, state["n_features_in_"]), [[-np.inf], [np.inf]])
        state |= {"bounds_": bounds, "_is_guessed": False}
    return state | {"cv": None}


def _calibration(old: np.ndarray) -> Calibration:
    """Put the three slopes in today's order, and give the fourth term none."""
    return Calibration(old[:-3], np.r_[old[-1], old[-3:-1], 0.0])


def _hierarchical_classifier(state: State) -> State:
    state |= {"class_weight": None, "order": None, "views": None, "max_cases": 20_000}
    state["features"] = tuple(FAMILIES)
    if "_forks" not in state:
        return state
    steps = []
    if "_view" in state:
        view = state.pop("_view")
        features, scaling = _view(view, state)
        state["_width"] = view["width"]
        steps.append(scaling)
    elif (features := state.pop("transformer_", None)) is None:
        n_channels, state["_width"] = (
            state["metadata_"]["n_channels"],
            state["n_features_in_"],
        )
        features = TableColumns().fit(
            np.zeros((1, n_channels, state["_width"] // n_channels))
        )
    state |= {"views_": [features], "_widths": [state.pop("_width")], "_graded": []}
    if "selector_" in state:
        steps.append(state["selector_"])
    if (old := state.pop("_scaling", None)) and len(old["gain"]):
        columns = np.arange(len(old["gain"]))
        steps.append(Scaling(columns, old["centre"], old["gain"], 0.0, 1e3))
    parents = state["_forks"]
    forks = [{k: v for k, v in parent.items() if k != "model"} for parent in parents]
    state |= {"_forks": forks, "_codes": number_classes(parents)}
    for parent in parents:
        if isinstance(model := parent["model"], dict):
            parent["model"] = _logistic(**model)
    return state | _unlearned(state) | {"_steps": steps, "_parents": parents}


def _logistic(coef: np.ndarray, intercept: np.ndarray) -> LogisticRegression:
    """Return the model whose probabilities are the softmax of these linear scores."""
    model = LogisticRegression()
    model.classes_, model.n_features_in_ = np.arange(len(coef)), coef.shape[1]
    model.coef_, model.intercept_ = coef.astype(float), intercept.astype(float)
    if len(coef) == 2:  # scikit-learn then holds only the log odds
        model.coef_ = np.diff(model.coef_, axis=0)
        model.intercept_ = np.diff(model.intercept_)
    return model


def _view(view: State, owner: State) -> tuple[BaseFeatures, Scaling]:
    """Return a view's transformer, and the scaling of the columns that were read."""
    columns, plan = view["columns"], view["plan"]
    if view["family"] == "transformer":
        features = plan
    else:
        if view["family"] == "spans":
            features, places = _spans(plan, view["units"].shape[1])
            columns = places[columns]
        else:
            features = ShapeletFeatures(view["family"])
            features._banks = list(map(_bank, plan))
            features.stride_, width = 1, int(view["width"])
            features._echoes = {
                "kinds": np.full(width, ""),
                "places": np.full((width, 2), np.nan),
            }
            if "order_" in owner:
                features.order_ = np.arange(owner["n_classes_"])
        features.units_, features.is_fitted = view["units"], True
        features.metadata_, features.fit_time_millis_ = dict(owner["metadata_"]), 0
    centre, gain = view["centre"].astype(float), view["gain"].astype(float) / 2
    return features, Scaling(columns, centre, gain, 1.0, 1.0)


def _bank(bank: State) -> Any:
    if bank["normalise"]:
        return bank | {"kind": "normalised", "measures": list(_MEASURES)}
    kind = "slope" if bank["signal"][0] else "raw"
    return bank | {"kind": kind, "measures": _MEASURES[:2] + _MEASURES[4:]}


def _spans(plan: State, n_channels: int) -> tuple[SpanFeatures, np.ndarray]:
    """Return the transformer, and the place in its output of each old column."""
    features, grid = SpanFeatures(), int(plan["grid"])
    features.grid_, features.signals_ = grid, plan["signals"][:, :2]
    features.spans_, places = [], [0]
    for depth in plan["signals"][:, 2]:
        spans = []
        for parts in 2 ** np.arange(min(depth, max(1, grid.bit_length() - 1))):
            size = -(-grid // parts)
            starts = np.linspace(0, grid - size, 2 * parts - 1).round().astype(int)
            n_quantiles = min(9, 1 + size // 4 * 2) if size >= 4 else 0
            level = [
                (c, s, size, n_quantiles) for c in range(n_channels) for s in starts
            ]
            # All the means came first, then the spreads, the trends and the quantiles.
            width = 3 + n_quantiles if n_quantiles else 1
            new = len(places) + np.arange(len(level) * width).reshape(-1, width)
            places += [*new[:, :3].T.ravel(), *new[:, 3:].ravel()]
            spans += level
        features.spans_.append(np.array(spans))
    return features, np.array(places)


def _trep(state: State) -> State:
    if "_weights" in state:
        state |= {"_n_windows": min(20, state["_longest"]), "_farthest": 1e6}
    added = {"max_bridge": None, "learning_rate": 1e-3, "time_dims": 64}
    return state | added | {"flat_spread": None, "mask_runs": False}


def _anomaly_detector(state: State) -> State:
    """It read forwards, and gave no weight to novelty and no allowance for gaps."""
    if "encoder_" in state:
        width = len(state["_coef"])
        reference = {
            "coef": state.pop("_coef"),
            "intercept": state.pop("_intercept"),
            "neighbours": np.zeros((1, width), np.float32),
            "spreads": np.ones(width),
            "exclusion": 0,
            "weights": np.array([1.0, 0.0]),
        }
        n_windows = state["context_"].bit_length() + 1
        state |= {"_references": [reference], "_allowances": [np.zeros(5 * n_windows)]}
        state |= {"_least_usual": 1e-8, "_dip_widths": [1], "_holds_levels": True}
    return state | {"causal": True}


def _forecaster(state: State) -> State:
    if "encoder_" in state:
        state["_coef"] = state["_coef"][None]
        state["_intercept"] = np.reshape(state["_intercept"], (1, -1))
    return state | {"target": 0}


def _selector(state: State) -> State:
    """Undo the scaling of the cases, which ``fit`` kept as ``partial_fit`` did."""
    if "_state" not in state:
        return state
    old = state["_state"]["reduct"]
    unit = np.where(old["span"] > 0, old["span"], 1)
    if "weights" in old:
        unit = unit * len(unit) ** 0.5 / old["weights"]
        state["_n_lags"] = 5
    old["cases"] = old.pop("table") * unit + old["origin"]
    for name, field in ("dependency", "on_selected"), ("target", "on_all"):
        regions = -np.expm1(old[field] * -(1 / (2 * old["sigma"] ** 2)))
        state["_state"][name] = float(regions.mean())
    state["_state"]["n_cases"] = len(old["codes"])
    return state


def _shapelet_tree(state: State) -> State:
    if "_shares" in state:
        state["_proba"] = state.pop("_shares")
        state["_nodes"], state["_is_guessed"] = state.pop("tree_"), False
        del state["_nodes"]["prediction"]
        lags = np.zeros_like(state["_records"]["length"])
        state["_records"] |= {"kind": np.full(len(lags), "normalised"), "lag": lags}
    return state | {"class_weight": None, "kinds": None}


UPGRADES: dict[str, Callable[[State], State]] = {
    "FuzzyRoughChannelSelector": _selector,
    "FuzzyRoughSelector": _selector,
    "HierarchicalClassifier": _hierarchical_classifier,
    "OrdinalRidgeClassifier": _ordinal_ridge,
    "OrdinalShapeletClassifier": _ordinal_classifier,
    "ShapeletTreeClassifier": _shapelet_tree,
    "TRepAnomalyDetector": _anomaly_detector,
    "TRepForecaster": _forecaster,
    "TRepTransformer": _trep,
    "TunedSVM": _table_classifier,
}

"""Conversions of the state of estimators that were saved in format 1.

The numbers here are those of that format, whatever today's defaults are. An unfitted
estimator, and an sktime adapter of the same name, come with their parameters alone.
"""

from collections.abc import Callable


def _trep(state: dict) -> dict:
    if "_weights" in state:
        state |= {"_n_windows": min(20, state["_longest"]), "_farthest": 1e6}
    return state | {"flat_spread": None}


def _anomaly_detector(state: dict) -> dict:
    return state | {"_least_usual": 1e-8} if "encoder_" in state else state


def _channel_selector(state: dict) -> dict:
    return state | {"_n_lags": 5} if "_state" in state else state


def _shapelet_tree(state: dict) -> dict:
    if "_shares" in state:
        state["_proba"] = state.pop("_shares")
    return state


UPGRADES: dict[str, Callable[[dict], dict]] = {
    "FuzzyRoughChannelSelector": _channel_selector,
    "ShapeletTreeClassifier": _shapelet_tree,
    "TRepAnomalyDetector": _anomaly_detector,
    "TRepTransformer": _trep,
}

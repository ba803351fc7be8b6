"""Checks of estimators' parameters, and what they stand for."""

from collections.abc import Collection
from numbers import Integral

from aeon.utils.validation import check_n_jobs
from sklearn import get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import has_fit_parameter

from aeon_ordinal._typing import Seed
from aeon_ordinal._workers import Workers


def check_count(
    value: object, name: str, least: int = 1, most: int | None = None
) -> int:
    return int(check_scalar(value, name, Integral, min_val=least, max_val=most))


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}; got {value!r}.")


def check_classifier(estimator: object) -> None:
    is_instance = hasattr(estimator, "fit") and not isinstance(estimator, type)
    if not (is_instance and is_classifier(estimator)):
        raise TypeError(
            f"estimator must be a scikit-learn classifier; got {estimator!r}."
        )


def draw_seed(random_state: Seed) -> int:
    return int(check_random_state(random_state).randint(2**31 - 1))


def clone_seeded[E: BaseEstimator](estimator: E, seed: int | None) -> E:
    """Copy an estimator. Given a seed, draw one from it for each random part."""
    copy = clone(estimator)
    if seed is not None:
        rng = check_random_state(seed)
        names = sorted(params_named(copy, "random_state"))
        copy.set_params(**{name: draw_seed(rng) for name in names})
    return copy


def params_named(estimator: BaseEstimator, name: str) -> dict[str, object]:
    """The parameters of this name, in an estimator or in any part of it."""
    params = estimator.get_params()
    return {key: params[key] for key in params if key.split("__")[-1] == name}


def fit_params(estimator: BaseEstimator, **given: object) -> dict[str, object]:
    """Keep the values that ``fit`` takes. A pipeline's go to its last step."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        if get_config()["enable_metadata_routing"]:  # then a step must ask for them
            return {}
        return {
            f"{step}__{name}": value
            for name, value in fit_params(last, **given).items()
        }
    return {
        name: value
        for name, value in given.items()
        if value is not None and has_fit_parameter(estimator, name)
    }


def workers_of(estimator: BaseEstimator) -> Workers:
    """The threads and the progress that an estimator's parameters ask for."""
    verbose = getattr(estimator, "verbose", False)
    return Workers(check_n_jobs(estimator.n_jobs), bool(verbose))

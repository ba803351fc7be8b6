"""From scores for "above grade k" to probabilities that can be trusted.

The model is logistic between neighbouring grades. The log odds of grade k + 1 against
grade k are an offset, plus shared slopes on three things: score k, the mean of all the
scores, and the change in the mass that the scores give those two grades. Every
probability is therefore positive, however the scores cross or overshoot.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

_PENALTY = 0.1


def fit_calibration(
    scores: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return an offset for each grade, then the three slopes, from held-out scores."""
    terms = _terms(scores)
    mass = np.bincount(ranks, weights, terms.shape[1])
    middle = np.average(terms, axis=0, weights=weights)
    # With cases along the last axis, sums over the grades run on whole vectors.
    terms = np.ascontiguousarray((terms - middle).T)
    observed = np.append(mass, terms[:, ranks, np.arange(len(ranks))] @ weights)
    by_slope = terms.reshape(3, -1)

    def loss(model: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (model[-3:] @ by_slope).reshape(len(mass), -1)
        logits += (np.log(mass) + model[:-3])[:, None]
        highest = logits.max(axis=0)
        odds = np.exp(logits - highest)
        totals = odds.sum(axis=0)
        odds *= weights / totals
        fit = (
            weights @ (highest + np.log(totals))
            - observed @ model
            - mass @ np.log(mass)
        )
        gradient = np.append(odds.sum(axis=1), by_slope @ odds.ravel()) - observed
        return fit + _PENALTY * model @ model / 2, gradient + _PENALTY * model

    # Leaving a case out tilts its scores away from its own grade. Where the features
    # say nothing, a negative slope would learn that tilt; at 0 the priors remain.
    bounds = [(None, None)] * len(mass) + [(0, None)] * 3
    options = {"ftol": 1e-13, "gtol": 1e-7}
    model = minimize(
        loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options=options
    ).x
    model[:-3] += np.log(mass) - middle @ model[-3:]
    return model


def probabilities(scores: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Return the probability of each grade, lowest first."""
    return softmax(model[:-3] + (_terms(scores) * model[-3:]).sum(axis=2), axis=1)


def _terms(scores: np.ndarray) -> np.ndarray:
    """Return what each slope multiplies, for each case and grade."""
    padded = np.pad(scores, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
    running = np.cumsum(padded[:, :-1], axis=1)
    overall = scores.mean(axis=1, keepdims=True) * np.arange(running.shape[1])
    return np.stack([running, overall, -np.diff(padded)], axis=2)

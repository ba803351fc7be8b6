"""From out-of-fold scores to probabilities that can be trusted.

A class's log odds are an offset of its own, plus slopes that all classes share on a
few terms made from the scores. A class that is easier to tell than the others may have
a steeper slope on the first term. Every probability is positive, however the scores
cross or overshoot.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax, softmax

from aeon_ordinal.learners._folds import Folds

_PENALTY, _OWN_PENALTY = 0.1, 0.3  # the second is on a class's own slope
_CHANCE = 4.0  # the likelihood-ratio statistic that chance alone may reach
_CHANCE_EACH = 0.5  # or, with many classes, this for each one's own slope
_TRUST = 8.0  # the least slope on the first term, times the number of units


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic model of the classes, on (case, class, term) terms."""

    offsets: np.ndarray
    slopes: np.ndarray  # by term, or by class and term
    blur: float = 0.0  # the fraction of each grade's probability that is spread nearby

    def logits(self, terms: np.ndarray) -> np.ndarray:
        return self.offsets + (terms * self.slopes).sum(axis=2)

    def probabilities(self, terms: np.ndarray) -> np.ndarray:
        """Return the (case, class) probabilities."""
        proba = softmax(self.logits(terms), axis=1)
        if not self.blur:
            return proba
        grades = np.arange(len(self.offsets))
        nearby = softmax(-np.abs(grades[:, None] - grades), axis=1)
        return proba + self.blur * (np.einsum("cg,gh->ch", proba, nearby) - proba)


def calibrate(
    terms: np.ndarray,
    untuned: np.ndarray | None,
    codes: np.ndarray,
    weights: np.ndarray,
    folds: Folds,
    usual_slopes: np.ndarray | float = 0.0,
    counted: np.ndarray | float = 1.0,
) -> Calibration:
    """Fit a calibration to out-of-fold terms, and temper it.

    Scores that were tuned on the same folds could pass a test against chance on noise.
    For those, give the terms of ``untuned`` ones to take the test in their place.
    """
    fitted = tested = fit_logistic(terms, codes, weights, usual_slopes, counted, True)
    if untuned is not None:
        terms = untuned
        tested = fit_logistic(terms, codes, weights, usual_slopes, counted, True)
    return temper(fitted, tested.logits(terms), codes, weights, folds)


def calibrate_grades(
    scores: np.ndarray,
    ranks: np.ndarray,
    weights: np.ndarray,
    folds: Folds,
    untuned: np.ndarray | None = None,
) -> Calibration:
    """Calibrate out-of-fold scores for "above grade k"."""
    tested = None if untuned is None else ordinal_terms(untuned)
    calibration = calibrate(ordinal_terms(scores), tested, ranks, weights, folds)
    if not folds.grouped:
        return calibration
    # By the rule of succession, this often the next group is unlike all those seen.
    return replace(calibration, blur=1 / (len(np.unique(folds.units)) + 2))


def ordinal_terms(scores: np.ndarray) -> np.ndarray:
    """Make (case, grade, term) terms from the scores for "above grade k".

    The first is the mass that the scores give a grade. With the next two, the log odds
    of grade k + 1 against grade k follow score k and the mean of all the scores. The
    last is a grade's nearness to the scores' sum, which keeps far grades possible.
    """
    padded = np.pad(scores, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
    running = np.cumsum(padded[:, :-1], axis=1)
    grades, total = np.arange(running.shape[1]), scores.sum(axis=1, keepdims=True)
    overall = total / scores.shape[1] * grades
    return np.stack([-np.diff(padded), running, overall, -np.abs(total - grades)], 2)


def fit_logistic(
    terms: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    usual_slopes: np.ndarray | float = 0.0,
    counted: np.ndarray | float = 1.0,
    by_class: bool = False,
) -> Calibration:
    """Fit a calibration to (case, class, term) terms by penalised likelihood.

    The penalty draws it towards the class priors and ``usual_slopes``. A case whose
    ``counted`` is 0 adds to the priors alone. ``by_class`` allows the steeper slopes.
    """
    _, n_classes, n_terms = terms.shape
    log_priors = np.log(np.bincount(codes, weights, n_classes))
    middle = np.average(terms, axis=0, weights=weights)
    weights = weights * counted
    # With cases along the last axis, sums over the classes run on whole vectors.
    terms = np.ascontiguousarray((terms - middle).T)
    mass = np.bincount(codes, weights, n_classes)
    own_terms = terms[:, codes, np.arange(len(codes))] * weights
    observed = np.r_[
        mass, np.bincount(codes, own_terms[0], n_classes), own_terms.sum(1)
    ]
    by_slope = terms.reshape(n_terms, -1)
    # The parameters are the offsets, the classes' own slopes and the shared slopes.
    sizes = [n_classes, n_classes, n_terms]
    usual = np.r_[np.zeros(2 * n_classes), np.zeros(n_terms) + usual_slopes]
    penalties = np.repeat([_PENALTY, _OWN_PENALTY, _PENALTY], sizes)

    def loss(model: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (model[-n_terms:] @ by_slope).reshape(n_classes, -1)
        logits += model[n_classes:-n_terms, None] * terms[0]
        logits += (log_priors + model[:n_classes])[:, None]
        highest = logits.max(axis=0)
        odds = np.exp(np.subtract(logits, highest, out=logits), out=logits)
        totals = odds.sum(axis=0)
        odds *= weights / totals
        fit = (
            weights @ (highest + np.log(totals)) - observed @ model - mass @ log_priors
        )
        expected = odds.sum(axis=1), np.vecdot(odds, terms[0]), by_slope @ odds.ravel()
        pull = penalties * (model - usual)
        gradient = np.concatenate(expected) - observed + pull
        return fit + pull @ (model - usual) / 2, gradient

    # Holding a case out tilts its scores away from its own class. Where the features
    # say nothing, a negative slope would learn that tilt; at 0 the priors remain.
    steepest = np.inf if by_class else 0
    bounds = Bounds(
        np.repeat([-np.inf, 0, 0], sizes), np.repeat([np.inf, steepest, np.inf], sizes)
    )
    # Scaling each parameter by its curvature lets the search end in fewer steps.
    spreads = np.einsum("tkc,tkc->tk", terms, terms) / len(codes) * mass
    scales = (np.r_[mass, spreads[0], spreads.sum(axis=1)] / 8 + penalties) ** -0.5

    def scaled(steps: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(steps * scales)
        return value, gradient * scales

    # With many cases, the last digits of the loss are far below its sampling error.
    options = {"ftol": 1e-12 if terms.size < 2**15 else 1e-6, "gtol": 1e-5}
    steps = minimize(scaled, usual / scales, jac=True, bounds=bounds, options=options).x
    offsets, own, slopes = np.split(steps * scales, [n_classes, 2 * n_classes])
    if by_class:
        slopes = slopes + np.outer(own, np.eye(n_terms)[0])
    return Calibration(offsets + log_priors - (middle * slopes).sum(axis=1), slopes)


def temper(
    fitted: Calibration,
    logits: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    folds: Folds,
) -> Calibration:
    """Draw a fit back to the priors, if chance could explain the out-of-fold logits.

    The first term must be the mass that the scores give a class.
    """
    log_priors = np.log(np.bincount(codes, weights))
    tested = folds.honest if len(set(codes[folds.honest])) > 1 else slice(None)
    classes, own = np.unique(codes[tested], return_inverse=True)
    kept = _credibility(
        logits[tested][:, classes], log_priors[classes], own, weights[tested],
        folds.units[tested],
    )  # fmt: skip
    offsets = log_priors + kept * (fitted.offsets - log_priors)
    slopes = kept * fitted.slopes
    # A few units cannot show that the scores are worthless.
    lacking = np.maximum(0, _TRUST / len(np.unique(folds.units)) - slopes[..., 0])
    slopes[..., 0] += lacking
    return Calibration(offsets - lacking * softmax(log_priors), slopes)


def _credibility(
    logits: np.ndarray,
    log_priors: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
) -> float:
    """Return from 0, if the gain over the priors is within chance, up to 1."""
    log_proba = log_softmax(logits, axis=1)
    gains = log_proba - log_softmax(log_priors)
    own = gains[np.arange(len(codes)), codes]
    surprises = weights * (own - (np.exp(log_proba) * gains).sum(axis=1))
    # Cases of a unit err together, so they count for less than as many apart.
    together = (np.bincount(units, surprises) ** 2).sum()
    chance = max(_CHANCE, _CHANCE_EACH * len(log_priors))
    chance *= max(1, together / (surprises @ surprises or 1))
    return 1 - (chance / max(chance, 2 * weights @ own)) ** 2

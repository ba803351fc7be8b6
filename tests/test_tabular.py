import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import cross_val_predict

from aeon_ordinal.tabular import OrdinalRidgeClassifier, make_svm

WORDS = np.array(["none", "mild", "moderate", "severe"])


def graded_table(n, width=5, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width))
    return X, np.digitize(X[:, 0] - X[:, 1] + noise * rng.normal(size=n), [-1, 0, 1.5])


def test_probabilities_are_calibrated():
    model = OrdinalRidgeClassifier().fit(*graded_table(3000, noise=1))
    X, y = graded_table(20_000, noise=1, seed=1)
    proba, hits = model.predict_proba(X).ravel(), np.eye(4)[y].ravel()
    for tenth in range(9):
        inside = (proba * 10).astype(int) == tenth
        assert abs(proba[inside].mean() - hits[inside].mean()) < 0.04


def test_memory_is_linear_in_the_cases():
    X, y = graded_table(30_000, 40)
    tracemalloc.start()
    OrdinalRidgeClassifier().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * X.nbytes  # a case-by-case matrix would be 750 times


def test_balanced_weights_even_out_the_priors():
    X, y = np.zeros((40, 2)), np.repeat([0, 1, 2], [30, 6, 4])
    for weights in "balanced", {0: 1, 1: 5, 2: 7.5}:
        model = OrdinalRidgeClassifier(class_weight=weights).fit(X, y)
        assert_allclose(model.predict_proba(X[:1]), 1 / 3, atol=1e-4)


def test_recoded_labels_are_refused_with_the_cure():
    X, y = graded_table(60)
    model = OrdinalRidgeClassifier(order=WORDS)
    with pytest.raises(ValueError, match=r"OrdinalScale\(order\).ranks"):
        cross_val_predict(model, X, WORDS[y], method="predict_proba")
    with pytest.raises(ValueError, match="VotingClassifier"):
        VotingClassifier([("ridge", model)]).fit(X, WORDS[y])


@pytest.mark.parametrize("kind", ["svc", "svorex", "svorim"])
def test_the_papers_heads_grade_words(kind):
    X, y = graded_table(200, 2, noise=0.1)
    model = make_svm(kind, WORDS, grid=[0.001, 1, 100]).fit(X[:120], WORDS[y[:120]])
    assert model.score(X[120:], WORDS[y[120:]]) > 0.8
    assert set(make_svm(kind).fit(X[:3], [5, 6, 7]).predict(X)) <= {5, 6, 7}


def test_a_missing_solver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "skordinal.classifiers", None)
    with pytest.raises(ModuleNotFoundError, match=r"aeon-ordinal\[skordinal\]"):
        make_svm("svorim")

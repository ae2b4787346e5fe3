import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bpnn import BpnnError
from bpnn.classic import DeltaRule, Elman, Hebb, Hopfield, Neuron, Oja, Perceptron
from bpnn.errors import TrainingError

X = np.random.default_rng(0).normal(size=(30, 2))
Y = X[:, 0] > 0
IN_ORDER = dict.fromkeys(
    ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
    "the rows are steps in time",
)


# The checks make up their own data, which suits neither given weights nor patterns of ±1.
@parametrize_with_checks(
    [Perceptron(epochs=10), DeltaRule(epochs=10), Hebb(), Oja(epochs=3), Elman(epochs=10)],
    expected_failed_checks=lambda network: IN_ORDER if isinstance(network, Elman) else {},
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_neuron_and_a_hopfield_network_can_be_cloned():
    assert make_pipeline(StandardScaler(), clone(Neuron([1, 0]))).fit(X).predict(X).shape == (30,)
    assert clone(Hopfield("pseudo-inverse")).get_params() == {"rule": "pseudo-inverse"}


@pytest.mark.parametrize(
    "network",
    [DeltaRule(5), Hebb(5, epochs=100), Oja(5), Elman(learning_rate=1e4), Perceptron(1e308)],
)
def test_divergence_is_an_error_that_leaves_no_nan_weights(network):
    with pytest.raises(TrainingError, match=r"diverged.*Lower the rate"):
        network.fit(X, Y)
    assert np.isfinite(getattr(network, "coef_", 0)).all()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: Perceptron(-1).fit(X, Y), "learning_rate must be a number above 0"),
        (lambda: Perceptron(init="ones").fit(X, Y), "zeros, uniform"),
        (lambda: Perceptron(init=[1, 2]).fit(X, Y), r"shape \(1, 3\)"),
        (lambda: Perceptron().fit(X, X[:, 0]), "continuous"),
        (lambda: Perceptron().fit(X, Y).predict([[1]]), "expecting 2"),
        (lambda: Perceptron().partial_fit([[1]], ["a"]), "classes="),
        (lambda: Perceptron().partial_fit([[1]], [1]).partial_fit([[1]], [2]), "classes="),
        (lambda: DeltaRule().fit([[np.nan]], [1]), "NaN"),
        (lambda: DeltaRule().fit([[1]], ["a"]), "convert"),
        (lambda: Elman(hidden=0.5).fit(X, Y), "hidden must be a whole number"),
        (lambda: Hopfield().fit([[0, 1]]), r"2 \* X - 1"),
        (lambda: Neuron([1, 2, 3]).predict(X), "3 weights, but a row of X has 2 values"),
        (lambda: Neuron([1, 2], activation="tanh").predict(X), "step, sign"),
    ],
)
def test_a_mistake_gets_a_clear_error(mistake, advice):
    with pytest.raises(BpnnError, match=advice):
        mistake()

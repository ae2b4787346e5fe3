"""The delta rule: y = f(w·x), and after each row w += η(t − y)·f′(net)·x."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from bpnn.classic import checks
from bpnn.classic.neuron import ACTIVATIONS, with_bias_input

# f′(net), written in terms of the output y.
_SLOPES = {"linear": lambda y: 1, "sigmoid": lambda y: y * (1 - y)}


class DeltaRule(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Gradient descent on E = ½(t − y)² for one layer: back-propagation with no hidden layer.

    With "linear" units this is Widrow and Hoff's LMS rule; "sigmoid" units need targets from 0 to
    1. Without a `learning_rate`, one is chosen that cannot diverge. `init` is as for Perceptron.

    Fitted: `coef_` (units, inputs), `intercept_`, and `loss_curve_`, the mean E after each epoch.
    """

    def __init__(
        self,
        learning_rate: float | None = None,
        epochs: int = 100,
        activation: str = "linear",
        init: Any = "zeros",
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.activation = activation
        self.init = init
        self.random_state = random_state

    @np.errstate(over="ignore", invalid="ignore")
    def fit(self, X: Any, y: Any) -> Self:
        X, y = checks.training_data(self, X, y, multi_output=True)
        X, T = with_bias_input(X), checks.as_numbers(y).reshape(len(y), -1)
        name = checks.choice("activation", self.activation, _SLOPES)
        f, slope = ACTIVATIONS[name], _SLOPES[name]
        rate = checks.rate_for(self.learning_rate, X, share=0.2 if name == "linear" else 4)
        W = checks.starting_weights(self.init, (T.shape[1], X.shape[1]), self.random_state)

        def loss() -> float:
            return float(((T - f(X @ W.T)) ** 2).sum() / 2 / len(X))

        limit, curve = 1e6 * (1 + loss()), []
        for _ in range(checks.count("epochs", self.epochs)):
            for x, t in zip(X, T, strict=True):
                output = f(W @ x)
                W += rate * np.outer((t - output) * slope(output), x)
            curve.append(loss())
            checks.bounded(W, rate)
            checks.bounded(curve[-1], rate, limit)
        self.coef_, self.intercept_, self.loss_curve_ = W[:, :-1], W[:, -1], curve
        self._target_shape = y.shape[1:]
        return self

    def predict(self, X: Any) -> np.ndarray:
        net = checks.new_rows(self, X) @ self.coef_.T + self.intercept_
        return ACTIVATIONS[self.activation](net).reshape(len(net), *self._target_shape)

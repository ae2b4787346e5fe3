"""Elman's network, whose hidden layer also sees its own last state.

h[t] = tanh(Wx·x[t] + Wh·h[t−1] + b)        y[t] = V·h[t] + c
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin

from bpnn.classic import checks

Weights = dict[str, np.ndarray]


class Elman(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Learns one sequence, a row per time step, by back-propagation through time (BPTT).

    The weights change after every `window` steps. The state carries on into the next window, but
    the gradient stops at its edge. Scale X and y to about 1 first.

    Fitted: `weights_`, with the keys Wx, Wh, b, V and c, and `loss_curve_`, the mean of ½Σe²
    over the steps of each epoch.
    """

    def __init__(
        self,
        hidden: int = 10,
        learning_rate: float = 0.1,
        epochs: int = 100,
        window: int = 20,
        random_state: Any = None,
    ) -> None:
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.window = window
        self.random_state = random_state

    @np.errstate(over="ignore", invalid="ignore")
    def fit(self, X: Any, y: Any) -> Self:
        X, y = checks.training_data(self, X, y, multi_output=True)
        T = checks.as_numbers(y).reshape(len(y), -1)
        rate = checks.positive("learning_rate", self.learning_rate)
        window = checks.count("window", self.window)
        weights, curve = self._starting_weights(X.shape[1], T.shape[1]), []
        limit = 1e3 * (T.shape[1] + (T**2).sum() / len(T))
        for _ in range(checks.count("epochs", self.epochs)):
            state, total = np.zeros(self.hidden), 0.0
            for start in range(0, len(X), window):
                steps = slice(start, start + window)
                loss, gradient, state = bptt(weights, X[steps], T[steps], state)
                # Gradients can explode along a sequence, so the mean one is cut to length 1.
                length = np.sqrt(sum((part**2).sum() for part in gradient.values()))
                for name in weights:
                    weights[name] -= rate * gradient[name] / max(length, min(window, len(X)))
                checks.bounded(length, rate)
                total += loss
            curve.append(total / len(X))
            checks.bounded(curve[-1], rate, limit)
        self.weights_, self.loss_curve_, self._target_shape = weights, curve, y.shape[1:]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The outputs along X, from a state of 0. To continue a sequence, pass its past too."""
        X = checks.new_rows(self, X)
        _, outputs = forward(self.weights_, X, np.zeros_like(self.weights_["b"]))
        return outputs.reshape(len(X), *self._target_shape)

    def _starting_weights(self, inputs: int, outputs: int) -> Weights:
        hidden, rng = checks.count("hidden", self.hidden), checks.generator(self.random_state)
        shapes = {"Wx": (hidden, inputs), "Wh": (hidden, hidden), "V": (outputs, hidden)}
        weights = {name: rng.uniform(-1, 1, s) / np.sqrt(s[1]) for name, s in shapes.items()}
        return weights | {"b": np.zeros(hidden), "c": np.zeros(outputs)}


def forward(w: Weights, X: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The states, beginning with the given one, and the output at each step."""
    states = [state]
    for x in X:
        states.append(np.tanh(w["Wx"] @ x + w["Wh"] @ states[-1] + w["b"]))
    H = np.array(states)
    return H, H[1:] @ w["V"].T + w["c"]


def bptt(
    w: Weights, X: np.ndarray, T: np.ndarray, state: np.ndarray
) -> tuple[float, Weights, np.ndarray]:
    """E = ½Σe² over the steps, its gradient, and the last state."""
    H, outputs = forward(w, X, state)
    before, after, errors = H[:-1], H[1:], outputs - T
    # A state answers for its own output and, through Wh, for every later one.
    deltas, delta = np.empty_like(after), np.zeros_like(state)
    for t in reversed(range(len(X))):
        delta = deltas[t] = (w["V"].T @ errors[t] + w["Wh"].T @ delta) * (1 - after[t] ** 2)
    gradient = {
        "Wx": deltas.T @ X,
        "Wh": deltas.T @ before,
        "b": deltas.sum(axis=0),
        "V": errors.T @ after,
        "c": errors.sum(axis=0),
    }
    return float((errors**2).sum() / 2), gradient, H[-1]

"""One neuron: output = f(net), where net = w·x − θ."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from bpnn.classic import checks
from bpnn.errors import TableError

# The two thresholds differ at net = 0: "step" fires there, as MATLAB's hardlim does, and "sign"
# does not, so that a perceptron whose weights are all 0 answers −1.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "step": lambda net: np.where(net >= 0, 1.0, 0.0),
    "sign": lambda net: np.where(net > 0, 1.0, -1.0),
    "sigmoid": expit,  # 1 / (1 + e^(−net))
    "piecewise": lambda net: np.clip(net, 0, 1),
    "linear": lambda net: net,
}


class Neuron(BaseEstimator):
    """A neuron whose weights you give. It does not learn, so it needs no `fit`.

    `threshold` is θ, the negative of the bias. `steepness` is the a in the sigmoid
    1 / (1 + e^(−a·net)).
    """

    def __init__(
        self, weights: Any, threshold: float = 0.0, activation: str = "step", steepness: float = 1.0
    ) -> None:
        self.weights = weights
        self.threshold = threshold
        self.activation = activation
        self.steepness = steepness

    def predict(self, X: Any) -> np.ndarray:
        """The output for each row of X."""
        name = checks.choice("activation", self.activation, ACTIVATIONS)
        steepness = checks.positive("steepness", self.steepness) if name == "sigmoid" else 1
        return ACTIVATIONS[name](steepness * self.net(X))

    def net(self, X: Any) -> np.ndarray:
        """The net input for each row of X."""
        X, w = np.atleast_2d(checks.as_numbers(X)), checks.as_numbers(self.weights).ravel()
        if X.shape[1:] != w.shape:
            raise TableError(
                "The neuron has {weights:# weight|# weights}, but a row of X has {inputs:# "
                "value|# values}.",
                weights=len(w),
                inputs=X[0].size,
            )
        return X @ w + self.bias

    @property
    def bias(self) -> float:
        with checks.reworded():
            return -checks.as_numbers(self.threshold).item()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Only checks X and the settings, so that a Neuron can end a pipeline."""
        self.predict(X)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def with_bias_input(X: np.ndarray) -> np.ndarray:
    """A last input that is always 1, whose weight is the bias."""
    return np.column_stack([X, np.ones(len(X))])

"""Rosenblatt's perceptron: y = sign(w·x), and after each row w += η(t − y)x."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from bpnn.classic import checks
from bpnn.classic.neuron import ACTIVATIONS, with_bias_input
from bpnn.errors import TableError
from bpnn.messages import some


class Perceptron(ClassifierMixin, BaseEstimator):
    """One ±1 unit per class, or a single unit for two classes. Rows are taken in order.

    It settles only if straight boundaries can separate the classes. `init` is "zeros", "uniform"
    on [0, 1), or a row per unit of weights and then the bias.

    Fitted: `coef_` (units, inputs), `intercept_` (the biases), `classes_`, and `mistakes_`, the
    number of rows that changed the weights in each epoch.
    """

    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(
        self,
        learning_rate: float = 0.3,
        epochs: int = 100,
        init: Any = "zeros",
        random_state: Any = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.init = init
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh, and learn until an epoch has no mistake or `epochs` have passed."""
        X, y = self._data(X, y, first=True)
        self._start(_classes_of(y))
        for _ in range(checks.count("epochs", self.epochs)):
            self._epoch(X, y)
            if self.mistakes_[-1] == 0:
                break
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over these rows. Give `classes` at first if the rows do not show them all."""
        first = not hasattr(self, "classes_")
        X, y = self._data(X, y, first)
        if first:
            self._start(_classes_of(y if classes is None else classes))
        if len(unknown := np.unique(y[~np.isin(y, self.classes_)])):
            raise TableError(
                "y has {unknown}, but the classes are {classes}. Name them all with classes= in "
                "the first call of partial_fit.",
                unknown=some(unknown.tolist()),
                classes=some(self.classes_.tolist()),
            )
        self._epoch(X, y)
        return self

    @np.errstate(over="ignore", invalid="ignore")
    def _epoch(self, X: np.ndarray, y: np.ndarray) -> None:
        rate = checks.positive("learning_rate", self.learning_rate)
        W = np.column_stack([self.coef_, self.intercept_])
        # +1 for the unit of the row's class. A single unit stands for the second class.
        targets = np.where(y[:, None] == self.classes_[-len(W) :], 1.0, -1.0)
        mistakes = 0
        for x, t in zip(with_bias_input(X), targets, strict=True):
            error = t - ACTIVATIONS["sign"](W @ x)
            if error.any():
                W += rate * np.outer(error, x)
                mistakes += 1
        checks.bounded(W, rate)
        self.coef_, self.intercept_ = W[:, :-1], W[:, -1]
        self.mistakes_.append(mistakes)

    def predict(self, X: Any) -> np.ndarray:
        net = self.decision_function(X)
        return self.classes_[(net > 0).astype(int) if net.ndim == 1 else net.argmax(axis=1)]

    def decision_function(self, X: Any) -> np.ndarray:
        """Each unit's net input: shape (rows,) for two classes, otherwise (rows, classes)."""
        net = checks.new_rows(self, X) @ self.coef_.T + self.intercept_
        return net[:, 0] if len(self.coef_) == 1 else net

    def _start(self, classes: np.ndarray) -> None:
        shape = (1 if len(classes) == 2 else len(classes), self.n_features_in_ + 1)
        W = checks.starting_weights(self.init, shape, self.random_state)
        self.classes_, self.coef_, self.intercept_ = classes, W[:, :-1], W[:, -1]
        self.mistakes_: list[int] = []

    def _data(self, X: Any, y: Any, first: bool) -> tuple[np.ndarray, np.ndarray]:
        X, y = checks.training_data(self, X, y, reset=first)
        with checks.reworded():
            check_classification_targets(y)
        return X, y


def _classes_of(labels: Any) -> np.ndarray:
    """A lone label is taken as one of the textbook's pairs: −1 and 1, or 0 and 1."""
    classes = np.unique(labels)
    if len(classes) > 1:
        return classes
    for pair in ([-1, 1], [0, 1]):
        if len(classes) and classes[0] in pair:
            return np.array([False, True] if classes.dtype == bool else pair)
    raise TableError(
        "y has only one class. Give rows of another, or name them all with classes= in partial_fit."
    )

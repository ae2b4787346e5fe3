"""Hopfield's network: every unit feeds every other, and stored patterns are its resting states."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from bpnn.classic import checks
from bpnn.errors import TableError


class Hopfield(BaseEstimator):
    """A memory for patterns of −1 and 1, one per row, which recalls them from damaged copies.

    With N units, the "hebb" rule holds about 0.138·N random patterns. The "pseudo-inverse" rule
    keeps any fewer than N independent ones. Fitted: `coef_`, the symmetric (N, N) weights.
    """

    def __init__(self, rule: str = "hebb") -> None:
        self.rule = rule

    def fit(self, X: Any, y: Any = None) -> Self:
        rule = checks.choice("rule", self.rule, ("hebb", "pseudo-inverse"))
        X = _states(checks.training_data(self, X))
        self.coef_ = X.T @ X / X.shape[1] if rule == "hebb" else np.linalg.pinv(X) @ X
        np.fill_diagonal(self.coef_, 0)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The state in which each row comes to rest.

        Units take turns to become the sign of their net input. Each flip lowers the energy, so
        the loop must end; updating all units at once could swing between two states for ever.
        """
        states, changed = _states(checks.new_rows(self, X)).copy(), True
        while changed:
            changed = False
            for unit, weights in enumerate(self.coef_):
                # A net input of 0, to within rounding, leaves the unit as it is.
                flips = states[:, unit] * (states @ weights) < -1e-9
                states[flips, unit] *= -1
                changed |= bool(flips.any())
        return states.astype(int)

    def energy(self, X: Any) -> np.ndarray:
        """−½·sᵀWs for each row s."""
        states = _states(checks.new_rows(self, X))
        return -0.5 * (states @ self.coef_ * states).sum(axis=1)


def _states(X: np.ndarray) -> np.ndarray:
    if len(others := X[np.abs(X) != 1]):
        raise TableError(
            "A Hopfield pattern holds only -1 and 1, but X has {value:g}. For patterns of 0 and 1, "
            "use 2 * X - 1.",
            value=others[0],
        )
    return X

"""Levenberg-Marquardt, alone (lm) and with Bayesian regularisation (br), with MATLAB's rules.

With e = output − target and J = ∂e/∂w, both take steps Δ = −(JᵀJ + damping·I)⁻¹(Jᵀe + pull·w).
"""

import math
from collections.abc import Generator
from typing import Self

import numpy as np
from scipy.linalg import eigvalsh, lapack

from bpnn.kernels import Objective
from bpnn.training.records import Stop

Epochs = Generator[tuple[np.ndarray, float], None, Stop]
MU_MAX, MIN_GRADIENT = 1e10, 1e-7


class Linearised:
    """The errors near w. With fewer errors than weights, it works with JJᵀ, the smaller square."""

    def __init__(self, objective: Objective, w: np.ndarray) -> None:
        self.w, self.count = w, len(objective.rows) * objective.shape.sizes[-1]
        self.jacobian: np.ndarray | None = None
        if self.count < len(w):
            self.jacobian, self.errors = objective.jacobian(w)
            self.square, self.gradient = (
                self.jacobian @ self.jacobian.T,
                self.errors @ self.jacobian,
            )
        else:
            self.square, self.gradient = objective.normal_equations(w)

    @classmethod
    def of(cls, jacobian: np.ndarray, errors: np.ndarray, w: np.ndarray) -> Self:
        """From J and e themselves, for a caller that rescales them."""
        near, wide = object.__new__(cls), len(errors) < len(w)
        near.w, near.count, near.errors, near.gradient = w, len(errors), errors, errors @ jacobian
        near.jacobian = jacobian if wide else None
        near.square = jacobian @ jacobian.T if wide else jacobian.T @ jacobian
        return near

    @property
    def is_flat(self) -> bool:
        """Whether the gradient of the mean squared error is too small to go on."""
        return 2 * math.sqrt(self.gradient @ self.gradient) / self.count <= MIN_GRADIENT

    def step(self, damping: float, pull: float = 0.0) -> np.ndarray | None:
        """Δ, or None where the system is singular."""
        j, system = self.jacobian, self.square.copy()
        system.ravel()[:: len(system) + 1] += damping
        right = self.gradient if j is None else self.errors
        if pull:
            right = right + pull * self.w if j is None else right - j @ self.w * (pull / damping)
        # LAPACK reads by columns, so the upper triangle here is its lower one.
        _, solved, failed = lapack.dposv(system.T, right, lower=True, overwrite_a=True)
        if failed or not math.isfinite(solved @ solved):
            return None
        return -solved if j is None else -(solved @ j + pull / damping * self.w)

    def effective_parameters(self, pull: float) -> float:
        """γ = Σ λ / (λ + pull) over the eigenvalues λ of JᵀJ."""
        spectrum = np.maximum(eigvalsh(self.square, lower=False, check_finite=False), 0)
        return float(np.sum(spectrum / (spectrum + pull)))


def levenberg_marquardt(objective: Objective, w: np.ndarray) -> Epochs:
    """Yields the weights and the loss after each epoch."""
    mu, loss = 0.001, objective.loss(w)
    while True:
        near = Linearised(objective, w)
        if near.is_flat:
            return "gradient"
        while (step := near.step(mu)) is None or not (new_loss := objective.loss(w + step)) < loss:
            if (mu := mu * 10) > MU_MAX:
                return "mu"
        w, loss, mu = w + step, new_loss, max(mu / 10, 1e-20)
        yield w, loss


class BayesianRegularisation:
    """MacKay (1992), Foresee and Hagan (1997): lower F = β·Σe² + α·Σw², and learn α and β."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.gamma = float(objective.shape.n_weights)

    def epochs(self, w: np.ndarray) -> Epochs:
        objective, mu = self.objective, 0.005
        to_sum = 2 * objective.total_weight  # from the loss to Σe²
        near, loss = Linearised(objective, w), objective.loss(w)
        while not near.is_flat:
            alpha = self.gamma / (2 * w @ w) if w.any() and self.gamma else 1.0
            free = near.count - self.gamma
            beta = free / (2 * to_sum * loss) if free > 0 and loss > 0 else 1.0
            before = beta * to_sum * loss + alpha * (w @ w)
            while True:
                step = near.step((alpha + mu) / beta, alpha / beta)
                if step is not None:
                    trial = w + step
                    loss = objective.loss(trial)
                    if beta * to_sum * loss + alpha * (trial @ trial) < before:
                        break
                if (mu := mu * 10) > MU_MAX:
                    return "mu"
            w, mu = trial, max(mu / 10, 1e-20)
            near = Linearised(objective, w)
            self.gamma = near.effective_parameters(alpha / beta)
            yield w, loss
        return "gradient"

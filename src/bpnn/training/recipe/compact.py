"""A small tanh network for --single, trained by Levenberg-Marquardt with Bayesian regularisation.

Each input's weights have a prior variance of their own, learned by MacKay's (1992) rule: the sum of
their squares over the number of them that the data determine. Each output gets its own hidden
units; a class is fitted against the rest, by Gauss-Newton on the cross-entropy.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bpnn.evaluation.splits import Split
from bpnn.kernels import Objective, Rows, Shape
from bpnn.messages import Message
from bpnn.training.levenberg import Linearised
from bpnn.training.recipe.members import Layers, Member, refitted_member
from bpnn.training.recipe.views import View
from bpnn.training.tasks import Progress

_EPOCHS, _LAST_EPOCHS = 48, 16
# Priors learned from the random start would be wrong, and could switch the network off for good.
_WARM_UP = 6


@dataclass(frozen=True)
class Compact:
    view: View
    units: int  # per output

    training = Message(
        "Training was by Levenberg-Marquardt with Bayesian regularisation and a prior for each "
        "input, and its last epochs used all rows."
    )

    @property
    def outputs(self) -> range:
        """Of two classes, only the second needs a network."""
        outputs = self.view.size[2]
        return range(self.view.classifies and outputs == 2, outputs)

    @property
    def seconds(self) -> float:
        rows, inputs, _ = self.view.size
        small, large = sorted((rows, (inputs + 2) * self.units))
        return len(self.outputs) * _EPOCHS * (1.5e-4 + large * small * (6e-9 + 3e-11 * small))

    def train(self, fold: Split, rng: np.random.Generator, progress: Progress) -> list[Member]:
        view, paths, finals = self.view, [], []
        shape = Shape((view.size[1], self.units, 1), ("tanh", "linear"))
        for done, output in enumerate(self.outputs):
            rows = Rows(view.rows.inputs, view.rows.targets[:, [output]], view.rows.weights)
            learner = _Learner(shape, view.classifies, rng)
            path = [learner.layers]
            for part, epochs in ((rows.subset(fold[0]), _EPOCHS), (rows, _LAST_EPOCHS)):
                objective = Objective(shape, part, entropy=False)
                for epoch in range(epochs):
                    settling = len(path) <= _WARM_UP or epoch >= epochs - 2
                    learner.step(objective, learns_priors=epoch % 2 == 1 and not settling)
                    path.append(learner.layers)
                    progress.update(
                        (done + len(path) / (_EPOCHS + _LAST_EPOCHS + 1)) / len(self.outputs)
                    )
            paths.append(path[: _EPOCHS + 1])
            finals.append(path[-1])
        if len(self.outputs) < view.size[2]:
            paths, finals = [[_as_pair(layers) for layers in paths[0]]], [_as_pair(finals[0])]
        return [refitted_member(view, fold, "tanh", paths, finals)]


def _as_pair(layers: Layers) -> Layers:
    """From one logit z to (0, z), for a softmax."""
    return layers[0], np.hstack([np.zeros_like(layers[1]), layers[1]])


class _Learner:
    """Lowers misfit + ½Σw²/variance. Weights fall into groups that share a prior variance: one
    per input, then the hidden biases, the output weights and the output bias."""

    def __init__(self, shape: Shape, classifies: bool, rng: np.random.Generator) -> None:
        inputs, units, _ = shape.sizes
        self.shape, self.classifies, self.noise, self.mu = shape, classifies, 0.4, 1.0
        self.group = np.append(np.repeat(np.arange(inputs + 2), units), inputs + 2)
        self.usual_output = (32 if classifies else 4) / units
        self.variances = np.append(np.full(inputs, 0.5 / inputs), [2.0, self.usual_output, 4.0])
        self.w = rng.normal(0, 0.5 * np.sqrt(self.variances[self.group]))

    @property
    def layers(self) -> Layers:
        units = self.shape.sizes[1]
        return self.w[: -units - 1].reshape(-1, units), self.w[-units - 1 :, None]

    def step(self, objective: Objective, learns_priors: bool) -> None:
        rows, spread = objective.rows, np.sqrt(self.variances[self.group])
        y, weights = rows.targets[rows.picks, 0].astype(float), rows.weights[rows.picks]

        def cost(z: np.ndarray) -> tuple[float, np.ndarray]:
            out = objective.outputs(z * spread)[:, 0]
            if self.classifies:
                misfit = np.logaddexp(0, out) - y * out
            else:
                misfit = (out - y) ** 2 / (2 * self.noise)
            return weights @ misfit + z @ z / 2, out

        # In units of their prior spread, all weights have the same pull of 1 towards zero.
        z = self.w / spread
        before, out = cost(z)
        curvature = np.full(len(y), 1 / self.noise)
        errors = (out - y) / self.noise
        if self.classifies:
            p = 0.5 + 0.5 * np.tanh(out / 2)
            curvature, errors = p * (1 - p) + 1e-4, p - y
        jacobian = objective.jacobian(self.w)[0] * spread
        jacobian *= np.sqrt(curvature)[:, None]
        near = Linearised.of(jacobian, errors * np.sqrt(weights / curvature), z)
        for _ in range(8):
            step = near.step(1 + self.mu, pull=1)
            if step is not None and (trial := cost(z + step))[0] < before:
                self.w, self.mu, out = (z + step) * spread, self.mu / 3, trial[1]
                break
            self.mu = min(5 * self.mu + 0.1, 1e9)
        if learns_priors:
            determined = _determined(near)
            self._learn_priors(determined)
            self.noise = max(weights @ (out - y) ** 2 / max(len(y) - determined.sum(), 1), 1e-6)

    def _learn_priors(self, determined: np.ndarray) -> None:
        counts, squares = np.bincount(self.group, determined), np.bincount(self.group, self.w**2)
        # Left to themselves these estimates overfit, so each counts some imagined weights too.
        common = (squares[:-3].sum() + 1e-9) / (counts[:-3].sum() + 1e-9)
        self.variances[:-3] = (squares[:-3] + 0.3 * common) / (counts[:-3] + 0.3)
        self.variances[-2] = (squares[-2] + 20 * self.usual_output) / (counts[-2] + 20)


def _determined(near: Linearised) -> np.ndarray:
    """For each weight, how far the data rather than the prior decide it: diag(I − (JᵀJ + I)⁻¹)."""
    ridge = 1 + 1e-13 * np.trace(near.square)
    root = lapack.dpotrf(near.square + ridge * np.eye(len(near.square)), lower=True)[0]
    half = lapack.dtrtri(root, lower=True)[0]
    if near.jacobian is None:
        return np.maximum(1 - np.sum(half**2, axis=0), 0)
    return np.sum((half @ near.jacobian) ** 2, axis=0)

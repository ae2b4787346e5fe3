"""A wide network whose few free settings are learned from the evidence. Best on small tables.

Its hidden weights are random directions times one learned scale per input. Given those, the output
layer is a Bayesian linear regression, so the evidence p(targets | inputs) has a closed form, whose
gradient is propagated back through the hidden layer to the scales (MacKay 1992; Neal 1996).

The settings are logarithms: of the output weights' prior spread, of the noise, and of each scale.
Classes are fitted as 0/1 numbers, and one factor then turns those into logits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bpnn.evaluation.splits import Split
from bpnn.messages import Message
from bpnn.model import Softmax
from bpnn.training.recipe.members import Layers, Member, refitted_member
from bpnn.training.recipe.views import View
from bpnn.training.tasks import Progress

# The settings are so few that a short search on some of the rows finds them.
_EVALUATIONS, _MOST_SAMPLED = 14, 400
_BIAS_SPREAD = 3.0
_MOST_SEPARATE_TARGETS = 4


@dataclass(frozen=True)
class Wide:
    view: View
    units: int

    training = Message(
        "Their hidden weights are random directions times a scale for each input. The scales were "
        "trained by back-propagating the Bayesian evidence, and the output layer was then solved "
        "for on all rows."
    )

    @property
    def groups(self) -> list[slice]:
        """The outputs that share a hidden layer."""
        outputs = self.view.size[2]
        if self.view.classifies or outputs > _MOST_SEPARATE_TARGETS:
            return [slice(None)]
        return [slice(output, output + 1) for output in range(outputs)]

    @property
    def seconds(self) -> float:
        rows, inputs, _ = self.view.size
        cells = (min(rows, _MOST_SAMPLED) * _EVALUATIONS + 2 * rows) * self.units
        return len(self.groups) * (0.003 + 1e-10 * cells * (self.units + inputs))

    def train(self, fold: Split, rng: np.random.Generator, progress: Progress) -> list[Member]:
        view, paths, finals = self.view, [], []
        for outputs in self.groups:
            directions = rng.standard_normal((view.size[1] + 1, self.units), np.float32)
            directions[:-1] /= np.sqrt(view.size[1])
            sampled, trained, every = (
                _Problem(view, picks, outputs, directions)
                for picks in (rng.permutation(fold[0])[:_MOST_SAMPLED], fold[0], view.rows.picks)
            )
            fits = _learn_settings(sampled, progress.part(1 / len(self.groups)))
            settings = fits[-1].settings
            fits.append(_Solution(trained, settings))
            gain = fits[-1].logit_gain() if view.classifies else 1.0
            paths.append([fit.layers(gain) for fit in fits])
            finals.append(_Solution(every, settings).layers(gain))
        return [refitted_member(view, fold, "silu", paths, finals)]


class _Problem:
    """Some rows, with their targets centred, scaled, and times the root of the rows' weights."""

    def __init__(
        self, view: View, picks: np.ndarray, outputs: slice, directions: np.ndarray
    ) -> None:
        _, wanted, weights = view.arrays(picks)
        self.x, self.wanted, self.directions = (
            view.rows.inputs[picks],
            wanted[:, outputs],
            directions,
        )
        self.root, self.mean = np.sqrt(weights + 1e-12)[:, None], self.wanted.mean(axis=0)
        # From all rows, so that settings mean the same on each part of them.
        self.spread = float(np.sqrt(view.rows.targets[:, outputs].var(axis=0).mean())) + 1e-9
        self.y = self.root * (self.wanted - self.mean) / self.spread


class _Solution:
    """The output layer for given settings: w = (FᵀF + noise·I)⁻¹Fᵀy, with F the units' outputs."""

    def __init__(self, problem: _Problem, settings: np.ndarray) -> None:
        self.problem, self.settings = problem, settings
        self.hidden = problem.directions * np.exp(np.append(settings[2:], 0), dtype="f4")[:, None]
        self.unit = np.exp(settings[0]) / np.sqrt(self.hidden.shape[1])
        net = problem.x @ self.hidden[:-1] + self.hidden[-1]
        gate = 0.5 + 0.5 * np.tanh(net / 2)
        silu = net * gate
        self.slope = gate + silu * (1 - gate)
        f = self.features = np.empty((len(net), net.shape[1] + 1))
        f[:, :-1], f[:, -1:] = silu * (self.unit * problem.root), _BIAS_SPREAD * problem.root
        dual = len(f) < f.shape[1]
        square = f @ f.T if dual else f.T @ f
        self.noise = np.exp(2 * settings[1]) + 1e-6 + 1e-13 * np.trace(square)
        square[np.diag_indices_from(square)] += self.noise
        root = lapack.dpotrf(square.T, lower=True)[0]
        half = lapack.dtrtri(root, lower=True)[0]
        # C⁻¹F, C⁻¹y and ½ log det C, where C = FFᵀ + noise·I is the covariance of the targets.
        self.solved = (half.T @ half) @ f if dual else f @ (half.T @ half)
        self.weights = self.solved.T @ problem.y
        self.pulls = (problem.y - f @ self.weights) / self.noise
        self.volume = np.log(root.diagonal()).sum() + (len(f) - len(root)) * np.log(self.noise) / 2

    def surprise(self) -> tuple[float, np.ndarray]:
        """Minus the log evidence, and its gradient by the settings."""
        problem, f, (rows, outputs) = self.problem, self.features, self.pulls.shape
        by_features = outputs * self.solved - self.pulls @ self.weights.T
        by_spread = np.einsum("ij,ij->", by_features[:, :-1], f[:, :-1])
        by_noise = outputs * (rows - np.vdot(self.solved, f)) / self.noise - np.sum(self.pulls**2)
        deltas = (by_features[:, :-1] * problem.root).astype(np.float32) * self.slope
        by_scales = self.unit * np.einsum("ij,ij->i", problem.x.T @ deltas, self.hidden[:-1])
        gradient = np.append([by_spread, by_noise * np.exp(2 * self.settings[1])], by_scales)
        return np.vdot(problem.y, self.pulls) / 2 + outputs * self.volume, gradient

    def logit_gain(self) -> float:
        """The factor that best turns leave-one-out fits of 0/1 marks into logits."""
        problem = self.problem
        leverage = np.einsum("ij,ij->i", self.solved, self.features)[:, None]
        errors = self.pulls * self.noise / np.maximum(1 - leverage, 1e-9)
        left_out = problem.wanted - errors * problem.spread / problem.root

        def loss(gain: float) -> float:
            right = np.sum(Softmax()(gain * left_out) * problem.wanted, axis=1)
            return np.log(gain / 4) ** 2 - problem.root[:, 0] ** 2 @ np.log(right + 1e-3)

        return min(np.geomspace(1, 25, 20), key=loss)

    def layers(self, gain: float) -> Layers:
        last = self.weights * self.problem.spread
        last[:-1] *= self.unit
        last[-1] = last[-1] * _BIAS_SPREAD + self.problem.mean
        return self.hidden, gain * last


def _learn_settings(problem: _Problem, progress: Progress) -> list[_Solution]:
    """Lower the surprise by L-BFGS. Returns the solutions that were the best so far."""
    from scipy.optimize import minimize

    inputs = problem.x.shape[1]
    start, best, lowest = np.append([1.0, -1.0], np.full(inputs, -0.25)), [], np.inf

    def cost(settings: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal lowest
        solution, moved = _Solution(problem, settings.copy()), settings - start
        # A Gaussian prior, which ties the scales to each other more than to their start.
        common = moved[2:].mean()
        pull = np.append(moved[:2] * [0.4, 0.2], 0.7 * (moved[2:] - common) + 0.3 * common / inputs)
        surprise, gradient = solution.surprise()
        if (total := surprise + moved @ pull / 2) < lowest:
            lowest = total
            best.append(solution)
        progress.update(min(len(best) / _EVALUATIONS, 1))
        return total, gradient + pull

    options = {"maxfun": _EVALUATIONS}
    minimize(
        cost, start, jac=True, method="L-BFGS-B", bounds=[(-7, 4)] * len(start), options=options
    )
    return best

"""The table as networks see it: standardised, either as it is or on a logarithmic scale."""

from dataclasses import dataclass

import numpy as np

from bpnn.kernels import Objective, Rows, Shape
from bpnn.model import Affine, Clip, Curve, Encoding, Network, Steps, Sum, apply_steps
from bpnn.training.examples import Examples
from bpnn.training.recipe.ranges import Ranges
from bpnn.training.scaling import fit_scaling, fit_target_scaling

# Up to here a table is small: it needs logarithms and Bayesian priors to learn a curve well.
SMALL_ROWS = 3000


@dataclass(frozen=True)
class View:
    before: Steps  # from the encoded inputs to those of `rows`
    after: Steps  # from a network's outputs to the user's units
    rows: Rows
    test: Rows | None
    measured: np.ndarray  # for each input, whether it is a number rather than a 0/1 mark
    classifies: bool
    logs_inputs: bool
    logs_targets: bool

    @property
    def size(self) -> tuple[int, int, int]:
        """The numbers of rows, inputs and outputs."""
        return len(self.rows), len(self.measured), self.rows.targets.shape[1]

    def shape(self, hidden: tuple[int, ...], activation: str, inputs: int | None = None) -> Shape:
        _, columns, outputs = self.size
        last = "softmax" if self.classifies else "linear"
        return Shape((inputs or columns, *hidden, outputs), (*[activation] * len(hidden), last))

    def arrays(self, picks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inputs, targets and weights of some rows, in float64."""
        rows = self.rows
        x, y, weights = (a[picks].astype(float) for a in (rows.inputs, rows.targets, rows.weights))
        return x, y, weights

    def loss(self, network: Network) -> float:
        objective = Objective(network.shape, self.rows, self.classifies, network.ramps)
        return objective.loss(network.weights)


def make_views(
    examples: Examples, encoding: Encoding, ranges: Ranges, logs: bool, test: Examples | None
) -> tuple[View, View | None]:
    """The plain view, and the logarithmic one if it is wanted and would differ."""
    plain = _view(examples, encoding, ranges, False, test)
    if not logs or len(examples) > SMALL_ROWS:
        return plain, None
    logged = _view(examples, encoding, ranges, True, test)
    return plain, logged if logged.logs_inputs or logged.logs_targets else None


def _view(
    examples: Examples, encoding: Encoding, ranges: Ranges, logs: bool, test: Examples | None
) -> View:
    sample, measured = ranges.matrix, ranges.measured
    logged = logs & measured & _spans_a_ratio(sample)
    before: Steps = (_log_inputs(sample, logged),) if logged.any() else ()
    if not ranges.front:  # principal axes have their spreads already
        before += (_standardise(apply_steps(before, sample), measured),)
    logs_targets = bool(logs and ranges.regresses and _spans_a_ratio(examples.truth).all())
    forth, after = _target_steps(examples.truth, logs_targets) if ranges.regresses else ((), ())

    def rows_of(part: Examples) -> Rows:
        steps = (*ranges.front, ranges.near, *before)
        return part.rows(encoding, steps, apply_steps(forth, part.wanted), np.float32)

    return View(
        before, after, rows_of(examples), rows_of(test) if test else None, measured,
        not ranges.regresses, bool(logged.any()), logs_targets,
    )  # fmt: skip


def _spans_a_ratio(matrix: np.ndarray) -> np.ndarray:
    """For each column, whether a logarithm exists and would bend it enough to matter."""
    low = matrix.min(axis=0)
    return (low >= 0) & (matrix.max(axis=0) / 2 > low)


def _logarithm(matrix: np.ndarray, offset: np.ndarray) -> Steps:
    """log(x + offset), with new values kept above half the lowest one here."""
    ones = np.ones(len(offset))
    floor = Clip((matrix.min(axis=0) + offset) / 2, np.inf * ones)
    return Affine(ones, offset), floor, Curve("log")


def _log_inputs(sample: np.ndarray, logged: np.ndarray) -> Sum:
    """A Curve bends every column, so a Sum picks each column from one of two branches."""
    chosen = np.where(logged, sample, 1.0)
    offset = np.where(chosen.min(axis=0) > 0, 0.0, 0.1 * chosen.mean(axis=0))
    return Sum((_logarithm(chosen, offset), ()), np.array([logged, ~logged], float))


def _standardise(sample: np.ndarray, measured: np.ndarray) -> Affine:
    """Marks are only centred: scaling would make a rare category the loudest input."""
    standard = fit_scaling(sample, "standard")
    marks = ~measured & (standard.scale > 0)
    shift = standard.shift.copy()
    shift[marks] = -sample[:, marks].mean(axis=0)
    return Affine(np.where(marks, 1.0, standard.scale), shift)


def _target_steps(truth: np.ndarray, logs: bool) -> tuple[Steps, Steps]:
    """The steps to standardised targets, and those back."""
    if not logs:
        forth, back = fit_target_scaling(truth, "standard")
        return (forth,), (back,)
    # The offset keeps the errors of the smallest values from counting most.
    offset = np.where(truth.min(axis=0) > 0, 0.05, 0.1) * truth.mean(axis=0)
    bend = _logarithm(truth, offset)
    bent = apply_steps(bend, truth)
    forth, back = fit_target_scaling(bent, "standard")
    sane = Clip(bent.min(axis=0) - 1, bent.max(axis=0) + 0.5)
    return (*bend, forth), (back, sane, Curve("exp"), Affine(np.ones(len(offset)), -offset))

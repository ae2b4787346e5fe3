"""What the model does outside the range of its training rows.

Networks see inputs held near that range. A ridge regression carries the trend on from there:
net(near(x)) + ridge(far(x) − near(x)), where near and far clip each input.
"""

from typing import NamedTuple

import numpy as np

from bpnn.model import Affine, Classes, Clip, Encoding, NumberInput, Steps, Sum, apply_steps
from bpnn.training.examples import Examples
from bpnn.training.linear import linear_network, standardised_ridge
from bpnn.training.recipe.axes import principal_axes
from bpnn.training.scaling import fit_scaling

# How far past each end of an input's range the trend goes, in widths of that range.
REACH = 2.0


class Beside(NamedTuple):
    """A ridge regression on all columns, beside networks that see only their principal axes."""

    steps: Steps
    shares: np.ndarray  # of each target


class Ranges:
    """The axes, the clipping, the trend and the targets' floor, learned from a sample of rows."""

    def __init__(self, sample: Examples, encoding: Encoding, axes: bool, trend: bool) -> None:
        matrix = encoding.matrix(encoding.values(sample.inputs))
        self.measured, ends = encoding.measured, _ends(encoding)
        self.front = principal_axes(matrix) if axes else ()
        self.columns = matrix  # before any axes
        if self.front:
            self.front = (_widened(ends, REACH), *self.front)
            matrix = apply_steps(self.front, matrix)
            self.measured = np.ones(matrix.shape[1], bool)
            ends = Clip(matrix.min(axis=0), matrix.max(axis=0))
        self.matrix, self.margins = matrix, np.zeros(len(self.measured))
        self.margins[self.measured] = _margins(matrix[:, self.measured])
        self.near, self.far = _widened(ends, self.margins), _widened(ends, REACH)
        self.regresses = not isinstance(sample.target, Classes)
        trend = trend and self.regresses and bool(self.measured.any())
        self.slopes = _slopes(matrix, sample) if trend else ()

    def around(self, steps: Steps, truth: np.ndarray, beside: Beside | None = None) -> Steps:
        """A whole model's steps, from those that answer within the range."""
        steps, lowest = (self.near, *steps), truth.min(axis=0)
        if self.slopes:
            excess = Sum(((self.far,), (self.near,)), np.outer([1, -1], np.ones_like(self.far.low)))
            steps = (Sum((steps, (excess, *self.slopes)), np.ones((2, len(lowest)))),)
        steps = (*self.front, *steps)
        if beside is not None:
            line = (self.front[0], *beside.steps)
            steps = (Sum((steps, line), np.array([1 - beside.shares, beside.shares])),)
        if self.regresses and (lowest >= 0).any():
            floor = np.where(lowest >= 0, lowest / 100, -np.inf)
            steps += (Clip(floor, np.full(len(lowest), np.inf)),)
        return steps


def _margins(numbers: np.ndarray) -> np.ndarray:
    """How far past its range the networks follow each input, in widths of that range.

    With few rows, ordinary new ones fall a little outside, where a curve beats a straight line.
    But a network cannot tell apart the slopes of inputs that move together, as over time, so the
    margin is cut to the share of the input's variance that the others do not explain.
    """
    rows, inputs = numbers.shape
    if not 0 < inputs < rows:
        return np.zeros(inputs)
    z = fit_scaling(numbers, "standard")(numbers)
    inflation = np.linalg.inv(z.T @ z / rows + 1e-9 * np.eye(inputs)).diagonal()
    return min(0.3, 15 / rows) / inflation


def _ends(encoding: Encoding) -> Clip:
    """The range of each feature over all training rows."""
    ends = np.tile([0.0, 1.0], (len(encoding.features), 1))
    numbers = [column for column in encoding.inputs if isinstance(column, NumberInput)]
    ends[encoding.measured] = np.reshape([(column.low, column.high) for column in numbers], (-1, 2))
    return Clip(*ends.T.copy())


def _widened(ends: Clip, widths: np.ndarray | float) -> Clip:
    extra = widths * (ends.high - ends.low)
    return Clip(ends.low - extra, ends.high + extra)


def _slopes(matrix: np.ndarray, sample: Examples) -> Steps:
    """A ridge regression without its constants: from a change in inputs to one in targets."""
    (scaling, line, back), _ = standardised_ridge(matrix, sample)
    slopes, biases = line.layers[0]
    return (
        Affine(scaling.scale, np.zeros_like(scaling.shift)),
        linear_network(slopes, np.zeros_like(biases)),
        Affine(back.scale, np.zeros_like(back.shift)),
    )

"""What the model does outside the range of its training rows.

Networks see inputs held near that range. A ridge regression carries the trend on from there:
net(near(x)) + ridge(far(x) − near(x)), where near and far clip each input.
"""

import numpy as np

from bpnn.model import Affine, Classes, Clip, Encoding, Network, NumberInput, Steps, Sum
from bpnn.training.examples import Examples
from bpnn.training.linear import ridge
from bpnn.training.scaling import fit_scaling, fit_target_scaling

# How far past each end of an input's range the trend goes, in widths of that range.
REACH = 2.0


class Ranges:
    """The clipping, the trend and the targets' floor, learned from a sample of the rows."""

    def __init__(self, sample: Examples, encoding: Encoding, trend: bool) -> None:
        matrix = encoding.matrix(encoding.values(sample.inputs))
        self.margins = _margins(matrix[:, encoding.measured])
        self.near, self.far = _bounds(encoding, self.margins), _bounds(encoding, REACH)
        self.regresses = not isinstance(sample.target, Classes)
        trend = trend and self.regresses and bool(encoding.measured.any())
        self.slopes = _slopes(matrix, sample) if trend else ()

    def around(self, steps: Steps, truth: np.ndarray) -> Steps:
        """A whole model's steps, from those that answer within the range."""
        steps, lowest = (self.near, *steps), truth.min(axis=0)
        if self.slopes:
            excess = Sum(((self.far,), (self.near,)), np.outer([1, -1], np.ones_like(self.far.low)))
            steps = (Sum((steps, (excess, *self.slopes)), np.ones((2, len(lowest)))),)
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


def _bounds(encoding: Encoding, widths: np.ndarray | float) -> Clip:
    """Holds each number within so many `widths` of its training range."""
    ends = [
        (column.low, column.high) for column in encoding.inputs if isinstance(column, NumberInput)
    ]
    (lows, highs), measured = np.reshape(ends, (-1, 2)).T, encoding.measured
    low, high = np.zeros(len(measured)), np.ones(len(measured))
    low[measured], high[measured] = lows - widths * (highs - lows), highs + widths * (highs - lows)
    return Clip(low, high)


def _slopes(matrix: np.ndarray, sample: Examples) -> Steps:
    """A ridge regression without its constants: from a change in inputs to one in targets."""
    scaling = fit_scaling(matrix, "standard")
    forth, back = fit_target_scaling(sample.truth, "standard")
    line, _ = ridge(scaling(matrix), forth(sample.truth), sample.relative_weights)
    slopes, biases = line.layers[0]
    return (
        Affine(scaling.scale, np.zeros_like(scaling.shift)),
        Network(line.shape, np.append(slopes, np.zeros_like(biases))),
        Affine(back.scale, np.zeros_like(back.shift)),
    )

"""What the model does outside the range of its training rows.

Networks see inputs held near that range. A ridge regression carries the trend on from there:
net(near(x)) + ridge(far(x) − near(x)), where near and far clip each input.
"""

from collections.abc import Callable

import numpy as np

from bpnn.model import Affine, Classes, Clip, Encoding, Network, NumberInput, Steps, Sum
from bpnn.training.examples import Examples
from bpnn.training.linear import ridge
from bpnn.training.scaling import fit_scaling, fit_target_scaling

# How far past each end of an input's range the networks and the trend go, in widths of the range.
NEAR, REACH = 0.1, 2.0


def within_reach(
    examples: Examples, encoding: Encoding, trend: bool, rng: np.random.Generator
) -> Callable[[Steps], Steps]:
    """A function that puts the clipping, the trend and the targets' floor around some steps."""
    near = input_bounds(encoding, NEAR)
    if isinstance(examples.target, Classes):
        return lambda steps: (near, *steps)
    lowest = examples.truth.min(axis=0)
    floor = Clip(np.where(lowest >= 0, lowest / 100, -np.inf), np.full(len(lowest), np.inf))
    last: Steps = (floor,) if (lowest >= 0).any() else ()
    if not (trend and encoding.measured.any()):
        return lambda steps: (near, *steps, *last)
    excess = Sum(
        ((input_bounds(encoding, REACH),), (near,)), np.outer([1, -1], np.ones_like(near.low))
    )
    beyond = (excess, *_slopes(examples.thinned(len(near.low), rng), encoding))
    return lambda steps: (Sum(((near, *steps), beyond), np.ones((2, len(lowest)))), *last)


def input_bounds(encoding: Encoding, widths: float) -> Clip:
    """Holds each number within so many `widths` of its training range."""
    low, high = np.zeros(len(encoding.features)), np.ones(len(encoding.features))
    numbers = [column for column in encoding.inputs if isinstance(column, NumberInput)]
    low[encoding.measured] = [n.low - widths * (n.high - n.low) for n in numbers]
    high[encoding.measured] = [n.high + widths * (n.high - n.low) for n in numbers]
    return Clip(low, high)


def _slopes(examples: Examples, encoding: Encoding) -> Steps:
    """A ridge regression without its constants: from a change in inputs to one in targets."""
    matrix = encoding.matrix(encoding.values(examples.inputs))
    scaling, (forth, back) = (
        fit_scaling(matrix, "standard"),
        fit_target_scaling(examples.truth, "standard"),
    )
    line, _ = ridge(scaling(matrix), forth(examples.truth), examples.relative_weights)
    slopes, biases = line.layers[0]
    return (
        Affine(scaling.scale, np.zeros_like(scaling.shift)),
        Network(line.shape, np.append(slopes, np.zeros_like(biases))),
        Affine(back.scale, np.zeros_like(back.shift)),
    )

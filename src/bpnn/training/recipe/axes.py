"""Principal axes, which stand in for the inputs of a table like a spectrum.

There, many columns move together and the answer lies in their small differences. Networks find
those far more easily along the axes, and clipping a single column would swamp them.
"""

import numpy as np

from bpnn.model import Steps
from bpnn.training.linear import linear_network, thin_svd
from bpnn.training.scaling import fit_scaling

_LEAST_INPUTS, _MOST_AXES, _LEAST_VARIANCE = 20, 20, 0.97


def principal_axes(matrix: np.ndarray) -> Steps:
    """The steps onto the axes, or none if a few axes would not hold nearly all the variance."""
    scaling = fit_scaling(matrix, "standard")
    inputs = np.count_nonzero(scaling.scale)
    count = min(_MOST_AXES, len(matrix) // 3, inputs // 3)
    if inputs < _LEAST_INPUTS or count == 0:
        return ()
    _, sizes, directions = thin_svd(scaling(matrix))
    kept, directions = sizes[::-1][:count], directions[::-1][:count]
    if kept @ kept < _LEAST_VARIANCE * (sizes @ sizes):
        return ()
    # Halfway to equal spreads: small axes can be heard, but large ones still count for more.
    onto = directions.T / np.sqrt(kept * kept.mean() / len(matrix))
    return scaling, linear_network(onto, np.zeros(len(kept)))

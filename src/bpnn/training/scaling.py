"""Column scalings, as Affine steps."""

import numpy as np

from bpnn.model import Affine


def fit_scaling(matrix: np.ndarray, method: str) -> Affine:
    """A constant column gets scale 0, so that a new value in it changes nothing."""
    low, high = matrix.min(axis=0), matrix.max(axis=0)
    if method == "none":
        return Affine(np.ones(len(low)), np.zeros(len(low)))
    half = high / 2 - low / 2
    if method == "minmax":
        centre, spread = low, 2 * half
    elif method == "mapminmax":
        centre, spread = low + half, half
    elif method == "standard":
        # In units of the range, so that squares of 1e200 or 1e-200 stay within float64.
        unit = np.where(half > 0, half, 1)
        shrunk = (matrix - low) / unit
        centre, spread = low + unit * shrunk.mean(axis=0), unit * shrunk.std(axis=0)
    else:  # robust: the median and the quartiles, or the range where the quartiles coincide
        lower, centre, upper = np.quantile(matrix, [0.25, 0.5, 0.75], axis=0)
        spread = np.where(upper > lower, upper - lower, half)
    # Rounding in a spreadsheet formula must not pass for variation.
    varies = half > 4e-16 * np.maximum(np.abs(low), np.abs(high)) + 1e-300
    scale = np.divide(1, spread, out=np.zeros(len(low)), where=varies)
    return Affine(scale, -centre * scale)


def fit_target_scaling(targets: np.ndarray, method: str) -> tuple[Affine, Affine]:
    """The scaling, and the step that undoes it. A constant target is restored to that constant."""
    forth = fit_scaling(targets, method)
    scale = np.divide(1, forth.scale, out=np.zeros_like(forth.scale), where=forth.scale > 0)
    return forth, Affine(scale, np.where(forth.scale > 0, -forth.shift * scale, targets[0]))

"""90% prediction intervals, from the errors on rows that the models did not train on."""

import numpy as np
from scipy.special import stdtrit

from bpnn.model import Margins

COVERAGE = 0.9


def fit_margins(truth: np.ndarray, predicted: np.ndarray, rows: int, lowest: np.ndarray) -> Margins:
    """`rows` counts distinct rows among the predictions; `lowest` is each target's minimum."""
    margins = [
        _margin(np.abs(guess - known), np.abs(guess), rows, low > 0)
        for known, guess, low in zip(truth.T, predicted.T, lowest, strict=True)
    ]
    absolute, relative = np.array(margins).T
    return Margins(absolute, relative, np.where(lowest > 0, lowest / 1000, -np.inf))


def _margin(
    errors: np.ndarray, sizes: np.ndarray, rows: int, positive: bool
) -> tuple[float, float]:
    """Errors of a positive quantity often grow with it; if so, a margin that grows is narrower."""
    typical = sizes.mean()
    best, narrowest = (reach(errors, rows), 0.0), 0.9 * reach(errors, rows)
    for growth in (0.5, 0.8, 0.95) if positive and typical > 0 and rows >= 20 else ():
        width = reach(errors / (1 - growth + growth * sizes / typical), rows)
        if width < narrowest:
            best, narrowest = (width * (1 - growth), width * growth / typical), width
    return best


def reach(errors: np.ndarray, rows: int) -> float:
    """The size that a new error stays within 90% of the time: the conformal rank of `errors`."""
    share = COVERAGE * (rows + 1) / rows
    if share <= 1:
        return float(np.quantile(errors, share, method="interpolated_inverted_cdf"))
    # Too few rows for any rank to be safe, so assume normal errors.
    normal = stdtrit(rows, 0.5 + COVERAGE / 2) * np.hypot.reduce(errors) / np.sqrt(len(errors))
    return float(max(errors.max(), normal))

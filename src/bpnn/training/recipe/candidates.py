"""Which networks to train, how large and for how long. It follows from the table's size alone."""

from dataclasses import dataclass

import numpy as np

from bpnn.evaluation.splits import Split
from bpnn.training.examples import Examples
from bpnn.training.recipe.compact import Compact
from bpnn.training.recipe.deep import Deep
from bpnn.training.recipe.line import Line
from bpnn.training.recipe.members import Candidate
from bpnn.training.recipe.views import SMALL_ROWS, View
from bpnn.training.recipe.wide import Wide


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What the recipe uses. The efforts differ in these, and the benchmark switches each off."""

    line: bool = True
    wide: bool = True
    smooth: bool = True
    ramped: bool = True
    logs: bool = True
    axes: bool = True
    trend: bool = True
    calibration: bool = True
    folds: int = 5
    wide_units: int = 128
    work: float = 1.0  # scales the epochs of the AdamW networks


EFFORTS = {
    "quick": Parts(folds=3, wide_units=96, work=0.4),
    "normal": Parts(),
    "thorough": Parts(folds=10, wide_units=256, work=1.5),
}
_MOST_RAMPS = 600
_MOST_TESTED = 30_000


def choose_candidates(plain: View, logged: View | None, parts: Parts) -> list[Candidate]:
    rows, numbers = len(plain.rows), int(plain.measured.sum())
    small, visits = rows <= SMALL_ROWS, parts.work * _visits(rows)
    candidates: list[Candidate] = []
    if parts.line and small and not plain.classifies:
        candidates.append(Line(plain))
    if parts.wide and small:
        candidates += [Wide(view, parts.wide_units) for view in (plain, logged) if view]
    if parts.smooth and small:
        candidates.append(Deep(logged or plain, (64, 64), "silu", visits, rate=0.015, dropout=0.05))
    elif parts.smooth:
        candidates.append(Deep(plain, (128, 128, 128), "silu", 2 * visits, rate=0.015, dropout=0.1))
    if parts.ramped:
        bins = min(int(np.clip(np.sqrt(rows), 8, 48)), _MOST_RAMPS // numbers) if numbers else 0
        hidden = (64, 64) if rows < 200 else (128, 128)
        # Dropout blurs the fine steps of a table with little noise, which is what ramps are for.
        dropout = 0.0 if small else 0.1
        candidates.append(
            Deep(plain, hidden, "relu", visits, rate=0.01, dropout=dropout, bins=bins)
        )
    return candidates


def single_candidates(plain: View) -> list[Candidate]:
    """Networks with one small hidden layer."""
    rows, _, outputs = plain.size
    compacts = [Compact(plain, units) for units in (2, 4, 8)]
    fitting = [one for one in compacts if one.seconds < 1 and one.units * len(one.outputs) <= 24]
    units = int(np.clip(outputs, 12, 32))
    return [*fitting, Deep(plain, (units,), "tanh", 3 * _visits(rows), rate=0.02, dropout=0.0)]


def choose_folds(examples: Examples, parts: Parts, rng: np.random.Generator) -> list[Split]:
    """A member is trained per fold. A large table needs fewer, and can spare them fewer rows."""
    rows = len(examples)
    folds = examples.folds(parts.folds if rows <= SMALL_ROWS else 10, rng)
    if len(folds) == 1:  # all rows are one group, so none can be held out
        return [(np.arange(rows), np.arange(rows))]
    count = max(1, round(parts.folds * float(np.clip(np.sqrt(20_000 / rows), 0.4, 1))))
    return [(train, rng.permutation(test)[:_MOST_TESTED]) for train, test in folds[:count]]


def _visits(rows: int) -> float:
    """How many rows a member is shown in all: 75 times 400 rows, or 6 times a million."""
    return max(12_000, min(335 * rows**0.75, 1160 * rows**0.62))

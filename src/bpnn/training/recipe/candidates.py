"""Which networks to train, how large and for how long. It follows from the table's size alone."""

from dataclasses import dataclass

import numpy as np

from bpnn.evaluation.splits import Split
from bpnn.training.examples import Examples
from bpnn.training.recipe.compact import Compact
from bpnn.training.recipe.deep import Deep
from bpnn.training.recipe.line import Line
from bpnn.training.recipe.members import Candidate
from bpnn.training.recipe.views import View
from bpnn.training.recipe.wide import Wide


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What the recipe uses. The efforts differ in these, and the benchmark switches each off."""

    line: bool = True
    wide: bool = True
    compact: bool = True
    smooth: bool = True
    ramped: bool = True
    logs: bool = True
    trend: bool = True
    calibration: bool = True
    folds: int = 5
    work: float = 1.0  # scales the training of each member


EFFORTS = {
    "quick": Parts(compact=False, folds=3, work=0.4),
    "normal": Parts(),
    "thorough": Parts(folds=10, work=2.0),
}
_SMALL_ROWS = 3000
_MOST_TESTED = 30_000


def choose_candidates(plain: View, logged: View | None, parts: Parts) -> list[Candidate]:
    rows, inputs, _ = plain.size
    candidates: list[Candidate] = []
    if rows <= _SMALL_ROWS:
        if parts.line and not plain.classifies:
            candidates.append(Line(plain))
        if parts.wide:
            candidates += [Wide(view, 128) for view in (plain, logged) if view]
        units = int(np.clip(rows // 20, 6, 16))
        compact = Compact(plain, min(units, 300 // (inputs + 2)), int(np.clip(rows // 6, 24, 50)))
        if parts.compact and compact.units >= 3 and compact.seconds < 0.15 * parts.work:
            candidates.append(compact)
    visits = parts.work * _visits(rows)
    hidden = (64, 64) if rows < 500 else (128, 128)
    rate = 0.01 if rows < 500 else 0.005
    if parts.smooth:
        candidates.append(Deep(plain, hidden, "silu", visits, rate=rate))
    bins = min(int(np.clip(np.sqrt(rows), 8, 40)), 600 // max(int(plain.measured.sum()), 1))
    if parts.ramped and bins >= 3:
        candidates.append(
            Deep(plain, hidden, "relu", visits, bins if plain.measured.any() else 0, rate=rate)
        )
    return candidates


def single_candidates(plain: View) -> list[Candidate]:
    """Networks with one small hidden layer."""
    rows, _, outputs = plain.size
    compacts = [Compact(plain, units, 48) for units in (2, 4, 8)]
    fitting = [one for one in compacts if one.seconds < 1 and one.units * len(one.outputs) <= 24]
    units = int(np.clip(outputs, 12, 32))
    return [*fitting, Deep(plain, (units,), "tanh", 3 * _visits(rows), rate=0.02, dropout=0.0)]


def choose_folds(examples: Examples, parts: Parts, rng: np.random.Generator) -> list[Split]:
    """A member is trained per fold. A large table needs fewer, and can spare them fewer rows."""
    rows = len(examples)
    folds = examples.folds(parts.folds if rows <= _SMALL_ROWS else 10, rng)
    if len(folds) == 1:  # all rows are one group, so none can be held out
        return [(np.arange(rows), np.arange(rows))]
    count = round(parts.folds * min(1, (20_000 / rows) ** 0.25))
    return [(train, rng.permutation(test)[:_MOST_TESTED]) for train, test in folds[:count]]


def _visits(rows: int) -> float:
    return max(12_000, 30_000 * (rows / 400) ** 0.75)

"""Which rows test which models."""

import os
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from bpnn.errors import SettingError, TableError
from bpnn.evaluation.scores import Tested
from bpnn.evaluation.splits import Split, forward_folds, last_rows
from bpnn.messages import Message, some
from bpnn.settings import Reading, Settings, flag
from bpnn.study.copies import find_copies
from bpnn.study.data import Data, usable_rows
from bpnn.tables import Table, as_table, read_table
from bpnn.training import Examples

# Above this, one split scores a model as precisely as anyone needs.
LARGE_TABLE = 30_000
MAX_FOLDS = 2000
# The standard errors of cross-validation are widened by this; see `Tested`.
_WIDEN = 1.35


@dataclass
class Scheme:
    # "holdout" and "test" score the very model that is saved; the others score its method.
    kind: Literal["folds", "loo", "forward", "sample", "holdout", "test"]
    splits: list[Split]  # positions in the training examples, and in `testing`
    testing: Examples
    description: Message
    repeats: int = 1
    warnings: list[Message] = field(default_factory=list)
    # The table that `testing` comes from, if it is not the training table.
    table: Table | None = None
    rows_per_case: float = 1.0  # a forecast's origin gives a test row for each step

    @property
    def scores_saved_model(self) -> bool:
        return self.kind in ("holdout", "test")

    @property
    def rows(self) -> np.ndarray:
        """Each stacked prediction's position in `testing`."""
        return np.concatenate([test for _, test in self.splits])

    @property
    def test_over_train(self) -> float:
        return float(
            np.mean([len(test) / len(train) for train, test in self.splits]) / self.rows_per_case
        )

    def tested(self) -> Tested:
        rows, groups = self.rows, self.testing.groups
        fold = np.repeat(range(len(self.splits)), [len(test) for _, test in self.splits])
        cluster, widen = rows if groups is None else groups[rows], _WIDEN if fold.any() else 1.0
        if self.testing.times is not None:  # neighbours in time err alike, so count stretches
            moment = np.unique(self.testing.times[rows], return_inverse=True)[1]
            cluster = moment // max(1, (moment.max() + 1) // 20)
        return Tested(self.testing.truth[rows], fold, cluster, self.repeats, widen)


def choose_scheme(data: Data, settings: Settings, rng: np.random.Generator) -> Scheme:
    ways = [
        name
        for name in ("folds", "repeats", "holdout", "test", "test_sheet")
        if getattr(settings, name) is not None
    ]
    if len({{"repeats": "folds", "test_sheet": "test"}.get(name, name) for name in ways}) > 1:
        raise SettingError(
            "Choose one way to test, not several: {flags}.", flags=list(map(flag, ways))
        )
    if settings.holdout:
        return _holdout(data.examples, settings.holdout)
    if settings.test is not None or settings.test_sheet is not None:
        return _test_table(data, settings)
    examples = data.examples
    if not ways and len(examples) > LARGE_TABLE:
        split = examples.set_aside(min(0.2, 100_000 / len(examples)), rng)
        words = Message(
            "a test on {rows:,} rows set aside, which is enough for so large a table",
            rows=len(split[1]),
        )
        if len(split[1]):
            return Scheme("sample", [split], examples, words)
    return _cross_validation(examples, settings, rng)


def _cross_validation(examples: Examples, settings: Settings, rng: np.random.Generator) -> Scheme:
    count, asked = len(examples), settings.folds
    # On a small table, each training row counts and one split is mostly luck.
    folds = (
        count
        if asked == "loo"
        else int(asked or (10 if count <= 100 and examples.times is None else 5))
    )
    repeats = settings.repeats or (2 if count <= 1000 and not asked else 1)
    if min(folds, count) * repeats > MAX_FOLDS or (asked and folds > count):
        raise SettingError(
            "{folds:,} folds are too many for {rows:,} rows: there can be one per row, and "
            "{limit:,} in all. Choose fewer --folds.",
            folds=folds * repeats,
            rows=count,
            limit=MAX_FOLDS,
        )
    if examples.times is not None:
        if examples.times[0] == examples.times[-1] or settings.repeats:
            raise SettingError(
                "Testing on later rows needs several times, and cannot use --repeats."
            )
        splits = forward_folds(examples.times, folds)
        words = Message(
            "tests on later rows only: the later half in {folds:# step|# steps}, each after "
            "training on all earlier rows",
            folds=len(splits),
        )
        return Scheme("forward", splits, examples, words)
    splits = examples.folds(folds, rng)
    if len(splits) == count:
        return Scheme("loo", splits, examples, Message("leave-one-out cross-validation"))
    words = Message("{folds}-fold cross-validation", folds=len(splits))
    if repeats > 1:
        splits += [split for _ in range(repeats - 1) for split in examples.folds(folds, rng)]
        words = Message("{validation}, repeated {repeats} times", validation=words, repeats=repeats)
    return Scheme("folds", splits, examples, words, repeats)


def _holdout(examples: Examples, count: int) -> Scheme:
    if count > len(examples) - 2:
        raise SettingError(
            "--holdout {count} leaves too few of the {rows:,} rows to train on. Choose a smaller "
            "number.",
            count=count,
            rows=len(examples),
        )
    train, test = last_rows(len(examples), count)
    if examples.labels is not None and np.ptp(examples.labels[train]) == 0:
        raise SettingError(
            "--holdout {count} leaves only one class to train on, as the rows are sorted by class. "
            "Use --folds instead.",
            count=count,
        )
    words = Message("a test on the last {rows:# row|# rows}", rows=count)
    if examples.times is not None:
        words = Message("a test on the latest {rows:# row|# rows}", rows=count)
    shared = (
        0
        if examples.groups is None
        else np.isin(examples.groups[test], examples.groups[train]).sum()
    )
    return Scheme("holdout", [(train, test)], examples, words, warnings=_overlap(int(shared)))


def _test_table(data: Data, settings: Settings) -> Scheme:
    examples, source = data.examples, data.table.path if settings.test is None else settings.test
    needed = data.roles.inputs + data.roles.targets
    known = data.table.kinds
    if isinstance(source, str | os.PathLike):
        reading = {
            n: v for n, v in settings.given(Reading).items() if n not in ("sheet", "header_row")
        }
        table = read_table(
            source,
            settings.test_sheet,
            wanted=needed,
            known=known,
            habits=data.table.habits,
            **reading,
        )
    elif settings.test_sheet is None:
        table = as_table(source, known=known, habits=data.table.habits)
    else:
        raise SettingError(
            "{name} is for reading a file, but a frame was given.", name="test_sheet"
        )
    if table.path and (table.path, table.sheet) == (data.table.path, data.table.sheet):
        raise SettingError(
            "The test rows are the training rows. Name another file with --test, or the training "
            "sheet with --sheet."
        )
    if missing := [name for name in needed if name not in table.frame]:
        raise TableError(
            "The test rows lack these columns: {names}. Add or rename them.", names=some(missing)
        )
    rows, notes = usable_rows(
        table, examples.target, data.roles.inputs if settings.missing == "drop" else []
    )
    if len(rows) == 0:
        raise TableError(
            "No test row has a known target. To predict such rows, use `bpnn predict`."
        )
    frame = table.frame.take(rows)
    testing = Examples(frame[data.roles.inputs], examples.target.truth(frame), examples.target)
    first = find_copies(pd.concat([data.table.frame.take(data.rows)[needed], frame[needed]]))
    name = " ".join(
        filter(None, [table.path.name if table.path else None, table.sheet])
    ) or Message("the test frame")
    return Scheme(
        "test",
        [(np.arange(len(examples)), np.arange(len(rows)))],
        testing,
        Message("a test on {rows:# row|# rows} of {name}", rows=len(rows), name=name),
        warnings=[
            *(Message("In the test rows: {note}", note=note) for note in table.warnings + notes),
            *_overlap(int(np.count_nonzero(first[len(examples) :] < len(examples)))),
        ],
        table=table,
    )


def _overlap(count: int) -> list[Message]:
    warning = Message(
        "{count:# test row has|# test rows have} a copy, or a row of the same group, among the "
        "training rows, so the score is too good. Cross-validation keeps such rows together.",
        count=count,
    )
    return [warning] if count else []

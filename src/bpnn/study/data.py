"""From a file and the column settings to the rows that a model can learn from."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bpnn.errors import SettingError, TableError
from bpnn.messages import Message, some
from bpnn.model import Classes, Numbers
from bpnn.model.encoding import UNSEEN
from bpnn.settings import Columns, Reading
from bpnn.study.commands import command
from bpnn.study.copies import find_copies
from bpnn.study.roles import Roles, assign_roles, describe_inputs
from bpnn.study.task import choose_task
from bpnn.study.time_axis import orders_rows
from bpnn.tables import Table, as_table, read_table
from bpnn.training import Examples

MIN_ROWS = 4


@dataclass
class Data:
    table: Table
    roles: Roles
    examples: Examples  # the rows with known targets, oldest first if they have times
    rows: np.ndarray  # their positions in the table
    notes: list[Message]  # what was chosen, and how to change it
    copies: int = 0

    @cached_property
    def only_dated(self) -> np.ndarray:
        """The rows to predict that have a time but no input."""
        frame = self.table.frame
        if self.roles.time is None:
            return np.arange(0)
        blank = frame[self.roles.inputs + self.roles.targets].isna().all(axis=1)
        return np.flatnonzero(blank & frame[self.roles.time].notna())

    @cached_property
    def new_rows(self) -> np.ndarray:
        """The rows with a blank target and something to go on."""
        blank = self.table.frame[self.roles.targets].isna().any(axis=1)
        return np.setdiff1d(np.flatnonzero(blank), self.only_dated)


def open_table(source: Any, settings: Reading) -> Table:
    """Read a file, or take a frame that is already in memory."""
    reading = settings.given(Reading)
    if isinstance(source, str | os.PathLike):
        wanted, tested = (
            getattr(settings, "target", None) or (),
            getattr(settings, "test_sheet", None),
        )
        if (
            tested is not None
            and settings.sheet is None
            and getattr(settings, "test", None) is None
        ):
            reading["sheet"] = _training_sheet(read_table(source, tested, wanted=wanted))
        return read_table(source, wanted=wanted, **reading)
    for name in reading:
        raise SettingError("{name} is for reading a file, but a frame was given.", name=name)
    return as_table(source)


def _training_sheet(test: Table) -> str | None:
    """The one other sheet with as many columns as the test sheet, if there is just one."""
    assert test.path
    alike = []
    for sheet in set(test.sheets) - {test.sheet}:
        with suppress(TableError):
            if read_table(test.path, sheet).frame.shape[1] >= test.frame.shape[1]:
                alike.append(sheet)
    return alike[0] if len(alike) == 1 else None


def prepare(table: Table, settings: Columns) -> Data:
    require_target(table, settings)
    roles = assign_roles(table, settings)
    target, notes = choose_task(table, roles.targets, settings)
    _require_inputs(table, roles)
    notes += describe_inputs(roles)
    if roles.time or roles.by_row:
        notes.append(Message("Rows are tested in time order (change with --time)."))
    rows, row_notes = usable_rows(table, target, roles.inputs if settings.missing == "drop" else [])
    times = row_times(table, roles, rows)
    if times is not None:
        order = np.argsort(times, kind="stable")
        rows, times = rows[order], times[order]
    if len(rows) < MIN_ROWS:
        raise TableError(
            "Only {count:# row has|# rows have} all that training needs, and at least {least} are "
            "required. Add rows, or fill in their targets.",
            count=len(rows),
            least=MIN_ROWS,
        )
    whole = np.array_equal(rows, np.arange(len(table.frame)))
    frame = table.frame if whole else table.frame.take(rows)
    # Rows from different times are different observations, however alike.
    first = (
        find_copies(frame[roles.inputs + roles.targets]) if times is None else np.arange(len(rows))
    )
    copies = int(np.count_nonzero(first != np.arange(len(rows))))
    groups = _join_groups(frame[roles.group], first) if roles.group else first if copies else None
    # A copy joins the columns into one block, from which a wide table's rows are taken far faster.
    inputs = frame[roles.inputs].copy(deep=len(roles.inputs) > 100)
    examples = Examples(inputs, target.truth(frame), target, None, groups, times)
    return Data(table, roles, examples, rows, notes + row_notes, copies)


def require_target(table: Table, settings: Columns) -> None:
    if not settings.target:
        raise SettingError(
            "Say which column to predict with --target. The columns are: {names}.",
            names=some(list(table.frame), 40),
        )


def usable_rows(
    table: Table, target: Numbers | Classes, complete: list[str], mention_blank: bool = True
) -> tuple[np.ndarray, list[Message]]:
    """The rows with known targets and no gap in `complete`, and notes on all of the others."""
    truth = target.truth(table.frame)
    blank = np.isnan(truth).any(axis=1)
    unseen = (truth[:, 0] == UNSEEN) & isinstance(target, Classes)
    gaps = table.frame[complete].isna().any(axis=1).to_numpy() & ~blank
    wordings = [
        (blank & mention_blank, Message("with a blank target, so only predicted")),
        (unseen, Message("of a class that training never saw, so predicted but not scored")),
        (gaps, Message("with an empty input, so left out by --missing drop")),
    ]
    notes = [
        Message(
            "{count:# row|# rows} {why}: row {numbers}.",
            count=int(which.sum()),
            why=why,
            numbers=some(table.row_numbers[which].tolist(), 5),
        )
        for which, why in wordings
        if which.any()
    ]
    return np.flatnonzero(~(blank | unseen | gaps)), notes


def row_times(
    table: Table, roles: Roles, rows: np.ndarray, exact: bool = False
) -> np.ndarray | None:
    if roles.time is None:
        return rows if roles.by_row else None
    column = table.frame[roles.time]
    if not exact and any(orders_rows(roles.time, column, strictly) for strictly in (True, False)):
        column = column.ffill().bfill()  # a blank among ordered times is beside its neighbours
    times = column.to_numpy()[rows]
    for row in rows[pd.isna(times)][:1]:
        raise TableError(
            "{address} has no time, so its row cannot be put in order. Fill it in, or use --time "
            "none.",
            address=table.address(row, roles.time),
        )
    return times


def _require_inputs(table: Table, roles: Roles) -> None:
    if roles.inputs:
        return
    if roles.time or len(roles.of) == len(roles.targets):
        blank = int(table.frame[roles.targets[0]].isna().sum())
        settings = {"sheet": table.sheet} if len(table.sheets) > 1 else {}
        raise TableError(
            "There is no input, other than time, to predict {names} from. To forecast a series "
            "from its own past, run: {command}",
            names=roles.targets,
            command=command(
                "forecast", table, settings | {"target": roles.targets, "horizon": blank or 3}
            ),
        )
    raise TableError(
        "No column is left to use as an input: {columns}. Name some with --inputs.",
        columns=some([Message("{name} ({role})", name=n, role=r) for n, r in roles.of.items()], 12),
    )


def _join_groups(column: pd.Series, first: np.ndarray) -> np.ndarray:
    """Each row's group, where groups that share a copied row count as one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # A blank cell continues the group above it, as merged cells do.
    codes = pd.factorize(column.ffill(), use_na_sentinel=False)[0]
    links = coo_array((np.ones(len(codes)), (codes, codes[first])), shape=(codes.max() + 1,) * 2)
    count, joined = connected_components(links, directed=False)
    if count < 2:
        raise SettingError(
            "--group needs at least two groups with different rows, but {name} gives only one.",
            name=str(column.name),
        )
    return joined[codes]

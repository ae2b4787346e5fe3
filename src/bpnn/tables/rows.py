"""Leaving out the rows under a header that are not data, and saying which."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from bpnn.messages import Message, some
from bpnn.tables.assembly import quoted
from bpnn.tables.grid import Grid
from bpnn.tables.labels import cell_text, label_key
from bpnn.tables.layout import Layout
from bpnn.tables.numbers import as_numbers
from bpnn.tables.survey import Cell, look_at
from bpnn.tables.table import row_ranges

_TAIL = 200  # rows at the end in which summaries and further tables are looked for
_TOTAL = re.compile(r"(.{0,6}[合总小]计|汇总|总和|(sub|grand)-?totals?)(\(.*\))?:?")
_STATISTIC = re.compile(
    r"(总?平均[值数]?|均值|标准[偏误]?差|方差|最[大小][值]?|最[高低]值|中位数|极差|变异系数|求和|计数"
    r"|totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|s\.?d\.?|std(ev)?\.?"
    r"|standarddeviation|variance)(\(.*\))?:?"
)
_REMARK = re.compile(r"[#*`]|(备?注|说明|(数据|资料)?来源|notes?\b|sources?\b)|.*:")


def data_rows(
    grid: Grid, layout: Layout, last: bool, sums: bool
) -> tuple[Grid, list[Message], list[Message]]:
    """The data rows of the table's columns, then notes and warnings on the others.

    `last` says that the grid ends the file, and `sums` to look for a total without a label.
    """
    rows = _Rows(grid, layout)
    notes, warnings = [], []
    if last and (start := rows.second_table()) is not None:
        warnings.append(
            Message(
                "Rows {rows} look like another table, and are left out. "
                "To read that one instead, add --header-row {row}.",
                rows=row_ranges(grid.rows[start:].tolist()),
                row=int(grid.rows[start]),
            )
        )
        rows.keep[start:] = False
    if headers := rows.drop(rows.repeated_headers()):
        notes.append(
            Message(
                "Left out as repeating the header: {count:row|rows} {rows}.",
                count=len(headers),
                rows=row_ranges(grid.rows[headers].tolist()),
            )
        )
    if remarks := rows.drop(rows.remarks(last)):
        notes.append(Message("Left out as remarks: {rows}.", rows=rows.shown(remarks)))
    summaries = rows.drop(rows.subtotals())
    if last:
        footer, doubtful = rows.footer(sums)
        summaries += rows.drop(footer)
        if doubtful:
            warnings.append(
                Message(
                    "Read as data, though it may be a summary: {rows}. If it is one, delete it.",
                    rows=rows.shown(doubtful),
                )
            )
    if summaries:
        notes.append(
            Message("Left out as totals or other summaries: {rows}.", rows=rows.shown(summaries))
        )
    return (grid if rows.keep.all() else grid.take(rows.keep)), notes, warnings


class _Rows:
    """Each rule narrows the rows down with arrays, and then looks at the few that remain."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout = grid, layout
        self.keep = np.ones(len(grid), dtype=bool)
        self.valued = [layout.shapes.get(at, "text") != "text" for at in grid.columns]
        self.filled = np.full(len(grid), len(grid.columns), dtype=np.int16)
        for cells in grid.columns.values():
            self.filled[pd.isna(cells)] -= 1

    def cells(self, place: int) -> list[Cell]:
        return [look_at(cell, self.layout.decimal or ".") for cell in self.grid.row(place)]

    def drop(self, places: list[int]) -> list[int]:
        places = sorted({place for place in places if self.keep[place]})
        self.keep[places] = False
        return places

    def shown(self, places: list[int]) -> list[Message]:
        def show(place: int) -> Message:
            text = next(filter(None, map(cell_text, self.grid.row(place))), "")
            return Message("row {row} ({text})", row=int(self.grid.rows[place]), text=quoted(text))

        return some([show(place) for place in sorted(places)])

    def second_table(self) -> int | None:
        """Where different names stand over the numbers, after a blank row or a title."""
        for place in range(max(len(self.grid) - _TAIL, 1), len(self.grid) - 1):
            apart = self.grid.rows[place] > self.grid.rows[place - 1] + 1
            if (apart or self.filled[place - 1] == 1) and not self._is_header(place):
                cells = self.cells(place)
                over = [cell for cell, valued in zip(cells, self.valued, strict=True) if valued]
                words = {cell.key for cell in over if cell.shape == "text"}
                if len(words) > 1 and not any(cell.is_value for cell in cells):
                    return place
        return None

    def repeated_headers(self) -> list[int]:
        suspects = []
        for keys in self.layout.header_keys:
            if at := [at for at, key in keys.items() if key]:
                suspects += _rows_with(self.grid.columns[at[0]], keys[at[0]].__eq__)
        return list(filter(self._is_header, suspects))

    def _is_header(self, place: int) -> bool:
        keys = dict(zip(self.grid.columns, (cell.key for cell in self.cells(place)), strict=True))
        return len(keys) > 1 and keys in self.layout.header_keys

    def remarks(self, last: bool) -> list[int]:
        """Rows of a few words and no values. A row with only its labels filled in is data."""
        width = len(self.grid.columns)
        sparse = self.keep & (2 * self.filled <= width)
        worded = np.zeros(len(self.grid), dtype=bool)
        for cells in self.grid.columns.values():
            if cells.dtype == object:
                worded[sparse] |= [isinstance(cell, str) for cell in cells[sparse]] or False
        full = np.flatnonzero(~sparse & self.keep)
        end = full[-1] if last and len(full) else len(self.grid)
        return [
            place
            for place in np.flatnonzero(worded).tolist()
            if self._is_remark(place, full, after=place > end)
        ]

    def _is_remark(self, place: int, full: np.ndarray, after: bool) -> bool:
        cells = self.cells(place)
        first = next((at for at, cell in enumerate(cells) if cell.shape), 0)
        if cells[first].shape != "text":
            return False
        marked = _REMARK.match(cells[first].key) or _REMARK.match(cells[first].text.lower())
        if any(cell.is_value for cell in cells) and not (marked and after):
            return False
        column = list(self.grid.columns.values())[first]
        labels = column[full[:_TAIL]].tolist()
        if column[place] in labels:
            return False
        apart = after and self.grid.rows[place] - self.grid.rows[full[-1]] > place - full[-1]
        longest = max((len(cell_text(label)) for label in labels), default=40)
        is_long = len(cells[first].text) > 2 * longest + 4
        return bool(marked or apart or is_long or self.valued[first])

    def subtotals(self) -> list[int]:
        # The label may come after a running number or the name of a group.
        columns = list(self.grid.columns.values())[:3]
        found = [_rows_with(cells, _TOTAL.fullmatch) for cells in columns]
        return [place for places in found if 3 * len(places) <= len(self.grid) for place in places]

    def footer(self, sums: bool) -> tuple[list[int], list[int]]:
        """The summary rows at the end, and those that only may be: "average" is also a grade."""
        kept = np.flatnonzero(self.keep)
        named = []
        for place in kept[:1:-1][:20].tolist():
            label = self._statistic(place)
            if label is None:
                break
            named.append((place, label))
        above = kept[: len(kept) - len(named)]
        places = [place for place, _ in named]
        if len(named) > 1 or any(self._is_summary(place, at, above) for place, at in named):
            return places, []
        if sums and not named and len(kept) > 5 and self._sums_up(kept[-1], kept[:-1], 1e-9):
            return [int(kept[-1])], []
        return [], places

    def _statistic(self, place: int) -> int | None:
        """The column in which a row has the name of a statistic that no other row has."""
        for at, cell in enumerate(self.cells(place)):
            if _STATISTIC.fullmatch(cell.key):
                column = list(self.grid.columns.values())[at]
                if len(_rows_with(column, cell.key.__eq__)) == 1:
                    return at
        return None

    def _is_summary(self, place: int, at: int, above: np.ndarray) -> bool:
        return bool(
            self.valued[at]
            or len(above) > _TAIL
            or self.filled[place] < self.filled[above].min()
            or self.grid.rows[place] > self.grid.rows[above[-1]] + 1
            or self._sums_up(place, above, 0.005)
        )

    def _sums_up(self, place: int, above: np.ndarray, tolerance: float) -> bool:
        """Whether every number in a row is its column's sum or mean, and no value from above."""
        agreed = 0
        for cells, cell in zip(self.grid.columns.values(), self.cells(place), strict=True):
            if cell.value is None:
                continue
            values = as_numbers(pd.Series(cells[above], dtype=cells.dtype))
            values = values[~np.isnan(values)]
            if not len(values):
                return False
            is_sum, is_mean = np.isclose([values.sum(), values.mean()], cell.value, tolerance, 0)
            if not (is_sum or is_mean):
                return False
            # The centre of a designed experiment is a mean too, but seldom of every column.
            agreed += (2 if is_sum else 1) * (cell.value not in values)
        return agreed > 1 or (agreed > 0 and tolerance > 1e-9)


def _rows_with(cells: np.ndarray, test: Callable[[str], object]) -> list[int]:
    """Where a column has text whose `label_key` passes a test."""
    if cells.dtype != object:
        return []
    codes, values = pd.factorize(cells)
    passes = [isinstance(value, str) and bool(test(label_key(value))) for value in values]
    return np.flatnonzero(np.isin(codes, np.flatnonzero(passes))).tolist()

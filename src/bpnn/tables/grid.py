"""The raw cells of a sheet or text file, before any table is found in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from bpnn.tables.limits import check_size

Range = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0
_NUMERIC = ("floating", "integer", "mixed-integer-float", "empty")


@dataclass
class Grid:
    """Cells by column. Blank rows are absent, so they show as jumps in `rows`."""

    columns: dict[int, np.ndarray]  # by position from 0; float64 or objects; a blank is None or NaN
    rows: np.ndarray  # row numbers from 1
    merges: Sequence[Range] = field(default_factory=list)

    @classmethod
    def of_rows(cls, rows: Iterable[list[Any]], first_row: int = 1, first_column: int = 0) -> Self:
        """From lists of cells, in which None is a blank."""
        kept = {n: row for n, row in enumerate(rows, first_row) if row.count(None) < len(row)}
        width = max(map(len, kept.values()), default=0)
        check_size(len(kept), width)
        cells = np.full((len(kept), width), None, dtype=object)
        for place, row in enumerate(kept.values()):
            cells[place, : len(row)] = row
        places: Iterable[int] = range(width)
        # One stray cell far to the right would bring thousands of blank columns with it.
        if width > 256 and (used := pd.notna(cells).any(axis=0)).sum() < width - 256:
            places = np.flatnonzero(used).tolist()
        columns = {first_column + place: _packed(cells[:, place]) for place in places}
        return cls(columns, np.array(list(kept), dtype=np.int64)).without_blank_rows()

    @classmethod
    def joined(cls, grids: Sequence[Self]) -> Self:
        """One grid under another. Their columns are handed over one by one, to save memory."""
        if len(grids) == 1:
            return grids[0]
        columns = {}
        for position in sorted({position for grid in grids for position in grid.columns}):
            columns[position] = np.concatenate([grid.column(position) for grid in grids])
            for grid in grids:
                grid.columns.pop(position, None)
        return cls(columns, np.concatenate([grid.rows for grid in grids]))

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, position: int) -> np.ndarray:
        return self.columns[position] if position in self.columns else np.full(len(self), np.nan)

    def row(self, place: int) -> list[Any]:
        return [cells[place] for cells in self.columns.values()]

    def take(self, places: slice | np.ndarray) -> Self:
        columns = {position: cells[places] for position, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[places])

    def only(self, positions: Iterable[int]) -> Self:
        return replace(self, columns={position: self.column(position) for position in positions})

    def without_blank_rows(self) -> Self:
        blank = np.arange(len(self))
        for cells in self.columns.values():
            blank = blank[pd.isna(cells[blank])]
        return self.take(np.delete(np.arange(len(self)), blank)) if len(blank) else self

    def packed(self) -> Self:
        """With float64 for each column that holds only numbers."""
        return replace(self, columns={at: _packed(cells) for at, cells in self.columns.items()})

    def turned(self) -> Self:
        """Rows as columns: row 1 becomes column A."""
        check_size(len(self.columns), len(self))
        cells = np.array([cells.astype(object) for cells in self.columns.values()], dtype=object)
        columns = {int(number) - 1: cells[:, place] for place, number in enumerate(self.rows)}
        return type(self)(columns, np.array(list(self.columns)) + 1).without_blank_rows()


def _packed(cells: np.ndarray) -> np.ndarray:
    if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=True) in _NUMERIC:
        return cells.astype(np.float64)
    return cells

"""A close look at the top of a grid: what each column holds, and which rows go against it."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bpnn.errors import TableError
from bpnn.tables.dates import parse_date
from bpnn.tables.grid import Grid
from bpnn.tables.labels import SIGNS, cell_text, is_marker, label_key
from bpnn.tables.numbers import decimal_mark, is_unit, parse_number

_CELLS = 3000
_TYPO = re.compile(r"[-+<>≤≥~约]?[0-9.,]*[0-9][0-9.,]*\D?[0-9.,]*")
_BRACKETED = re.compile(r"[(\[].*[)\]]|[a-z]{0,3}[%°‰].{0,3}")


class Cell(NamedTuple):
    text: str
    key: str
    shape: str  # "" for a blank, "gap", "text", "date", or "number" followed by its unit
    value: float | None = None

    @property
    def is_value(self) -> bool:
        return self.value is not None

    @property
    def has_words(self) -> bool:
        """Whether this could be a name, as 28d strength could, though it begins like a number."""
        return self.shape not in ("", "number", "date")


class Votes(NamedTuple):
    """How many cells of a row speak for its being a header, or data."""

    strong: int  # different words that stand over numbers or dates
    header: int
    data: int


class Survey:
    def __init__(self, grid: Grid) -> None:
        # Count filled cells, so that a long run of titles does not use up the allowance.
        cells = np.cumsum(sum(pd.notna(cells[:_CELLS]) for cells in grid.columns.values()))
        top = grid.take(slice(max(40, int(np.searchsorted(cells, _CELLS)) + 1)))
        self.numbers: list[int] = top.rows.tolist()
        self.positions = list(top.columns)
        raw = [top.row(place) for place in range(len(top))]
        self.decimal = decimal_mark(cell for row in raw for cell in row)
        self.rows = [[look_at(cell, self.decimal or ".") for cell in row] for row in raw]
        self.filled = [sum(bool(cell.shape) for cell in row) for row in self.rows]
        self.wide = _wide_rows(self.rows, self.filled)
        if not any(self.wide):
            raise TableError(
                "There is nothing but blanks in the file. Check that it is the right one."
            )

        # Rows that repeat, as a header does on every page, count once.
        start = self.wide.index(True)
        body = {
            tuple(row): None
            for row, filled, wide in list(zip(self.rows, self.filled, self.wide, strict=True))[
                start:
            ]
            if wide or filled > 1
        }
        columns = [[row[place] for row in body] for place in range(len(self.positions))]
        self.shapes = [_usual_shape(column) for column in columns]
        self.counts = [Counter(cell.key for cell in column if cell.shape) for column in columns]
        self.votes = [self._vote(row) for row in self.rows]

    def is_headed(self, place: int) -> bool:
        """Whether a row has words where the columns hold values, and little else."""
        votes = self.votes[place]
        return votes.strong > 0 and votes.header > votes.data

    def is_data(self, place: int) -> bool:
        return self.votes[place].data > self.votes[place].header

    def follows(self, place: int) -> bool:
        """Whether a row comes straight after another, with no blank row between."""
        return 0 < place < len(self.rows) and self.numbers[place] == self.numbers[place - 1] + 1

    def _vote(self, row: list[Cell]) -> Votes:
        strong, header, data = set(), 0, 0
        for cell, shape, counts in zip(row, self.shapes, self.counts, strict=True):
            if not cell.shape or (cell.shape == "gap" and shape != "text"):
                continue
            recurs = counts[cell.key] > 1
            if shape == "text":
                data += recurs
                header += not recurs and 2 * len(counts) <= counts.total()
            elif cell.shape == shape or (cell.shape == "number" and shape != "date"):
                data += 1
            elif not recurs and not (cell.shape == "text" and _TYPO.fullmatch(cell.key)):
                strong.add(cell.key)
        return Votes(len(strong), len(strong) + header, data)


def is_units(row: list[Cell]) -> bool:
    """Whether a row holds units of measurement, for the most part."""
    cells = [cell for cell in row if cell.shape not in ("", "gap")]
    if not cells:  # a dash stands for no unit
        return all(cell.key in SIGNS and not cell.key.isalpha() for cell in row if cell.shape)
    units = sum(is_unit(cell.key) or bool(_BRACKETED.fullmatch(cell.key)) for cell in cells)
    values = sum(cell.is_value for cell in cells)
    return 2 * (units - values) >= len(cells)


def look_at(cell: Any, mark: str) -> Cell:
    text = " ".join(cell_text(cell).split())
    key = label_key(text)
    if number := parse_number(cell, mark) or parse_number(cell, "." if mark == "," else ","):
        return Cell(text, key, f"number{number.unit.lower()}", number.value)
    if is_marker(key) and text not in ("Na", "Nd"):  # chemical elements
        return Cell(text, key, "gap" if key else "")
    if date := parse_date(cell):
        return Cell(text, key, "date", date.toordinal() + (60 * date.hour + date.minute) / 1440)
    return Cell(text, key, "text")


def _wide_rows(rows: list[list[Cell]], filled: list[int]) -> list[bool]:
    """Which rows have enough cells to be part of the table, and not a title or a remark."""
    weights: Counter[int] = Counter()
    for row, count in zip(rows, filled, strict=True):
        # Lone words weigh next to nothing, since titles can outnumber the rows of a small table.
        weights[count] += 20 * count**2 if count > 1 or any(c.is_value for c in row) else count
    usual = max(weights, key=weights.__getitem__, default=0)
    return [2 * count > usual for count in filled]


def _usual_shape(column: list[Cell]) -> str:
    values = Counter(cell.shape for cell in column if cell.is_value)
    words = {cell.key for cell in column if cell.shape == "text"}
    texts = sum(cell.shape == "text" for cell in column)
    # Allow for a few header rows above even a single value.
    if not values or values.total() < texts - min(len(words), 3):
        return "text"
    # In a tie, the value further down wins: the upper one may be a name.
    return max(reversed(values), key=values.__getitem__)

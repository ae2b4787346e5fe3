"""Reading a file as a Table."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from bpnn.errors import TableError
from bpnn.files import PathLike
from bpnn.messages import Message, some
from bpnn.tables.assembly import fill_table, quoted
from bpnn.tables.columns import Habits, is_whole
from bpnn.tables.grid import Grid
from bpnn.tables.labels import cell_text
from bpnn.tables.layout import Request
from bpnn.tables.rows import data_rows, row_ranges
from bpnn.tables.sources import Source, open_source
from bpnn.tables.table import Kind, Table, address, letter


def read_table(
    path: PathLike,
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    header_row: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    transpose: bool | None = None,
    wanted: Sequence[str] = (),
    known: Mapping[str, Kind] | None = None,
) -> Table:
    """Find the table in a csv, tsv, txt, xlsx, xlsb, xls or ods file.

    Whatever is left as None is worked out from the file, and the Table's notes say how.

    Args:
        sheet: a name, or a number from 1.
        header_row: a row number from 1, or 0 if there is no header.
        decimal: "." or ",".
        transpose: whether each row of the file is a variable.
        wanted: the targets, as a hint to the sheet, header row and orientation. With `known`,
            these are also the columns that a file without a header may lack.
        known: the kind of each column of the training file, in order. Columns that match
            one take its name and kind.
    """
    request = Request(header_row, transpose, wanted, known or {})
    [table] = _read(Path(path), sheet, encoding, delimiter, decimal, request, whole=True)
    return table


def read_pieces(
    path: PathLike,
    sheet: str | int | None = None,
    encoding: str | None = None,
    *,
    header_row: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    transpose: bool | None = None,
    wanted: Sequence[str] = (),
    known: Mapping[str, Kind] | None = None,
) -> Iterator[Table]:
    """The rows of `read_table` a few megabytes at a time, from a text file of any length.

    All pieces have the same columns and kinds. Each has the notes and warnings that are new.
    """
    request = Request(header_row, transpose, wanted, known or {})
    return _read(Path(path), sheet, encoding, delimiter, decimal, request, whole=False)


def _read(
    path: Path,
    sheet: str | int | None,
    encoding: str | None,
    delimiter: str | None,
    decimal: str | None,
    request: Request,
    whole: bool,
) -> Iterator[Table]:
    if decimal not in (None, ".", ","):
        raise TableError("--decimal takes . or , and not {found!r}.", found=decimal)
    with _plain_errors(path):
        source = open_source(path, sheet, encoding, delimiter, request, whole)
        layout = source.layout
        habits = Habits(
            decimal=decimal or layout.decimal,
            forced=decimal is not None,
            comma_is_likely=source.delimiter not in (None, ","),
            point_is_likely=source.delimiter != ";",
        )
        kinds, said = dict(request.known), set[str]()
        for grid, last in _pieces(source.grids(habits.decimal or "."), whole):
            table = _table(source, grid, last, kinds, habits, sums=not request.known)
            if not said and table.frame.empty:
                raise TableError(
                    "{file} has a header but no data rows. If its first row is data, "
                    "add --header-row 0.",
                    file=path.name,
                )
            kinds = {name: table.kind(name) for name in table.letters}
            table.notes = [note for note in table.notes if note not in said]
            table.warnings = [warning for warning in table.warnings if warning not in said]
            said.update(table.notes, table.warnings)
            yield table


def _pieces(grids: Iterator[Grid], whole: bool) -> Iterator[tuple[Grid, bool]]:
    """Each grid, and whether it is the last. That one is never short, as footers lie in it."""
    held: list[Grid] = []
    for grid in grids:
        held.append(grid)
        if not whole and len(held) == 4:
            yield Grid.joined(held[:2]), False
            del held[:2]
    yield Grid.joined(held), True


def _table(
    source: Source, grid: Grid, last: bool, kinds: Mapping[str, Kind], habits: Habits, sums: bool
) -> Table:
    layout = source.layout
    rows, notes, warnings = data_rows(
        grid.only(layout.names).without_blank_rows(), layout, last, sums
    )
    notes += _blank_rows(grid, rows) + _fill_merged(rows)
    warnings += _stray_cells(source, grid)
    if source.delimiter == " ":
        warnings += _short_rows(rows)
    table = Table(
        frame=pd.DataFrame(),
        cells=pd.DataFrame(),
        row_numbers=rows.rows,
        letters={name: letter(at) for at, name in layout.names.items()},
        notes=[*source.notes, *layout.notes, *notes],
        warnings=[*source.warnings, *layout.warnings, *warnings],
        path=source.path,
        sheet=source.sheet,
        sheets=source.sheets,
        encoding=source.encoding,
        header_row=layout.header_row,
        has_header=layout.header_row is not None,
        transposed=layout.transposed,
    )
    raw = {
        layout.names[at]: pd.Series(cells, dtype=cells.dtype, copy=False)
        for at, cells in rows.packed().columns.items()
    }
    fill_table(table, raw, kinds, habits)
    _keep_whole(table.cells)
    return table


def _blank_rows(grid: Grid, data: Grid) -> list[Message]:
    if not len(data) or data.rows[-1] - data.rows[0] < len(data):
        return []
    inside = np.arange(data.rows[0], data.rows[-1])
    blank = inside[~np.isin(inside, grid.only(data.columns).without_blank_rows().rows)].tolist()
    if not blank:
        return []
    return [
        Message(
            "Left out as blank: {count:row|rows} {rows}.", count=len(blank), rows=row_ranges(blank)
        )
    ]


def _fill_merged(grid: Grid) -> list[Message]:
    """A cell that is merged down over several rows holds for each of them."""
    filled = set()
    for (top, at), (bottom, _) in grid.merges:
        first, stop = np.searchsorted(grid.rows, [top + 1, bottom + 2])
        if at in grid.columns and stop > first + 1 and grid.rows[first] == top + 1:
            grid.columns[at][first:stop] = grid.columns[at][first]
            filled.add(at)
    if not filled:
        return []
    return [
        Message(
            "A merged cell counts for each of its rows, in {count:column|columns} {letters}.",
            count=len(filled),
            letters=some([letter(at) for at in sorted(filled)]),
        )
    ]


def _stray_cells(source: Source, grid: Grid) -> list[Message]:
    cells = [
        f"{address(source.sheet, at, int(grid.rows[place]), source.layout.transposed)}: "
        + quoted(cell_text(column[place]))
        for at, column in grid.columns.items()
        if at not in source.layout.names
        for place in np.flatnonzero(pd.notna(column))
    ]
    if not cells:
        return []
    return [
        Message(
            "Cells under no column name are left out: {cells}. If they belong to the table, "
            "give their column a name, or check that their rows have not shifted.",
            cells=some(cells, 4),
        )
    ]


def _short_rows(grid: Grid) -> list[Message]:
    """Between spaces a blank cell leaves no trace, and the cells after it move left."""
    short = grid.rows[pd.isna(grid.columns[max(grid.columns)])].tolist() if grid.columns else []
    if not short:
        return []
    return [
        Message(
            "There are too few values in {count:row|rows} {rows}, so the last columns are left "
            "blank. If the gap is elsewhere, type NA in it, or check --delimiter.",
            count=len(short),
            rows=row_ranges(short),
        )
    ]


def _keep_whole(cells: pd.DataFrame) -> None:
    """Turn columns of whole numbers into integers, so that 12 does not come back as 12.0."""
    for name, column in cells.items():
        if column.dtype == np.float64:
            numbers = column.to_numpy()
            # The first few settle most columns.
            if all((is_whole(part) | np.isnan(part)).all() for part in (numbers[:50], numbers)):
                cells[name] = column.astype("Int64" if column.hasnans else np.int64)


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise TableError(
            "There is no file {path}. Check its name and folder.", path=str(path)
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise TableError(
            "Cannot read {path}: {reason}. Check that it is a whole file, and not open in "
            "another program.",
            path=str(path),
            reason=getattr(error, "strerror", None) or str(error),
        ) from error
    except MemoryError as error:
        raise TableError(
            "There is not enough memory to read {file}. Save fewer rows or columns, as CSV.",
            file=path.name,
        ) from error

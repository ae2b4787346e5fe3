"""The sheets of xlsx, xlsb, xls and ods files, as grids."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from python_calamine import (
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from bpnn.errors import TableError
from bpnn.messages import some
from bpnn.tables import limits
from bpnn.tables.grid import Grid
from bpnn.tables.labels import label_key
from bpnn.tables.table import letter, position

_DECLARED = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"')
_FILLED = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><(?!/)')


class Workbook:
    def __init__(self, path: Path) -> None:
        self.path, self.is_ods = path, False
        limits.check_bytes(path.stat().st_size, limits.WORKBOOK_BYTES)
        with path.open("rb") as file, self._plain_errors():
            self.is_ods = zipfile.is_zipfile(file) and _check_archive(file)
            file.seek(0)
            # From the open file, so that the contents decide the format and not the suffix.
            self.book = CalamineWorkbook.from_filelike(file)
        sheets = [s for s in self.book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = {s.name for s in sheets if s.visible != SheetVisibleEnum.Visible}

    def find(self, sheet: str | int) -> str:
        """The name of the sheet that the user means, by name or by number from 1."""
        if sheet in self.sheets:
            return str(sheet)
        by_number = {str(number): name for number, name in enumerate(self.sheets, 1)}
        by_name = {label_key(name): name for name in self.sheets}
        ways = by_name | by_number if isinstance(sheet, int) else by_number | by_name
        if name := ways.get(label_key(str(sheet))):
            return name
        raise TableError(
            "{file} has no sheet {sheet}. Give --sheet one of these: {sheets}.",
            file=self.path.name,
            sheet=sheet,
            sheets=some(self.sheets, 20),
        )

    def grid(self, name: str) -> Grid:
        with self._plain_errors():
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
            if sheet.start is None:
                return Grid.of_rows([])
            _check_extent(sheet.height, sheet.width)
            # These rows begin at row 1, but at the first column that is in use.
            rows: Any = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
            grid = Grid.of_rows(rows, first_column=sheet.start[1])
            grid.merges = [] if self.is_ods else sheet.merged_cell_ranges
        for cells in grid.columns.values():
            if cells.dtype == object:
                cells[:] = [cell if type(cell) is float else _plain(cell) for cell in cells]
        return grid.without_blank_rows()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (TableError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except PasswordError as error:
            raise TableError(
                "{file} is protected by a password. Save a copy without one.", file=self.path.name
            ) from error
        except BaseException as error:  # a panic in the Rust reader is not an Exception
            if "Cell limit" in str(error):
                raise TableError(
                    "A sheet of {file} has cells far away from its table. Press Ctrl+End in the "
                    "sheet and delete them, or copy the table to a new workbook.",
                    file=self.path.name,
                ) from error
            if self.is_ods:  # for these, the reader does not tell the two causes apart
                raise TableError(
                    "{file} is damaged, or has cells far away from its table. "
                    "Copy the table to a new workbook.",
                    file=self.path.name,
                ) from error
            raise TableError(
                "{file} is damaged or incomplete, or is not a workbook. "
                "Open it in Excel and save it again, or fetch a new copy.",
                file=self.path.name,
            ) from error


def _plain(cell: Any) -> Any:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):  # as text, or True would be taken for the number 1
        return str(cell)
    return None if isinstance(cell, str) and not cell.strip() else cell


def _check_archive(file: IO[bytes]) -> bool:
    """Refuse what would exhaust memory, which ends the process. True for an OpenDocument file."""
    with zipfile.ZipFile(file) as archive:
        limits.check_bytes(sum(part.file_size for part in archive.filelist), limits.UNPACKED_BYTES)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as xml:
                    _check_sheet(xml)
        return "content.xml" in archive.namelist()


def _check_sheet(xml: IO[bytes]) -> None:
    """The reader reserves the whole rectangle up to the last cell, so find that cell first."""
    text = xml.read(1 << 16)
    declared = _DECLARED.search(text)
    if declared and int(declared[2]) * (position(declared[1].decode()) + 1) <= limits.SHEET_CELLS:
        return
    # The declared size also counts cells that are only formatted, which cost nothing.
    height = width = 0
    while text:
        if cells := _FILLED.findall(text):
            height = max(height, int(cells[-1][1]))
            width = max(width, *(position(at.decode()) + 1 for at in {at for at, _ in cells}))
            _check_extent(height, width)
        more = xml.read(1 << 22)
        text = more and text[-200:] + more


def _check_extent(height: int, width: int) -> None:
    if height * width > limits.SHEET_CELLS:
        raise TableError(
            "A sheet reaches as far as {corner}, and bpnn reads at most {most:,} cells of a sheet. "
            "Delete any stray cells far away from the table, or save it as CSV.",
            corner=f"{letter(width - 1)}{height}",
            most=limits.SHEET_CELLS,
        )

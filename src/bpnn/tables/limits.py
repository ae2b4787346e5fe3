"""The largest files that bpnn reads. Each is checked before the memory is spent."""

from bpnn.errors import TableError

MEGABYTE = 1_000_000
FILE_BYTES = 1000 * MEGABYTE  # a text file that is read whole
WORKBOOK_BYTES = 300 * MEGABYTE
UNPACKED_BYTES = 1500 * MEGABYTE  # a workbook or .gz file
CELLS = 100_000_000
SHEET_CELLS = 30_000_000
ODS_CELLS = 10_000_000  # in all sheets, which are loaded together
COLUMNS = 16_384
LINE_CHARACTERS = 8_000_000


def check_bytes(size: int, most: int) -> None:
    if size > most:
        raise TableError(
            "The file holds more than {most:,} MB of data, which is the most that bpnn reads in "
            "this format. Save fewer rows or columns, as CSV.",
            most=most // MEGABYTE,
        )


def check_size(rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise TableError(
            "The table has {columns:,} columns, and bpnn reads at most {most:,}. "
            "Save it with one row per sample and fewer columns.",
            columns=columns,
            most=COLUMNS,
        )
    if rows * columns > CELLS:
        raise TableError(
            "The table has {rows:,} rows of {columns:,} columns, and bpnn reads at most "
            "{most:,} cells. Save fewer rows or columns.",
            rows=rows,
            columns=columns,
            most=CELLS,
        )

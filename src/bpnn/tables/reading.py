from pathlib import Path
import pandas as pd
from bpnn.tables.frames import as_table


def read_table(
    path,
    sheet=None,
    encoding=None,
    *,
    header_row=None,
    delimiter=None,
    decimal=None,
    transpose=None,
    wanted=(),
    known=None,
):
    path = Path(path)
    table = as_table(
        pd.read_excel(path, engine="calamine")
        if path.suffix == ".xlsx"
        else pd.read_csv(path, keep_default_na=False, na_values=[""]),
        known=known,
    )
    table.path, table.header_row = path, 1
    return table


def read_pieces(path, *args, **options):
    yield read_table(path, *args, **options)

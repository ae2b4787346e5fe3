import numpy as np
import pandas as pd
from bpnn.tables.labels import as_labels
from bpnn.tables.numbers import as_numbers
from bpnn.tables.table import Table, letter


def as_table(data, *, known=None) -> Table:
    if isinstance(data, Table):
        return data
    cells = pd.DataFrame(data).reset_index(drop=True).rename(columns=str)
    known = known or {}
    frame = pd.DataFrame(
        {
            n: as_numbers(c)
            if known.get(n, "number" if c.dtype.kind in "iuf" else "") == "number"
            else c
            if c.dtype.kind == "M"
            else as_labels(c)
            for n, c in cells.items()
        }
    )
    return Table(
        frame, cells, np.arange(len(frame)) + 2, {n: letter(i) for i, n in enumerate(frame)}
    )

"""Telling whether a table has its variables in rows."""

import numpy as np

from bpnn.tables.header import Hints
from bpnn.tables.survey import Cell, Survey, is_units


def lies_on_its_side(survey: Survey, hints: Hints) -> bool:
    """Whether the first column holds names, and the rows rather than the columns are alike."""
    rows = [row for row, wide in zip(survey.rows, survey.wide, strict=True) if wide]
    used = [at for at in range(len(survey.positions)) if any(row[at].shape for row in rows)]
    if len(rows) < 2 or len(used) < 2:
        return False
    names = [row[used[0]] for row in rows]
    body = [[row[at] for at in used[1:]] for row in rows]
    words = {name.key for name in names if name.has_words}
    if len(words) < max(2, len(names) - 1) or not any(c.is_value for row in body for c in row):
        return False
    across = max(hints.count(row[used[0] + 1 :]) for row in rows[:3])
    down = hints.count(names[1:] if across else names)
    is_flat = len(used) > len(rows)
    if hints.known:
        return down > max(across, 1)
    if across or len(used) < 4:
        return False
    # A target given as B is a column letter, unless the shape of the table agrees.
    if down and (is_flat or any(len(key) > 2 or not key.isascii() for key in hints.wanted & words)):
        return hints.count(names[1:]) > 0 or _rows_are_variables(body)
    return is_flat and _rows_are_variables(body)


def _rows_are_variables(body: list[list[Cell]]) -> bool:
    texts = [[cell.key for cell in row if cell.shape in ("text", "gap")] for row in body]
    is_text = [2 * len(text) > len(row) for text, row in zip(texts, body, strict=True)]
    numeric = [row for row, text in zip(body, is_text, strict=True) if not text]
    values = np.array([[cell.value for cell in row] for row in numeric], dtype=float)
    if len(numeric) < 2 or any(all(row[at].shape == "text" for row in numeric) for at in (1, -1)):
        return False
    for place, text in enumerate(texts):
        # Labels repeat along their row, as do the groups above a header and the units below it.
        in_header = all(is_text[: place + 1]) and (is_text[place + 1 : place + 2] == [True])
        repeats = 1 < len(set(text)) <= len(text) / 2
        if is_text[place] and repeats and not in_header and not is_units(body[place]):
            return True
    # Otherwise go by size: variables differ from each other far more than samples do.
    if any(is_text) or np.isnan(values).all(axis=0).any() or np.isnan(values).all(axis=1).any():
        return False
    sizes = np.arcsinh(np.abs(values[1:] if len(values) > 2 else values))
    along, down = (np.median(_spread(sizes, axis)) for axis in (1, 0))
    return bool(down > 2 * along and down > 1)


def _spread(values: np.ndarray, axis: int) -> np.ndarray:
    return np.nan_to_num(np.fmax.reduce(values, axis) - np.fmin.reduce(values, axis))

"""The note on a predicted row: what about it the model has not seen."""

import numpy as np

from bpnn.messages import Message, say
from bpnn.model.encoding import UNSEEN, CategoryInput, Encoding

_FILLED, _NEW, _OUTSIDE = 1, 2, 3
_MOST_NAMED = 3


def row_notes(encoding: Encoding, values: np.ndarray, has_intervals: bool) -> np.ndarray:
    """A note per row in the current language, empty for an ordinary row."""
    marks = np.where(outside_range(encoding, values), np.uint8(_OUTSIDE), np.uint8(0))
    for position, column in enumerate(encoding.inputs):
        cells = values[:, position]
        if isinstance(column, CategoryInput):
            marks[cells == UNSEEN, position] = _NEW
            if "" in column.levels:
                marks[cells == column.levels.index(""), position] = _FILLED
        marks[np.isnan(cells), position] = _FILLED
    notes = np.full(len(values), "", dtype=object)
    marked = marks.any(axis=1)
    # Many rows share a pattern of marks, so each pattern is put into words once.
    packed = np.ascontiguousarray(marks[marked]).view(f"V{len(encoding.inputs)}").ravel()
    patterns, which = np.unique(packed, return_inverse=True)
    names = encoding.names
    worded = [_word(np.frombuffer(p.tobytes(), np.uint8), names, has_intervals) for p in patterns]
    notes[marked] = np.array(worded, dtype=object)[which]
    return notes


def outside_range(encoding: Encoding, values: np.ndarray) -> np.ndarray:
    """Which values lie further outside their training range than held-out rows usually do."""
    low, high = np.full((2, len(encoding.inputs)), np.nan)
    for position, column in enumerate(encoding.inputs):
        if not isinstance(column, CategoryInput):
            low[position], high[position] = column.low, column.high
    slack = encoding.slack * (high - low)
    return (values < low - slack) | (values > high + slack)


def _word(marks: np.ndarray, names: list[str], has_intervals: bool) -> str:
    parts, room = [], _MOST_NAMED
    kinds = [kind for kind in (_OUTSIDE, _NEW, _FILLED) if kind in marks]
    for done, kind in enumerate(kinds, start=1):
        columns = [names[position] for position in np.flatnonzero(marks == kind)]
        count = min(len(columns), room - (len(kinds) - done))
        room -= count
        if count < len(columns):
            columns[count:] = [Message("and {count:,} more", count=len(columns) - count)]
        if kind == _NEW:
            parts.append(Message("Unseen or rare category: {columns}.", columns=columns))
        elif kind == _FILLED:
            parts.append(Message("Gap filled: {columns}.", columns=columns))
        else:
            parts.append(Message("Outside the training range: {columns}.", columns=columns))
            if has_intervals:
                parts.append(Message("The interval is not guaranteed."))
    return " ".join(map(say, parts))

"""Finding the rows that name the columns, and the row where the data begin."""

import itertools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from bpnn.tables.labels import label_key
from bpnn.tables.names import bare_key
from bpnn.tables.survey import Cell, Survey, is_units

_MOST_ROWS = 4


class Header(NamedTuple):
    rows: range  # places in the survey; empty if there is no header. Data begin at `rows.stop`.
    main: int | None = None  # the row with the names, rather than groups or units
    doubtful: bool = False  # it could also be a row of data


class Hints:
    """Names that the table is expected to have."""

    def __init__(self, wanted: Sequence[str], known: Collection[str]) -> None:
        parts = (part for names in wanted for part in (names, *names.replace("，", ",").split(",")))
        self.wanted = {label_key(part) for part in parts} - {""}
        self.known = {key for name in known for key in (label_key(name), bare_key(name))}

    def count(self, row: Sequence[Cell]) -> int:
        """How many of these names are in a row. A wanted number is a position, not a name."""
        words = {cell.key for cell in row if cell.has_words}
        words |= set(map(bare_key, words))
        return len((words & self.wanted) | ((words | {cell.key for cell in row}) & self.known))

    def begins(self, row: Sequence[Cell]) -> bool:
        starts = tuple(start for start in self.wanted if len(start) > 1 or not start.isascii())
        return any(cell.shape == "text" and cell.key.startswith(starts) for cell in row)


def find_header(survey: Survey, hints: Hints, given: int | None) -> Header:
    """`given` is the place of the header if the user named it, or -1 for none at all."""
    first = _first_row(survey)
    if given == -1:
        return Header(range(first, first))
    if given is not None:
        return Header(range(given, _end(survey, given, hints)), given)
    top, doubtful = _known_names(survey, hints), False
    if top is None:
        top = _words_over_values(survey, hints)
    if top is None:
        top, doubtful = _other_names(survey, hints)
    if top is None:
        return Header(range(first, first))
    rows = range(_start(survey, top), _end(survey, top, hints))

    def merit(place: int) -> tuple[bool, bool, int, int, int]:
        row = survey.rows[place]
        named = place == top or not is_units(row) or survey.filled[place] > survey.filled[top]
        different = len({cell.key for cell in row if cell.shape})
        return (
            survey.wide[place] and hints.count(row) > 0,
            named,
            different,
            hints.count(row),
            place,
        )

    return Header(rows, max(rows, key=merit), doubtful)


def _first_row(survey: Survey) -> int:
    """Where a table without a header begins: at its first full row, or sparse data just above."""
    first = survey.wide.index(True)
    while first > 0 and survey.is_data(first - 1) and survey.follows(first):
        first -= 1
    return first


def _known_names(survey: Survey, hints: Hints) -> int | None:
    """The first row that holds the most names from the training file."""
    if not hints.known:
        return None
    counts = [hints.count(row) for row in survey.rows]
    best = counts.index(max(counts))
    row = survey.rows[best]
    # Names such as 1, 2 and 3 also turn up in data, so more of those must match.
    share = 0.8 if any(cell.is_value for cell in row) else 0.5
    return (
        best if counts[best] >= max(share * survey.filled[best], 1) and survey.wide[best] else None
    )


def _words_over_values(survey: Survey, hints: Hints) -> int | None:
    """The first row of words that has a fair share of the data under it.

    That passes over blocks of details above the table, and over remarks and tables below it.
    """
    data_under: dict[int | None, int] = {None: 0}
    top, seen = None, set()
    for place, row in enumerate(survey.rows):
        if survey.wide[place] and survey.is_headed(place) and tuple(row) not in seen:
            seen.add(tuple(row))
            # One stray word in the row under a header does not make that the header instead.
            is_clear = (
                survey.votes[place].strong > 1 or not survey.follows(place) or hints.count(row)
            )
            if top is None or data_under[top] or (is_clear and _end(survey, top, hints) <= place):
                top = place
                data_under[top] = 0
        elif survey.wide[place] and survey.is_data(place):
            data_under[top] += 1
    tops = [top for top in data_under if top is not None]
    for top in tops:
        names = survey.rows[top : _end(survey, top, hints)]
        if data_under[top] and any(map(hints.count, names)):
            return top
    most = max(data_under.values())
    if most == 0:
        return max(tops, key=survey.filled.__getitem__, default=None)
    return next(top for top, rows in data_under.items() if rows >= min(most / 3, 12))


def _other_names(survey: Survey, hints: Hints) -> tuple[int | None, bool]:
    """A header over nothing but text, or one of numbers; and whether that is in doubt."""
    wide = [place for place, is_wide in enumerate(survey.wide) if is_wide]
    only_text = all(shape == "text" for shape in survey.shapes)
    if hints.known and (only_text or len(wide) < 3):
        return None, False
    # Details such as "Samples, 120" have a blank row or a fuller row next, unlike a header.
    solid = (
        place
        for place in wide[:20]
        if survey.follows(place + 1) and survey.filled[place] >= survey.filled[place + 1]
    )
    first, firm = wide[0], next(solid, wide[0])
    if only_text:
        top = first if hints.count(survey.rows[first]) or survey.is_data(firm) else firm
        return (None, False) if survey.is_data(top) else (top, survey.votes[top].header == 0)
    for top in (firm, first):
        below = [survey.rows[place] for place in wide if place > top][:50]
        if _are_names(survey.rows[top], below, survey.votes[top].header > 0):
            return top, survey.votes[top].strong == 0
    votes, is_wanted = survey.votes[first], hints.count(survey.rows[first])
    if votes.strong and (votes.header >= votes.data or is_wanted):
        return first, not is_wanted
    return None, False


def _are_names(row: list[Cell], below: list[list[Cell]], has_words: bool) -> bool:
    """Whether a row's numbers are names, such as wavelengths, years or 0, 1, 2.

    They are if they run in order along the row, and are unlike the numbers under them.
    """
    places = [place for place, cell in enumerate(row) if cell.is_value]
    if len(places) < (1 if has_words else 2) or len(below) < 2:
        return False
    names = np.array([row[place].value for place in places])
    values = np.array([[other[place].value for place in places] for other in below], dtype=float)
    if len(places) > 1 and not _in_order(names):
        return False
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    far = (names < low - 2 * (high - low)) | (names > high + 2 * (high - low))
    if len(below) >= 8 and far.mean() >= 0.8:
        return has_words or len(places) > 2 or bool((names % 1 == 0).all())
    if len(places) >= 8 and not any(map(_in_order, values[:5])):
        return True
    if (names % 1 > 0).any() and all(map(_in_order, values[:5])):
        return False  # every row is a rising or falling curve
    odd = len(places) >= 5 or has_words or (names[0] == 0 and (values % 1 > 0).mean() > 0.5)
    return len(places) >= 3 and odd and _even(names) and not any(map(_even, values[:5]))


def _in_order(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def _even(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool(np.allclose(steps, steps[0], rtol=0.01, atol=0))


def _start(survey: Survey, top: int) -> int:
    """Take in the rows of group names straight above a header, but not a title or details."""
    for place in range(top, max(top - _MOST_ROWS + 1, 0), -1):
        row = survey.rows[place - 1]
        indented = _indent(row) > _indent(survey.rows[top]) or any(
            cell.shape and not under.shape
            for cell, under in zip(row, survey.rows[top], strict=True)
        )
        if (
            not survey.follows(place)
            or any(cell.is_value or ":" in cell.key for cell in row)
            or (survey.filled[place - 1] == 1 and not (indented and _indent(row) > 0))
        ):
            return place
    return max(top - _MOST_ROWS + 1, 0)


def _indent(row: list[Cell]) -> int:
    return len(list(itertools.takewhile(lambda cell: not cell.shape, row)))


def _end(survey: Survey, top: int, hints: Hints) -> int:
    """Take in the rows of further names or units under a header, but never a row of data."""
    last = min(top + _MOST_ROWS, len(survey.rows))
    for place in range(top + 1, last):
        row, votes = survey.rows[place], survey.votes[place]
        # After a blank row a new header may begin, unless this one has the expected names.
        joins = survey.follows(place) or (is_units(row) and hints.count(survey.rows[top]))
        if not joins or (any(cell.is_value for cell in row) and votes.data):
            return place
        if (
            is_units(row)
            and (votes.strong or not (votes.data or any(cell.is_value for cell in row)))
            and any(shape != "text" for shape in survey.shapes)
        ):
            continue
        # One word over numbers could be a slip in the data, unless the row above lacks a name.
        above = [cell.key for cell in survey.rows[place - 1] if cell.shape]
        lacking = len(set(above)) < survey.filled[place]
        sure = lacking or min(votes.strong, votes.header - 1) > 0 or hints.count(row)
        if not (survey.is_headed(place) and not votes.data and sure):
            return place
    return last

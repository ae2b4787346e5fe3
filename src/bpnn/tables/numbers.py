"""Numbers as people type them: 1,234.5, 12,5, １２, 45%, 7.2kg, 3万."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bpnn.tables.labels import cell_text, distinct, label_key, spread

CLOCK = "h:mm"
# Signs that are part of the number, with their powers of ten. 45% is 0.45, as in Excel.
SCALES = {"%": -2, "‰": -3, "万": 4, "亿": 8}

# What any program reads as a number, and writes back with nothing lost: not 007 or 2E3.
PLAIN = {
    mark: re.compile(
        rf"-?(0|[1-9][0-9]{{0,14}})(\{mark}[0-9]+([eE][-+]?[0-9]{{1,2}})?|[eE][-+][0-9]{{1,2}})?"
    )
    for mark in ".,"
}
_TYPED = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$¥€£]?) ?(?P<minus>-?)"
    r"(?P<digits>[.,]?[0-9]+(?:[.,' ][0-9]+)*\.?)(?:[eE](?P<power>[-+]?[0-9]{1,3}))? ?"
    r"(?P<unit>(?:[^\W\d_]|[%‰°$¥€£/])(?:[^\W\d_]|[%°/·]|(?<=m)[23]){0,11})?"
)
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{other}' ][0-9]{{3}})+)(\{mark}[0-9]*)?",
    )
    for mark, other in (".,", ",.")
}
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?")
# A year with a sign that it is a forecast or has a footnote.
MARKED_YEAR = re.compile(r"((?:19|20)[0-9]{2})年?(\*+|[efp]|\(\D+\)|预[测计估]值?)")
_ONE_UNIT = (
    r"([kmcdnμgh]?(m|g|l|s|pa|n|w|wh|j|v|a|hz|mol|ω|t)[23]?|°[cf]?|[%‰$¥€£]|h|hrs?|d|k|min|sec"
    r"|ha|ppm|ppb|rpm|bar|psi|db|in|ft|lbs?|oz|mph|k?cal|mmhg|deg|usd|eur|rmb|cny|yuan|pcs|yrs?"
    r"|(year|month|day|hour|minute|second|degree|point|percent|count|unit|meter|metre)s?"
    r"|(平方|立方)?[万亿千百毫厘公]*[元人吨米克斤升里亩顷辆个次件台户岁天秒分度年]|人次|小时|分钟)"
)
_UNIT = re.compile(rf"/?{_ONE_UNIT}([/·]{_ONE_UNIT})*")


class Number(NamedTuple):
    value: float
    unit: str = ""


def as_numbers(column: pd.Series) -> np.ndarray:
    """float64 values, with NaN where a cell is blank or not a finite number."""
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        infinite = np.isinf(numbers)
        return np.where(infinite, np.nan, numbers) if infinite.any() else numbers
    codes, values = distinct(column)
    mark = decimal_mark(values) or "."
    return spread(in_one_unit([parse_number(value, mark) for value in values])[0], codes, np.nan)


def parse_number(cell: Any, mark: str) -> Number | None:
    """The finite number in a cell, where `mark` is the decimal mark. A time of day is in hours."""
    if isinstance(cell, str) and PLAIN[mark].fullmatch(cell):
        return Number(float(cell.replace(",", ".")))
    if isinstance(cell, float):
        return Number(cell) if math.isfinite(cell) else None
    if isinstance(cell, Real | Decimal) and not isinstance(cell, bool):
        return parse_number(float(str(cell)), mark)
    if isinstance(cell, timedelta):
        return Number(cell.total_seconds() / 3600, CLOCK)
    text = _ordinary(cell if isinstance(cell, str) else cell_text(cell))
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = map(float, clock.groups("0"))
        return Number((hours * 3600 + minutes * 60 + seconds) / 3600, CLOCK)
    typed = _TYPED.fullmatch(text)
    if not typed or not _DIGITS[mark].fullmatch(typed["digits"]):
        return None
    digits = re.sub(rf"[^0-9{mark}]", "", typed["digits"]).replace(",", ".")
    unit = typed["unit"] or typed["currency"]
    # Scaling in the text keeps 26.4% the very same float as 0.264.
    value = float(f"{digits}e{int(typed['power'] or 0) + SCALES.get(unit, 0)}")
    negative = "-" in typed["sign"] + typed["minus"]
    return Number(-value if negative else value, unit) if math.isfinite(value) else None


def in_one_unit(numbers: list[Number | None], unit: str = "") -> tuple[np.ndarray, str]:
    """A column's values and its unit, found unless given. Values in any other unit become NaN."""
    units = Counter(number.unit for number in numbers if number)
    # A lone letter after a number is a slip of the hand or a multiplier: 2O, 5k.
    usual = (
        unit
        for unit, count in units.most_common()
        if unit and (2 * count > units.total() or unit in SCALES or _is_clearly_unit(unit))
    )
    unit = unit or next(usual, "")
    suits = {other: other == "" or other.lower() == unit.lower() for other in units}
    if unit in ("万", "亿"):
        suits |= {"万": True, "亿": True}
    values = [number.value if number and suits[number.unit] else np.nan for number in numbers]
    return np.array(values, dtype=np.float64), unit


def is_unit(text: str) -> bool:
    """Whether this is a unit of measurement in common use, such as kg/hm² or 万元."""
    return _UNIT.fullmatch(label_key(text)) is not None


def decimal_mark(cells: Iterable[Any]) -> str | None:
    """The decimal mark that most of these cells call for. 1,234 calls for neither."""
    lead = 0
    for cell in cells:
        if isinstance(cell, str) and (typed := _TYPED.fullmatch(_ordinary(cell))):
            lead += bool(_DIGITS["."].fullmatch(typed["digits"]))
            lead -= bool(_DIGITS[","].fullmatch(typed["digits"]))
            if abs(lead) > 200:
                break
    return None if lead == 0 else "." if lead > 0 else ","


def _is_clearly_unit(unit: str) -> bool:
    return is_unit(unit) and not (len(unit) == 1 and unit.isalpha() and unit.isascii())


def _ordinary(text: str) -> str:
    """Without full-width forms, special spaces, or the apostrophe that Excel users put first."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return text.strip().removeprefix("'")


_LOOKALIKES = str.maketrans("−–。’", "--.'", "\u200b\ufeff")

"""Dates in the usual spellings: 2021-03-09, 2021年3月9日, 9/3/2021, 9 Mar 2021."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_TIME = (
    r"(?:[ t,]*(?P<early>[上下]午)? ?(?<![0-9])(?P<h>\d\d?)[:时](?P<min>\d\d?)"
    r"(?:[:分](?P<s>\d\d?(?:\.\d+)?)?秒?)? ?(?P<late>[ap]m)?(?:z|utc|[-+]\d\d:?\d\d)?)?"
)
_YEAR_LAST = re.compile(r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<y>\d{4}|(?<!\.)\d\d)")
_ISO = re.compile(r"[12]\d{3}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d)?)?", re.ASCII)
_SPELLINGS = [
    re.compile(spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<y>\d{4})(?P<mark>[-/.])(?P<m>\d\d?)(?P=mark)(?P<d>\d\d?)",
        r"(?P<y>\d{4}) ?年 ?(?P<m>\d\d?) ?月(?: ?(?P<d>\d\d?) ?[日号]?)?",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d?)",
        _YEAR_LAST.pattern,
        r"(?:(?P<d>\d\d?)(?:st|nd|rd|th)?[- ]?)?(?P<name>[a-z]{3,9})\.?[-, ]+(?P<y>\d{4})",
        r"(?P<d>\d\d?)[- ](?P<name>[a-z]{3,9})[- ](?P<y>\d\d)",
        r"(?P<name>[a-z]{3,9})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
    )
]


def parse_dates(cells: list[Any], day_first: bool) -> np.ndarray:
    """As datetime64, with NaT for what is not a date. Year-first spellings go to pandas in bulk."""
    plain = [cell if isinstance(cell, str) and _ISO.fullmatch(cell) else None for cell in cells]
    dates = pd.to_datetime(pd.Series(plain, dtype=object), format="ISO8601", errors="coerce")
    result = dates.to_numpy("M8[us]", copy=True)
    others = np.flatnonzero(np.isnat(result))
    result[others] = pd.DatetimeIndex([parse_date(cells[at], day_first) for at in others])
    return result


def parse_date(cell: Any, day_first: bool = False) -> datetime | None:
    """The moment in a cell, by the clock as written: a time zone is dropped."""
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None)
    if isinstance(cell, date):
        return datetime(cell.year, cell.month, cell.day)
    parts = _parts(cell)
    if not parts:
        return None
    if "a" in parts:
        parts["d"], parts["m"] = parts["a"], parts["b"]
        if not day_first:
            parts["d"], parts["m"] = parts["m"], parts["d"]
    year, hour = int(parts["y"]), int(parts.get("h", 0))
    if len(parts["y"]) == 2:
        year += 2000 if year < 50 else 1900
    if half := parts.get("early") or parts.get("late"):
        hour = hour % 12 + 12 * (half in ("pm", "下午"))
    if "name" in parts:
        month = next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(parts["name"])), 0)
    else:
        month = int(parts["m"])
    try:
        day = datetime(year, month, int(parts.get("d", 1)))
        # Adding the time lets 24:00 through, which weather stations write.
        return day + timedelta(
            hours=hour, minutes=int(parts.get("min", 0)), seconds=float(parts.get("s", 0))
        )
    except (ValueError, OverflowError):
        return None


def day_comes_first(cells: Iterable[Any]) -> tuple[bool, str | None]:
    """Whether 9/3/2021 is in March in this column, and a cell to show if that is only a guess."""
    lead, doubtful = 0, None
    for cell in cells:
        if parts := _YEAR_LAST.match(_ordinary(cell)):
            first, second = int(parts["a"]), int(parts["b"])
            lead += (first > 12 or parts["mark"] == ".") - (second > 12)
            if first != second:
                doubtful = doubtful or cell
    return lead > 0, None if lead else doubtful


def _parts(cell: Any) -> dict[str, str]:
    text = _ordinary(cell)
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            return {name: part for name, part in found.groupdict().items() if part}
    return {}


def _ordinary(cell: Any) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower() if isinstance(cell, str) else ""

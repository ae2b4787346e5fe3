"""Distinct column names from header rows, lined up with those of a training file."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from bpnn.tables.labels import label_key
from bpnn.tables.table import letter

_UNIT_AT_END = re.compile(r"(?<=.)(\([^()]*\)|\[[^][]*\])$")


def name_columns(
    rows: Sequence[Sequence[str]], main: int, units: Collection[int], positions: Sequence[int]
) -> list[list[str]]:
    """For each column its name, and then other ways to spell it.

    The name is the cell in row `main`. Groups above and `units` below join it only where
    it would not be distinct without them.
    """
    words = [place for place in range(len(rows)) if place not in units]
    # Names that stand under only some of the main row's cells split those cells up.
    splits = any(
        under and not name and place > main
        for place in words
        for name, under in zip(rows[main], rows[place], strict=True)
    )
    short, full, parts = [], [], []
    groups = dict.fromkeys(words, "")
    for at, position in enumerate(positions):
        own = [rows[place][at] for place in (main, *reversed(words)) if rows[place][at]]
        for place in words:
            # A merged cell has its text only in its first column.
            if rows[place][at] or not any(rows[low][at] for low in words if low > place):
                groups[place] = rows[place][at]
        name = " ".join(dict.fromkeys(filter(None, groups.values())))
        unit = next((rows[place][at].strip("()[]（）") for place in units if rows[place][at]), "")
        short.append((name if splits else own[0]) if own else name_by_letter(position))
        full.append(f"{name} ({unit})" if name and unit else name or short[-1])
        parts.append([name, *own])
    repeats = Counter(short)
    names = [long if repeats[name] > 1 else name for name, long in zip(short, full, strict=True)]
    return [
        [name, long, *own]
        for name, long, own in zip(numbered_apart(names), full, parts, strict=True)
    ]


def name_by_letter(position: int) -> str:
    return f"column {letter(position)}"


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The second of two columns called x becomes x_2."""
    taken, counts, result = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        if counts[name] > 1:
            while f"{name}_{counts[name]}" in taken:
                counts[name] += 1
            name = f"{name}_{counts[name]}"
            taken.add(name)
        result.append(name)
    return result


def match_known(spellings: Sequence[Sequence[str]], known: Collection[str]) -> list[str]:
    """Each column's first spelling, or the known name that it stands for.

    Closer matches are made first, and a loose one only where it leaves no choice. Two names that
    both give a unit must give the same one.
    """
    names = [ways[0] for ways in spellings]
    columns = {place for place, name in enumerate(names) if name not in known}
    free = set(known) - set(names)
    for ours, theirs, every in _LIKENESSES:
        if not columns or not free:
            break
        wanted: dict[str, set[str]] = {}
        for name in free:
            wanted.setdefault(theirs(name), set()).add(name)
        pairs = {
            (place, name)
            for place in columns
            for way in spellings[place][: None if every else 1]
            for name in wanted.get(ours(way), ())
        }
        uses = Counter(side for pair in pairs for side in pair)
        for place, name in pairs:
            if uses[place] == uses[name] == 1:
                names[place] = name
                columns.remove(place)
                free.remove(name)
    return names


def bare_key(name: str) -> str:
    """The `label_key` of a name without the unit in brackets at its end."""
    return _UNIT_AT_END.sub("", label_key(name))


_LIKENESSES = (
    (label_key, label_key, False),
    (label_key, label_key, True),
    (bare_key, label_key, False),
    (label_key, bare_key, False),
)

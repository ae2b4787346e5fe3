"""Which columns the user means by names, positions, letters, lists and ranges."""

import difflib
import re
from collections.abc import Iterable

from bpnn.errors import SettingError
from bpnn.messages import Message, some
from bpnn.tables import Table, label_key


def select(table: Table, specs: Iterable[str], flag: str) -> list[str]:
    """The named columns in the order given, each once."""
    chosen: list[str] = []
    for spec in specs:
        found = _one(table, spec, flag)
        for part in [] if found else filter(str.strip, re.split("[,，、]", spec)):
            chosen += _one(table, part.strip(), flag) or _range(table, part.strip(), flag)
        chosen += found
    if not chosen:
        raise _not_found(table, "", flag)
    return list(dict.fromkeys(chosen))


def select_one(table: Table, spec: str, flag: str) -> str:
    first, *others = select(table, [spec], flag)
    if others:
        raise SettingError(
            "{flag} takes one column, but {spec} names several.", flag=flag, spec=spec
        )
    return first


def _one(table: Table, spec: str, flag: str) -> list[str]:
    """A single column, or none. An exact name always wins."""
    names, key = list(table.frame), label_key(spec)
    if spec in names:
        return [spec]
    found = [name for name in names if label_key(name) == key]
    if not found and key.isdecimal() and 1 <= float(key) <= len(names):
        return [names[int(key) - 1]]
    if not found and key:
        found = [name for name in names if label_key(name).startswith(key)]
        lettered = [name for name in names if table.letters[name] == key.upper()]
        if lettered and (spec.isupper() or not found):
            # "B" may be a letter or the start of "BMI"; it is clearly no start of "bmi".
            starts = [name for name in found if name.startswith(spec)]
            found = list(dict.fromkeys(lettered + (starts if len(starts) == 1 else [])))
    if len(found) > 1:
        raise SettingError(
            "{flag} {spec} could mean any of: {names}. Give the whole name, or the position.",
            flag=flag,
            spec=spec,
            names=some(found),
        )
    return found


def _range(table: Table, spec: str, flag: str) -> list[str]:
    names = list(table.frame)
    by_letter = {letter: name for name, letter in table.letters.items()}
    # A name may itself hold a dash, so try each place to cut.
    for cut in re.finditer("[-:：~]", spec):
        ends = spec[: cut.start()].strip(), spec[cut.end() :].strip()
        if all(end in by_letter and end not in names for end in ends):
            found = [[by_letter[end]] for end in ends]
        else:
            found = [_one(table, end, flag) for end in ends]
        if all(found):
            first, last = sorted(names.index(end[0]) for end in found)
            return names[first : last + 1]
    raise _not_found(table, spec, flag)


def _not_found(table: Table, spec: str, flag: str) -> SettingError:
    names = {label_key(name): name for name in table.frame}
    nearest = difflib.get_close_matches(label_key(spec), names, n=1, cutoff=0.3)
    hints = [Message(" The nearest name is {name}.", name=names[key]) for key in nearest]
    encoding = Message(
        " The file was read as {encoding}; if the names look wrong, set --encoding.",
        encoding=table.encoding,
    )
    return SettingError(
        'There is no column "{spec}" for {flag}. The columns are: {names}.{nearest}{encoding}',
        spec=spec,
        flag=flag,
        names=some(list(table.frame), 40),
        nearest=hints,
        encoding=encoding if table.encoding else "",
    )

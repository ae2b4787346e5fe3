"""Commands for the user to paste, which mean the same in sh, cmd and PowerShell."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bpnn.settings import flag
from bpnn.study.selection import select
from bpnn.tables import Table

_BARE = re.compile(r"[\w./:+][\w./:+,=-]*")
# Double quotes are the only ones that all three shells share, and these stay special in them.
_UNQUOTABLE = re.compile(r"[\"“”„$`%!\\\x00-\x1f\x7f]")
_COLUMN_SETTINGS = ("target", "inputs", "ignore", "known", "group", "time")


def command(verb: str, table: Table, settings: Mapping[str, Any]) -> str:
    """`bpnn VERB FILE` with these settings. What no file holds is left as a word in capitals."""
    words = ["bpnn", verb, _value(table.path or "FILE")]
    for name, value in settings.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif name in _COLUMN_SETTINGS:
            for spec in [value] if isinstance(value, str) else value:
                words += [flag(name), *_columns(table, spec)]
        else:
            words += [flag(name), _value(value)]
    return " ".join(words)


def quote(text: str) -> str:
    if _BARE.fullmatch(text):
        return text
    if not _UNQUOTABLE.search(text):
        return f'"{text}"'
    # cmd has no quotes that protect these, and a wrong name does less harm than running it.
    return '"{}"'.format(_UNQUOTABLE.sub("?", text)) if os.name == "nt" else shlex.quote(text)


def _columns(table: Table, spec: str) -> list[str]:
    """A name that cannot be quoted is given by its position, or else by its letter."""
    if not _UNQUOTABLE.search(spec):
        return [quote(spec)]
    names = list(table.frame)
    positions = {name: str(names.index(name) + 1) for name in select(table, [spec], "")}
    return [",".join(table.letters[n] if p in names else p for n, p in positions.items())]


def _value(value: Any) -> str:
    if isinstance(value, os.PathLike) or (isinstance(value, str) and os.sep in value):
        return quote(Path(value).as_posix())
    if isinstance(value, dict) and "coefs" not in value:
        return quote(",".join(f"{label}={weight:g}" for label, weight in value.items()))
    if isinstance(value, tuple) and all(_are_sizes(item) for item in value):  # for `compare`
        return ",".join("x".join(map(str, sizes)) or "0" for sizes in value) or "0"
    if isinstance(value, tuple) and all(isinstance(item, int | str) for item in value):
        return quote(",".join(map(str, value)))
    return quote(str(value)) if isinstance(value, str | int | float) else "FILE"


def _are_sizes(item: Any) -> bool:
    return isinstance(item, tuple) and all(isinstance(size, int) for size in item)

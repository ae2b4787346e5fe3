"""Uploads are stored under generated names, but the user must only ever read their own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from bpnn.errors import BpnnError
from bpnn.messages import Message
from bpnn.study.commands import quote


def own_name(sent: str | None) -> str:
    """The name that a browser sent, without folders or anything that cannot be printed."""
    name = re.split(r"[/\\]", sent or "")[-1]
    return "".join(filter(str.isprintable, name))[-150:].strip(". ") or "table"


@dataclass
class Alias:
    """A stored file and the user's name for it."""

    path: Path
    name: str

    def apply(self, value: Any) -> Any:
        """Rename the file in a text, a Message, or anywhere in a result, which is changed."""
        if isinstance(value, Message):
            arguments = {key: self.apply(item) for key, item in value.arguments.items()}
            return type(value)(value.template, **arguments)
        if isinstance(value, str):
            if value == str(self.path):
                return self.name
            in_command = quote(self.path.as_posix())
            return value.replace(in_command, quote(self.name)).replace(self.path.name, self.name)
        if isinstance(value, Path) and value == self.path:
            return Path(self.name)
        if type(value) in (list, tuple):
            return type(value)(map(self.apply, value))
        if is_dataclass(value) and not isinstance(value, type):
            for part in fields(value):
                object.__setattr__(value, part.name, self.apply(getattr(value, part.name)))
        return value

    @contextmanager
    def in_errors(self) -> Iterator[None]:
        try:
            yield
        except BpnnError as error:
            error.message = self.apply(error.message)
            raise

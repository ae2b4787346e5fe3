"""The errors meant for users. Each says where, what was found, and what to do."""

from functools import partial
from typing import Any

from bpnn.messages import Message


class BpnnError(ValueError):
    """The cause lies in the user's input. Takes the same arguments as a Message."""

    def __init__(self, template: str, /, **arguments: Any) -> None:
        self.message = Message(template, **arguments)
        super().__init__(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors travel back from worker processes by pickle.
        return partial(type(self), self.message.template, **self.message.arguments), ()


class TableError(BpnnError):
    """A file cannot be read as a table, or its contents do not suit the job."""


class SettingError(BpnnError):
    """A setting has a value that cannot be used, or contradicts another."""


class TrainingError(BpnnError):
    """Training could not give a usable network."""


class ModelFileError(BpnnError):
    """A model file is missing, damaged or from a newer bpnn."""


class OutputError(BpnnError):
    """A result cannot be written where it was asked for."""

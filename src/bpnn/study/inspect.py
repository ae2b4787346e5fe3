"""The job of `inspect`: how a file was read, and what each column would be used for."""

from dataclasses import dataclass

import numpy as np

from bpnn.messages import Message, some
from bpnn.settings import Columns
from bpnn.study.checks import far_values
from bpnn.study.roles import Roles, assign_roles
from bpnn.tables import Table
from bpnn.tables.labels import cell_text

KINDS = {"number": Message("number"), "text": Message("text"), "date": Message("date")}


@dataclass
class Inspection:
    table: Table
    roles: Roles
    warnings: list[Message]


def inspect_table(table: Table, settings: Columns) -> Inspection:
    roles = assign_roles(table, settings)
    far = far_values(table, roles.inputs + roles.targets, np.arange(len(table.frame)))
    return Inspection(table, roles, [*table.warnings, *far])


def describe_values(table: Table, name: str) -> Message | str:
    """A column's range, or its commonest labels."""
    column = table.frame[name].dropna()
    if column.empty:
        return ""
    if table.kind(name) == "text":
        counts = column.value_counts()
        labels = [label[:20] for label in counts.index[counts > 0]]
        return Message("{labels}", labels=some(labels, 4))
    ends = column.min(), column.max()
    is_date = table.kind(name) == "date"
    low, high = (cell_text(end) if is_date else f"{end:.10g}" for end in ends)
    return Message("{low} to {high}", low=low, high=high)

"""Whether the target is a number or a class, and which class is the positive one."""

import re

import numpy as np
import pandas as pd

from bpnn.errors import SettingError, TableError
from bpnn.messages import Message, some
from bpnn.model import Classes, Numbers
from bpnn.settings import Columns
from bpnn.tables import Table, as_labels, label_key

MAX_CLASSES = 500
_MOST_CODES = 30
_CLASS_NAME = re.compile(
    r"(.*[^a-z])?(class(es)?|labels?|category|type|species|group|cluster)([^a-z].*)?"
    r"|.*(类别|類別|分类|标签|標籤|种类|类型|等级|级别|品种).*"
)
_POSITIVE = ("1", "true", "yes", "是")


def choose_task(
    table: Table, names: list[str], settings: Columns
) -> tuple[Numbers | Classes, list[Message]]:
    """The target, and notes that say what was chosen and how to change it."""
    for name in names:
        check_target(table, name, as_number=len(names) > 1 or settings.task == "regression")
    name, column = names[0], table.frame[names[0]].dropna()
    if len(names) > 1 and settings.task == "classification":
        raise SettingError("Classification takes one target at a time. Give just one --target.")
    codes = column.nunique() if column.dtype.kind == "f" and (column % 1 == 0).all() else np.inf
    named_as_class = codes <= _MOST_CODES and _CLASS_NAME.fullmatch(label_key(name))
    looks_like_classes = table.kind(name) == "text" or column.nunique() == 2 or named_as_class
    if settings.task == "classification" or (
        not settings.task and len(names) == 1 and looks_like_classes
    ):
        return _classes(table, name, settings)
    if settings.positive is not None:
        raise SettingError(
            "--positive is for classes, but {name} is a number. Add --task classification if its "
            "values are codes.",
            name=name,
        )
    notes = [Message("Task: regression of {names} (change with --task).", names=some(names))]
    if codes <= 10 and len(names) == 1 and not settings.task:
        notes.append(
            Message(
                "{name} has only {count} whole values. If they are codes for classes, add --task "
                "classification.",
                name=name,
                count=codes,
            )
        )
    return Numbers(tuple(names)), notes


def check_target(table: Table, name: str, as_number: bool) -> None:
    column = table.frame[name].dropna()
    if column.empty:
        raise TableError(
            "The target {name} has no values, so there is nothing to learn from. Fill it in for "
            "the rows whose answer is known.",
            name=name,
        )
    if table.kind(name) == "date" or (as_number and table.kind(name) == "text"):
        raise TableError(
            '{name} must hold numbers for this task, but {address} is "{cell}". A class can be '
            "predicted as the only --target.",
            name=name,
            address=table.address(int(column.index[0]), name),
            cell=str(column.iloc[0]),
        )
    if (column == column.iloc[0]).all():
        raise TableError(
            "The target {name} has only one class or value, {value}, so there is nothing to learn. "
            "Add rows with other answers, or choose another --target.",
            name=name,
            value=as_labels(column[:1])[0],
        )


def _classes(table: Table, name: str, settings: Columns) -> tuple[Classes, list[Message]]:
    counts = pd.Series(as_labels(table.frame[name])).value_counts(sort=False)
    counts = counts[counts > 0]
    labels = [str(label) for label in counts.index]
    if len(labels) > MAX_CLASSES or (len(labels) > 10 and counts.median() < 2):
        raise TableError(
            "{name} has {count:,} different values in {rows:,} rows, too many for classes: the "
            "limit is {limit}, and most need more than one row. Choose another --target or --task.",
            name=name,
            count=len(labels),
            rows=int(counts.sum()),
            limit=MAX_CLASSES,
        )
    if table.kind(name) == "number":
        labels.sort(key=float)
    notes = [
        Message(
            "Task: classification of {name} into {labels} (change with --task).",
            name=name,
            labels=some(labels),
        )
    ]
    if len(labels) > 2:
        if settings.positive is not None:
            raise SettingError(
                "--positive is for two classes, but {name} has {count}: {labels}. Each is scored "
                "against the rest.",
                name=name,
                count=len(labels),
                labels=some(labels),
            )
        return Classes(name, tuple(labels)), notes
    if settings.positive is not None:
        positive = labels[Classes(name, tuple(labels)).position(settings.positive, "--positive")]
    else:
        positive = min(reversed(labels), key=lambda x: (label_key(x) not in _POSITIVE, counts[x]))
    notes.append(Message("Positive class: {label} (change with --positive).", label=positive))
    return Classes(name, tuple(sorted(labels, key=lambda label: label == positive))), notes

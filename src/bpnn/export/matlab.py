"""A MATLAB function, which also runs in Octave."""

import re
from pathlib import Path

import numpy as np

from bpnn.errors import SettingError
from bpnn.export.program import Program
from bpnn.export.source import fill_template, input_comments, number_lines
from bpnn.export.spellings import ascii_key, lower_key, spellings
from bpnn.model import CategoryInput, Classes, Model

# Cases are columns, as in MATLAB's own toolbox. {0}, {1}, ... are the operation's arguments.
_EXPRESSIONS = {
    "encode": "encode_values(values({0} + 1, :), {1}, {2})",
    "pick": "{0}({1} + 1, :)",
    "affine": "{0} .* {1} + {2}",
    "clip": "min(max({0}, {1}), {2})",
    "dense": "{1} * {0} + {2}",
    "add": "{0} + {1}",
    "abs": "abs({0})",
    "exp": "exp({0})",
    "log": "log({0})",
    "squash": "{0} ./ sqrt(1 + {0} .^ 2 / 9)",
    "relu": "max({0}, 0)",
    "piecewise": "min(max({0}, 0), 1)",
    "sigmoid": "1 ./ (1 + exp(-max({0}, -40)))",
    "tanh": "tanh({0})",
    "silu": "{0} ./ (1 + exp(-max({0}, -40)))",
    "softmax": "softmax_columns({0})",
}
# Those of MATLAB, and then of Octave.
_KEYWORDS = re.compile(
    "break|case|catch|classdef|continue|else|elseif|end|for|function|global|if|otherwise|parfor"
    "|persistent|return|spmd|switch|try|while"
    "|do|until|unwind_protect(_cleanup)?|end(for|function|if|switch|while|_try_catch)"
)
_STRINGS_AND_COMMENTS = re.compile(r"(?<![\w)\]])'[^'\n]*'|%.*")


def render(model: Model, path: Path) -> str:
    program, name = Program(model), path.stem
    levels = {
        at: spellings(column, ascii_key, lower_key)
        for at, column in enumerate(model.encoding.inputs, 1)
        if isinstance(column, CategoryInput)
    }
    code = fill_template(
        "matlab",
        model,
        name=name,
        program=program,
        inputs=input_comments(model, repr),
        levels={at: (_cell(list(keys)), list(keys.values())) for at, keys in levels.items()},
        labels=program.classes and _labels(program.classes),
        targets=model.target.names,
        constants={name: _matrix(array) for name, array in program.constants.items()},
        lines=[(op, _EXPRESSIONS[op.kind].format(*op.arguments)) for op in program.ops],
        repr=repr,
    )
    # A file called max.m would take the place of the max that it calls.
    taken = re.findall(r"\w+", _STRINGS_AND_COMMENTS.sub("", code)).count(name) > 1
    if taken or _KEYWORDS.fullmatch(name) or not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,62}", name):
        raise SettingError(
            "MATLAB calls a function by the name of its file, and cannot use {name}. Choose a "
            "name such as my_network.m: English letters, digits and _, starting with a letter, "
            "and not a word that MATLAB or the function already uses.",
            name=path.name,
        )
    return code


def _matrix(array: np.ndarray) -> str:
    """A vector becomes a column."""
    rows = [" ...\n        ".join(number_lines(row, "Inf")) for row in np.atleast_2d(array)]
    return f"[{rows[0]}]'" if array.ndim == 1 else "[" + ";\n      ".join(rows) + "]"


def _labels(classes: Classes) -> str:
    typed = classes.typed_labels
    return _cell(list(classes.labels)) if typed.dtype == object else str(typed.tolist()).lower()


def _cell(texts: list[str]) -> str:
    return "{" + ", ".join(map(_string, texts)) + "}"


def _string(text: str) -> str:
    if text.isascii() and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    # Before R2020a, MATLAB reads a file in the system's encoding, which may be GBK.
    return f"native2unicode(uint8({list(text.encode())}), 'UTF-8')"

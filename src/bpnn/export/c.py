"""One C99 file that allocates nothing and needs only math.h and string.h."""

import re
from pathlib import Path

import numpy as np

from bpnn.export.program import Op, Program
from bpnn.export.source import fill_template, input_comments, number_lines
from bpnn.export.spellings import ascii_key, lower_key, spellings
from bpnn.model import CategoryInput, Model

# Element i of each result. {0}, {1}, ... are the operation's arguments.
_ELEMENTS = {
    "encode": "feature(inputs[{0}[i]], {1}[i], {2}[i])",
    "pick": "{0}[{1}[i]]",
    "affine": "{0}[i] * {1}[i] + {2}[i]",
    "clip": "fmin(fmax({0}[i], {1}[i]), {2}[i])",
    "dense": "dot({1}[i], {0}, {count}) + {2}[i]",
    "add": "{0}[i] + {1}[i]",
    "abs": "fabs({0}[i])",
    "exp": "exp({0}[i])",
    "log": "log({0}[i])",
    "squash": "{0}[i] / sqrt(1 + {0}[i] * {0}[i] / 9)",
    "relu": "fmax({0}[i], 0)",
    "piecewise": "fmin(fmax({0}[i], 0), 1)",
    "sigmoid": "1 / (1 + exp(-fmax({0}[i], -40)))",
    "tanh": "tanh({0}[i])",
    "silu": "{0}[i] / (1 + exp(-fmax({0}[i], -40)))",
    "softmax": "softmax({0}, {count}, i)",
}


def render(model: Model, path: Path) -> str:
    program = Program(model)
    levels = [
        (at, _string(key), position)
        for at, column in enumerate(model.encoding.inputs)
        if isinstance(column, CategoryInput)
        for key, position in spellings(column, ascii_key, lower_key).items()
    ]
    return fill_template(
        "c",
        model,
        # The file's name keeps two models apart in one program.
        name=path.stem if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", path.stem) else "model",
        program=program,
        inputs=input_comments(model, _quoted),
        levels=levels,
        used={op.kind for op in program.ops},
        constants=[_declaration(name, array) for name, array in program.constants.items()],
        element=_element,
        quoted=_quoted,
        string=_string,
    )


def _element(op: Op) -> str:
    return _ELEMENTS[op.kind].format(*op.arguments, count=op.sources and op.sources[0].width)


def _declaration(name: str, array: np.ndarray) -> str:
    kind = "double" if array.dtype.kind == "f" else "long"
    sizes = "".join(f"[{size}]" for size in array.shape)
    return f"static const {kind} {name}{sizes} = {_braced(array)};"


def _braced(array: np.ndarray) -> str:
    if array.ndim == 1:
        return "{" + "\n        ".join(number_lines(array, "HUGE_VAL")) + "}"
    return "{\n" + "".join(f"    {_braced(row)},\n" for row in array) + "}"


def _string(text: str) -> str:
    """As UTF-8 bytes, whatever encoding the compiler assumes. "?" could start a trigraph."""
    plain = (
        chr(b) if 32 <= b < 127 and chr(b) not in '"\\?' else f"\\{b:03o}" for b in text.encode()
    )
    return '"' + "".join(plain) + '"'


def _quoted(text: str) -> str:
    """For a comment, which the text must not end, nest or join to the next line."""
    return re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0>\\", repr(text))

"""A Python module that needs only the standard library."""

import base64
from pathlib import Path

import numpy as np

from bpnn.export.program import Program
from bpnn.export.source import fill_template, input_comments, number_lines
from bpnn.export.spellings import spellings
from bpnn.model import CategoryInput, Model

# Larger matrices are packed: as digits, a million weights would take many seconds to import.
_MOST_SPELLED_OUT = 2_000


def render(model: Model, path: Path) -> str:
    program = Program(model)
    readers = [
        (repr(c.name), spellings(c) if isinstance(c, CategoryInput) else f"_{c.kind}")
        for c in model.encoding.inputs
    ]
    return fill_template(
        "python",
        model,
        program=program,
        inputs=zip(input_comments(model, repr), readers, strict=True),
        used={op.kind for op in program.ops},
        labels=program.classes and program.classes.typed_labels.tolist(),
        constants={name: _literal(array) for name, array in program.constants.items()},
        repr=repr,
    )


def _literal(array: np.ndarray) -> str:
    if array.ndim == 1:
        return "[" + "\n        ".join(number_lines(array, "math.inf")) + "]"
    if array.size <= _MOST_SPELLED_OUT:
        return "[\n" + "".join(f"    {_literal(row)},\n" for row in array) + "]"
    packed = base64.encodebytes(array.astype(array.dtype.newbyteorder("<")).tobytes())
    return f'_unpack("<{array.shape[1]}{array.dtype.char}", """\n{packed.decode()}""")'

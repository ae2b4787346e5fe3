"""The workbook's other sheets: a row of formulas per operation, and the constants they use."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from xlsxwriter.utility import quote_sheetname, xl_range_abs

from bpnn.errors import SettingError
from bpnn.export.program import ITSELF, MARK, Op, Program
from bpnn.export.spellings import lower_key, spellings
from bpnn.export.wording import describe, element_names
from bpnn.messages import Message, say
from bpnn.model import CategoryInput, Encoding

DAYS_BEFORE_1970 = 25_569
_MOST_ELEMENTS = 16_383
# One element of each result. {0}, {1}, ... are the same element of the operation's arguments, and
# {all} is its whole source. MIN and MAX pass over the text that stands for an infinite bound.
_ELEMENTS = {
    "pick": "INDEX({all},{1}+1)",
    "affine": "{0}*{1}+{2}",
    "clip": "MIN(MAX({0},{1}),{2})",
    "dense": "SUMPRODUCT({all},{1})+{2}",
    "add": "{0}+{1}",
    "abs": "ABS({0})",
    "exp": "EXP({0})",
    "log": "LN({0})",
    "squash": "{0}/SQRT(1+{0}^2/9)",
    "relu": "MAX({0},0)",
    "piecewise": "MIN(MAX({0},0),1)",
    "sigmoid": "1/(1+EXP(-MAX({0},-40)))",
    "tanh": "TANH({0})",
    "silu": "{0}/(1+EXP(-MAX({0},-40)))",
    "softmax": "EXP(MAX({0}-MAX({all}),-40))/SUMPRODUCT(EXP({all}-MAX({all})))",
}


class Sheet:
    """A worksheet on which text is always text. Styles are XlsxWriter's format properties."""

    def __init__(self, book: Any, name: Message) -> None:
        self.book, self.sheet = book, book.add_worksheet(say(name))
        self.free_row = 0

    def put(self, row: int, column: int, value: Any, **style: Any) -> None:
        if isinstance(value, float) and math.isinf(value):
            value = "∞" if value > 0 else "−∞"
        if isinstance(value, str):
            self.sheet.write_string(row, column, say(value), self._format(style))
        else:
            self.sheet.write(row, column, value, self._format(style))

    def formula(self, row: int, column: int, text: str, value: Any, **style: Any) -> None:
        if isinstance(value, float) and not math.isfinite(value):
            value = "#NUM!"
        text = text.replace(self._prefix, "")
        self.sheet.write_formula(row, column, f"={text}", self._format(style), value)

    def append(self, title: str, cells: Sequence[Any] = (), **style: Any) -> int:
        """Write a title and cells on the next free row, and return that row."""
        for column, cell in enumerate([title, *cells]):
            self.put(self.free_row, column, cell, **style)
        self.free_row += 1
        return self.free_row - 1

    def heading(self, title: str, names: Sequence[str] = ()) -> None:
        self.free_row += self.free_row > 0
        self.append(title, names, bold=True, bg_color="#DDEBF7")

    def address(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        return self._prefix + xl_range_abs(row, column, row + rows - 1, column + columns - 1)

    def listed(self, title: str, cells: Sequence[Any]) -> str:
        """Append a row, and return the address of its cells."""
        return self.address(self.append(title, cells), 1, columns=len(cells))

    @property
    def _prefix(self) -> str:
        return quote_sheetname(self.sheet.name) + "!"

    def _format(self, style: dict[str, Any]) -> Any:
        return self.book.add_format(style) if style else None


class Calculation:
    """Writes the sheets, given the cells in which inputs are `typed` and the `example` in them.

    `values` are the cells of the inputs as numbers, `levels` each category's choices by the
    position of its input, and `labels` the classes.
    """

    def __init__(
        self, book: Any, program: Program, encoding: Encoding, typed: list[str], example: np.ndarray
    ) -> None:
        if (widest := max(op.width for op in program.ops)) > _MOST_ELEMENTS:
            raise SettingError(
                "This network needs {count:,} columns, which is more than a sheet has. Export it "
                "to python, c or matlab.",
                count=widest + 1,
            )
        self._steps = Sheet(book, Message("Calculation"))
        self._weights = Sheet(book, Message("Weights"))
        self._rows: dict[str, int] = {}
        self.vectors = program.run(example)
        self.levels: dict[int, str] = {}
        self.values = self._read(encoding, typed, example[0])
        for op in program.ops:
            self._write_op(op)
        if program.classes:
            self._weights.heading(program.classes.name)
            labels = program.classes.typed_labels.tolist()
            self.labels = self._weights.listed(Message("Classes"), labels)
        for sheet in (self._steps.sheet, self._weights.sheet):
            sheet.set_column(0, 0, 30)
            sheet.set_column(1, widest, 18)
            sheet.freeze_panes(0, 1)

    def cell(self, op: Op, position: int, count: int = 1) -> str:
        return self._steps.address(self._rows[op.name], 1 + position, columns=count)

    def _read(self, encoding: Encoding, typed: list[str], example: np.ndarray) -> list[str]:
        """A gap or an unseen category becomes empty text."""
        self._steps.heading(Message("Inputs as read"), encoding.names)
        row = self._steps.append(Message("Value"))
        for at, (column, cell) in enumerate(zip(encoding.inputs, typed, strict=True)):
            if isinstance(column, CategoryInput):
                position = self._match(at, column, cell)
                text = f'IF({position}>0,{position}-1,"")'
            else:
                days = f"-{DAYS_BEFORE_1970}" if column.is_date else ""
                text = f'IFERROR(IF(ISNUMBER({cell}),{cell},VALUE({cell}&"")){days},"")'
            self._steps.formula(row, 1 + at, text, example[at])
        return [self._steps.address(row, 1 + at) for at in range(len(typed))]

    def _match(self, at: int, column: CategoryInput, cell: str) -> str:
        """A level's position from 1, or 0. MATCH would take * and ? in a label as wildcards."""
        known = spellings(column, lower_key, zeros=2)
        self._weights.heading(column.name)
        choices = [level for level in column.levels if level] or [""]
        self.levels[at] = self._weights.listed(Message("Categories"), choices)
        keys = self._weights.listed(Message("Spellings"), list(known))
        positions = self._weights.listed(Message("Positions"), [p + 1 for p in known.values()])
        key = f'LOWER(SUBSTITUTE(CLEAN(IFERROR({cell}&"",""))," ",""))'
        return f"SUMPRODUCT(EXACT({keys},{key})*{positions})"

    def _write_op(self, op: Op) -> None:
        arguments = [[self.cell(source, at) for at in range(op.width)] for source in op.sources]
        self._steps.heading(describe(op), element_names(op))
        self._rows[op.name] = row = self._steps.append(op.name)
        if op.kind == "encode":
            source, level, fill = op.constants.values()
            fills = self._write_constants(op, {Message("Value for a gap"): fill})[0]
            texts = list(map(_feature, [self.values[at] for at in source], level, fills))
        else:
            arguments += self._write_constants(op, op.constants)
            whole = self.cell(op.sources[0], 0, op.sources[0].width)
            element = _ELEMENTS[op.kind].format
            texts = [element(*cells, all=whole) for cells in zip(*arguments, strict=True)]
        for at, (text, value) in enumerate(zip(texts, self.vectors[op.name][0], strict=True)):
            self._steps.formula(row, 1 + at, text, value)

    def _write_constants(self, op: Op, constants: dict[str, np.ndarray]) -> list[list[str]]:
        """For each constant, the address that goes with each element of the result."""
        addresses, sheet, names = [], self._weights, element_names(op)
        for number, (name, array) in enumerate(constants.items()):
            if array.ndim == 2:
                sheet.heading(name, element_names(op.sources[0]))
                addresses.append(list(map(sheet.listed, names, array.tolist())))
                continue
            if number == 0 or op.kind == "dense":
                sheet.heading(describe(op), names)
            row = sheet.append(name, array.tolist())
            addresses.append([sheet.address(row, 1 + at) for at in range(op.width)])
        return addresses


def _feature(value: str, level: int, fill: str) -> str:
    known = {ITSELF: value, MARK: "0"}.get(level, f"IF({value}={level},1,0)")
    return f"IF(ISNUMBER({value}),{known},{fill})"

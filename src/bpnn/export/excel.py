"""A workbook in which typing the inputs gives the prediction. This is its first sheet.

Every formula is stored with its value, for viewers that do not calculate.
"""

import io
import unicodedata
from itertools import zip_longest
from pathlib import Path

import numpy as np
import xlsxwriter

from bpnn.export.calculation import DAYS_BEFORE_1970, Calculation, Sheet
from bpnn.export.program import Program
from bpnn.export.wording import allowed_values, shown, typical_row
from bpnn.messages import Message, say
from bpnn.model import CategoryInput, Model, NumberInput

_FIRST_ROW = 4
_WIDEST = 40
_NAME, _VALUE, _HINT, _NOTE, _GAP, _ANSWER_NAME, _ANSWER = range(7)
_BOXED = {"border": 1, "border_color": "#BFBFBF", "align": "center", "valign": "vcenter"}
_HEADER = {"bold": True, "font_color": "white", "bg_color": "#1F4E79"}


def render(model: Model, path: Path) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        form, program = Sheet(book, Message("Predict")), Program(model)
        example = typical_row(model.encoding)
        typed = [form.address(_FIRST_ROW + at, _VALUE) for at in range(len(model.inputs))]
        calculation = Calculation(book, program, model.encoding, typed, example)
        _lay_out(form, model, program)
        for at, column in enumerate(model.encoding.inputs):
            _write_input(form, _FIRST_ROW + at, column, example[0, at], calculation.levels.get(at))
            note = _note(column, calculation.values[at], model.encoding.slack)
            form.formula(_FIRST_ROW + at, _NOTE, note, "", font_color="#C00000")
        _write_answers(form, program, calculation)
    return content.getvalue()


def _lay_out(form: Sheet, model: Model, program: Program) -> None:
    title = Message("Predict {targets}", targets=[" ".join(n.split()) for n in model.target.names])
    form.put(0, 0, title, bold=True, font_size=15)
    form.put(1, 0, Message("Type in the yellow cells. Leave a cell empty if its value is unknown."))
    if program.classes or model.margins is not None:
        chances = Message("A name with _p_ gives the probability of that class.")
        interval = Message("_low and _high are the ends of a 90% prediction interval.")
        form.put(2, 0, chances if program.classes else interval, font_color="#595959")
    headers = {
        _NAME: Message("Input"),
        _VALUE: Message("Value"),
        _HINT: Message("Seen in training"),
        _NOTE: Message("Note"),
        _ANSWER_NAME: Message("Prediction"),
        _ANSWER: Message("Value"),
    }
    for at, header in headers.items():
        align = "center" if at in (_VALUE, _ANSWER) else "left"
        form.put(_FIRST_ROW - 1, at, header, align=align, **_HEADER)
    texts = {
        _NAME: model.inputs,
        _HINT: [say(allowed_values(column)) for column in model.encoding.inputs],
        _ANSWER_NAME: program.columns,
    }
    widths = {_VALUE: 22, _NOTE: 25, _GAP: 2, _ANSWER: 20}
    for at, cells in texts.items():
        widths[at] = _width(cells)
        for row, text in enumerate(cells, _FIRST_ROW):
            form.put(row, at, text, text_wrap=True, valign="vcenter")
    for at, width in widths.items():
        form.sheet.set_column(at, at, width)
    # LibreOffice does not make a row taller to suit wrapped text.
    for row, line in enumerate(zip_longest(*texts.values(), fillvalue=""), _FIRST_ROW):
        form.sheet.set_row(row, 3 + 15 * max(map(_lines, line)))
    form.sheet.hide_gridlines(2)
    form.sheet.set_selection(_FIRST_ROW, _VALUE, _FIRST_ROW, _VALUE)
    form.sheet.set_landscape()
    form.sheet.fit_to_pages(1, 0)


def _write_input(
    form: Sheet, row: int, column: NumberInput | CategoryInput, value: float, levels: str | None
) -> None:
    cell: str | float = value
    style = "General"
    if isinstance(column, CategoryInput):
        # In a cell formatted as text, Excel leaves 007, 1-2 and =A as they are.
        cell, style = shown(column, value), "@"
        choices = {"validate": "list", "source": f"={levels}", "show_error": False}
        form.sheet.data_validation(row, _VALUE, row, _VALUE, choices)
    elif column.is_date:
        cell, style = value + DAYS_BEFORE_1970, "yyyy-mm-dd"
    form.put(row, _VALUE, cell, num_format=style, bg_color="#FFF2CC", **_BOXED)


def _note(column: NumberInput | CategoryInput, value: str, slack: float) -> str:
    """A formula that says what the model has not seen, as the note of `predict` does."""
    if isinstance(column, CategoryInput):
        return f'IF(ISNUMBER({value}),"",{_text(Message("Gap or unseen category"))})'
    slack *= column.high - column.low
    # The margin covers the last digit, which Excel does not keep.
    slack += 1e-14 * max(abs(column.low), abs(column.high))
    outside = f"OR({value}<{column.low - slack:.17G},{value}>{column.high + slack:.17G})"
    known = f'IF({outside},{_text(Message("Outside the training range"))},"")'
    return f"IF(ISNUMBER({value}),{known},{_text(Message('Gap filled'))})"


def _write_answers(form: Sheet, program: Program, calculation: Calculation) -> None:
    first, count = _FIRST_ROW + bool(program.classes), len(program.outputs)
    numbers = [calculation.vectors[op.name][0, at] for _, op, at in program.outputs]
    for row, (output, number) in enumerate(zip(program.outputs, numbers, strict=True), first):
        style = "0.0%" if program.classes else _number_format(number)
        cell = calculation.cell(output.op, output.position)
        main = not program.classes and output.op is program.result
        form.formula(row, _ANSWER, cell, number, num_format=style, bold=main, **_BOXED)
    if classes := program.classes:
        if count == 2:
            place = f"1+({form.address(first + 1, _ANSWER)}>={classes.threshold})"
        else:
            chances = form.address(first, _ANSWER, rows=count)
            place = f"MATCH(MAX({chances}),{chances},0)"
        label = classes.typed_labels.tolist()[classes.choose(np.array([numbers]))[0]]
        chosen = f"INDEX({calculation.labels},{place})"
        form.formula(_FIRST_ROW, _ANSWER, chosen, label, bold=True, **_BOXED)


def _number_format(example: float) -> str:
    """About five digits at the size of the example, and never fewer than two decimals."""
    if 0 < abs(example) < 1e-3:
        return "0.0000E+00"
    return "#,##0.0000" if abs(example) < 100 else "#,##0.00"


def _text(message: Message) -> str:
    return '"' + say(message).replace('"', '""') + '"'


def _width(texts: list[str]) -> int:
    return min(max(*map(_length, texts), 14), _WIDEST) + 4


def _lines(text: str) -> int:
    return sum(_length(line) // (_WIDEST + 1) + 1 for line in text.split("\n"))


def _length(text: str) -> int:
    """In characters, of which a Chinese one takes two."""
    return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in text)

"""The short summary of each result, for a terminal."""

from collections.abc import Iterable, Iterator
from functools import singledispatch
from typing import Any

from rich.cells import cell_len

from bpnn.messages import Message
from bpnn.report import grids
from bpnn.report.grids import Grid
from bpnn.report.printing import printable
from bpnn.report.steps import trace_blocks
from bpnn.settings import Design
from bpnn.study.compare import Comparison
from bpnn.study.compress import Compression
from bpnn.study.forecast import Forecast
from bpnn.study.inspect import Inspection
from bpnn.study.optimize import Optimum
from bpnn.study.predict import Predictions
from bpnn.study.result import Study
from bpnn.study.trace import Trace

Block = str | Grid
_MOST_CLASSES, _MOST_ROWS = 10, 12


def as_text(result: Any) -> str:
    """In the current language, with an empty line between paragraphs."""
    paragraphs = ("\n".join(_lines(paragraph)) for paragraph in _paragraphs(result))
    return "\n\n".join(filter(None, paragraphs))


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, str):
            yield printable(block)
            continue
        if block.title:
            yield printable(block.title)
        rows = [list(map(printable, row)) for row in (block.header, *block.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            cells = (
                cell + pad if place in block.text_columns else pad + cell
                for place, (cell, pad) in enumerate(zip(row, pads, strict=True))
            )
            yield ("  " + "   ".join(cells)).rstrip()


def _warnings(warnings: list[Message]) -> list[Block]:
    return [Message("Warning: {warning}", warning=warning) for warning in warnings]


@singledispatch
def _paragraphs(result: Any) -> Iterator[Iterable[Block]]:
    raise NotImplementedError(type(result))


@_paragraphs.register
def _study(study: Study) -> Iterator[Iterable[Block]]:
    yield [*study.data.table.notes, *study.notes]
    if study.settings.given(Design):
        yield study.fit.method
    yield [Message("Scores from {validation}:", validation=study.scheme.description)]
    yield from ([grid] for grid in grids.score_grids(study))
    if study.classes and len(study.classes.labels) <= _MOST_CLASSES:
        yield [grids.confusion_grid(study)]
    if study.classes and len(study.classes.labels) > 2:
        yield [grids.lone_score_grid(study.class_scores, Message("Each class against the rest:"))]
    if study.threshold_scores:
        yield [grids.threshold_grid(study)]
    if isinstance(study, Forecast):
        yield from ([grid] for grid in grids.step_grids(study) if len(grid.rows) <= _MOST_ROWS)
        yield [grids.frame_grid(study.forecasts[:60], Message("Forecasts, with 90% intervals:"))]
    else:
        title = Message("The fit to the training rows (not a score):")
        yield [grids.lone_score_grid(study.training_scores, title, interval=False)]
        if 0 < len(study.new_rows) <= _MOST_ROWS:
            yield [grids.frame_grid(study.new_predictions, Message("Rows with a blank target:"))]
    yield [study.verdict, *_warnings(study.warnings)]


@_paragraphs.register
def _inspection(inspection: Inspection) -> Iterator[Iterable[Block]]:
    yield inspection.table.notes
    yield [grids.column_grid(inspection.table, inspection.roles)]
    yield _warnings(inspection.warnings)
    if len(inspection.table.unreadable) > 3:
        yield [grids.unreadable_grid(inspection.table)]


@_paragraphs.register
def _predictions(predictions: Predictions) -> Iterator[Iterable[Block]]:
    yield predictions.notes
    if predictions.first is not None:
        yield [grids.frame_grid(predictions.first.iloc[:, :8])]
    yield grids.known_rows_grids(predictions)
    yield _warnings(predictions.warnings)
    yield [
        Message(
            "Wrote {rows:# row|# rows} to {path}, {noted:,} with a note.",
            rows=predictions.rows,
            path=str(predictions.path),
            noted=predictions.noted,
        )
    ]


@_paragraphs.register
def _comparison(comparison: Comparison) -> Iterator[Iterable[Block]]:
    yield [*comparison.data.table.notes, *comparison.data.notes]
    yield [Message("Scores from {validation}:", validation=comparison.scheme.description)]
    yield [grids.comparison_grid(comparison)]
    yield [
        *comparison.verdicts,
        *grids.corrected_scores(comparison),
        *_warnings(comparison.warnings),
    ]


@_paragraphs.register
def _compression(compression: Compression) -> Iterator[Iterable[Block]]:
    yield [*compression.table.notes, *compression.notes]
    yield [grids.compression_grid(compression)]
    yield _warnings(compression.warnings)


@_paragraphs.register
def _optimum(optimum: Optimum) -> Iterator[Iterable[Block]]:
    yield _warnings(optimum.warnings)
    yield [grids.optimum_grid(optimum)]
    yield optimum.notes


@_paragraphs.register
def _trace(trace: Trace) -> Iterator[Iterable[Block]]:
    yield trace.notes
    yield from ([block] for block in trace_blocks(trace))

"""What the report of each kind of result holds, and in what order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any

from bpnn.messages import Message, some
from bpnn.report import details, grids, methods
from bpnn.report.charts import jobs
from bpnn.report.charts.chart import Chart, first_shown
from bpnn.report.charts.classes import class_charts, class_fit
from bpnn.report.charts.inputs import input_charts
from bpnn.report.charts.numbers import number_charts, number_fit
from bpnn.report.charts.training import fit_charts, run_charts
from bpnn.report.grids import MOST_TARGETS, Grid
from bpnn.study.compare import Comparison
from bpnn.study.compress import Compression
from bpnn.study.data import Data
from bpnn.study.explain import MAX_INPUTS
from bpnn.study.forecast import Forecast
from bpnn.study.optimize import Optimum
from bpnn.study.result import Study
from bpnn.study.verdict import Contest
from bpnn.tables import Table

Block = str | Grid | Chart
_MOST_ROWS, _MOST_COLUMNS = 60, 13
_RESULT, _TRAINING, _READING = (
    Message("Result"),
    Message("Training"),
    Message("How the file was read"),
)


@dataclass
class Outline:
    title: Message
    source: list[str]  # the file and the sheet
    verdicts: list[Message]
    warnings: list[Message]
    sections: dict[Message, list[Block]]
    methods: list[Message]
    command: str

    @property
    def charts(self) -> dict[str, Chart]:
        blocks = (block for section in self.sections.values() for block in section)
        return {block.name: block for block in blocks if isinstance(block, Chart)}


@singledispatch
def outline_of(result: Any) -> Outline | None:
    """None for a result that has no report."""
    return None


@outline_of.register
def _study(study: Study) -> Outline:
    targets = some(study.data.roles.targets, 3)
    title = Message("Predicting {targets} with a BP network", targets=targets)
    sections = {_RESULT: _scores(study)}
    if isinstance(study, Forecast):
        title = Message("Forecasting {targets} with a BP network", targets=targets)
        sections[Message("The forecast")] = _forecast(study)
    sections |= {
        Message("On rows that the network had not seen"): _held_out(study),
        Message("Training, fold and test scores"): _side_by_side(study),
        _TRAINING: _training(study),
        Message("Which inputs matter"): _inputs(study),
        Message("Rows with a blank target"): _new_rows(study),
        _READING: _reading(study.data, study.notes),
    }
    return _outline(
        study, title, study.data.table, [study.verdict], sections, methods.study_methods(study)
    )


def _scores(study: Study) -> Iterator[Block]:
    yield Message("Scores from {validation}:", validation=study.scheme.description)
    yield from grids.score_grids(study)[:MOST_TARGETS]
    if study.classes:
        yield Message(
            "Sensitivity is the share of a class that is found, specificity the share of the other "
            "rows that is rightly rejected, and accuracy the share of all rows classed right; for "
            "these and the AUC, 1 is perfect."
        )
    else:
        yield Message(
            "RMSE and MAE are typical errors in the target's own units, and MAPE in percent, so "
            "lower is better; R² is 1 when perfect and 0 for always guessing the mean."
        )
    if len(scores := study.scores["network"]) > MOST_TARGETS:
        title = Message("The network's scores for every target:")
        yield grids.lone_score_grid(scores, title, interval=False)
        yield Message(
            "The other tables and the figures show the first {shown} targets.", shown=MOST_TARGETS
        )
    if study.threshold_scores:
        yield grids.threshold_grid(study)


def _forecast(forecast: Forecast) -> Iterator[Block]:
    yield jobs.forecast_chart(forecast)
    yield grids.frame_grid(forecast.forecasts, Message("Forecasts, with 90% intervals:"))
    yield jobs.steps_chart(forecast)
    yield from grids.step_grids(forecast)[:MOST_TARGETS]


def _held_out(study: Study) -> Iterator[Block]:
    yield Message(
        "A held-out row is predicted by a network that was trained without it, so it shows how "
        "the model will do on new data."
    )
    if not study.classes:
        yield from number_charts(study)
        return
    if study.scheme.kind == "loo":
        yield Message(
            "Leave-one-out gives no ROC or precision-recall curve: a fold of one row has nothing "
            "to rank, and pooling the folds would bias the curves. Use --folds 10 to get them."
        )
    yield from class_charts(study)
    if len(study.classes.labels) == 2:
        yield grids.confusion_grid(study)
    else:
        yield grids.lone_score_grid(study.class_scores, Message("Each class against the rest:"))
    yield details.mistake_grid(study)


def _side_by_side(study: Study) -> Iterator[Block]:
    yield Message(
        "Quote the held-out scores, with their intervals from the top of this page: those of the "
        "training rows are too good, and those of a single fold owe much to luck."
    )
    yield from (details.fold_grid(study, name) for name in study.data.roles.targets[:MOST_TARGETS])
    fit = class_fit if study.classes else number_fit
    yield fit(study, Message("The fit to the training rows (not a score)"))


def _training(study: Study) -> Iterator[Block]:
    if (count := len(study.model.networks)) > 1:
        yield Message("The model blends {count} networks; these figures show one.", count=count)
    yield from fit_charts(study.fit)


def _inputs(study: Study) -> Iterator[Block]:
    if study.importance is not None:
        yield _loss_meaning(study.contest)
    yield from input_charts(study)
    if len(study.model.inputs) > MAX_INPUTS:
        yield Message("Importance is not measured for more than {most:,} inputs.", most=MAX_INPUTS)


def _loss_meaning(contest: Contest) -> Message:
    if contest.classifies:
        return Message("The Brier score is the squared error of the predicted probabilities.")
    return Message("Relative MSE is the mean squared error over the target's variance.")


def _new_rows(study: Study) -> Iterator[Block]:
    if not isinstance(study, Forecast) and len(study.new_rows):
        title = Message("The saved model's answers, which are also in the predictions file:")
        yield grids.frame_grid(study.new_predictions[:_MOST_ROWS], title)
        yield from first_shown(_MOST_ROWS, len(study.new_rows))


def _reading(data: Data, notes: list[Message]) -> Iterator[Block]:
    yield from some([*data.table.notes, *notes], _MOST_ROWS)
    yield grids.column_grid(data.table, data.roles, _MOST_ROWS)
    yield from first_shown(_MOST_ROWS, len(data.roles.of))
    yield grids.unreadable_grid(data.table)


@outline_of.register
def _comparison(comparison: Comparison) -> Outline:
    data = comparison.data
    sections: dict[Message, Iterable[Block]] = {
        _RESULT: [
            Message("Scores from {validation}:", validation=comparison.scheme.description),
            jobs.comparison_chart(comparison),
            grids.comparison_grid(comparison),
            _loss_meaning(comparison.contest),
        ],
        _READING: _reading(data, data.notes),
    }
    title = Message("Comparing BP networks for {targets}", targets=some(data.roles.targets, 3))
    verdicts = [*comparison.verdicts, *grids.corrected_scores(comparison)]
    said = methods.comparison_methods(comparison)
    return _outline(comparison, title, data.table, verdicts, sections, said)


@outline_of.register
def _compression(compression: Compression) -> Outline:
    table = compression.table
    sections: dict[Message, Iterable[Block]] = {
        _RESULT: [
            grids.compression_grid(compression),
            Message(
                "Lower is better. The autoencoder is worth having only if it loses less than PCA "
                "on held-out rows."
            ),
            jobs.codes_chart(compression),
        ],
        _TRAINING: run_charts(compression.run),
        _READING: [*table.notes, *compression.notes, grids.unreadable_grid(table)],
    }
    title, said = (
        Message("Compressing with an autoencoder"),
        methods.compression_methods(compression),
    )
    return _outline(compression, title, table, [], sections, said)


@outline_of.register
def _optimum(optimum: Optimum) -> Outline:
    blocks = [grids.optimum_grid(optimum), *optimum.notes, *jobs.optimum_charts(optimum)]
    title = Message("The best settings for {target}", target=optimum.target)
    said = methods.optimum_methods(optimum)
    return _outline(optimum, title, None, [], {_RESULT: blocks}, said)


def _outline(
    result: Any, title: Message, table: Table | None, verdicts: list[Message],
    sections: dict[Message, Any], said: Iterable[Message],
) -> Outline:  # fmt: skip
    filled = {name: list(_bounded(blocks)) for name, blocks in sections.items()}
    source = list(filter(None, [table.path.name, table.sheet])) if table and table.path else []
    kept = {name: blocks for name, blocks in filled.items() if blocks}
    warnings = some(result.warnings, _MOST_ROWS)
    return Outline(title, source, verdicts, warnings, kept, list(said), result.command)


def _bounded(blocks: Iterable[Block]) -> Iterator[Block]:
    """Drop empty tables and cut long or wide ones, so that the page stays small for any file."""
    for block in blocks:
        if not isinstance(block, Grid):
            yield block
        elif block.rows:
            rows = [row[:_MOST_COLUMNS] for row in block.rows[:_MOST_ROWS]]
            yield replace(block, header=block.header[:_MOST_COLUMNS], rows=rows)
            yield from first_shown(len(rows), len(block.rows))
            if len(block.header) > _MOST_COLUMNS:
                yield Message("The first {shown} columns are shown.", shown=_MOST_COLUMNS)

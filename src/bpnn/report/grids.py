"""The small tables that the terminal and the report both show."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bpnn.evaluation.scores import Score, Scores
from bpnn.messages import Message
from bpnn.study.compare import Comparison
from bpnn.study.compress import Compression
from bpnn.study.forecast import Forecast
from bpnn.study.inspect import KINDS, describe_values
from bpnn.study.optimize import Optimum
from bpnn.study.predict import Predictions
from bpnn.study.result import Study
from bpnn.study.roles import Roles
from bpnn.study.verdict import CONTENDERS
from bpnn.tables import Table

METRICS = {
    "se": Message("sensitivity (SE)"),
    "sp": Message("specificity (SP)"),
    "acc": Message("accuracy (ACC)"),
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "mape": "MAPE",
}
BLANK = "-"
MOST_TARGETS = 4  # that get a panel or a table of their own in the report


@dataclass
class Grid:
    """Cells are Messages or the user's own text. Numbers are already written out."""

    header: list[str]
    rows: list[list[str]]
    title: str = ""
    text_columns: tuple[int, ...] = (0,)  # aligned left; the others hold numbers


def number(value: float, detail: float | None = None) -> str:
    """Four significant digits, or more where the leading ones would hide `detail`."""
    if not math.isfinite(value):
        return BLANK
    extra = (
        math.ceil(math.log10(abs(value / detail))) - 2
        if value and detail and math.isfinite(detail)
        else 0
    )
    digits = min(4 + max(extra, 0), 15)
    return (
        f"{value:.0f}"
        if 10 ** (digits - 1) <= abs(value) < 1e15
        else f"{value:#.{digits}g}"
        if value
        else "0"
    )


def metric_value(metric: str, value: float) -> str:
    if not math.isfinite(value) or metric in ("rmse", "mae", "mse"):
        return number(value)
    if abs(value) >= 1000:
        return f"{value:.3g}" + "%" * (metric == "mape")
    return f"{value:.2f}%" if metric == "mape" else f"{value:.3f}"


def metric_cell(metric: str, score: Score | None, interval: bool = False) -> str:
    if score is None:
        return BLANK
    value, low, high = (metric_value(metric, x) for x in score)
    return f"{value} [{low}, {high}]" if interval and math.isfinite(score.low) else value


def score_grids(study: Study) -> list[Grid]:
    """Per target: the network's scores with their intervals, beside the baselines'."""
    grids = []
    for target, ours in study.scores["network"].items():
        others = {name: by[target] for name, by in study.scores.items() if name != "network"}
        header = [target, Message("BP network [95% interval]"), *(CONTENDERS[n] for n in others)]
        rows = [
            [label, metric_cell(m, ours[m], True), *(metric_cell(m, s[m]) for s in others.values())]
            for m, label in METRICS.items()
            if m in ours
        ]
        grids.append(Grid(header, rows))
    return grids


def lone_score_grid(scores: dict[str, Scores], title: str, interval: bool = True) -> Grid:
    """A row per target or class, and a column per metric."""
    metrics = [metric for metric in METRICS if metric in next(iter(scores.values()))]
    rows = [
        [name, *(metric_cell(m, row[m], interval) for m in metrics)] for name, row in scores.items()
    ]
    return Grid(["", *(METRICS[metric] for metric in metrics)], rows, title)


def known_rows_grids(predictions: Predictions) -> list[Grid]:
    """The scores of `predict` on rows whose target is known, if there are any."""
    title = Message(
        "On the {rows:# row|# rows} with a known target (a fair score only if the model did not "
        "train on them):",
        rows=predictions.scored,
    )
    return [lone_score_grid(predictions.scores, title)] if predictions.scored else []


def confusion_grid(study: Study) -> Grid:
    assert study.classes
    labels, counts = list(study.classes.labels), study.confusion
    cells = [[str(count) for count in row] for row in counts]
    if len(labels) == 2:  # the positive class comes first, as textbooks lay it out
        (tn, fp), (fn, tp) = counts
        labels, cells = labels[::-1], [[f"TP {tp}", f"FN {fn}"], [f"FP {fp}", f"TN {tn}"]]
    title = Message("Confusion counts:")
    if study.scheme.repeats > 1:
        title = Message("Confusion counts (the mean of the repeats, in whole rows):")
    rows = [[label, *row] for label, row in zip(labels, cells, strict=True)]
    return Grid([Message("true \\ predicted"), *labels], rows, title)


def threshold_grid(study: Study) -> Grid:
    scores = {
        Message("threshold {value:.3g}", value=threshold): {m: row[m] for m in ("se", "sp", "acc")}
        for threshold, row in study.threshold_scores.items()
    }
    title = Message("One class is rare. At 0.5, and at the threshold of --threshold balanced:")
    return lone_score_grid(dict(scores.items()), title)


def frame_grid(frame: pd.DataFrame, title: str = "") -> Grid:
    """Rows of the user's own, or predictions. Each column has the digits that its spread needs."""
    columns = [_cells(column) for _, column in frame.items()]
    texts = tuple(place for place, kind in enumerate(frame.dtypes) if kind.kind not in "fi")
    return Grid(
        list(map(str, frame)), [list(row) for row in zip(*columns, strict=True)], title, texts
    )


def column_grid(table: Table, roles: Roles, most: int | None = None) -> Grid:
    header = [
        Message("column"),
        Message("name"),
        Message("type"),
        Message("role"),
        Message("blank"),
        Message("values"),
    ]
    rows = [
        [
            f"{place} {table.letters[name]}",
            name,
            KINDS[table.kind(name)],
            role,
            str(table.frame[name].isna().sum()),
            describe_values(table, name),
        ]
        for place, (name, role) in enumerate(list(roles.of.items())[:most], 1)
    ]
    return Grid(list(header), rows, text_columns=(0, 1, 2, 3, 5))


def unreadable_grid(table: Table) -> Grid:
    rows = [[cell.address, cell.column, f'"{cell.text[:40]}"'] for cell in table.unreadable[:1000]]
    header = [Message("cell"), Message("column"), Message("unreadable text")]
    return Grid(list(header), rows, text_columns=(0, 1, 2))


def step_grids(forecast: Forecast) -> list[Grid]:
    return [
        Grid(
            [Message("step"), *(CONTENDERS[name] for name in errors)],
            [[str(step), *map(number, row)] for step, row in errors.iterrows()],
            Message("RMSE of {target} at each step ahead:", target=target),
        )
        for target, errors in forecast.step_errors.items()
    ]


def comparison_grid(comparison: Comparison) -> Grid:
    measures = [name for name in comparison.winner.measures if name != "loss"]
    header = [Message("network"), *map(measure_label, measures), ranking_label(comparison)]
    rows = [
        [
            candidate.name + " *" * (candidate is comparison.winner),
            *(_spread(candidate.measures.get(name)) for name in [*measures, "loss"]),
        ]
        for candidate in comparison.candidates
    ]
    title = Message("Mean ± standard deviation over the folds; * marks the lowest last column:")
    return Grid(header, rows, title)


def ranking_label(comparison: Comparison) -> Message:
    return Message("Brier score") if comparison.contest.classifies else Message("relative MSE")


def corrected_scores(comparison: Comparison) -> list[Message]:
    return [
        Message(
            "Corrected for having been chosen, the winner's {measure} is {score}: quote this one.",
            measure=measure_label(measure),
            score=metric_cell(measure.split()[0], score, True),
        )
        for measure, score in comparison.corrected.items()
    ]


def measure_label(measure: str) -> str:
    metric, _, target = measure.partition(" ")
    return f"{METRICS[metric]} ({target})" if target else METRICS[metric]


def compression_grid(compression: Compression) -> Grid:
    parts = {"training": Message("training rows"), "held_out": Message("held-out rows")}
    rows = [
        [parts[part], *map(number, errors.values())] for part, errors in compression.errors.items()
    ]
    title = Message(
        "Reconstruction error (MSE of the scaled columns) from {dims:# code|# codes} per row:",
        dims=compression.codes.shape[1],
    )
    return Grid(["", Message("autoencoder"), "PCA"], rows, title)


def optimum_grid(optimum: Optimum) -> Grid:
    """A column per suggestion, and one for the best measured run."""
    rows = optimum.rows
    header = [
        Message("suggestion {number}", number=place)
        if kind == "suggested"
        else Message("best measured run")
        for place, kind in enumerate(rows["kind"], 1)
    ]
    title = Message("Settings for the lowest {target}, with 90% intervals:", target=optimum.target)
    if optimum.highest:
        title = Message(
            "Settings for the highest {target}, with 90% intervals:", target=optimum.target
        )
    return Grid(
        ["", *header],
        [[str(name), *_cells(column)] for name, column in rows.iloc[:, 1:].items()],
        title,
    )


def _spread(values: np.ndarray | None) -> str:
    if values is None:
        return Message("diverged")
    mean = number(values.mean())
    return f"{mean} ± {number(values.std(ddof=1))}" if len(values) > 1 else mean


def _cells(column: pd.Series) -> list[str]:
    known = column.dropna()
    if column.dtype.kind == "f" and (known % 1 != 0).any():
        spread = (
            np.ptp(known) if np.ptp(known) > 1e-12 * known.abs().max() else None
        )  # not rounding
        return [number(value, spread) for value in column]
    return [_text(value) for value in column]


def _text(value: Any) -> str:
    if pd.isna(value):
        return BLANK
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")

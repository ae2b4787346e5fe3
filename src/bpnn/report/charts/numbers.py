"""Figures of predicted numbers, in the user's units, with a panel per target."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bpnn.messages import Message
from bpnn.report.charts.chart import (
    MOST_POINTS,
    ORANGE,
    WIDE,
    Chart,
    dots,
    few,
    guide,
    line,
    rows_shown,
    spaced,
    stack,
    whole_ticks,
)
from bpnn.report.grids import MOST_TARGETS, metric_cell
from bpnn.report.lettering import label
from bpnn.study.forecast import Forecast
from bpnn.study.result import Study

MEASURED, PREDICTED = Message("measured"), Message("predicted")
# More than this cannot be told apart along a line, unless neighbours in time are alike.
_IN_ROW_ORDER, _IN_TIME_ORDER = 120, 500


def number_charts(study: Study) -> Iterator[Chart]:
    count = _held_out_rows(study)
    kept = spaced(count, MOST_POINTS // len(targets(study)))
    truth, outputs = study.contest.tested.truth[kept], study.contest.outputs["network"][kept]
    table, limits = (
        by_target(study, measured=truth, predicted=outputs),
        rows_shown(len(kept), count),
    )

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        _against(axes, rows["measured"], rows["predicted"])
        name = rows["target"].iloc[0]
        r2 = metric_cell("r2", study.scores["network"][name]["r2"])
        axes.title.set_text(f"{label(name, 22 if len(targets(study)) != 3 else 12)}: R² {r2}")

    caption = Message(
        "Each point is a prediction for a row that the network had not seen; the nearer to the "
        "diagonal, the better."
    )
    yield Chart(
        "predicted", Message("Predicted against measured"), caption, table, draw,
        MEASURED, PREDICTED, "target", limits=limits,
    )  # fmt: skip
    caption = Message(
        "Errors should scatter evenly about zero; a curve or a funnel means that some values are "
        "predicted worse than others."
    )
    yield Chart(
        "residuals", Message("Residuals"), caption,
        table.assign(residual=table["measured"] - table["predicted"]), _draw_residuals,
        PREDICTED, Message("measured − predicted"), "target", limits=limits,
    )  # fmt: skip
    if not isinstance(study, Forecast):
        yield _sequence(study)


def _against(axes: Axes, measured: pd.Series, predicted: pd.Series) -> None:
    dots(axes, measured, predicted)
    ends = [min(measured.min(), predicted.min()), max(measured.max(), predicted.max())]
    guide(axes, ends, ends)


def _draw_residuals(axes: Axes, rows: pd.DataFrame) -> None:
    dots(axes, rows["predicted"], rows["residual"])
    guide(axes, [rows["predicted"].min(), rows["predicted"].max()], [0, 0])


def _sequence(study: Study) -> Chart:
    """Measured and held-out values in order, then the rows with a blank target."""
    data, scheme, model = study.data, study.scheme, study.model
    count, tested_rows = len(scheme.testing), scheme.rows[: _held_out_rows(study)]
    in_time = scheme.testing.times is not None
    # In time, the early rows were never tested but show where the series came from.
    rows = np.arange(count) if in_time else np.sort(tested_rows)
    kept = rows[spaced(len(rows), _IN_TIME_ORDER if in_time else _IN_ROW_ORDER)]
    held_out = np.full(scheme.testing.truth.shape, np.nan)
    held_out[tested_rows] = study.contest.outputs["network"][: len(tested_rows)]
    axis, at = _places(study, data.rows[kept]) if scheme.table is None else (None, kept + 1)
    table = by_target(study, at=at, measured=scheme.testing.truth[kept], held_out=held_out[kept])
    limits = rows_shown(len(kept), len(rows))
    if axis and model.margins is not None and len(study.new_rows):
        new = study.new_rows[spaced(len(study.new_rows), 60)]
        outputs = model.outputs_for(data.table.frame.take(new))
        low, high = model.margins.around(outputs)
        ahead = by_target(study, at=_places(study, new)[1], predicted=outputs, low=low, high=high)
        table = pd.concat([table, ahead], ignore_index=True)
        limits += rows_shown(len(new), len(study.new_rows))

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        known, new = rows[rows["measured"].notna()], rows[rows["measured"].isna()]
        in_order(axes, known, "held_out", Message("held-out prediction"))
        if len(new):
            middle, reach = (new["low"] + new["high"]) / 2, (new["high"] - new["low"]) / 2
            axes.errorbar(new["at"], middle, reach, fmt="none", ecolor=ORANGE, lw=1, capsize=2)
            dots(axes, new["at"], new["predicted"], Message("new row, with 90% interval"), 2)

    caption = Message(
        "Where the two lines part, the network was wrong about a row that it had not seen."
    )
    title = Message("In time order") if in_time else Message("In row order")
    return Chart(
        "sequence", title, caption, table, draw, axis or Message("test row"),
        by="target", size=WIDE, limits=limits,
    )  # fmt: skip


def number_fit(study: Study, title: Message) -> Chart:
    count, in_time = len(study.trained), study.training.times is not None
    ordered = in_time or count <= _IN_ROW_ORDER
    kept = spaced(count, _IN_TIME_ORDER if ordered else MOST_POINTS // len(targets(study)))
    axis, at = _places(study, study.data.rows[study.trained[kept]])
    table = by_target(study, at=at, measured=study.training.truth[kept], fitted=study.fitted[kept])
    caption = Message(
        "The saved model's output for the rows it was trained on, in your units, against their "
        "known values; it has seen these answers, so this flatters it."
    )
    fitted, limits = Message("fitted"), rows_shown(len(kept), count)
    if ordered:
        return Chart(
            "training_fit", title, caption, table,
            lambda axes, rows: in_order(axes, rows, "fitted", fitted),
            axis, by="target", size=WIDE, limits=limits,
        )  # fmt: skip
    return Chart(
        "training_fit", title, caption, table,
        lambda axes, rows: _against(axes, rows["measured"], rows["fitted"]),
        MEASURED, fitted, "target", limits=limits,
    )  # fmt: skip


def in_order(axes: Axes, rows: pd.DataFrame, column: str, name: Message) -> None:
    line(axes, rows["at"], rows["measured"], MEASURED, marked=few(rows))
    given = rows[rows[column].notna()]
    line(axes, given["at"], given[column], name, 1, marked=few(rows))
    whole_ticks(axes, rows["at"])


def targets(study: Study) -> list[str]:
    """Those that get a panel."""
    return study.data.roles.targets[:MOST_TARGETS]


def by_target(study: Study, **columns: Any) -> pd.DataFrame:
    """Each argument has a column per target, or one value per row that all targets share."""
    parts = {
        name: {key: values[:, k] if values.ndim == 2 else values for key, values in columns.items()}
        for k, name in enumerate(targets(study))
    }
    return stack("target", parts)


def _held_out_rows(study: Study) -> int:
    """The first repeat holds each row once."""
    return len(study.contest.tested.truth) // study.scheme.repeats


def _places(study: Study, rows: np.ndarray) -> tuple[str, np.ndarray]:
    """What to call the x axis, and where on it these rows of the table lie."""
    table, time = study.data.table, study.data.roles.time
    if time:
        return time, table.frame[time].to_numpy()[rows]
    return Message("row in the file"), table.row_numbers[rows]

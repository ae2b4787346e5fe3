"""The figures of `forecast`, `compare`, `compress` and `optimize`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bpnn.messages import Message
from bpnn.model import CategoryInput
from bpnn.report.charts.chart import (
    BLUE,
    ORANGE,
    PALE,
    WIDE,
    Chart,
    dots,
    few,
    first_shown,
    line,
    named_rows,
    rows_shown,
    rows_size,
    spaced,
    stack,
    whole_ticks,
)
from bpnn.report.charts.inputs import curve_over, same_scale
from bpnn.report.charts.numbers import MEASURED, by_target, in_order, targets
from bpnn.report.grids import optimum_grid, ranking_label
from bpnn.report.lettering import label
from bpnn.study.compare import Comparison
from bpnn.study.compress import Compression
from bpnn.study.forecast import Forecast
from bpnn.study.optimize import Optimum
from bpnn.study.verdict import CONTENDERS

_MOST_PERIODS, _MOST_CANDIDATES, _MOST_PROFILES = 400, 30, 6


def forecast_chart(forecast: Forecast) -> Chart:
    measured, times = forecast.series.history.measured, forecast.times.to_numpy()
    origins, first = forecast.origins, (forecast.origins["step"] == 1).to_numpy()
    one_step = np.full((len(measured), len(forecast.data.roles.targets)), np.nan)
    one_step[origins["origin"][first] + 1] = forecast.contest.outputs["network"][first]
    past = np.arange(len(measured))[-_MOST_PERIODS:]
    steps = spaced(forecast.series.horizon, _MOST_PERIODS)
    ahead = {part: values[steps] for part, values in forecast.ahead.items()}
    table = pd.concat(
        [
            by_target(forecast, at=times[past], measured=measured[past], one_step=one_step[past]),
            by_target(forecast, at=times[-forecast.series.horizon :][steps], **ahead),
        ],
        ignore_index=True,
    )

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        future = rows[rows["predicted"].notna()]
        in_order(axes, rows.drop(future.index), "one_step", Message("tested one step ahead"))
        line(axes, future["at"], future["predicted"], Message("forecast"), 2, len(future) <= 6)
        band, name = (future["at"], future["low"], future["high"]), Message("90% interval")
        axes.fill_between(*band, color=PALE, lw=3, label=label(name))

    caption = Message(
        "The series so far, then the forecast with a band that should hold nine future values in "
        "ten if the series goes on behaving as it has."
    )
    limits = [Message("The latest {shown:,} periods are drawn.", shown=len(past))]
    return Chart(
        "forecast", Message("The forecast"), caption, table, draw,
        forecast.data.roles.time or Message("period"), by="target", size=WIDE,
        limits=limits * (len(past) < len(measured)),
    )  # fmt: skip


def steps_chart(forecast: Forecast) -> Chart:
    errors = {name: forecast.step_errors[name].reset_index() for name in targets(forecast)}
    table = stack("target", {name: dict(frame) for name, frame in errors.items()})

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        for style, name in enumerate(forecast.contest.outputs):
            line(axes, rows["step"], rows[name], CONTENDERS[name], style, marked=few(rows))
        axes.set_ylim(bottom=0)
        whole_ticks(axes, rows["step"])

    caption = Message(
        "The error of past forecasts at each distance ahead; the network is useful where its line "
        "is the lowest."
    )
    return Chart(
        "steps", Message("Error by step ahead"), caption, table, draw,
        Message("steps ahead"), "RMSE", "target", WIDE,
    )  # fmt: skip


def comparison_chart(comparison: Comparison) -> Chart:
    losses = {c.name: c.measures["loss"] for c in comparison.candidates if c.measures}
    folds = pd.DataFrame(losses)
    table = pd.DataFrame({"mean": folds.mean(), "sd": folds.std()})
    table = table[table["mean"].rank(method="first") <= _MOST_CANDIDATES]

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        places, won = (
            named_rows(axes, rows["network"], 48),
            rows["network"] == comparison.winner.name,
        )
        spread = rows["sd"].notna().any()
        axes.errorbar(
            rows["mean"], places, xerr=rows["sd"] if spread else None, fmt="o", color=BLUE, ms=4,
            lw=1, capsize=2, label=label(Message("mean ± standard deviation")) if spread else "",
        )  # fmt: skip
        name = label(Message("lowest"))
        axes.plot(
            rows["mean"][won],
            places[won],
            "*",
            color=ORANGE,
            mec="black",
            ms=13,
            label=name,
            zorder=3,
        )

    caption = Message(
        "Further left is better; where the bars overlap widely, the difference may be luck, and "
        "the smaller network is as good a choice."
    )
    limits = [Message("The best {shown} networks are shown.", shown=len(table))]
    return Chart(
        "comparison", Message("Held-out error of each network"), caption,
        table.rename_axis("network").reset_index(), draw, ranking_label(comparison),
        size=rows_size(len(table), 3.8), limits=limits * (len(table) < len(losses)),
    )  # fmt: skip


def codes_chart(compression: Compression) -> Chart:
    count, dims = compression.codes.shape
    kept = spaced(count)
    codes = {f"code_{k}": code for k, code in enumerate(compression.codes[kept, :2].T, 1)}
    table = pd.DataFrame({"row": compression.table.row_numbers[kept]} | codes)
    x, y = table.columns[-2:]
    caption = Message(
        "Each point is a row after compression; rows that are alike get similar codes."
    )
    return Chart(
        "codes", Message("The codes"), caption, table,
        lambda axes, rows: dots(axes, rows[x], rows[y]),
        x if dims > 1 else Message("row in the file"), y,
        limits=rows_shown(len(kept), count) + first_shown(len(codes), dims),
    )  # fmt: skip


def optimum_charts(optimum: Optimum) -> Iterator[Chart]:
    parts = {f"{optimum.target}_{part}": part for part in ("predicted", "low", "high", "measured")}
    table = optimum.rows.filter(["kind", *parts]).rename(columns=parts)

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        places = named_rows(axes, optimum_grid(optimum).header[1:])
        if "low" in rows:
            name = label(Message("90% interval"))
            axes.hlines(places, rows["low"], rows["high"], color=PALE, lw=5, label=name)
        dots(axes, rows["predicted"], places, Message("predicted"))
        dots(axes, rows["measured"], places, MEASURED, 2)

    caption = Message(
        "A suggestion is clearly better than the best measured run only if its interval leaves "
        "that run's measured value behind."
    )
    title = Message("Suggestions beside the best measured run")
    yield Chart("suggestions", title, caption, table, draw, optimum.target, size=rows_size(6))
    yield _profiles(optimum)


def _profiles(optimum: Optimum) -> Chart:
    """Slices through the first suggestion, along the inputs that change the prediction most."""
    model, parts = optimum.model, {}
    best = model.encoding.values(pd.DataFrame([optimum.best]))
    place = model.target.names.index(optimum.target)
    for position, column in enumerate(model.encoding.inputs):
        if isinstance(column, CategoryInput):
            points = np.union1d(np.argsort(column.shares)[-11:], best[:, position])
            cells = [column.levels[int(point)] or "?" for point in points]
        else:
            points = np.union1d(np.linspace(column.low, column.high, 25), best[:, position])
            cells = list(column.cells(points))
        values = np.repeat(best, len(points), axis=0)
        values[:, position] = points
        parts[column.name] = {
            "value": pd.Series(cells, dtype=object),
            "predicted": model.outputs(values)[:, place],
            "suggested": points == best[0, position],
        }
    main = sorted(parts, key=lambda name: -np.ptp(parts[name]["predicted"]))[:_MOST_PROFILES]
    table = stack("input", {name: parts[name] for name in main})

    def draw(axes: Axes, rows: pd.DataFrame) -> None:
        curve_over(axes, rows["value"], rows["predicted"])
        at = np.asarray(axes.lines[0].get_xydata())[rows["suggested"]].T
        name = label(Message("suggestion {number}", number=1))
        axes.plot(*at, "*", color=ORANGE, mec="black", ms=13, label=name)
        axes.margins(y=0.1)
        same_scale(axes, table["predicted"])

    caption = Message(
        "The prediction when one input moves away from the first suggestion; where the curve is "
        "flat, that setting need not be exact."
    )
    return Chart(
        "profiles", Message("Around the first suggestion"), caption, table, draw,
        y=optimum.target, by="input", size=(2.6, 1.9), limits=first_shown(len(main), len(parts)),
    )  # fmt: skip

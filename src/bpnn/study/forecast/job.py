"""The job of `forecast`: test from rolling origins, then forecast from the last one."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from bpnn.evaluation.intervals import COVERAGE
from bpnn.messages import Message
from bpnn.model import Model, Numbers
from bpnn.settings import Design, Fitting, Forecasting, Recipe
from bpnn.study.checks import far_values
from bpnn.study.commands import command
from bpnn.study.data import Data, open_table
from bpnn.study.forecast.lags import Lags, choose_lags, training_periods
from bpnn.study.forecast.result import Forecast
from bpnn.study.forecast.series import History, make_series
from bpnn.study.roles import describe_roles
from bpnn.study.scheme import Scheme
from bpnn.study.train import FOLD, repeatable, stream
from bpnn.study.verdict import Contest
from bpnn.training import Examples, Fit, Progress, fit_model, run_tasks
from bpnn.training.linear import fit_linear

_REFITS, _MOST_ORIGINS = 5, 250


@dataclass
class _Block:
    """Forecasts from consecutive origins, by models that learned only up to the first of them."""

    lags: Lags
    fit: Fit
    ahead: dict[str, np.ndarray]  # by contender, shape (origins, steps, targets)


def run_forecast(source: Any, settings: Forecasting, progress: Progress) -> Forecast:
    fitting = Fitting(**settings.given(Design), **settings.given(Recipe))
    fitting.is_plain()
    series = make_series(open_table(source, settings), settings)
    history, horizon = series.history, series.horizon
    seen = np.flatnonzero(history.observed)
    origins = seen[len(seen) // 2 : -1]
    origins = origins[:: -(-len(origins) // _MOST_ORIGINS)]
    blocks = [seen[-1:], *np.array_split(origins, min(_REFITS, len(origins)))]
    task = partial(_run_block, history, horizon, fitting, settings.lags, settings.seed)
    final, *tests = run_tasks(task, blocks, settings.jobs or -1, progress)
    backtest, scheme, outputs = _backtest(
        history, blocks[1:], tests, final.lags.season or history.season or 0
    )
    periods = training_periods(history, final.lags.count)
    examples = final.lags.examples(history, periods)
    notes = [*series.notes, *describe_roles(series.roles), *_describe(final.lags)]
    ahead, contest = final.ahead["network"][0], Contest(scheme, outputs)
    low, high = _intervals(ahead, backtest["step"].to_numpy(), contest, history, final.lags.log)
    table = series.table
    return Forecast(
        data=Data(table, series.roles, examples, series.rows[periods], notes),
        settings=settings,
        scheme=scheme,
        fit=replace(final.fit, method=[*_describe(final.lags), *final.fit.method]),
        trained=np.arange(len(periods)),
        contest=contest,
        thresholds=None,
        rises=None,
        warnings=[
            *table.warnings,
            *series.warnings,
            *far_values(table, history.names, np.arange(len(table.frame))),
        ],
        command=command("forecast", table, repeatable(settings)),
        series=series,
        lags=final.lags,
        origins=backtest,
        ahead={"predicted": ahead, "low": low, "high": high},
    )


def _run_block(
    history: History, horizon: int, fitting: Fitting, count: int | None, seed: int,
    origins: np.ndarray, jobs: int, progress: Progress,
) -> _Block:  # fmt: skip
    past, seeds, fits = history.until(origins[0]), stream(seed, FOLD, int(origins[0])), []

    def network(examples: Examples) -> Model:
        fits.append(fit_model(examples, fitting, seeds, jobs, progress.part(0.9)))
        return fits[0].model

    lags = choose_lags(past, count)
    linear = partial(fit_linear, rng=np.random.default_rng(seed))
    models = {"network": lags.fit(past, network), "linear": lags.fit(past, linear)}
    ahead = {
        name: lags.forecast(model, history, origins, horizon)[..., : history.targets]
        for name, model in models.items()
    }
    return _Block(lags, replace(fits[0], model=models["network"]), ahead)


def _backtest(
    history: History, blocks: list[np.ndarray], tests: list[_Block], season: int
) -> tuple[pd.DataFrame, Scheme, dict[str, np.ndarray]]:
    """Every (origin, step) whose value is known, as the test rows of a Scheme."""
    origins, targets = np.concatenate(blocks), history.values[:, : history.targets]
    ahead = {name: np.concatenate([test.ahead[name] for test in tests]) for name in tests[0].ahead}
    origin, step = np.meshgrid(origins, np.arange(ahead["network"].shape[1]) + 1, indexing="ij")
    scored = np.isin(origin + step, np.flatnonzero(history.observed))
    fold = np.repeat(range(len(blocks)), [len(block) for block in blocks])[np.nonzero(scored)[0]]
    origin, step = origin[scored], step[scored]
    outputs = {name: values[scored] for name, values in ahead.items()} | {"last": targets[origin]}
    if 2 <= season <= origins[0] + 1:
        outputs["seasonal"] = targets[origin - (-step % season)]
    names = Numbers(tuple(history.names[: history.targets]))
    testing = Examples(
        pd.DataFrame(index=range(len(step))), targets[origin + step], names, times=origin + step
    )
    splits = [(np.arange(blocks[f][0] + 1), np.flatnonzero(fold == f)) for f in np.unique(fold)]
    words = Message(
        "forecasts from {origins:# origin|# origins} in the later half of the series, with the "
        "model refitted {refits:once|# times} on earlier periods only",
        origins=len(origins),
        refits=len(blocks),
    )
    scheme = Scheme("forward", splits, testing, words, rows_per_case=len(step) / len(origins))
    return pd.DataFrame({"origin": origin, "step": step}), scheme, outputs


def _intervals(
    ahead: np.ndarray, steps: np.ndarray, contest: Contest, history: History, log: bool
) -> tuple[np.ndarray, np.ndarray]:
    """From each step's errors at the rolling origins: as ratios, if the model works in ratios."""
    predicted, truth = contest.outputs["network"], contest.tested.truth
    lowest = history.values[:, : history.targets].min(axis=0)
    floor = np.where(lowest > 0, lowest / 1000, -np.inf)
    errors = np.log(np.maximum(predicted, floor) / truth) if log else predicted - truth
    reach, least = np.zeros_like(ahead), min(5, int(np.sum(steps == steps.min())))
    for step in range(1, len(ahead) + 1):
        own, before = errors[steps == step], reach[max(step - 2, 0)]
        if len(own) < least:  # too far ahead to test: widen as a random walk's interval does
            reach[step - 1] = before * np.sqrt(step / max(step - 1, 1))
            continue
        # Forecasts from neighbouring origins overlap, so they count as fewer.
        width = stdtrit(max(len(own) / np.sqrt(step), 3), 0.5 + COVERAGE / 2)
        reach[step - 1] = np.maximum(before, width * np.sqrt((own**2).mean(axis=0)))
    if log:
        return ahead / np.exp(reach), ahead * np.exp(reach)
    return np.maximum(ahead - reach, np.minimum(floor, ahead)), ahead + reach


def _describe(lags: Lags) -> list[Message]:
    basis = {
        "last": Message("relative to the last value"),
        "mean": Message("relative to their mean"),
        "none": Message("as they are"),
    }[lags.anchor]
    sentences = [
        Message(
            "The network sees the last {count:value|# values} (--lags), {basis}, and forecasts one "
            "step at a time.",
            count=lags.count,
            basis=basis,
        )
    ]
    if lags.season:
        sentences.append(
            Message(
                "It also sees the place in a season of {season} periods (--season).",
                season=lags.season,
            )
        )
    if lags.log:
        sentences.append(Message("The series was modelled in logarithms."))
    return sentences

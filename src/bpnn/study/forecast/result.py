"""A Forecast: a Study whose test rows are forecasts from past origins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bpnn.model.model import beside
from bpnn.study.forecast.lags import Lags
from bpnn.study.forecast.series import Series
from bpnn.study.result import Study
from bpnn.study.summary import plain


@dataclass(repr=False, eq=False, kw_only=True)
class Forecast(Study):
    series: Series
    lags: Lags
    origins: pd.DataFrame  # the `origin` period and `step` of each of the contest's rows
    ahead: dict[str, np.ndarray]  # "predicted", "low" and "high", each (horizon, targets)

    @property
    def times(self) -> pd.Series:
        """The time of every period, past and future."""
        return self.series.times

    @property
    def forecasts(self) -> pd.DataFrame:
        """A row per step: its time, and each target's forecast and 90% interval."""
        return beside(
            self.times[-self.series.horizon :].to_frame(), self._ahead_columns
        ).reset_index(drop=True)

    @cached_property
    def backtest(self) -> pd.DataFrame:
        """Each forecast from a past origin, beside the measured value and the baselines'."""
        origin, step = self.origins["origin"], self.origins["step"]
        columns = {
            "origin": self.times.array[origin],
            "step": step,
            "time": self.times.array[origin + step],
        }
        for part, values in (
            {"measured": self.contest.tested.truth} | self.contest.outputs
        ).items():
            columns |= {
                f"{name}_{part}": values[:, k] for k, name in enumerate(self.data.roles.targets)
            }
        return pd.DataFrame(columns)

    @cached_property
    def step_errors(self) -> dict[str, pd.DataFrame]:
        """Per target, the RMSE at each step (rows) of each contender (columns)."""
        truth, outputs = self.contest.tested.truth, self.contest.outputs
        return {
            name: pd.DataFrame(
                {who: (values - truth)[:, k] ** 2 for who, values in outputs.items()}
            )
            .groupby(self.origins["step"])
            .mean()
            ** 0.5
            for k, name in enumerate(self.data.roles.targets)
        }

    @property
    def summary(self) -> dict[str, Any]:
        steps = {name: errors.to_dict("list") for name, errors in self.step_errors.items()}
        chosen = {
            "horizon": self.series.horizon,
            "lags": self.lags.count,
            "season": self.lags.season,
        }
        return super().summary | plain(
            chosen | {"forecasts": self.forecasts.to_dict("records"), "rmse_by_step": steps}
        )

    def sheets(self) -> dict[str, pd.DataFrame]:
        """The file's rows from oldest to newest and then the forecasts; and the backtest."""
        series, periods = self.series, np.arange(len(self.series.rows))
        future = periods >= len(periods) - series.horizon
        cells = series.table.cells.reindex(series.rows).reset_index(drop=True)
        if self.data.roles.time:
            cells[self.data.roles.time] = self.times
        added = {
            name: pd.Series(values, periods[future]) for name, values in self._ahead_columns.items()
        }
        for k, name in enumerate(self.data.roles.targets):
            cells[name] = (
                cells[name].astype(object).mask(future, added[f"{name}_predicted"]).infer_objects()
            )
            added[f"{name}_fitted"] = pd.Series(self.fitted[:, k], self.data.examples.times)
        rows = beside(cells, {"row_use": np.where(future, "forecast", "history")} | added)
        kept = rows[future | (series.rows >= 0)].reset_index(drop=True)
        return {"predictions": kept, "backtest": self.backtest}

    @property
    def _ahead_columns(self) -> dict[str, np.ndarray]:
        return {
            f"{name}_{part}": values[:, k]
            for k, name in enumerate(self.data.roles.targets)
            for part, values in self.ahead.items()
        }

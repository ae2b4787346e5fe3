"""Forecasting a series from its own past, with an ordinary Model on a table of lagged values."""

from bpnn.study.forecast.job import run_forecast
from bpnn.study.forecast.result import Forecast

__all__ = ["Forecast", "run_forecast"]

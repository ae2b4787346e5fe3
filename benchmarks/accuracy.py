"""The default recipe's accuracy and time: the figures in docs/recipe.md.

    python benchmarks/accuracy.py suite [bpnn quick thorough catboost]   whole tables
    python benchmarks/accuracy.py small [bpnn ridge mlp catboost]        tables cut to a few rows
    python benchmarks/accuracy.py ablation                               the same, less one part
    python benchmarks/accuracy.py splits                                 the published splits
    python benchmarks/accuracy.py large                                  up to a million rows

Error is the RMSE over the target's standard deviation, or the root of the Brier score. Ratios and
CPU seconds are geometric means over tables. The tables are in --data, listed in its index.json.
"""

import argparse
import json
import time
import warnings
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.datasets import make_friedman1
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from bpnn import BPClassifier, BPRegressor
from bpnn.training.recipe.candidates import EFFORTS

# The error of pytabkit's RealMLP-TD on the folds of `suite`, recorded because it is slow to train.
REALMLP = {
    "adult": 0.4462, "auto_mpg": 0.3509, "birth_weight": 0.8625, "body_dimensions": 0.2214,
    "breast_cancer": 0.2532, "california_housing": 0.4356, "concrete": 0.2917, "davis_body": 0.4100,
    "energy": 0.1366, "german_credit": 0.5892, "kin8nm": 0.2385, "letter": 0.1782,
    "mammography": 0.1481, "phoneme": 0.4078, "pima": 0.5752, "power_plant": 0.2068,
    "segment": 0.2069, "titanic": 0.5346, "vehicle": 0.4818, "wine_red": 0.8112, "yacht": 0.0582,
}  # fmt: skip
PARTS = ["line", "wide", "smooth", "ramped", "logs", "axes", "trend", "calibration"]
SETTINGS = {
    "quick": {"effort": "quick"},
    "thorough": {"effort": "thorough"},
    "single": {"single": True},
}


def main():
    commands = {command.__name__: command for command in (suite, small, ablation, splits, large)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("command", choices=commands)
    parser.add_argument("models", nargs="*", default=["bpnn"])
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).parents[2] / "shared/data/suite"
    )
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    BPRegressor().fit(np.eye(9), np.arange(9))  # compile before anything is timed
    with threadpool_limits(1):
        print(commands[args.command](args.data, args.models).round(3).to_string())


def suite(data, models):
    """Five folds of each table, or above 5,000 rows one. Errors are relative to RealMLP's."""
    records = []
    for name, X, y in tables(data):
        splitter = (KFold if y.dtype == float else StratifiedKFold)(5, shuffle=True, random_state=0)
        for fold in list(splitter.split(X, y))[: 5 if len(y) <= 5000 else 1]:
            records += [(name, model, *score(model, X, y, *fold)) for model in models]
    means = pd.DataFrame(records, columns=["table", "model", "squared", "seconds"]).pivot_table(
        index="table", columns="model"
    )
    ratios = (means["squared"] ** 0.5).div(pd.Series(REALMLP), axis=0)
    ratios.loc["all"], ratios.loc["seconds"] = geometric(ratios), geometric(means["seconds"])
    return ratios


def small(data, models):
    """Train on a few rows and score on the rest. Errors are relative to the first model's."""
    records = []
    for name, X, y in tables(data):
        for rows, draw in [(30, 0), (30, 1), (100, 0), (100, 1), (300, 0), (1000, 0)]:
            order = np.random.default_rng([rows, draw]).permutation(len(y))
            if y.dtype != float:  # one row of each class comes first
                firsts = np.unique(y[order], return_index=True)[1]
                order = np.append(order[firsts], np.delete(order, firsts))
            if len(y) >= rows + 100:
                fold = order[:rows], order[rows : rows + 2000]
                records += [(name, rows, model, *score(model, X, y, *fold)) for model in models]
    columns = ["table", "rows", "model", "squared", "seconds"]
    means = pd.DataFrame(records, columns=columns).pivot_table(index=columns[:2], columns="model")
    errors = means["squared"][models] ** 0.5
    ratios = errors.div(errors[models[0]], axis=0)
    by_rows = ratios.groupby("rows").apply(geometric).T
    return by_rows.assign(all=geometric(ratios), seconds=geometric(means["seconds"]))


def ablation(data, _):
    return small(data, ["bpnn", *(f"no {part}" for part in PARTS)])


def splits(data, _):
    """Mean RMSE over the 20 splits of Hernández-Lobato and Adams (2015)."""
    published, results = json.loads((data / "splits/published.json").read_text())["results"], {}
    for name, X, targets in tables(data):
        if name in published:
            y, rows = targets.reshape(len(X), -1)[:, 0], np.load(data / f"splits/{name}.npz")
            folds = zip(rows["train"], rows["test"], strict=True)
            errors = [score("bpnn", X, y, *fold)[0] ** 0.5 * y[fold[0]].std() for fold in folds]
            results[name] = np.mean(errors), published[name]["rmse_grid_search_new"]["mean"]
    return pd.DataFrame(results, index=["bpnn", "published"]).T


def large(_, models):
    """Friedman's first function of 20 columns, where the noise alone is an error of 0.2."""
    results = {}
    for rows in (10_000, 48_000, 100_000, 1_000_000):
        X, y = make_friedman1(rows + 50_000, 20, noise=1, random_state=0)
        for model in models:
            squared, seconds = score(model, pd.DataFrame(X), y, slice(rows), slice(rows, None))
            results[rows, model] = squared**0.5, seconds
    return pd.DataFrame(results, index=["error", "seconds"]).T


def tables(data):
    """Each table's name, inputs and targets: floats, or class numbers. At most 20,000 rows."""
    for entry in json.loads((data / "index.json").read_text()):
        table = pd.read_csv(data / entry["file"], keep_default_na=False, na_values=[""])
        if len(table) > 20_000:
            table = table.sample(20_000, random_state=0)
        X, y = table.drop(columns=entry["target"]), table[entry["target"]].squeeze(axis=1)
        X = X.astype({name: "category" if name in entry["categorical"] else float for name in X})
        regression = entry["task"] == "regression"
        yield entry["name"], X, y.to_numpy(float) if regression else pd.factorize(y, sort=True)[0]


def score(model, X, y, train, test):
    """The squared error on the test rows, and the CPU seconds of the fit."""
    without = {model.removeprefix("no "): False} if model.startswith("no ") else {}
    estimator, start = make_estimator(model, y), time.process_time()
    with patch.dict(EFFORTS, normal=replace(EFFORTS["normal"], **without)):
        estimator.fit(X.iloc[train], y[train])
    seconds = time.process_time() - start
    if y.dtype == float:
        errors = (estimator.predict(X.iloc[test]) - y[test]) / y[train].std(axis=0)
        return np.mean(errors**2), seconds
    errors = estimator.predict_proba(X.iloc[test]) - np.eye(y.max() + 1)[y[test]]
    return np.mean(np.sum(errors**2, axis=1)), seconds


def make_estimator(model, y):
    """Peers are at their defaults, with the preparation that their own docs recommend."""
    regression = y.dtype == float
    if model == "ridge":
        peer = RidgeCV() if regression else LogisticRegression(max_iter=1000)
    elif model == "mlp":
        scaled = TransformedTargetRegressor(
            MLPRegressor(random_state=0), transformer=StandardScaler()
        )
        peer = scaled if regression else MLPClassifier(random_state=0)
    elif model == "catboost":
        from catboost import CatBoostClassifier, CatBoostRegressor

        kind = CatBoostRegressor if regression else CatBoostClassifier
        peer = kind(thread_count=1, verbose=0, allow_writing_files=False)
        peer = MultiOutputRegressor(peer) if y.ndim > 1 else peer
    else:
        kind = BPRegressor if regression else BPClassifier
        return kind(random_state=0, n_jobs=1, **SETTINGS.get(model, {}))
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    text = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    numeric = make_column_selector(dtype_include=np.number)
    return make_pipeline(make_column_transformer((numbers, numeric), remainder=text), peer)


def geometric(frame):
    return np.exp(np.log(frame).mean())


if __name__ == "__main__":
    main()

"""Whether the reported scores, verdicts and intervals hold on rows that were never seen. Seeded.

python benchmarks/honesty.py [noise] [coverage] [real] [forecast] [--effort quick] [--scale 0.2]
"""

import argparse
from statistics import geometric_mean

import numpy as np
import pandas as pd
from common import suite_index, suite_table
from joblib import Parallel, delayed
from sklearn import metrics

import bpnn

# The suite's tables that have no repeated rows, and enough rows left over to tell the truth.
REAL = ("energy", "kin8nm", "birth_weight", "california_housing", "pima", "vehicle")


def each(function, count, *arguments):
    return pd.DataFrame(Parallel(-1)(delayed(function)(seed, *arguments) for seed in range(count)))


def noise_run(seed, settings):
    rng = np.random.default_rng(seed)
    frame, metric = (
        pd.DataFrame(rng.normal(size=(100, 20))).add_prefix("x"),
        ("auc", "r2")[seed % 2],
    )
    frame["y"] = rng.normal(size=100) if seed % 2 else rng.integers(2, size=100)
    study = bpnn.train(frame, "y", seed=seed, **settings)
    claims = not study.verdict.startswith("Nothing")
    return {metric: study.summary["scores"]["y"][metric]["value"], "claims": claims}


def noise(settings, scale):
    runs = each(noise_run, int(100 * scale), settings)
    print(
        f"pure noise, {len(runs)} tables of 100 x 20: mean AUC {runs['auc'].mean():.3f}, mean R2 "
        f"{runs['r2'].mean():.3f}, claims to beat the constant {runs['claims'].mean():.0%}"
    )


def true_scores(study, rows, name):
    """The saved model's scores on other rows, by scikit-learn."""
    answers, truth = study.model.predict(rows), rows[name]
    predicted = answers[f"{name}_predicted"]
    if not study.classes:
        return {
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "r2": metrics.r2_score(truth, predicted),
            "inside": truth.between(answers[f"{name}_low"], answers[f"{name}_high"]).mean(),
        }
    scores = {"acc": metrics.accuracy_score(truth, predicted)}
    if positive := study.summary["positive"]:
        is_positive, called = truth == positive, predicted == positive
        scores["auc"] = metrics.roc_auc_score(is_positive, answers[f"{name}_p_{positive}"])
        scores |= {"se": called[is_positive].mean(), "sp": 1 - called[~is_positive].mean()}
    return scores


def coverage_run(seed, settings):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([30, 60, 120, 300]), rng.integers(2, 9)
    x = rng.normal(size=(rows + 20_000, columns))
    a, b, c = (x @ rng.normal(size=(columns, 3)) / np.sqrt(columns)).T
    signal = [a, a + np.sin(2 * b), a + 0.5 * b * c, np.abs(a) + np.tanh(b)][seed // 2 % 4]
    y = (signal - signal.mean()) / signal.std() + rng.choice([0.1, 0.3, 0.6, 1]) * rng.normal(
        size=len(x)
    )
    frame = (
        pd.DataFrame(x).add_prefix("x").assign(y=np.where(y > 0.2, "yes", "no") if seed % 2 else y)
    )
    study = bpnn.train(frame[:rows], "y", seed=seed, **settings)
    reported, truth = study.summary["scores"]["y"], true_scores(study, frame[rows:], "y")
    return {
        m: reported[m]["low"] <= v <= reported[m]["high"]
        for m, v in truth.items()
        if reported.get(m)
    }


def coverage(settings, scale):
    runs = each(coverage_run, int(200 * scale), settings).astype(float)
    shares = ", ".join(f"{metric} {share:.0%}" for metric, share in runs.mean().items())
    print(f"95% intervals that hold the true score, {len(runs)} simulated tables: {shares}")


def real_run(seed, rows, settings):
    name = REAL[seed % len(REAL)]
    inputs, targets = suite_table(name)
    target = targets.columns[0]
    frame = inputs.join(targets[target]).sample(frac=1, random_state=seed)[:5000]
    study = bpnn.train(frame[:rows], target, task=_task(name), seed=seed, **settings)
    reported, truth = study.summary["scores"][target], true_scores(study, frame[rows:], target)
    if study.classes:
        return {"ratio": (1 - reported["acc"]["value"]) / (1 - truth["acc"])}
    return {"ratio": reported["rmse"]["value"] / truth["rmse"], "inside": truth["inside"]}


def _task(name):
    return "regression" if suite_index()[name]["task"] == "regression" else "classification"


def real(settings, scale):
    for rows in (60, 300):
        runs = each(real_run, int(10 * scale) * len(REAL), rows, settings)
        print(
            f"{len(runs)} draws of {rows} real rows: reported / true error "
            f"{geometric_mean(runs['ratio']):.3f}, 90% intervals cover {runs['inside'].mean():.1%}"
        )
    frame = pd.concat(suite_table("auto_mpg"), axis=1)
    once, twice = (
        bpnn.train(rows, "mpg", **settings).summary["scores"]["mpg"]["rmse"]["value"]
        for rows in (frame, pd.concat([frame, frame]))
    )
    print(f"auto_mpg pasted twice: RMSE {twice:.3f}, against {once:.3f}")


def forecast_run(seed, settings):
    rng = np.random.default_rng(seed)
    t = np.arange(rng.choice([60, 96, 144]) + 12)
    cycle = np.sin(2 * np.pi * t / 12 + rng.uniform(0, 6)) + 0.3 * np.cos(4 * np.pi * t / 12)
    y = (
        100
        + rng.uniform(0.2, 1) * t
        + rng.uniform(4, 12) * cycle
        + rng.uniform(1, 3) * rng.normal(size=len(t))
    )
    if seed % 2:
        y = 100 + rng.normal(size=len(t)).cumsum()
    frame = pd.DataFrame({"month": pd.date_range("2010-01", periods=len(t), freq="MS"), "y": y})
    result, truth = bpnn.forecast(frame[:-12], "y", horizon=12, seed=seed, **settings), y[-12:]
    if seed % 2:
        return {"claims": "not clearly beat the last" not in result.verdict}
    ahead = result.forecasts
    ours, *naive = (
        np.mean((guess - truth) ** 2) for guess in (ahead["y_predicted"], y[-13], y[-24:-12])
    )
    return {
        "wins": ours < min(naive),
        "inside": np.mean((ahead["y_low"] <= truth) & (truth <= ahead["y_high"])),
    }


def forecast(settings, scale):
    runs = each(forecast_run, int(80 * scale), settings).astype(float)
    print(
        f"{len(runs) // 2} seasonal series: beats both naive ones in {runs['wins'].mean():.0%}, "
        f"intervals cover {runs['inside'].mean():.0%}; as many random walks: "
        f"{runs['claims'].mean():.0%} of verdicts claim to beat the last value"
    )


def main():
    parts = {part.__name__: part for part in (noise, coverage, real, forecast)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--effort")
    parser.add_argument("--scale", type=float, default=1, help="share of the runs to make")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name]({"effort": arguments.effort, "jobs": 1}, arguments.scale)


if __name__ == "__main__":
    main()

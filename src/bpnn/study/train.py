"""The whole job of `train`: choose columns, check the data, validate, and fit the final model."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bpnn.evaluation.intervals import fit_margins
from bpnn.model import Classes, Model, Record
from bpnn.settings import Settings
from bpnn.study.checks import check_data, check_new_rows
from bpnn.study.commands import command
from bpnn.study.data import Data, open_table, prepare
from bpnn.study.explain import permutation_rises
from bpnn.study.result import Study
from bpnn.study.scheme import Scheme, choose_scheme
from bpnn.study.verdict import Contest, spread_of
from bpnn.training import Examples, Fit, Progress, fit_model, run_tasks
from bpnn.training.fit import with_class_settings
from bpnn.training.linear import fit_linear
from bpnn.training.tasks import one_blas_thread

# Streams of random numbers, each tied to a piece of work so that --jobs changes nothing.
SPLITS, FINAL, FOLD = range(3)


def stream(seed: int, *purpose: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=purpose)


@dataclass
class Trial:
    """One fold: what the network and its baselines say about rows that they did not train on."""

    outputs: dict[str, np.ndarray]
    threshold: float
    rises: np.ndarray | None
    fit: Fit | None  # kept only if it is the model to save


def run_study(source: Any, settings: Settings, progress: Progress) -> Study:
    settings.is_plain()  # refuses contradictory settings before the file is read
    data = prepare(open_table(source, settings), settings)
    scheme = choose_scheme(data, settings, np.random.default_rng(stream(settings.seed, SPLITS)))
    given = repeatable(settings)
    with one_blas_thread():
        warnings = check_data(data, "train", given) + scheme.warnings
    # The final fit is the longest task, so it starts first.
    folds = [*([] if scheme.scores_saved_model else [None]), *range(len(scheme.splits))]
    task = partial(_run_fold, data.examples, scheme, settings)
    results = run_tasks(task, folds, settings.jobs or -1, progress)
    fit, trials = results[0].fit, results[-len(scheme.splits) :]
    assert fit is not None
    trained = scheme.splits[0][0] if scheme.scores_saved_model else np.arange(len(data.examples))
    target = fit.model.target
    outputs = {
        name: np.concatenate([t.outputs[name] for t in trials]) for name in trials[0].outputs
    }
    contest = Contest(scheme, outputs)
    _annotate(fit.model, data, trained, contest)
    two_classes = isinstance(target, Classes) and len(target.labels) == 2
    rises = [trial.rises for trial in trials if trial.rises is not None]
    return Study(
        data=data,
        settings=settings,
        scheme=scheme,
        fit=fit,
        trained=trained,
        contest=contest,
        thresholds=np.array([t.threshold for t in trials])[contest.tested.fold]
        if two_classes
        else None,
        rises=np.array(rises) if rises else None,
        warnings=warnings + check_new_rows(fit.model, data.table, data.new_rows),
        command=command("train", data.table, given),
    )


def repeatable(settings: Any) -> dict[str, Any]:
    """The settings that decide the result."""
    given = {name: value for name, value in settings.given().items() if name != "jobs"}
    return given | {"seed": settings.seed}


def _run_fold(
    examples: Examples,
    scheme: Scheme,
    settings: Settings,
    fold: int | None,
    jobs: int,
    progress: Progress,
) -> Trial:
    """Everything is learned from the fold's training rows. Fold None is the final fit."""
    if fold is None:
        fit = fit_model(examples, settings, stream(settings.seed, FINAL), jobs, progress)
        return Trial({}, 0.5, None, fit)
    train, test = scheme.splits[fold]
    training, testing = examples.take(train), scheme.testing.take(test)
    is_final, seed = scheme.scores_saved_model, stream(settings.seed, FOLD, fold)
    fit = fit_model(
        training, settings, seed, jobs, progress.part(0.95), test=testing if is_final else None
    )
    rng, target = np.random.default_rng(stream(settings.seed, FOLD, fold, 0)), fit.model.target
    weighted = with_class_settings(training, settings)
    models = {"network": fit.model, "linear": fit_linear(weighted, rng)}
    outputs = {name: m.outputs_for(testing.inputs) for name, m in models.items()}
    # Stratified folds use every row's class. A guess from the training rows alone would be low
    # for just the classes being tested, and too easy to beat.
    stratified = isinstance(target, Classes) and scheme.kind in ("folds", "loo")
    known = with_class_settings(examples, settings) if stratified else weighted
    outputs["constant"] = np.tile(np.average(known.wanted, 0, known.weights), (len(test), 1))
    if examples.times is not None and not isinstance(target, Classes) and scheme.table is None:
        # The row just before, which a forecaster would know; rows of one moment share theirs.
        before = np.searchsorted(examples.times, examples.times[test]) - 1
        outputs["last"] = examples.truth[np.maximum(before, 0)]
    spread = None if isinstance(target, Classes) else spread_of(examples.truth)
    explains = fold < max(len(scheme.splits) // scheme.repeats, 1)
    rises = permutation_rises(fit.model, testing, training, spread, rng) if explains else None
    threshold = target.threshold if isinstance(target, Classes) else 0.5
    return Trial(outputs, threshold, rises, fit if is_final else None)


def _annotate(model: Model, data: Data, trained: np.ndarray, contest: Contest) -> None:
    """Give the model what only the table and the held-out errors can tell it."""
    model.file_columns = data.table.kinds
    model.habits = data.table.habits
    if isinstance(model.target, Classes):
        return
    tested, truth = contest.tested, data.examples.truth[trained]
    rows = len(tested.truth) // tested.repeats
    model.margins = fit_margins(tested.truth, contest.outputs["network"], rows, truth.min(axis=0))
    beats = (contest.compare("network", "constant", k).sign > 0 for k in range(truth.shape[1]))
    ends = data.examples.take(trained[np.column_stack([truth.argmin(0), truth.argmax(0)]).ravel()])
    model.record = Record(tuple(beats), np.hstack([model.encoding.values(ends.inputs), ends.truth]))

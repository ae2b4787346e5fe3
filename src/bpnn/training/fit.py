"""Fit a Model to Examples, by whichever way the settings select."""

from dataclasses import replace

import numpy as np

from bpnn.errors import SettingError
from bpnn.model import Classes
from bpnn.settings import Classing, Fitting, flag
from bpnn.training.examples import Examples
from bpnn.training.plain import fit_plain
from bpnn.training.recipe import fit_recipe
from bpnn.training.records import Fit
from bpnn.training.tasks import Progress, one_blas_thread


def fit_model(
    examples: Examples,
    settings: Fitting,
    seed: np.random.SeedSequence,
    jobs: int = 1,
    progress: Progress | None = None,
    validation: Examples | None = None,
    test: Examples | None = None,
) -> Fit:
    """Everything is learned from `examples`. For the last two arguments see `fit_plain`."""
    examples, progress = with_class_settings(examples, settings), progress or Progress()
    with one_blas_thread():
        if settings.is_plain():
            return fit_plain(examples, settings, seed, progress, validation, test)
        return fit_recipe(examples, settings, seed, jobs, progress, test)


def with_class_settings(examples: Examples, settings: Classing) -> Examples:
    """Turn class weights into row weights, and put the threshold in the target."""
    target, labels = examples.target, examples.labels
    if not isinstance(target, Classes) or labels is None:
        for name in settings.given(Classing):
            raise SettingError(
                "{flag} is for classes, but the target is a number.", flag=flag(name)
            )
        return examples
    weights = examples.weights
    if settings.class_weight is not None:
        weights = np.ones(len(labels)) if weights is None else weights
        totals = np.bincount(labels, weights, len(target.labels))
        weights = weights * _class_weights(settings.class_weight, target, totals)[labels]
    if settings.threshold is not None:
        if len(target.labels) != 2:
            raise SettingError(
                "--threshold is for two classes, but there are {count}. Try --class-weight.",
                count=len(target.labels),
            )
        # With calibrated probabilities, SE + SP is highest at the positive class's share.
        balanced = settings.threshold == "balanced"
        threshold = np.average(labels, weights=weights) if balanced else settings.threshold
        target = Classes(target.name, target.labels, float(threshold))
    return replace(examples, target=target, weights=weights)


def _class_weights(
    setting: str | dict[object, float], target: Classes, totals: np.ndarray
) -> np.ndarray:
    if isinstance(setting, str):
        return np.divide(1, totals, out=np.zeros(len(totals)), where=totals > 0)
    weights = np.ones(len(totals))
    for label, weight in setting.items():
        weights[target.position(label, "--class-weight")] = weight
    return weights

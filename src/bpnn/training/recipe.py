"""The default recipe: a bag of AdamW networks, each trained on four fifths of the rows."""

from functools import partial

import numpy as np

from bpnn.evaluation.splits import Split
from bpnn.kernels import Objective, Rows, Shape, StepRule
from bpnn.model import Classes, Clip, Curve, Encoding, Model, Network, Steps, Sum
from bpnn.settings import Recipe
from bpnn.training.describe import describe_layers
from bpnn.training.examples import Examples
from bpnn.training.monitor import Monitor, Stops, run_descent
from bpnn.training.records import Fit, Run
from bpnn.training.scaling import fit_scaling, fit_target_scaling
from bpnn.training.starts import draw_weights
from bpnn.training.tasks import Progress, run_tasks


def fit_recipe(
    examples: Examples,
    recipe: Recipe,
    seed: np.random.SeedSequence,
    jobs: int,
    progress: Progress,
    test: Examples | None = None,
) -> Fit:
    rng, encoding = np.random.default_rng(seed), Encoding.fit(examples.inputs)
    far = np.full(len(encoding.features), 1e6)
    before = (fit_scaling(examples.sample(encoding), "robust"), Clip(-far, far), Curve("squash"))
    classifies, targets = isinstance(examples.target, Classes), examples.wanted
    after: Steps = ()
    if not classifies:
        forth, back = fit_target_scaling(targets, "standard")
        targets, after = forth(targets), (back,)
    rows = examples.rows(encoding, before, targets, np.float32)
    sizes = (len(far), 128, 128, targets.shape[1])
    shape = Shape(sizes, ("silu", "silu", "softmax" if classifies else "linear"))
    members = [(fold, int(rng.integers(2**62))) for fold in examples.folds(5, rng)]
    runs = run_tasks(partial(_train_member, shape, rows), members, jobs, progress)
    shares = np.full((len(runs), sizes[-1]), 1 / len(runs))
    bag = Sum(tuple((Network(shape, run.weights),) for run in runs), shares)
    return Fit(
        Model(encoding, (*before, bag, *after), examples.target), runs, [describe_layers(shape)]
    )


def _train_member(
    shape: Shape, rows: Rows, member: tuple[Split, int], jobs: int, progress: Progress
) -> Run:
    (fold, seed), entropy = member, shape.activations[-1] == "softmax"
    train, validation = (Objective(shape, rows.subset(part), entropy) for part in fold)
    batch = int(np.clip(len(fold[0]) // 16, 16, 256))
    epochs = max(64, 1500 * batch // max(len(fold[0]), batch))
    rule = StepRule(
        adam=True, rate=0.005, batch=batch, epochs=epochs, momentum=0.9, beta2=0.95, decay=0.05,
        dropout=0.1, warm_up=0.05,
    )  # fmt: skip
    start = draw_weights("glorot", shape, np.random.default_rng(seed)).astype(np.float32)
    monitor = Monitor(Stops(epochs=epochs, every=epochs // 64), start, train, validation)
    return run_descent(monitor, rule, seed, progress)

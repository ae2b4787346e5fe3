"""The job of `trace`: one step of back-propagation on one row, with every number on the way."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bpnn.errors import SettingError
from bpnn.kernels import Objective, Predictor, Rows, Shape
from bpnn.messages import Message
from bpnn.model import Classes, Numbers
from bpnn.settings import Design, Tracing
from bpnn.study.data import MIN_ROWS, open_table, prepare, require_target
from bpnn.study.roles import CONSTANT, INPUT, assign_roles
from bpnn.study.summary import plain
from bpnn.tables import Table
from bpnn.training import Examples, Progress
from bpnn.training.plain import Setup, starting_weights

MAX_WEIGHTS = 500


@dataclass
class TracedLayer:
    """δ has the course's sign, −∂E/∂net, so that Δw = η·δ·input and Δθ = −η·δ."""

    activation: str
    weights: np.ndarray  # (inputs, units)
    thresholds: np.ndarray  # θ = −bias
    nets: np.ndarray  # Σ w·input − θ
    outputs: np.ndarray
    deltas: np.ndarray
    weight_changes: np.ndarray
    threshold_changes: np.ndarray


@dataclass(repr=False)
class Trace:
    row: int
    input_names: list[str]
    raw_inputs: np.ndarray
    inputs: np.ndarray  # after scaling
    target_names: list[str]
    targets: np.ndarray  # after scaling
    layers: list[TracedLayer]
    rate: float
    steepness: float
    entropy: bool
    error_before: float
    error_after: float
    notes: list[Message]

    @property
    def summary(self) -> dict[str, Any]:
        return plain(vars(self) | {"layers": [vars(layer) for layer in self.layers]})


def run_trace(source: Any, settings: Tracing, progress: Progress) -> Trace:
    table, given = open_table(source, settings), settings.given(Design)
    examples, rows, notes = _examples(table, settings)
    if settings.row - 1 not in rows:
        raise SettingError(
            "There is no row {row} with a known target among the {rows:,} rows. Choose another "
            "--row.",
            row=settings.row,
            rows=len(table.frame),
        )
    # An exercise of one or two rows has no range to scale by.
    defaults = Design(preset="textbook", scaling="none" if len(rows) < MIN_ROWS else None)
    setup = Setup.of(examples, replace(defaults, **given))
    shape, rate = setup.shape, setup.plan.learning_rate
    if shape.n_weights > MAX_WEIGHTS:
        raise SettingError(
            "This network has {weights:,} weights, too many to check by hand (the limit is "
            "{limit}). Choose a smaller --hidden, or fewer --inputs.",
            weights=shape.n_weights,
            limit=MAX_WEIGHTS,
        )
    one = examples.take(np.flatnonzero(rows == settings.row - 1))
    raw = setup.encoding.matrix(setup.encoding.values(one.inputs))
    x, targets = setup.scaling(raw), setup.target_scaling(one.wanted[:, -shape.sizes[-1] :])
    rng, entropy = np.random.default_rng(settings.seed), setup.plan.loss == "cross-entropy"
    weights = starting_weights(setup.plan, Objective(shape, setup.rows(examples), entropy), rng)
    if "init" not in given:
        weights = weights.round(2)  # to spare the pencil
    objective = Objective(shape, Rows(x, targets), entropy)
    error, gradient = objective.loss_and_gradient(weights)
    target = examples.target
    names = (
        [f"{target.name}={x}" for x in target.labels]
        if isinstance(target, Classes)
        else target.names
    )
    return Trace(
        settings.row, setup.encoding.features, raw[0], x[0], list(names[-shape.sizes[-1] :]),
        targets[0], _layers(shape, weights, gradient, x, rate), rate, shape.steepness, entropy,
        error, objective.loss(weights - rate * gradient), notes,
    )  # fmt: skip


def _examples(table: Table, settings: Tracing) -> tuple[Examples, np.ndarray, list[Message]]:
    if len(table.frame) >= MIN_ROWS:
        data = prepare(table, settings)
        return data.examples, data.rows, data.notes
    require_target(table, settings)
    roles = assign_roles(table, settings)
    target = Numbers(tuple(roles.targets))
    examples = Examples(
        table.frame[roles.having(INPUT, CONSTANT)], target.truth(table.frame), target
    )
    rows = np.flatnonzero(np.isfinite(examples.truth).all(axis=1) & (examples.inputs.shape[1] > 0))
    return examples.take(rows), rows, []


def _layers(
    shape: Shape, weights: np.ndarray, gradient: np.ndarray, x: np.ndarray, rate: float
) -> list[TracedLayer]:
    layers, parts = (
        [],
        zip(shape.split(weights), shape.split(gradient), shape.activations, strict=True),
    )
    for (matrix, biases), (by_matrix, by_biases), activation in parts:
        alone = replace(shape, sizes=matrix.shape, activations=(activation,))
        nets, x = x[0] @ matrix + biases, Predictor(alone, np.append(matrix, biases))(x)
        # On one row, the gradient by a unit's bias is the gradient by its net input.
        changes = -rate * by_matrix, rate * by_biases
        layers.append(
            TracedLayer(activation, matrix, 0 - biases, nets, x[0], 0 - by_biases, *changes)
        )
    return layers

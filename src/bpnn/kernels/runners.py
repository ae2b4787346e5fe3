"""Checked entries to the kernels. Weights go in and out as flat vectors (see `Shape`)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from bpnn.kernels.descent import descend
from bpnn.kernels.layout import Shape, aligned_zeros, is_padded, layout_of
from bpnn.kernels.online import descend_by_row
from bpnn.kernels.rule import RULE
from bpnn.kernels.sweeps import jacobian_of, loss_of, outputs_of


@dataclass(frozen=True)
class Ramps:
    """A piecewise-linear encoding: feature f is clip(x[column[f]]·scale[f] + shift[f], low, high).

    The kernels apply it a chunk at a time, so the wide matrix of features never exists.
    """

    column: np.ndarray  # never decreasing
    scale: np.ndarray
    shift: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Rows:
    """Training data in the precision of `inputs`, padded for the kernels, and which rows to use.

    Inputs that come from `aligned_zeros` are not copied.
    """

    def __init__(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray | None = None,
        picks: np.ndarray | None = None,
    ) -> None:
        count, dtype = len(inputs), inputs.dtype
        self.inputs = inputs if is_padded(inputs) else _padded(inputs, dtype)
        self.targets = np.array(targets, dtype, order="C")
        self.weights = np.ones(count, dtype) if weights is None else weights.astype(dtype)
        self.picks = np.arange(count, dtype=np.int32) if picks is None else picks.copy()
        assert self.targets.ndim == 2 and len(self.targets) == len(self.weights) == count

    def subset(self, positions: np.ndarray) -> Self:
        """Some of these rows, sharing their memory."""
        subset = object.__new__(type(self))
        vars(subset).update(vars(self), picks=self.picks[positions])
        return subset

    def __len__(self) -> int:
        return len(self.picks)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling loses the spare memory that the kernels read past the last row.
        return Rows, (self.inputs, self.targets, self.weights, self.picks)


class Predictor:
    """A network at fixed weights, in their precision. Threads may share it."""

    def __init__(self, shape: Shape, weights: np.ndarray, ramps: Ramps | None = None) -> None:
        self.shape, self.ramps, self.layout = shape, ramps, layout_of(shape, weights.dtype)
        self.packed = self.layout.pack(weights)
        # Memory that no call is using. Making it anew would cost more than predicting a row.
        self._idle: list[tuple[np.ndarray, tuple[Any, ...]]] = []

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Outputs in float64, shape (n_rows, n_outputs)."""
        count, columns = inputs.shape
        try:
            buffer, arguments = self._idle.pop()
        except IndexError:
            buffer, arguments = self._prepare(columns)
        if columns != buffer.shape[1]:
            raise ValueError(f"the inputs do not fit a network of sizes {self.shape.sizes}")
        outputs = np.empty((count, self.shape.sizes[-1]))
        for start in range(0, count, len(buffer)):
            block = inputs[start : start + len(buffer)]
            buffer[: len(block)] = block
            outputs_of(*arguments, outputs[start : start + len(block)])
        self._idle.append((buffer, arguments))
        return outputs

    def _prepare(self, columns: int) -> tuple[np.ndarray, tuple[Any, ...]]:
        layout, rows = self.layout, self.layout.chunk * max(1, 256 // columns)
        buffer, order = (
            aligned_zeros((rows, columns), layout.dtype),
            np.arange(rows, dtype=np.int32),
        )
        tables = _ramp_tables(self.ramps, columns, self.shape, layout.dtype)
        return buffer, (
            layout.chunk,
            layout.layers,
            self.packed,
            layout.scratch(),
            buffer,
            *tables,
            order,
        )


class Objective:
    """A network's loss on some rows, as a function of its weights. For one thread at a time.

    The loss is the weighted mean over rows of ½Σe², or of the cross-entropy.
    """

    def __init__(self, shape: Shape, rows: Rows, entropy: bool, ramps: Ramps | None = None) -> None:
        assert len(rows) > 0 and rows.targets.shape[1] == shape.sizes[-1]
        self.shape, self.rows, self.entropy, self.ramps = shape, rows, entropy, ramps
        self.layout = layout = layout_of(shape, rows.inputs.dtype)
        self.total_weight = float(rows.weights[rows.picks].sum(dtype=np.float64)) or 1.0
        self.tables = _ramp_tables(ramps, rows.inputs.shape[1], shape, layout.dtype)
        self._packed, self._gradient = aligned_zeros((2, layout.packed_size), layout.dtype)
        self._share = layout.dtype.type(1 / self.total_weight)
        self._arguments = (
            layout.chunk, layout.layers, self._packed, layout.scratch(), rows.inputs, *self.tables,
            rows.picks,
        )  # fmt: skip

    def outputs(self, weights: np.ndarray) -> np.ndarray:
        outputs = np.empty((len(self.rows), self.shape.sizes[-1]))
        outputs_of(*self._at(weights), outputs)
        return outputs

    def loss(self, weights: np.ndarray) -> float:
        return self._loss(weights, self._gradient[:0])

    def loss_and_gradient(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        return self._loss(weights, self._gradient), self._gradient[self.layout.positions]

    def jacobian(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """J and e, where e = √(row weight)·(output − target), in no particular order."""
        size, count = self.shape.n_weights, len(self.rows) * self.shape.sizes[-1]
        table = self._table(count)
        jacobian_of(*self._at(weights), self.rows.targets, self.rows.weights, table, table[:0])
        return table[:, :size], table[:, size]

    def normal_equations(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """JᵀJ, of which only the upper triangle is valid, and Jᵀe. J is never held whole."""
        size = self.shape.n_weights
        rows, normal = self.rows, self._table(size + 1)
        jacobian_of(*self._at(weights), rows.targets, rows.weights, self._chunk_table, normal)
        return normal[:size, :size], normal[:size, size]

    def _at(self, weights: np.ndarray) -> tuple[Any, ...]:
        self._packed[self.layout.positions] = weights
        return self._arguments

    def _loss(self, weights: np.ndarray, gradient: np.ndarray) -> float:
        rows = self.rows
        total = loss_of(
            *self._at(weights), rows.targets, rows.weights, self.entropy, self._share, gradient
        )
        return total / self.total_weight

    @cached_property
    def _chunk_table(self) -> np.ndarray:
        return self._table(self.layout.chunk)

    def _table(self, rows: int) -> np.ndarray:
        # Room for e and for the last Vector's spill.
        return aligned_zeros((rows, (self.shape.n_weights + 32) // 16 * 16), self.layout.dtype)


@dataclass(frozen=True, kw_only=True)
class StepRule:
    """SGD: v = momentum·v + g + decay·w, w -= rate·v. AdamW: β₁ = momentum. Biases never decay."""

    adam: bool
    rate: float
    batch: int
    epochs: int
    momentum: float = 0.0
    beta2: float = 0.999
    decay: float = 0.0
    dropout: float = 0.0
    shuffle: bool = True
    warm_up: float = 0.0  # if above 0, the share of steps that warm up before a cosine decay


class Descent:
    """Gradient descent in progress, in float32."""

    def __init__(
        self, objective: Objective, weights: np.ndarray, rule: StepRule, seed: int
    ) -> None:
        rows, self.layout = objective.rows, objective.layout
        assert self.layout.dtype == np.float32 and rule.batch > 0
        batch = min(rule.batch, len(rows))
        self.steps_per_epoch = math.ceil(len(rows) / batch)
        self.total_steps = self.steps_per_epoch * rule.epochs
        # About a twentieth of a second: an update costs about as much as 20 more rows.
        self.steps_per_call = max(1, int(1e9 / ((self.layout.packed_size + 500) * (batch + 20))))
        self._rules = np.zeros(1, RULE)
        record = vars(rule) | {"batch": batch, "chunk": self.layout.chunk, "step": 0}
        record |= {"entropy": objective.entropy, "random": seed}
        record["anneal"] = self.total_steps if rule.warm_up else 0
        self._rules[0] = tuple(record[name] for name in RULE.names or ())
        self._state = aligned_zeros((4, self.layout.packed_size), self.layout.dtype)
        self._state[0, self.layout.positions] = weights
        self._losses, self._total_weight = np.zeros(rule.epochs), objective.total_weight
        plain = not (rule.adam or rule.dropout or rule.warm_up or objective.ramps)
        self._kernel = descend_by_row if batch == 1 and plain else descend
        self._arguments = (
            self.layout.layers, self._state, self.layout.scratch(), rows.inputs, *objective.tables,
            rows.targets, rows.weights, rows.picks.copy(), self._losses,
        )  # fmt: skip
        self.step = 0

    def advance(self, steps: int) -> None:
        assert self.step + steps <= self.total_steps
        self._kernel(self._rules, steps, *self._arguments)
        self.step += steps

    @property
    def weights(self) -> np.ndarray:
        return self._state[0, self.layout.positions]

    def losses(self, first_epoch: int) -> np.ndarray:
        """For each finished epoch from this one, the mean loss of rows as they were visited."""
        return self._losses[first_epoch : self.step // self.steps_per_epoch] / self._total_weight


def _padded(array: np.ndarray, dtype: np.dtype) -> np.ndarray:
    copy = aligned_zeros(array.shape, dtype)
    copy[...] = array
    return copy


def _ramp_tables(
    ramps: Ramps | None, columns: int, shape: Shape, dtype: np.dtype
) -> tuple[np.ndarray, np.ndarray]:
    """The `ramps` and `starts` that `gather` takes."""
    table, starts = np.zeros((4, 0)), np.zeros(1, np.int64)
    if ramps is not None:
        table = np.stack([ramps.scale, ramps.shift, ramps.low, ramps.high])
        starts = np.searchsorted(ramps.column, np.arange(columns + 1)).astype(np.int64)
        in_order = np.array_equal(np.repeat(np.arange(columns), np.diff(starts)), ramps.column)
        columns = table.shape[1] if in_order and table.shape[1:] == ramps.column.shape else -1
    if columns != shape.sizes[0]:
        raise ValueError(f"the inputs do not fit a network of sizes {shape.sizes}")
    return _padded(table, dtype), starts

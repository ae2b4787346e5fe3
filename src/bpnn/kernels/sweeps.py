"""Passes over all rows at fixed weights: outputs, loss, gradient and Jacobian."""

from typing import Any

from bpnn.kernels.compiling import entry
from bpnn.kernels.passes import (
    add_gradient,
    backward,
    flip_weights,
    forward,
    gather,
    output_deltas,
)
from bpnn.kernels.products import product
from bpnn.kernels.vectors import address, lanes, load, store


@entry
def outputs_of(
    chunk: int, layers: Any, packed: Any, scratch: Any, inputs: Any, ramps: Any, starts: Any,
    order: Any, outputs: Any,
) -> None:  # fmt: skip
    """Overwrite `outputs`, shape (n_rows, n_outputs), for the first n_rows of `order`."""
    work, last = address(scratch), layers[-1]
    for first in range(0, len(outputs), chunk):
        count = min(chunk, len(outputs) - first)
        gather(layers[0], work, inputs, address(order) + first, count, ramps, starts)
        forward(layers, address(packed), work, count, False, 0.0, 0)
        for row in range(count):
            for unit in range(last.units):
                outputs[first + row, unit] = work[last.values + row * last.stride + unit]


@entry
def loss_of(
    chunk: int, layers: Any, packed: Any, scratch: Any, inputs: Any, ramps: Any, starts: Any,
    order: Any, targets: Any, row_weights: Any, entropy: bool, share: Any, gradient: Any,
) -> float:  # fmt: skip
    """The weighted total loss. Overwrites `gradient`, unless empty, with that of share × loss."""
    weights, work, total = address(packed), address(scratch), 0.0
    if len(gradient):
        flip_weights(layers, weights, work)
    for first in range(0, len(order), chunk):
        picks, count = address(order) + first, min(chunk, len(order) - first)
        gather(layers[0], work, inputs, picks, count, ramps, starts)
        forward(layers, weights, work, count, True, 0.0, 0)
        total += output_deltas(layers[-1], work, entropy, targets, row_weights, picks, count, share)
        if len(gradient):
            backward(layers, weights, work, count)
            add_gradient(layers, work, address(gradient), count, first == 0)
    return total


@entry
def jacobian_of(
    chunk: int, layers: Any, packed: Any, scratch: Any, inputs: Any, ramps: Any, starts: Any,
    order: Any, targets: Any, row_weights: Any, table: Any, normal: Any,
) -> None:  # fmt: skip
    """Write [J e] to `table`: a row per error e = output − target, a column per weight, then e.

    Each row is scaled by the root of its weight. If `normal` is not empty, `table` holds only one
    chunk at a time, and the upper triangle of [J e]ᵀ[J e] is added to `normal`.
    """
    weights, work, last = address(packed), address(scratch), layers[-1]
    step, width, line, column = lanes(work), table.shape[1], 0, 0
    flip_weights(layers, weights, work)
    for first in range(0, len(order), chunk):
        picks, count = address(order) + first, min(chunk, len(order) - first)
        gather(layers[0], work, inputs, picks, count, ramps, starts)
        for output in range(last.units):
            forward(layers, weights, work, count, True, 0.0, 0)
            for row in range(count):
                deltas = work + (last.deltas + row * last.stride)
                for unit in range(last.units):
                    deltas[unit] *= row_weights[picks[row]] ** 0.5 if unit == output else 0.0
            backward(layers, weights, work, count)
            for row in range(count):
                cells, column = address(table) + (line + row) * width, 0
                for number in range(1, len(layers)):
                    below, layer = layers[number - 1], layers[number]
                    values = work + (below.values + row * below.stride)
                    deltas = work + (layer.deltas + row * layer.stride)
                    # Whole Vectors spill into columns that are written next, or into padding.
                    for k in range(below.units + 1):
                        value = values[k] if k < below.units else 1.0  # the bias
                        for i in range(0, layer.units, step):
                            store(cells + (column + i), load(deltas + i) * value)
                        column += layer.units
                error = work[last.values + row * last.stride + output] - targets[picks[row], output]
                cells[column] = error * row_weights[picks[row]] ** 0.5
            if len(normal) == 0:
                line += count
                continue
            for j in range(0, column + 1, 4 * step):
                block, reach = address(normal) + j, min(j + 4 * step, column + 1)
                product(
                    reach, reach - j, count, address(table), 1, width, address(table) + j, width,
                    block, width, block, width, False,
                )  # fmt: skip

"""The forward and backward passes over one chunk of rows.

`layers` holds a record for the inputs and one for each layer (see `layout.py`), `weights` points
to the packed weights and `work` to scratch memory. Values are stored [row, unit].
"""

from typing import Any

from bpnn.kernels.compiling import inner
from bpnn.kernels.products import product, transpose_block
from bpnn.kernels.units import SOFTMAX, activate, row_loss, softmax
from bpnn.kernels.vectors import (
    address,
    first_lanes,
    lane_sum,
    lanes,
    load,
    maximum,
    minimum,
    repeated,
    store,
)

# Scratch memory starts with a row of zeros as wide as any layer, just after a single 1.
ONE, ZEROS = 0, 16
# A mistyped input must not overflow float32 and turn the answer into NaN.
_HUGE = 1e18


@inner
def gather(
    first: Any, work: Any, inputs: Any, picks: Any, rows: int, ramps: Any, starts: Any
) -> None:
    """Copy the picked rows of `inputs` into the input layer, through the ramps if there are any.

    Column c feeds ramps starts[c] to starts[c + 1]. The rows of `ramps` are their scale, shift,
    low and high. Both `inputs` and `ramps` must be followed by a Vector of spare memory.
    """
    step, columns, count = lanes(work), inputs.shape[1], ramps.shape[1]
    scale = address(ramps)
    for row in range(rows):
        source = address(inputs) + picks[row] * columns
        target = work + (first.values + row * first.stride)
        if count == 0:
            for i in range(0, columns, step):
                values = minimum(maximum(load(source + i), -_HUGE), _HUGE)
                store(target + i, first_lanes(values, columns - i))
            continue
        for column in range(columns):
            # Lanes past this column's ramps are written again by the next column.
            for i in range(starts[column], starts[column + 1], step):
                line = load(scale + i) * source[column] + load(scale + (count + i))
                line = maximum(line, load(scale + (2 * count + i)))
                store(target + i, minimum(line, load(scale + (3 * count + i))))


@inner
def forward(
    layers: Any, weights: Any, work: Any, rows: int, slopes: bool, dropout: float, noise: int
) -> None:
    """Fill every layer's values from the input layer's, and if asked its deltas with slopes."""
    last = len(layers) - 1
    for number in range(1, last + 1):
        below, layer = layers[number - 1], layers[number]
        inputs, values = work + below.values, work + layer.values
        matrix, biases = weights + layer.weights, weights + layer.biases
        if layer.narrow:
            for row in range(rows):
                for unit in range(layer.units):
                    total = repeated(0, work)
                    for i in range(0, below.units, lanes(work)):
                        weight = load(matrix + (unit * below.stride + i))
                        total = total + weight * load(inputs + (row * below.stride + i))
                    values[row * layer.stride + unit] = lane_sum(total) + biases[unit]
        else:
            product(
                rows, layer.units, below.units, inputs, below.stride, 1, matrix, layer.stride,
                biases, 0, values, layer.stride, False,
            )  # fmt: skip
        if layer.activation == SOFTMAX:
            softmax(values, rows, layer.units, layer.stride)
        else:
            activate(
                layer.activation, layer.steepness, values,
                work + layer.deltas if slopes else values, rows * layer.stride,
                dropout if number < last else 0.0, noise + layer.values,
            )  # fmt: skip


@inner
def output_deltas(
    layer: Any, work: Any, entropy: bool, targets: Any, row_weights: Any, picks: Any, rows: int,
    share: Any,
) -> float:  # fmt: skip
    """Compare the outputs with the picked rows' targets. Returns their weighted total loss."""
    total = 0.0
    for row in range(rows):
        weight, at = row_weights[picks[row]], row * layer.stride
        wanted = address(targets) + picks[row] * layer.units
        outputs, deltas = work + (layer.values + at), work + (layer.deltas + at)
        total += weight * row_loss(layer, entropy, outputs, wanted, deltas, share * weight)
    return total


@inner
def backward(layers: Any, weights: Any, work: Any, rows: int) -> None:
    """Pass the output layer's deltas down: δ(below) = slope(below) · (δ Wᵀ)."""
    for number in range(len(layers) - 1, 1, -1):
        below, layer = layers[number - 1], layers[number]
        flipped = weights + layer.weights if layer.narrow else work + layer.flipped
        product(
            rows, below.units, layer.units, work + layer.deltas, layer.stride, 1, flipped,
            below.stride, work + ZEROS, 0, work + below.deltas, below.stride, True,
        )  # fmt: skip


@inner
def add_gradient(layers: Any, work: Any, gradient: Any, rows: int, fresh: bool) -> None:
    """Add valuesᵀ·δ for each layer to `gradient`, which is overwritten instead when `fresh`."""
    zeros = work + ZEROS
    for number in range(1, len(layers)):
        below, layer = layers[number - 1], layers[number]
        deltas, matrix, biases = (
            work + layer.deltas,
            gradient + layer.weights,
            gradient + layer.biases,
        )
        down, across = (layer, below) if layer.narrow else (below, layer)
        a, b = (deltas, work + below.values) if layer.narrow else (work + below.values, deltas)
        product(
            down.units, across.units, rows, a, 1, down.stride, b, across.stride,
            zeros if fresh else matrix, 0 if fresh else across.stride, matrix, across.stride, False,
        )  # fmt: skip
        if not layer.narrow:
            product(
                1, layer.units, rows, work + ONE, 0, 0, deltas, layer.stride,
                zeros if fresh else biases, 0, biases, 0, False,
            )  # fmt: skip
            continue
        whole = below.units // lanes(work) * lanes(work)
        for unit in range(layer.units):
            total = zeros[0] if fresh else biases[unit]
            for row in range(rows):
                total += deltas[row * layer.stride + unit]
            biases[unit] = total
            # The padding beside a sigmoid layer holds ½, and must not grow weights of its own.
            if whole < below.units:
                tail = matrix + (unit * below.stride + whole)
                store(tail, first_lanes(load(tail), below.units - whole))


@inner
def flip_weights(layers: Any, weights: Any, work: Any) -> None:
    """Refresh the transposed weights that `backward` reads."""
    step = lanes(work)
    for number in range(2, len(layers)):
        below, layer = layers[number - 1], layers[number]
        if not layer.narrow:
            for i in range(0, below.units, step):
                for j in range(0, layer.units, step):
                    source = weights + (layer.weights + i * layer.stride + j)
                    target = work + (layer.flipped + j * below.stride + i)
                    transpose_block(source, layer.stride, target, below.stride)

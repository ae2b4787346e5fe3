"""The training loop for SGD with an update after each row.

With one row there is no matrix product to tile, and speed is set by the chain from one update to
the next. So each layer's backward step and update are done in one visit to its weights.
"""

from typing import Any

from bpnn.kernels.compiling import entry, inlined
from bpnn.kernels.rule import TINY, shuffle
from bpnn.kernels.units import LINEAR, SOFTMAX, respond, row_loss, softmax
from bpnn.kernels.vectors import address, first_lanes, lane_sum, lanes, load, repeated, store


@entry
def descend_by_row(
    rules: Any, steps: int, layers: Any, state: Any, scratch: Any, inputs: Any, ramps: Any,
    starts: Any, targets: Any, row_weights: Any, order: Any, losses: Any,
) -> None:  # fmt: skip
    """As `descend`, for SGD at a constant rate with no dropout and no ramps."""
    rule, weights, work, last = rules[0], address(state), address(scratch), layers[-1]
    epoch, position = divmod(rule.step, len(order))
    rule.step += steps
    pace = (
        repeated(rule.rate, work), repeated(rule.momentum, work), repeated(rule.decay, work),
        2 * state.shape[1] if rule.momentum > 0 else 0, rule.decay > 0,
    )  # fmt: skip
    for _ in range(steps):
        if position == 0 and rule.shuffle:
            shuffle(rule, order)
        row = order[position]
        source, weight = address(inputs) + row * inputs.shape[1], row_weights[row]
        _forward(layers, weights, work, source)
        wanted = address(targets) + row * last.units
        losses[epoch] += weight * row_loss(
            last, rule.entropy != 0, work + last.values, wanted, work + last.deltas, weight
        )
        _backward(layers, weights, work, source, pace)
        epoch, position = (epoch + 1, 0) if position + 1 == len(order) else (epoch, position + 1)


@inlined
def _forward(layers: Any, weights: Any, work: Any, inputs: Any) -> None:
    for number in range(1, len(layers)):
        below, layer = layers[number - 1], layers[number]
        matrix, biases = weights + layer.weights, weights + layer.biases
        values, slopes = work + layer.values, work + layer.deltas
        kind = LINEAR if layer.activation == SOFTMAX else layer.activation
        # A narrow layer goes a unit at a time, and each store spills into the next unit's place.
        for j in range(0, layer.units, 1 if layer.narrow else lanes(work)):
            if layer.narrow:
                net = load(matrix + j * below.stride) * load(inputs)
                for i in range(lanes(work), below.units, lanes(work)):
                    net = net + load(matrix + (j * below.stride + i)) * load(inputs + i)
                net = repeated(lane_sum(net) + biases[j], work)
            else:
                # Two running sums halve the wait for each multiply-add.
                net, other, k = load(biases + j), repeated(0, work), 0
                while k < below.units:
                    net, other = other, net + load(matrix + (k * layer.stride + j)) * inputs[k]
                    k += 1
                net = net + other
            value, slope = respond(kind, layer.steepness, net)
            store(values + j, value)
            store(slopes + j, first_lanes(slope, layer.units - j))  # padding must pass nothing back
        if layer.activation == SOFTMAX:
            softmax(values, 1, layer.units, layer.stride)
        inputs = values


@inlined
def _backward(layers: Any, weights: Any, work: Any, source: Any, pace: Any) -> None:
    step = lanes(work)
    for number in range(len(layers) - 1, 0, -1):
        below, layer = layers[number - 1], layers[number]
        matrix, biases = weights + layer.weights, weights + layer.biases
        inputs = work + below.values if number > 1 else source
        deltas, passed = work + layer.deltas, work + below.deltas
        if layer.narrow:
            for i in range(0, below.units, step):
                total, values = repeated(0, work), first_lanes(load(inputs + i), below.units - i)
                for j in range(layer.units):
                    at = matrix + (j * below.stride + i)
                    total = total + load(at) * deltas[j]
                    _nudge(at, values * deltas[j], pace, True)
                store(passed + i, load(passed + i) * total)
        else:
            for k in range(below.units):
                total = repeated(0, work)
                for j in range(0, layer.units, step):
                    at, delta = matrix + (k * layer.stride + j), load(deltas + j)
                    total = total + load(at) * delta
                    _nudge(at, delta * inputs[k], pace, True)
                if number > 1:
                    passed[k] *= lane_sum(total)
        for j in range(0, layer.units, step):
            _nudge(biases + j, first_lanes(load(deltas + j), layer.units - j), pace, False)


@inlined
def _nudge(weights: Any, gradient: Any, pace: Any, decays: bool) -> None:
    rate, momentum, decay, to_velocity, any_decay = pace
    old = load(weights)
    if decays and any_decay:
        gradient = gradient + decay * old
    if to_velocity:
        gradient = gradient + (momentum * load(weights + to_velocity) + TINY)
        store(weights + to_velocity, gradient)
    store(weights, old - rate * gradient)

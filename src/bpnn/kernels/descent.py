"""The training loop for gradient descent by batch: SGD with momentum, and AdamW."""

import math
from typing import Any

import numpy as np

from bpnn.kernels.compiling import entry, inner
from bpnn.kernels.passes import (
    add_gradient,
    backward,
    flip_weights,
    forward,
    gather,
    output_deltas,
)
from bpnn.kernels.rule import TINY, next_random, shuffle
from bpnn.kernels.vectors import address, lanes, load, repeated, sqrt, store

_EPSILON = 1e-8


@entry
def descend(
    rules: Any, steps: int, layers: Any, state: Any, scratch: Any, inputs: Any, ramps: Any,
    starts: Any, targets: Any, row_weights: Any, order: Any, losses: Any,
) -> None:  # fmt: skip
    """Take `steps` more steps, adding each batch's loss to its epoch's place in `losses`.

    The rows of `state` are the weights, their gradient and the rule's two running means.
    """
    rule, rows, size = rules[0], len(order), state.shape[1]
    weights, work = address(state), address(scratch)
    epoch, start = divmod(rule.step, (rows + rule.batch - 1) // rule.batch)
    start *= rule.batch
    for _ in range(steps):
        if start == 0 and rule.shuffle:
            shuffle(rule, order)
        stop = min(start + rule.batch, rows)
        share = np.float32(1 / (stop - start))
        flip_weights(layers, weights, work)
        # A large batch goes through in chunks that stay in the CPU's cache.
        for first in range(start, stop, rule.chunk):
            picks, count = address(order) + first, min(rule.chunk, stop - first)
            gather(layers[0], work, inputs, picks, count, ramps, starts)
            forward(layers, weights, work, count, True, rule.dropout, next_random(rule))
            losses[epoch] += output_deltas(
                layers[-1], work, rule.entropy != 0, targets, row_weights, picks, count, share
            )
            backward(layers, weights, work, count)
            add_gradient(layers, work, weights + size, count, first == start)
        rule.step += 1
        _update(rule, weights, size, layers[1].biases)
        epoch, start = (epoch + 1, 0) if stop == rows else (epoch, stop)


@inner
def _update(rule: Any, weights: Any, size: int, first_bias: int) -> None:
    gradient, mean, square = weights + size, weights + 2 * size, weights + 3 * size
    rate = rule.rate
    if rule.anneal:  # a linear warm-up, then half a cosine
        progress = (rule.step - 0.5) / rule.anneal
        rate *= min(progress / rule.warm_up, 0.5 + 0.5 * math.cos(math.pi * progress))
    zero, momentum = repeated(0, weights), repeated(rule.momentum, weights)
    if rule.adam:
        # Both running means start at 0, which these two factors correct for.
        root = math.sqrt(1 - rule.beta2 ** float(rule.step))
        pace = repeated(rate * root / (1 - rule.momentum ** float(rule.step)), weights)
        shrink, floor = repeated(rate * rule.decay, weights), repeated(_EPSILON * root, weights)
        beta2, fresh = repeated(rule.beta2, weights), repeated(1 - rule.beta2, weights)
        newest = repeated(1 - rule.momentum, weights)
        for i in range(0, size, lanes(weights)):
            w, g = load(weights + i), load(gradient + i)
            m = momentum * load(mean + i) + (newest * g + TINY)
            v = beta2 * load(square + i) + (fresh * g * g + TINY)
            store(mean + i, m)
            store(square + i, v)
            w = w - (shrink if i < first_bias else zero) * w
            store(weights + i, w - pace * m / (sqrt(v) + floor))
        return
    pace, decay = repeated(rate, weights), repeated(rule.decay, weights)
    for i in range(0, size, lanes(weights)):
        w = load(weights + i)
        g = load(gradient + i) + (decay if i < first_bias else zero) * w
        if rule.momentum > 0:
            g = g + (momentum * load(mean + i) + TINY)
            store(mean + i, g)
        store(weights + i, w - pace * g)

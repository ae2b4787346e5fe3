"""The record that tells a training loop how to step, and carries its random stream."""

from typing import Any

import numpy as np

from bpnn.kernels.compiling import inlined, inner

# `anneal` is the number of steps over which the rate rises and falls, or 0 to keep it constant.
RULE = np.dtype(
    [(name, np.int64) for name in ("batch", "chunk", "adam", "entropy", "shuffle", "anneal")]
    + [(name, np.float64) for name in ("rate", "momentum", "beta2", "decay", "dropout", "warm_up")]
    + [("step", np.int64), ("random", np.int64)]  # these two advance as training goes
)
# A dead unit's running means decay towards denormal numbers, which are very slow on some CPUs.
TINY = 1e-30


@inlined
def next_random(rule: Any) -> int:
    """32 random bits: the top of a 64-bit linear congruential generator (Knuth's multiplier)."""
    rule.random = np.uint64(rule.random) * np.uint64(6364136223846793005) + np.uint64(1)
    return (rule.random >> 32) & 0xFFFFFFFF


@inner
def shuffle(rule: Any, order: Any) -> None:
    for i in range(len(order) - 1, 0, -1):
        j = (next_random(rule) * (i + 1)) >> 32
        order[i], order[j] = order[j], order[i]

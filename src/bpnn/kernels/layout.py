"""Where a network's weights and scratch values lie in memory, padded to whole Vectors."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from numpy.lib.array_utils import byte_bounds

from bpnn.kernels.passes import ONE, ZEROS
from bpnn.kernels.units import ACTIVATIONS
from bpnn.kernels.vectors import VECTOR_BYTES

# `stride` is the distance between rows; `weights` and `biases` are offsets into the packed
# weights, and `values`, `deltas` and `flipped` into scratch memory. A `narrow` layer is an output
# layer too small to fill a Vector: its rows are not padded, and its weights are stored transposed.
_OFFSETS = ("weights", "biases", "values", "deltas", "flipped")
LAYER = np.dtype(
    [(name, np.int64) for name in ("units", "stride", "activation", "narrow", *_OFFSETS)]
    + [("steepness", np.float64)]
)
_CACHE_LINE = 64


@dataclass(frozen=True)
class Shape:
    """All that defines a network but its weights.

    Its flat weight vector has, layer by layer, the (inputs, units) matrix and then the biases.
    """

    sizes: tuple[int, ...]  # the inputs, then the units of each layer
    activations: tuple[str, ...]  # one per layer
    steepness: float = 1.0  # the a in a sigmoid unit's 1 / (1 + exp(-a·net))

    @cached_property
    def n_weights(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def split(self, weights: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's matrix and biases, as views of the flat vector."""
        layers, start = [], 0
        for inputs, units in pairwise(self.sizes):
            block = weights[start : start + (inputs + 1) * units].reshape(inputs + 1, units)
            layers.append((block[:-1], block[-1]))
            start += block.size
        return layers


@dataclass(frozen=True)
class Layout:
    dtype: np.dtype
    layers: np.ndarray  # LAYER records, the first for the inputs
    positions: np.ndarray  # where each flat weight lies among the packed ones
    packed_size: int
    scratch_size: int
    chunk: int  # rows that pass through the layers together

    def pack(self, weights: np.ndarray) -> np.ndarray:
        packed = aligned_zeros((self.packed_size,), self.dtype)
        packed[self.positions] = weights
        return packed

    def scratch(self) -> np.ndarray:
        memory = aligned_zeros((self.scratch_size,), self.dtype)
        memory[ONE] = 1
        return memory


@lru_cache(maxsize=64)
def layout_of(shape: Shape, dtype: np.dtype) -> Layout:
    lanes, sizes = VECTOR_BYTES // dtype.itemsize, shape.sizes
    layers = np.zeros(len(sizes), LAYER).view(np.recarray)
    layers.units, layers.steepness = sizes, shape.steepness
    layers.activation[1:] = [ACTIVATIONS.index(name) for name in shape.activations]
    layers.narrow[-1] = sizes[-1] <= max(1, lanes // 4)
    layers.stride = [_stride(units, lanes, dtype.itemsize) for units in sizes]
    if layers.narrow[-1]:
        layers.stride[-1] = sizes[-1]
    chunk = 96 if max(sizes) <= 4096 else 12

    def padded(count: int) -> int:
        return math.ceil(count / lanes) * lanes

    packed, scratch = 0, ZEROS + padded(max(sizes))
    for number, layer in enumerate(layers):
        # One spare Vector, since whole Vectors are written past the end of the last row.
        room = padded(chunk * layer.stride) + lanes
        layer.values, layer.deltas = scratch, scratch + room
        scratch += 2 * room
        if number == 0:
            continue
        below, layer.weights = layers[number - 1], packed
        if layer.narrow:
            packed += layer.units * below.stride
        elif number == 1:
            packed += below.units * layer.stride
        else:  # transposed in square blocks, so both sides are padded
            packed += padded(below.units) * layer.stride
            layer.flipped, scratch = scratch, scratch + padded(layer.units) * below.stride
    positions = np.empty(shape.n_weights, np.intp)
    for (below, layer), (matrix, biases) in zip(
        pairwise(layers), shape.split(positions), strict=True
    ):
        down, across = (1, below.stride) if layer.narrow else (layer.stride, 1)
        rows, columns = np.ogrid[: below.units, : layer.units]
        matrix[:] = layer.weights + rows * down + columns * across
        layer.biases, packed = packed, packed + padded(layer.units)
        biases[:] = layer.biases + columns[0]
    return Layout(
        dtype, np.asarray(layers).view(LAYER), positions, int(packed), int(scratch), chunk
    )


def _stride(units: int, lanes: int, itemsize: int) -> int:
    stride = math.ceil(units / lanes) * lanes
    # Rows a large power of two apart would all compete for the same few cache sets.
    return stride + _CACHE_LINE // itemsize if stride * itemsize % 512 == 0 else stride


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros that start on a cache line, with at least one spare Vector after them."""
    count, spare = math.prod(shape), _CACHE_LINE // dtype.itemsize
    memory = np.zeros(count + 2 * spare, dtype)
    skip = -memory.__array_interface__["data"][0] % _CACHE_LINE // dtype.itemsize
    return memory[skip : skip + count].reshape(shape)


def is_padded(array: np.ndarray) -> bool:
    """Whether the kernels may read a Vector past the end of `array`."""
    memory = array.base
    if not (isinstance(memory, np.ndarray) and array.flags.carray and memory.flags.c_contiguous):
        return False
    return byte_bounds(memory)[1] - byte_bounds(array)[1] >= _CACHE_LINE

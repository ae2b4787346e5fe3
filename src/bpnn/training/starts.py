"""Starting weights: drawn by a named rule, or given by the user."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bpnn.errors import SettingError
from bpnn.kernels import Shape

# For Nguyen-Widrow: the range of net inputs in which a unit responds, and its range of outputs.
_ACTIVE = {"tanh": (-2, 2), "sigmoid": (-4, 4), "piecewise": (0, 1)}
_OUTPUTS = {"sigmoid": (0, 1), "piecewise": (0, 1)}


def draw_weights(
    rule: str, shape: Shape, rng: np.random.Generator, inputs: np.ndarray | None = None
) -> np.ndarray:
    """A flat float64 weight vector. Nguyen-Widrow needs the scaled `inputs`, for their ranges."""
    count = shape.n_weights
    if rule == "normal":
        return rng.standard_normal(count)
    if rule in ("uniform", "small"):
        return rng.random(count) if rule == "uniform" else rng.uniform(-0.1, 0.1, count)
    weights = np.zeros(count)
    low, high = (-1, 1) if inputs is None else (inputs.min(axis=0), inputs.max(axis=0))
    for (matrix, biases), activation in zip(shape.split(weights), shape.activations, strict=True):
        fan_in, units = matrix.shape
        if rule == "nguyen-widrow":
            matrix[:], biases[:] = _nguyen_widrow(fan_in, units, activation, low, high, rng)
            low, high = _OUTPUTS.get(activation, (-1, 1))
            continue
        # He's gain makes up for what a rectifier cuts off, so other layers do without it.
        rectifies = rule == "he" and activation in ("relu", "silu")
        bound = np.sqrt(6 / fan_in if rectifies else 6 / (fan_in + units))
        matrix[:] = rng.uniform(-bound, bound, matrix.shape)
    return weights


def _nguyen_widrow(
    fan_in: int, units: int, activation: str, low: Any, high: Any, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Spread the units' active ranges evenly over the box of inputs."""
    matrix = rng.uniform(-1, 1, (fan_in, units))
    if activation not in _ACTIVE:
        return matrix, rng.uniform(-1, 1, units)
    half = np.broadcast_to((high - low) / 2, fan_in)
    matrix[half == 0] = 0
    size = 0.7 * units ** (1 / max(int(np.count_nonzero(half)), 1))
    matrix *= size / np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    signs = np.sign(matrix[np.argmax(half > 0)])
    biases = size * np.linspace(-1, 1, units) * signs if units > 1 else np.zeros(1)
    start, end = _ACTIVE[activation]
    matrix *= (end - start) / 2 / np.where(half > 0, half, 1)[:, None]
    return matrix, biases * (end - start) / 2 + (start + end) / 2 - (low + half) @ matrix


def given_weights(source: Any, shape: Shape) -> np.ndarray:
    """From a pair (coefs, intercepts) as in scikit-learn, or a JSON file with those keys."""
    weights = np.zeros(shape.n_weights)
    layers = shape.split(weights)
    try:
        if isinstance(source, str):
            source = json.loads(Path(source).read_bytes())
        coefs, intercepts = (
            (source["coefs"], source["intercepts"]) if isinstance(source, dict) else source
        )
        for (matrix, biases), coef, intercept in zip(layers, coefs, intercepts, strict=True):
            if np.shape(coef) != matrix.shape or np.shape(intercept) != biases.shape:
                raise ValueError
            matrix[:], biases[:] = (
                np.asarray_chkfinite(coef, float),
                np.asarray_chkfinite(intercept, float),
            )
    except OSError as error:
        raise SettingError("Cannot read the --init file {path}.", path=source) from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise SettingError(
            'The starting weights in --init do not fit. Give "coefs", matrices of the '
            'shapes {shapes}, and "intercepts", a list of biases for each.',
            shapes=[str(matrix.shape) for matrix, _ in layers],
        ) from error
    return weights

"""Trainers that take one step per epoch on the gradient over all rows, with MATLAB's rules.

Each is a generator. It gets `evaluate`, which gives the error E and its gradient g at weights w,
yields (w, E) after each epoch, and ends when the gradient is too small to go on.
"""

from collections.abc import Callable, Iterator

import numpy as np

Evaluate = Callable[[np.ndarray], tuple[float, np.ndarray]]
Epochs = Iterator[tuple[np.ndarray, float]]
norm = np.linalg.norm


def gradient_descent(
    evaluate: Evaluate, w: np.ndarray, rate: float, momentum: float, adaptive: bool
) -> Epochs:
    """gd, gdm, gda and gdx: Δ = mc·Δ − (1 − mc)·rate·g.

    An adaptive rate grows while the error falls, and a step that raises it by 4% is undone.
    """
    error, g = evaluate(w)
    step = -rate * g if adaptive else np.zeros_like(w)
    while not norm(g) <= 1e-5:
        step = momentum * step - (1 - momentum) * rate * g
        new_error, new_g = evaluate(w + step)
        if adaptive and not new_error <= 1.04 * error:
            rate *= 0.7
            step = -rate * g
        else:
            rate *= 1.05 if adaptive and new_error < error else 1
            w, error, g = w + step, new_error, new_g
        yield w, error


def resilient(evaluate: Evaluate, w: np.ndarray) -> Epochs:
    """rp (Riedmiller and Braun): each weight has its own step, and uses only the sign of g."""
    _, g = evaluate(w)
    sizes, before = np.full_like(w, 0.07), np.zeros_like(w)
    while norm(g) > 1e-5:
        agreement = g * before
        sizes = np.minimum(
            sizes * np.where(agreement > 0, 1.2, np.where(agreement < 0, 0.5, 1)), 50
        )
        w, before = w - sizes * np.sign(g), g
        error, g = evaluate(w)
        yield w, error


def scaled_conjugate(evaluate: Evaluate, w: np.ndarray) -> Epochs:
    """scg (Møller 1993): conjugate directions p, with a damped curvature for the step length."""
    error, g = evaluate(w)
    p, damping, included, moved, curvature, epoch = -g, 5e-7, 0.0, True, 0.0, 0
    while norm(g) > 1e-6 and (slope := -p @ g) != 0:
        epoch, length = epoch + 1, p @ p
        if moved:
            sigma = 5e-5 / np.sqrt(length)
            curvature = p @ (evaluate(w + sigma * p)[1] - g) / sigma
        curvature += (damping - included) * length
        if curvature <= 0:  # raise the damping until the curvature is positive
            included = 2 * (damping - curvature / length)
            curvature, damping = damping * length - curvature, included
        trial = w + slope / curvature * p
        new_error, new_g = evaluate(trial)
        quality = 2 * curvature * (error - new_error) / slope**2  # 1 if E is truly quadratic
        moved = quality >= 0
        included = 0.0 if moved else damping
        if moved:
            p = -new_g + (p * (new_g @ (new_g - g)) / slope if epoch % len(w) else 0)
            w, error, g = trial, new_error, new_g
            damping /= 4 if quality >= 0.75 else 1
        if quality < 0.25:
            damping += curvature * (1 - quality) / length
        if not np.isfinite(damping * quality):
            return
        yield w, error


def quasi_newton(evaluate: Evaluate, w: np.ndarray) -> Epochs:
    """bfg: BFGS with a backtracking line search.

    It updates the inverse of the Hessian estimate: the same steps, for P² work rather than P³.
    """
    from scipy.linalg.blas import dsymv, dsyr2

    error, g = evaluate(w)
    inverse, fresh = np.eye(len(w), order="F"), True
    while norm(g) > 1e-6:
        direction = -dsymv(1.0, inverse, g)
        found = _backtrack(evaluate, w, error, g, direction) if g @ direction < 0 else None
        if found is None:
            if fresh:
                return
            inverse, fresh = np.eye(len(w), order="F"), True
            continue
        s, error, new_g = found
        y = new_g - g
        if (sy := s @ y) > 0:
            hy = dsymv(1.0, inverse, y)
            inverse = dsyr2(1 / sy, s, (1 + y @ hy / sy) / 2 * s - hy, a=inverse, overwrite_a=True)
        w, g, fresh = w + s, new_g, False
        yield w, error


def _backtrack(
    evaluate: Evaluate, w: np.ndarray, error: float, g: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """A step that lowers the error enough, with the new error and gradient; None if none does."""
    slope, size = g @ direction, float(norm(direction))
    length = min(1.0, 100 / size)
    while True:
        new_error, new_g = evaluate(w + length * direction)
        if new_error <= error + 0.001 * length * slope:
            return length * direction, new_error, new_g
        if length * size < 1e-6:
            return None
        lowest = -slope * length / (2 * (new_error - error - slope * length))  # of a parabola
        length *= min(0.5, max(0.1, lowest))

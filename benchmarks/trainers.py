"""Time to the same training error: lm beside SciPy's Levenberg-Marquardt and scikit-learn's L-BFGS.

All train 10 tanh units on standardised columns, from the same weights where the peer allows it.
The goal is the worst of their errors after a fixed budget, so that every one of them reaches it.
"""

import warnings
from contextlib import suppress
from statistics import geometric_mean

import numpy as np
from common import best_time, suite_table
from scipy.optimize import least_squares
from sklearn.neural_network import MLPRegressor

from bpnn import BPRegressor

UNITS, SEEDS = 10, range(10)


class Reached(Exception):
    pass


def scipy_lm(x, y, start, goal, budget=100):
    """The lowest mean squared error that it saw."""
    ones, cut, lowest = np.column_stack([x, np.ones(len(x))]), (x.shape[1] + 1) * UNITS, [np.inf]

    def errors(w):
        e = np.tanh(ones @ w[:cut].reshape(-1, UNITS)) @ w[cut:-1] + w[-1] - y
        lowest[0] = min(lowest[0], np.mean(e**2))
        if lowest[0] <= goal:
            raise Reached
        return e

    def jacobian(w):
        hidden = np.tanh(ones @ w[:cut].reshape(-1, UNITS))
        first = ones[:, :, None] * ((1 - hidden**2) * w[cut:-1])[:, None, :]
        return np.column_stack([first.reshape(len(x), -1), hidden, ones[:, -1]])

    (w1, w2), (b1, b2) = start
    with suppress(Reached):
        least_squares(
            errors,
            np.concatenate([w1.ravel(), b1, w2.ravel(), b2]),
            jacobian,
            method="lm",
            max_nfev=budget,
        )
    return lowest[0]


def lbfgs(x, y, seed, iterations):
    settings = {"activation": "tanh", "solver": "lbfgs", "alpha": 0, "tol": 0, "max_fun": 10**6}
    model = MLPRegressor(
        hidden_layer_sizes=UNITS, max_iter=iterations, random_state=seed, **settings
    )
    return np.mean((model.fit(x, y).predict(x) - y) ** 2)


def ours(x, y, start, goal, epochs=300):
    settings = {"trainer": "lm", "scaling": "none", "validation_fraction": 0, "hidden": UNITS}
    return (
        2 * BPRegressor(init=start, goal=goal, epochs=epochs, **settings).fit(x, y).loss_curve_[-1]
    )


def race(x, y, seed):
    """How many times longer SciPy and L-BFGS take."""
    rng = np.random.default_rng(seed)
    shapes = (x.shape[1], UNITS), (UNITS, 1)
    start = (
        [rng.uniform(-0.6, 0.6, s) for s in shapes],
        [rng.uniform(-0.6, 0.6, s[1]) for s in shapes],
    )
    reachable = ours(x, y, start, 0)
    goal = max(reachable, scipy_lm(x, y, start, 0)) * 1.001
    against_scipy = best_time(scipy_lm, x, y, start, goal) / best_time(ours, x, y, start, goal)
    budget = next(n for n in (1000, 500, 250, 100, 25) if lbfgs(x, y, seed, n) > reachable)
    goal = lbfgs(x, y, seed, budget)
    return against_scipy, best_time(lbfgs, x, y, seed, budget) / best_time(ours, x, y, start, goal)


def main():
    warnings.simplefilter("ignore")
    for name in ("yacht", "energy", "concrete"):
        inputs, targets = suite_table(name)
        x, y = (((f - f.mean()) / f.std()).to_numpy() for f in (inputs, targets.iloc[:, 0]))
        leads = np.array([race(x, y, seed) for seed in SEEDS])
        scipy, sklearn = map(geometric_mean, leads.T)
        print(f"{name:10} lm is {scipy:5.1f}x SciPy's least_squares, {sklearn:5.1f}x L-BFGS")


if __name__ == "__main__":
    main()

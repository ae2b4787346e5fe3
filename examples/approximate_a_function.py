"""Function approximation: a 1-10-1 network learns a damped wave from 60 noisy points."""

import numpy as np

from bpnn import BPRegressor


def wave(x):
    return np.exp(-x / 4) * np.sin(2 * x)


rng = np.random.default_rng(0)
x = rng.uniform(0, 8, (60, 1))
network = BPRegressor(hidden=10, trainer="trainbr", random_state=0)
network.fit(x, wave(x[:, 0]) + rng.normal(0, 0.05, 60))

new = np.linspace(0.2, 7.8, 200)[:, None]
error = np.sqrt(np.mean((network.predict(new) - wave(new[:, 0])) ** 2))
print(f"RMSE against the true curve: {error:.3f}")
print(f"effective parameters: {network.effective_parameters_:.0f} of 31")

"""GA-BP and PSO-BP: search for starting weights with a low error, before any gradient is used.

Each search is a generator that yields its population and their costs, once per generation.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from bpnn.training.tasks import Progress

Cost = Callable[[np.ndarray], float]
Generations = Iterator[tuple[np.ndarray, np.ndarray]]
BOUND = 3.0


def search_weights(
    method: str,
    cost: Cost,
    population: np.ndarray,
    generations: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The best weights found, and per generation the best cost so far and the median cost."""
    search = {"ga": _genetic, "pso": _swarm}[method](cost, population, generations, rng)
    best, lowest, history = population[0], np.inf, []
    for members, costs in islice(search, generations):
        if costs.min() < lowest:
            best, lowest = members[costs.argmin()].copy(), costs.min()
        history.append((lowest, np.median(costs)))
        progress.update(len(history) / generations)
    return best, np.array(history)


def _genetic(
    cost: Cost, members: np.ndarray, generations: int, rng: np.random.Generator
) -> Generations:
    """Roulette selection, arithmetic crossover, shrinking mutation; the best always survives."""
    count, genes = members.shape
    for generation in range(generations):
        costs = np.array([cost(member) for member in members])
        yield members, costs
        # Chances fall with rank rather than with cost, so selection keeps its pressure when the
        # costs are close together.
        chances = 1 / (1 + np.argsort(np.argsort(costs)))
        mothers, fathers = members[rng.choice(count, (2, count), p=chances / chances.sum())]
        mix = rng.random((count, genes)) * (rng.random((count, 1)) < 0.8)
        children = mothers + mix * (fathers - mothers)
        bounds = rng.choice([-BOUND, BOUND], (count, genes))
        reach = (rng.random((count, genes)) * (1 - generation / generations)) ** 2
        children += (rng.random((count, genes)) < min(0.1, 2 / genes)) * reach * (bounds - children)
        children[0] = members[costs.argmin()]
        members = children


def _swarm(
    cost: Cost, places: np.ndarray, generations: int, rng: np.random.Generator
) -> Generations:
    """Each particle is drawn towards its own best place and the swarm's (Clerc's constants)."""
    speeds, own_best, own_costs = np.zeros_like(places), places.copy(), np.full(len(places), np.inf)
    while True:
        costs = np.array([cost(place) for place in places])
        yield places, costs
        better = costs < own_costs
        own_best[better], own_costs[better] = places[better], costs[better]
        to_own, to_best = 1.49445 * rng.random((2, *places.shape))
        pull = to_own * (own_best - places) + to_best * (own_best[own_costs.argmin()] - places)
        speeds = np.clip(0.729 * speeds + pull, -1, 1)
        places = np.clip(places + speeds, -BOUND, BOUND)

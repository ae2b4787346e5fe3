"""The linear candidate: ridge regression."""

from dataclasses import dataclass

import numpy as np

from bpnn.evaluation.splits import Split
from bpnn.messages import Message
from bpnn.training.linear import ridge
from bpnn.training.monitor import Monitor, Stops
from bpnn.training.recipe.members import Member, objectives
from bpnn.training.recipe.views import View
from bpnn.training.tasks import Progress


@dataclass(frozen=True)
class Line:
    view: View

    seconds = 0.002
    training = Message("Its penalty was chosen by leave-one-out cross-validation.")

    def train(self, fold: Split, rng: np.random.Generator, progress: Progress) -> list[Member]:
        x, y, weights = self.view.arrays(fold[0])
        network, _ = ridge(x, y, weights)
        train, validation, *_ = objectives(self.view, network.shape, fold)
        run = Monitor(Stops(epochs=0, has_rate=False), network.weights, train).finish("settled")
        return [Member(network, validation.outputs(network.weights), run)]

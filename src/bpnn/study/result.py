"""The Study: a Model with all that is known about how good it is."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bpnn.evaluation.scores import Scores, Tested, class_scores, confusion, number_scores
from bpnn.messages import Message
from bpnn.model import Classes, Model
from bpnn.study.checks import RARE_SHARE
from bpnn.study.data import Data
from bpnn.study.scheme import Scheme
from bpnn.study.verdict import Contest
from bpnn.training import Examples, Fit


@dataclass(repr=False, eq=False, kw_only=True)
class Study:
    """The terminal summary, summary.json, the report and the web page are views of this."""

    data: Data
    settings: Any  # the Record that it was run with
    scheme: Scheme
    fit: Fit  # of the saved model
    trained: np.ndarray  # the positions in `data.examples` that it was trained on
    contest: Contest  # held-out outputs, stacked over `scheme.splits`
    thresholds: np.ndarray | None  # with two classes, the threshold that each was judged by
    rises: np.ndarray | None  # permutation importance, shape (folds, inputs)
    warnings: list[Message]
    command: str  # repeats this run

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def classes(self) -> Classes | None:
        return self.model.target if isinstance(self.model.target, Classes) else None

    @cached_property
    def verdict(self) -> Message:
        return self.contest.verdict()

    @cached_property
    def training(self) -> Examples:
        return self.data.examples.take(self.trained)

    @cached_property
    def fitted(self) -> np.ndarray:
        """The saved model's outputs on its own training rows. They are not a score."""
        return self.model.outputs_for(self.training.inputs)

    def chosen(self, contender: str = "network") -> np.ndarray:
        """The position of the label that each held-out row was given."""
        outputs = self.contest.outputs[contender]
        if self.thresholds is None:
            return outputs.argmax(axis=1)
        return (outputs[:, 1] >= self.thresholds).astype(np.intp)

    @cached_property
    def scores(self) -> dict[str, dict[str, Scores]]:
        """Held-out scores by contender ("network", "linear", ...), target and metric."""
        return {
            name: score(self.model, self.contest.tested, outputs, self.chosen(name))
            for name, outputs in self.contest.outputs.items()
        }

    @cached_property
    def training_scores(self) -> dict[str, Scores]:
        return score(self.model, Tested.once(self.training.truth), self.fitted)

    @cached_property
    def fold_scores(self) -> list[dict[str, Scores]]:
        tested, outputs, chosen = (
            self.contest.tested,
            self.contest.outputs["network"],
            self.chosen(),
        )
        folds = (tested.fold == fold for fold in range(tested.fold.max() + 1))
        return [
            score(self.model, Tested.once(tested.truth[f]), outputs[f], chosen[f]) for f in folds
        ]

    @cached_property
    def confusion(self) -> np.ndarray:
        """Counts of [true class, predicted class]: with two classes, [[TN, FP], [FN, TP]]."""
        assert self.classes
        return confusion(self.contest.tested, self.chosen(), len(self.classes.labels))

    @cached_property
    def class_scores(self) -> dict[str, Scores]:
        """SE, SP and AUC of each class against the rest."""
        assert self.classes
        each = class_scores(self.contest.tested, self.contest.outputs["network"], self.chosen())[1]
        return dict(zip(self.classes.labels, each, strict=True))

    @cached_property
    def threshold_scores(self) -> dict[float, Scores]:
        """If one of two classes is rare: the scores at 0.5 and at a balanced threshold.

        Each fold's balanced threshold is the positive class's share of its training rows.
        """
        labels, outputs = self.data.examples.labels, self.contest.outputs["network"]
        if self.thresholds is None or labels is None or self.settings.class_weight:
            return {}
        share = float(labels[self.trained].mean())
        if 2.5 * RARE_SHARE <= share <= 1 - 2.5 * RARE_SHARE:
            return {}
        balanced = np.array([labels[train].mean() for train, _ in self.scheme.splits])
        cuts = {0.5: 0.5, share: balanced[self.contest.tested.fold]}
        return {
            shown: class_scores(self.contest.tested, outputs, (outputs[:, 1] >= cut).astype(int))[0]
            for shown, cut in cuts.items()
        }

    @cached_property
    def importance(self) -> pd.DataFrame | None:
        """Per input, most important first: the mean `rise` in held-out loss, and its `spread`."""
        if self.rises is None:
            return None
        columns = {"rise": self.rises.mean(axis=0), "spread": self.rises.std(axis=0)}
        return pd.DataFrame(columns, self.model.inputs).sort_values(
            "rise", ascending=False, kind="stable"
        )

    @property
    def notes(self) -> list[Message]:
        """What was chosen for the user, and what limits the scores."""
        notes = [*self.data.notes, *self.fit.notes]
        scores = next(iter(self.scores["network"].values()))
        if self.scheme.kind == "loo" and self.classes:
            notes.append(
                Message(
                    "Leave-one-out gives no AUC: a fold of one row has nothing to rank, and "
                    "pooling the folds would bias it."
                )
            )
        elif self.classes and scores["auc"] is None:
            notes.append(Message("There is no AUC, because no test set holds more than one class."))
        if not self.classes and any(one["mape"] is None for one in self.scores["network"].values()):
            notes.append(Message("There is no MAPE where a target is sometimes 0."))
        return notes

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""
        from bpnn.study.summary import summarise

        return summarise(self)

    @property
    def sources(self) -> list[Path | None]:
        """The files that were read, which must never be written over."""
        return [self.data.table.path, self.scheme.table.path if self.scheme.table else None]

    @property
    def new_rows(self) -> np.ndarray:
        return self.data.new_rows

    @property
    def new_predictions(self) -> pd.DataFrame:
        """For those rows: their time, or else their number in the file, and the model's answers."""
        table, time, rows = self.data.table, self.data.roles.time, self.new_rows
        where = table.frame[time].array[rows] if time else table.row_numbers[rows]
        outputs = self.model.outputs_for(table.frame.take(rows))
        return pd.DataFrame({time or "row": where} | self.model.answers(outputs))

    @property
    def predictions(self) -> pd.DataFrame:
        """The user's rows with their predictions: the first sheet of predictions.xlsx."""
        return self.sheets()["predictions"]

    def sheets(self) -> dict[str, pd.DataFrame]:
        from bpnn.study.sheets import prediction_sheets

        return prediction_sheets(self)


def score(
    model: Model, tested: Tested, outputs: np.ndarray, chosen: np.ndarray | None = None
) -> dict[str, Scores]:
    """Scores by target and metric. `chosen` replaces the labels that `model` would choose."""
    target = model.target
    if isinstance(target, Classes):
        chosen = target.choose(outputs) if chosen is None else chosen
        return {target.name: class_scores(tested, outputs, chosen)[0]}
    names = target.names[
        : outputs.shape[1]
    ]  # a forecast also predicts series that it does not score
    return {name: number_scores(tested, outputs, place) for place, name in enumerate(names)}

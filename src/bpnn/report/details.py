"""The longer tables, which the report has room for and the terminal has not."""

import numpy as np

from bpnn.evaluation.scores import Scores
from bpnn.messages import Message
from bpnn.report.grids import METRICS, Grid, metric_cell
from bpnn.study.result import Study
from bpnn.study.scheme import Scheme

_MOST_FOLDS, _MOST_MISTAKES = 20, 10


def fold_grid(study: Study, target: str) -> Grid:
    """The training rows, each fold and all held-out rows, one above the other."""
    rows: dict[str, Scores] = {
        Message("training rows (not a score)"): study.training_scores[target]
    }
    if study.scheme.kind != "loo" and 1 < len(study.scheme.splits) <= _MOST_FOLDS:
        for place, scores in enumerate(study.fold_scores):
            rows[_fold_name(study.scheme, place)] = scores[target]
    rows[Message("held-out rows (quote these)")] = overall = study.scores["network"][target]
    names = {m: name for m, name in (METRICS | {"mse": "MSE"}).items() if m in overall}
    cells = [[name, *(metric_cell(m, row[m]) for m in names)] for name, row in rows.items()]
    return Grid([target, *names.values()], cells)


def _fold_name(scheme: Scheme, place: int) -> Message:
    repeat, fold = divmod(place, len(scheme.splits) // scheme.repeats)
    if scheme.repeats == 1:
        return Message("fold {number}", number=fold + 1)
    return Message("repeat {repeat}, fold {number}", repeat=repeat + 1, number=fold + 1)


def mistake_grid(study: Study) -> Grid:
    """The held-out rows whose wrong class was given the highest probability."""
    assert study.classes
    scheme, labels, chosen = study.scheme, study.classes.labels, study.chosen()
    truth = study.contest.tested.truth[:, 0].astype(int)
    sure = study.contest.outputs["network"][np.arange(len(truth)), chosen]
    wrong = np.flatnonzero((chosen != truth)[: len(truth) // scheme.repeats])
    worst = wrong[np.argsort(-sure[wrong], kind="stable")[:_MOST_MISTAKES]]
    table = scheme.table or study.data.table
    numbers = table.row_numbers[scheme.testing.inputs.index[scheme.rows[worst]]]
    where = Message("row in the test file") if scheme.table else Message("row in the file")
    rows = [
        [str(number), labels[truth[at]], labels[chosen[at]], f"{sure[at]:.3f}"]
        for number, at in zip(numbers, worst, strict=True)
    ]
    header = [where, Message("true class"), Message("predicted class"), Message("probability")]
    title = Message("The rows most confidently wrong; check them for typing or labelling mistakes:")
    return Grid(list(header), rows, title, text_columns=(0, 1, 2))

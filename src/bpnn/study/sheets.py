"""predictions.xlsx: the user's rows, in their order, with what the models said about each.

`<target>_predicted` is filled only for rows that the saved model never trained on, so that no
fitted value can pass for a prediction.
"""

from typing import Any

import numpy as np
import pandas as pd

from bpnn.model import Classes, Model
from bpnn.model.model import beside
from bpnn.model.notes import row_notes
from bpnn.study.result import Study
from bpnn.tables import Table


def prediction_sheets(study: Study) -> dict[str, pd.DataFrame]:
    data, scheme, model = study.data, study.scheme, study.model
    count, trained = len(data.table.frame), data.rows[study.trained]
    unseen = np.setdiff1d(np.arange(count), np.concatenate([trained, data.only_dated]))
    use = np.full(count, "predicted", dtype=object)
    use[data.rows], use[trained], use[data.only_dated] = "test", "training", "not predicted"
    added, notes = _predicted(model, data.table, unseen)
    added = {"row_use": use} | added
    if not scheme.scores_saved_model:
        added |= _out_of_fold(study)
    for name, values in _answers(model, study.fitted).items():
        added[f"{name}_fitted"] = _spread(values, trained, count)
    sheets = {"predictions": _sheet(model, data.table, added | {"note": notes})}
    if scheme.table is not None:
        added, notes = _predicted(model, scheme.table, np.arange(len(scheme.table.frame)))
        sheets["test"] = _sheet(model, scheme.table, added | {"note": notes})
    return sheets


def _predicted(model: Model, table: Table, rows: np.ndarray) -> tuple[dict[str, Any], pd.Series]:
    """The saved model's columns for these rows of the table, and their notes."""
    count, values = len(table.frame), model.encoding.values(table.frame.take(rows))
    answers = model.answers(model.outputs(values))
    notes = row_notes(model.encoding, values, model.margins is not None)
    columns = {
        name: _spread(column, rows, count)
        for name, column in answers.items()
        if len(rows) or name.endswith("_predicted")
    }
    return columns, _spread(notes, rows, count).fillna("")


def _out_of_fold(study: Study) -> dict[str, Any]:
    """From the first repeat: each row's fold, and what the model that left it out said."""
    first = slice(len(study.contest.tested.truth) // study.scheme.repeats)
    rows, count = study.data.rows[study.scheme.rows[first]], len(study.data.table.frame)
    outputs, target = study.contest.outputs["network"][first], study.model.target
    columns = {"fold": study.contest.tested.fold[first] + 1}
    for name, values in _answers(study.model, outputs, study.chosen()[first]).items():
        columns[f"{name}_out_of_fold"] = values
    if isinstance(target, Classes):
        names = (f"{target.name}_out_of_fold_p_{label}" for label in target.labels)
        columns |= dict(zip(names, outputs.T, strict=True))
    return {name: _spread(values, rows, count) for name, values in columns.items()}


def _sheet(model: Model, table: Table, added: dict[str, Any]) -> pd.DataFrame:
    """Fill the blank targets, and add the error of each held-out prediction."""
    cells, truth, errors = table.cells.copy(deep=False), model.target.truth(table.frame), {}
    for name, known in zip(model.target.names, truth.T, strict=True):
        predicted = added[f"{name}_predicted"]
        blank = cells[name].isna() & predicted.notna()
        if blank.any():
            cells[name] = cells[name].astype(object).mask(blank, predicted).infer_objects()
        held_out = predicted.where(predicted.notna(), added.get(f"{name}_out_of_fold", predicted))
        if isinstance(model.target, Classes):
            guess = model.target.truth(pd.DataFrame({name: held_out}))[:, 0]
            errors[f"{name}_error"] = np.minimum(np.abs(guess - known), 1)
            continue
        errors[f"{name}_error"] = error = held_out.to_numpy(float) - known
        errors[f"{name}_relative_error_percent"] = (
            100 * error / np.where(known, np.abs(known), np.nan)
        )
    last = {
        name: added.pop(name) for name in list(added) if name.endswith("_fitted") or name == "note"
    }
    return beside(cells, added | errors | last)


def _answers(
    model: Model, outputs: np.ndarray, chosen: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    target = model.target
    if isinstance(target, Classes):
        return {
            target.name: target.typed_labels[target.choose(outputs) if chosen is None else chosen]
        }
    return dict(zip(target.names, outputs.T, strict=True))


def _spread(values: np.ndarray, rows: np.ndarray, count: int) -> pd.Series:
    """A column with these values at these rows, and blanks elsewhere."""
    column = pd.Series(values, rows, dtype="Int64" if values.dtype.kind == "i" else values.dtype)
    return column.reindex(pd.RangeIndex(count))

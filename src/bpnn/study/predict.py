"""The job of `predict`: a file in, the same rows with predictions out, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from bpnn.evaluation.scores import Scores, Tested
from bpnn.files import PathLike, renamed_note
from bpnn.messages import Message
from bpnn.model import Model
from bpnn.settings import Reading
from bpnn.study.data import usable_rows
from bpnn.study.result import score
from bpnn.tables import Table, read_pieces, write_pieces

_MOST_SCORED = 1_000_000


@dataclass
class Predictions:
    """What was written. It fills up as the pieces of the file go by."""

    model: Model
    path: Path
    rows: int = 0
    noted: int = 0  # rows with a note
    first: pd.DataFrame | None = None  # the first few rows, to show
    notes: list[Message] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)
    known: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)  # truth, outputs

    @property
    def scored(self) -> int:
        return sum(len(truth) for truth, _ in self.known)

    @property
    def scores(self) -> dict[str, Scores]:
        """On the rows whose target is known, if there are any."""
        if not self.scored:
            return {}
        truth, outputs = map(np.concatenate, zip(*self.known, strict=True))
        return score(self.model, Tested.once(truth), outputs)

    def add(self, table: Table) -> pd.DataFrame:
        frame, outputs = self.model.annotate(table)
        if self.first is None:
            self.first, self.notes = frame.iloc[:6, table.frame.shape[1] :], list(table.notes)
        self.rows, self.noted = (
            self.rows + len(frame),
            self.noted + int((frame["note"] != "").sum()),
        )
        target, warnings = self.model.target, list(table.warnings)
        if self.scored < _MOST_SCORED and all(name in table.frame for name in target.names):
            rows, left_out = usable_rows(table, target, [], mention_blank=False)
            self.known.append((target.truth(table.frame)[rows], outputs[rows]))
            warnings += left_out
        self.warnings += [warning for warning in warnings if warning not in self.warnings]
        return frame


def suffix_for(name: str) -> str:
    """Predictions for a workbook go to a workbook, and those for text to CSV."""
    return ".xlsx" if Path(name).suffix.lower().startswith((".xls", ".ods")) else ".csv"


def predict_file(model: Model, path: PathLike, out: Path, reading: Reading) -> Predictions:
    result = Predictions(model, out)
    pieces = read_pieces(path, **model.hints, **reading.given(Reading))
    frames: Iterator[pd.DataFrame] = map(result.add, pieces)
    result.path = write_pieces(out, frames)
    result.warnings += renamed_note(out, result.path)
    return result

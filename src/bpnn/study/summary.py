"""A Study as the plain values of summary.json. Keys are never translated; sentences are."""

import math
from datetime import datetime
from typing import Any

import numpy as np

from bpnn import __version__
from bpnn.evaluation.scores import Score
from bpnn.messages import say
from bpnn.study.result import Study
from bpnn.tables.labels import cell_text


def summarise(study: Study) -> dict[str, Any]:
    table, classes, run = study.data.table, study.classes, study.fit.runs[0]
    two_classes = classes is not None and len(classes.labels) == 2
    baselines = [name for name in study.scores if name != "network"]
    summary = {
        "task": "classification" if classes else "regression",
        "rows": len(study.trained),
        "inputs": study.model.inputs,
        "targets": study.data.roles.targets,
        "positive": classes.labels[1] if classes and two_classes else None,
        "verdict": study.verdict,
        "warnings": study.warnings,
        "notes": study.notes,
        "scores": study.scores["network"],
        "baselines": {name: study.scores[name] for name in baselines},
        "comparisons": {
            name: study.contest.compare("network", name)._asdict() for name in baselines
        },
        "validation": {
            "kind": study.scheme.kind,
            "description": study.scheme.description,
            "folds": len(study.scheme.splits) // study.scheme.repeats,
            "repeats": study.scheme.repeats,
            "copied_rows": study.data.copies,
            "time": study.data.roles.time,
        },
        "training": {
            "method": study.fit.method,
            "stopped_by": run.stopped_by,
            "epochs": len(run.train),
            "kept_epoch": run.kept_epoch,
            "effective_parameters": run.effective_parameters,
        },
        "reading": {
            "file": table.path and table.path.name,
            "sheet": table.sheet,
            "encoding": table.encoding,
            "header_row": table.header_row,
            "notes": table.notes,
            "columns": {
                n: {"type": table.kind(n), "role": r} for n, r in study.data.roles.of.items()
            },
            "unreadable": {cell.address: cell.text for cell in table.unreadable[:1000]},
        },
        "command": study.command,
        "seed": study.settings.seed,
        "version": __version__,
    }
    if classes:
        summary["classes"] = study.class_scores
        summary["confusion"] = {"labels": classes.labels, "counts": study.confusion.tolist()}
    if classes and two_classes:
        summary["confusion"] |= dict(
            zip(("tn", "fp", "fn", "tp"), study.confusion.ravel().tolist(), strict=True)
        )
        summary["threshold"] = classes.threshold
        summary["thresholds"] = [{"threshold": t} | s for t, s in study.threshold_scores.items()]
    return plain(summary)


def plain(value: Any) -> Any:
    """As JSON would give it back, with each Message in the current language."""
    if isinstance(value, Score):
        value = value._asdict()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, datetime):
        return cell_text(value)
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return say(value) if isinstance(value, str) else value

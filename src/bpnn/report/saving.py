"""A result as the files in its folder."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bpnn.files import PathLike, protect_inputs, renamed_note, write_file
from bpnn.messages import Message
from bpnn.report.canvas import draw, image
from bpnn.report.charts.chart import Chart
from bpnn.report.outline import outline_of
from bpnn.report.page import render
from bpnn.study.result import Study
from bpnn.tables import write_table

# Excel is slow to open more, and CSV is much quicker to write.
MAX_WORKBOOK_ROWS, MAX_WORKBOOK_CELLS = 100_000, 10_000_000


def save_result(
    result: Any, folder: PathLike, figures: Sequence[str] = ()
) -> tuple[list[Path], list[Message]]:
    """Returns the files written, and a note for each that had to take another name.

    `figures` holds image formats: each figure is then also saved on its own, with its numbers.
    """
    folder, sheets, outline = Path(folder), result.sheets(), outline_of(result)
    assert outline
    contents: dict[str, Any] = {}
    if isinstance(result, Study):
        contents["model.bpnn"] = result.model.save
    contents["summary.json"] = json.dumps(result.summary, ensure_ascii=False, indent=2)
    contents["report.html"] = render(outline)
    if any(len(s) > MAX_WORKBOOK_ROWS or s.size > MAX_WORKBOOK_CELLS for s in sheets.values()):
        contents |= {
            f"{name}.csv": lambda path, s=s: write_table(path, s) for name, s in sheets.items()
        }
    else:
        contents[f"{next(iter(sheets))}.xlsx"] = lambda path: write_table(path, sheets)
    if figures:
        contents |= _figure_files(outline.charts, figures)
    protect_inputs((folder / name for name in contents), result.sources)
    paths, notes = [], []
    for name, content in contents.items():
        paths.append(
            content(folder / name) if callable(content) else write_file(folder / name, content)
        )
        notes += renamed_note(folder / name, paths[-1])
    return paths, notes


def _figure_files(charts: dict[str, Chart], formats: Sequence[str]) -> dict[str, Any]:
    files: dict[str, Any] = {}
    for name, chart in charts.items():
        figure = draw(chart)
        files |= {f"figures/{name}.{format}": image(figure, format) for format in formats}
    numbers = {name: chart.table for name, chart in charts.items()}
    return files | {"figures/numbers.xlsx": lambda path: write_table(path, numbers)}

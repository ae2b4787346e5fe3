"""What each command does: one call, and printing its result."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from bpnn import api
from bpnn.cli.console import compile_notice, tell, with_progress
from bpnn.cli.options import given
from bpnn.errors import OutputError
from bpnn.export import SUFFIXES, export_model
from bpnn.files import check_folder, new_folder, protect_inputs, renamed_note, unused_path
from bpnn.messages import Message, say
from bpnn.settings import Reading, Running, Saving, Settings


def run_job(job: str, out: str | None = None, figures: tuple[str, ...] = (), **values: Any) -> None:
    source, values = values.pop("model" if job == "optimize" else "file"), given(values)
    Saving.of(given({"figures": figures}))  # what can be refused is refused before the work
    only_table = out is not None and Path(out).suffix.lower() in (".csv", ".xlsx")
    if only_table and job in ("train", "forecast"):
        raise OutputError(
            "{job} writes several files, so --out must name a folder, not {out}.", job=job, out=out
        )
    if out:
        check_folder(Path(out).parent if only_table else out)
    result = with_progress(partial(api.run, job, source, values))
    with compile_notice():
        click.echo(repr(result))
        if out and only_table:
            from bpnn.tables import write_table

            protect_inputs([out], result.sources)
            _wrote(out, write_table(out, result.sheets()))
        elif job != "trace":
            stem = Path(source).name.partition(".")[0].removesuffix("-bpnn")
            name = f"{stem}-bpnn" if job == "train" else f"{stem}-bpnn-{job}"
            _save(result, Path(out) if out else new_folder(name), figures)


def predict(model: str, file: str, out: str | None, lang: str | None, **values: Any) -> None:
    from bpnn.model.file import load, model_path
    from bpnn.report.text import as_text
    from bpnn.study.predict import predict_file, suffix_for

    path = Path(out) if out else unused_path(f"{Path(file).stem}-predictions{suffix_for(file)}")
    protect_inputs([path], [file, model_path(model)])
    with compile_notice():
        click.echo(as_text(predict_file(load(model), file, path, Reading.of(given(values)))))


def inspect(file: str, **values: Any) -> None:
    from bpnn.report.text import as_text
    from bpnn.study.data import open_table
    from bpnn.study.inspect import inspect_table

    settings = Settings.of(given(values))
    click.echo(as_text(inspect_table(open_table(file, settings), settings)))


def export(model: str, to: str, out: str | None, lang: str | None) -> None:
    from bpnn.model.file import load, model_path

    path = out or unused_path(f"bpnn_model{SUFFIXES[to]}")
    protect_inputs([path], [model_path(model)])
    with compile_notice():
        _wrote(path, export_model(load(model), to, path))


def app(
    port: int | None, no_browser: bool, shortcut: bool, runs: str | None, lang: str | None
) -> None:
    from bpnn.web.server import serve
    from bpnn.web.shortcut import make_shortcut

    folder, lang = Path(runs) if runs else None, Running.of({"lang": lang}).lang
    if shortcut:
        path = make_shortcut(folder, port, lang)
        click.echo(say(Message("Double-click {path} to start bpnn.", path=str(path))))
    else:
        serve(folder, port, open_browser=not no_browser)


def _save(result: api.Result, folder: Path, figures: tuple[str, ...]) -> None:
    paths, notes = result.write(folder, figures)
    for note in notes:
        tell(note)
    names = list(dict.fromkeys(path.relative_to(folder).parts[0] for path in paths))
    click.echo("\n" + say(Message("Saved in {folder}: {names}", folder=str(folder), names=names)))


def _wrote(asked: str | Path, written: Path) -> None:
    for note in renamed_note(asked, written):
        tell(note)
    click.echo(say(Message("Wrote {path}.", path=str(written))))

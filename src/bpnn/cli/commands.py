"""Each command: its arguments, its one call, and what it prints."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from bpnn import __version__, api
from bpnn.cli.console import compile_notice, tell, with_progress
from bpnn.cli.options import Command, given, options
from bpnn.export import SUFFIXES
from bpnn.files import check_folder, new_folder, protect_inputs, renamed_note, unused_path
from bpnn.messages import Message, say
from bpnn.settings import Columns, Reading, Running, Saving

_JOB_HELP = {
    "train": Message("Train a network on a table, score it, and write a report and predictions."),
    "compare": Message("Compare hidden sizes, trainers or starting weights on the same folds."),
    "forecast": Message("Forecast a series from its own past."),
    "optimize": Message("Find the input settings for which a model predicts the best result."),
    "compress": Message("Compress each row to a few numbers with an autoencoder."),
    "trace": Message("Show one step of back-propagation, to check by hand."),
}


def commands() -> click.Group:
    """Built on each run, so that the help is in the current language."""
    lang = options(Running, only=("lang",))
    group = click.Group(
        help=say(
            Message(
                "Back-propagation neural networks for tables. Start with: bpnn train FILE --target COL"
            )
        ),
        params=list(lang),
        callback=lambda lang: None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    click.version_option(__version__, message="bpnn %(version)s")(group)

    def add(
        name: str, help: Message, run: Callable[..., None], arguments: str, *params: click.Option
    ) -> None:
        every = [*(click.Argument([argument]) for argument in arguments.split()), *params]
        group.add_command(
            Command(name, callback=run, params=every, help=say(help), short_help=say(help))
        )

    for job, help in _JOB_HELP.items():
        out = _out("DIR", Message("The folder for the results; by default, a new one."))
        saving = [] if job == "trace" else [out, *options(Saving)]
        record = api.JOBS[job][0]
        add(
            job,
            help,
            partial(_run_job, job),
            "model" if job == "optimize" else "file",
            *saving,
            *options(record, record.UNUSED),
        )
    add(
        "predict", Message("Predict the rows of a file with a saved model."), _predict, "model file",
        _out("FILE", Message("A .csv or .xlsx file; by default, a new one.")), *options(Reading), *lang,
    )  # fmt: skip
    add(
        "inspect", Message("Show how a file is read, and what each column would be used for."), _inspect, "file",
        *options(Columns, ("task", "positive", "missing")), *options(Reading), *lang,
    )  # fmt: skip
    add(
        "export", Message("Write a saved model as a program, a workbook or a formula."), _export, "model",
        click.Option(["--to"], type=click.Choice(list(SUFFIXES)), required=True, help=say(Message("The format."))),
        _out("FILE", Message("The file to write; by default, a new one.")), *lang,
    )  # fmt: skip
    about_app = Message("Do the whole job in a browser, with no flags to learn.")
    add("app", about_app, _app, "", *_app_options(), *lang)
    return group


def _out(metavar: str, help: Message) -> click.Option:
    return click.Option(["--out"], metavar=metavar, help=say(help))


def _run_job(
    job: str, out: str | None = None, figures: tuple[str, ...] = (), **values: Any
) -> None:
    source, values = values.pop("model" if job == "optimize" else "file"), given(values)
    Saving.of(given({"figures": figures}))  # what can be refused is refused before the work
    api.JOBS[job][0].of(values)
    if out:
        check_folder(out)
    result = with_progress(partial(api.run, job, source, values))
    with compile_notice():
        click.echo(repr(result))
        if job == "trace":
            return
        stem = Path(source).name.partition(".")[0]
        folder = Path(out) if out else new_folder(f"{stem}-bpnn" + f"-{job}" * (job != "train"))
        paths, notes = result.write(folder, figures)
    for note in notes:
        tell(note)
    names = dict.fromkeys(path.relative_to(folder).parts[0] for path in paths)
    click.echo(
        "\n" + say(Message("Saved in {folder}: {names}", folder=str(folder), names=list(names)))
    )


def _predict(model: str, file: str, out: str | None, lang: str | None, **values: Any) -> None:
    from bpnn.model.file import load, model_path
    from bpnn.report.text import as_text
    from bpnn.study.predict import predict_file

    source = Path(file)
    suffix = ".xlsx" if source.suffix.lower().startswith((".xls", ".ods")) else ".csv"
    path = Path(out) if out else unused_path(f"{source.stem}-predictions{suffix}")
    protect_inputs([path], [source, model_path(model)])
    with compile_notice():
        click.echo(as_text(predict_file(load(model), source, path, Reading.of(given(values)))))


def _inspect(file: str, **values: Any) -> None:
    from bpnn.report.text import as_text
    from bpnn.settings import Settings
    from bpnn.study.data import open_table
    from bpnn.study.inspect import inspect_table

    settings = Settings.of(given(values))
    click.echo(as_text(inspect_table(open_table(file, settings), settings)))


def _export(model: str, to: str, out: str | None, lang: str | None) -> None:
    from bpnn.export import export_model
    from bpnn.model.file import load, model_path

    path = Path(out) if out else unused_path(f"bpnn_model{SUFFIXES[to]}")
    protect_inputs([path], [model_path(model)])
    with compile_notice():
        written = export_model(load(model), to, path)
    for note in renamed_note(path, written):
        tell(note)
    click.echo(say(Message("Wrote {path}.", path=str(written))))


def _app_options() -> list[click.Option]:
    port = Message("The port to use, if it is free.")
    no_browser = Message("Print the link, but do not open it.")
    shortcut = Message("Put a launcher on the desktop, and exit.")
    runs = Message("Where runs are kept; by default, bpnn-runs in your home folder.")
    return [
        click.Option(["--port"], type=click.IntRange(0, 65535), metavar="N", help=say(port)),
        click.Option(["--no-browser"], is_flag=True, help=say(no_browser)),
        click.Option(["--shortcut"], is_flag=True, help=say(shortcut)),
        click.Option(["--runs"], metavar="DIR", help=say(runs)),
    ]


def _app(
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

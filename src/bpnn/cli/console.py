"""Talking to the terminal: messages, the progress bar, and Ctrl-C."""

import contextvars
import io
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from bpnn.messages import Message, say


def prepare_streams() -> None:
    """A Windows pipe may be unable to encode Chinese, or R²; that must not end the run."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def tell(message: Message) -> None:
    """Say something on standard error, apart from the result."""
    from bpnn.report.printing import printable

    print(printable(message), file=sys.stderr, flush=True)


def with_progress(work: Callable[[Any], Any]) -> Any:
    """Run `work(progress)` on another thread, so that this one can draw and hear Ctrl-C."""
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    from bpnn.training import Progress

    progress, outcome = Progress(), Future[Any]()

    def run() -> None:
        try:
            with compile_notice():
                outcome.set_result(work(progress))
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
    console = Console(stderr=True)
    columns = (
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        say(Message("left")),
    )
    try:
        with Bar(
            *columns,
            console=console,
            transient=True,
            auto_refresh=False,
            disable=not console.is_terminal,
        ) as bar:
            task = bar.add_task(say(Message("Training")), total=1.0)
            worker.start()
            while worker.is_alive():
                worker.join(0.1)
                bar.update(task, completed=progress.done, refresh=True)
    except KeyboardInterrupt:
        tell(Message("Stopped. Nothing was written."))
        # No file is open yet, and waiting for a compiler or a long matrix product would be slow.
        os._exit(130)
    return outcome.result()


def compile_notice() -> Any:
    from bpnn.kernels import on_compile

    notice = Message("Compiling for this CPU. It takes a few seconds, and only the first time.")
    context = contextvars.copy_context()  # the compiler may start on a thread with no language
    return on_compile(lambda: context.run(tell, notice))

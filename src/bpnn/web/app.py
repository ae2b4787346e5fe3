"""The Flask application: its parts, its language, and what it shows when something fails."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, g, render_template, request, url_for
from werkzeug.exceptions import HTTPException

from bpnn.errors import BpnnError
from bpnn.messages import LANGUAGES, Message, language, say, speaking
from bpnn.web import home, results, training
from bpnn.web.guard import guard
from bpnn.web.work import Work, explain

MAX_UPLOAD = 200_000_000


def create_app(folder: Path, token: str, port: int, lang: str) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_UPLOAD, MAX_FORM_MEMORY_SIZE=10_000_000)
    app.jinja_options = {"finalize": _worded, "trim_blocks": True, "lstrip_blocks": True}
    work = Work(folder)
    too_large = Message(
        "The page takes files of up to {most:,} MB. For a larger one, use the bpnn command.",
        most=MAX_UPLOAD // 1_000_000,
    )
    app.jinja_env.globals.update(
        _=Message, language=language, in_language=_in_language, too_large=too_large
    )

    @app.before_request
    def prepare() -> None:
        asked = request.args.get("lang") or request.cookies.get(f"bpnn-{port}-lang")
        g.runs, g.work, g.stack = work.runs, work, ExitStack()
        g.stack.enter_context(speaking(asked if asked in LANGUAGES else lang))

    @app.after_request
    def remember_language(response: Response) -> Response:
        if "lang" in request.args and response.status_code < 400:
            response.set_cookie(f"bpnn-{port}-lang", language(), httponly=True, samesite="Strict")
        return response

    @app.teardown_request
    def finish(_: BaseException | None) -> None:
        g.pop("stack", ExitStack()).close()

    @app.errorhandler(Exception)
    def fail(error: Exception) -> tuple[str, int]:
        if isinstance(error, HTTPException):
            gone = Message("There is no such page. The run may have been deleted.")
            problem, status = too_large if error.code == 413 else gone, error.code or 500
        else:
            problem, status = explain(error), 400 if isinstance(error, BpnnError) else 500
        return render_template("problem.html", problem=problem), status

    guard(app, token, port)
    for part in (home, training, results):
        app.register_blueprint(part.pages)
    for name in app.jinja_env.list_templates():  # compiled now, not while training takes the CPU
        app.jinja_env.get_template(name)
    return app


def _worded(value: Any) -> Any:
    """Whatever a template prints is put into the page's language, and is then escaped."""
    return say(value) if isinstance(value, Message) else value


def _in_language(lang: str) -> str:
    """The address of this page in another language."""
    if request.method != "GET" or not request.endpoint:
        return url_for("home.start", lang=lang)
    return f"?{urlencode(request.args.to_dict() | {'lang': lang})}"

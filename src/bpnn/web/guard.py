"""Only the user who started the app may use it: not other users, and not other web sites."""

import secrets

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue

from bpnn.messages import Message, say

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A report carries its own styles and pictures, and may run nothing.
REPORT_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)


def guard(app: Flask, token: str, port: int) -> None:
    """Refuse every request that lacks the token, or that was made by or for another site."""
    cookie = f"bpnn-{port}"  # browsers share cookies between the ports of a host
    hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    def is_token(text: str) -> bool:
        return secrets.compare_digest(text.encode(errors="replace"), token.encode())

    @app.before_request
    def check() -> ResponseReturnValue | None:
        host = request.headers.get("Host")
        if host not in hosts or request.origin not in (None, f"http://{host}"):
            return _refusal()
        if is_token(request.args.get("token", "")):
            response = redirect("/", 303)  # takes the token out of the address bar
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
            return response
        # A page on another port counts as the same site, so the cookie alone would let it in.
        foreign = request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site")
        return _refusal() if foreign or not is_token(request.cookies.get(cookie, "")) else None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response


def _refusal() -> Response:
    message = Message(
        "This page opens only from the link that bpnn prints when it starts. Open that link, or "
        "start bpnn app again."
    )
    return Response(say(message), 403, mimetype="text/plain")

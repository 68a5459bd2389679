"""The web application, and the checks that every request passes first."""

import hmac
import re
import socket
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from socketserver import BaseServer
from typing import Any

from flask import Flask, Response, render_template, request
from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from lineal.ui import formats, graphs, pages, records
from lineal.ui.model import Model
from lineal.ui.server import LOOPBACK, Source

# Any port, for tunnels. Another name means that a web page has pointed its own at this machine.
_HOSTS = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.I)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; "
    "connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_REFUSAL = "Open the whole address that lineal gave, with its token, on this machine.\n"


class _Handler(WSGIRequestHandler):
    timeout = 30

    def log(self, type: str, message: str, *args: Any) -> None:
        """Every request has the token in it, and the program's output is its own."""


def http_server(source: Source, token: str, listening: socket.socket) -> BaseServer:
    app = _guarded(_application(source), token)
    server = ThreadedWSGIServer(LOOPBACK, 0, app, _Handler, fd=listening.fileno())
    server.timeout = 0  # its caller does the waiting
    return server


def _guarded(app: Flask, token: str) -> Callable[..., Iterable[bytes]]:
    """The token is the first part of the path. A cookie would go to every port of this host."""

    def guard(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        given, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        known = hmac.compare_digest(given.encode(errors="replace"), token.encode())
        if not (known and _HOSTS.fullmatch(environ.get("HTTP_HOST", ""))):
            return Response(_REFUSAL, 403, _HEADERS, "text/plain")(environ, start_response)
        return app(environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response)

    return guard


def _application(source: Source) -> Flask:
    app = Flask(__name__)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        duration=formats.duration, size=formats.size, counted=formats.counted, number="{:,}".format
    )
    app.jinja_env.globals.update(
        retries=graphs.retries,
        stage_state=graphs.stage_state,
        time_text=graphs.time_text,
        status_of=pages.status_of,
        outcomes=records.OUTCOMES,
    )

    def show(page: Callable[..., pages.Values], **arguments: int) -> str:
        with source.reading() as model:
            root = request.script_root
            return render_template(
                f"{page.__name__}.html",
                model=model,
                source=source,
                root=root,
                clock=partial(_clock, model),
                **page(model, root, **arguments),
            )

    def missing(model: Model, root: str) -> pages.Values:
        return {}

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    for rule, page in pages.ROUTES.items():
        app.add_url_rule(rule, rule, partial(show, page))
    app.register_error_handler(404, lambda _: (show(missing), 404))
    return app


def _clock(model: Model, time: int, form: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(model.start.epoch_ms / 1e3 + time / 1e6).strftime(form)

"""The web server of `sitegen serve`. It sends the newest build, with a script that follows it."""

import errno
import json
import sys
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from sitegen.errors import SitegenError
from sitegen.report.templating import THEME

# No file of a site has such a path.
_SCRIPT, _STATUS = "/~preview/live.js", "/~preview/status"
_HTML = "text/html; charset=utf-8"
_PLACEHOLDER = """<!doctype html>
<html data-placeholder lang="en"><head><title>Waiting for runs</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,"></head>
<body style="font-family: system-ui; max-width: 40rem; margin: 4rem auto; padding: 1rem">
<h1>Waiting for runs</h1><p>The site appears here as soon as it can be built.</p></body></html>"""


@dataclass(frozen=True, slots=True)
class Shown:
    """What the server sends at one moment."""

    # Folders by their builds' names, the newest last. An open page may still ask for an older one.
    builds: dict[str, Path] = field(default_factory=dict)
    error: str = ""  # why there is no newer build

    @property
    def newest(self) -> str:
        """The name of the newest build, or nothing before the first."""
        return next(reversed(self.builds), "")


class PreviewServer(ThreadingHTTPServer):
    """Listens on this machine only. Setting `shown` changes what it sends."""

    allow_reuse_address = sys.platform != "win32"  # there it would take a port that is in use
    request_queue_size = 64

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
            raise SitegenError(f"Port {port} {cause}. Choose another with --port.") from error
        self.shown = Shown()
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Keeps quiet about a browser that left in the middle of an answer."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        shown, address = self.server.shown, urlsplit(self.path)
        asked = parse_qs(address.query).get("build", [""])[0]
        build = asked if asked in shown.builds else shown.newest
        if address.path == _SCRIPT:
            self._send((THEME / "dist/live.js").read_bytes(), "text/javascript")
        elif address.path == _STATUS:
            status = {"build": shown.newest, "error": shown.error}
            self._send(json.dumps(status).encode(), "application/json")
        elif not build:
            self._send(_following(_PLACEHOLDER.encode(), build), _HTML)
        else:
            self._send_from(shown.builds[build], build)

    def do_HEAD(self) -> None:
        self.do_GET()

    def _send_from(self, site: Path, build: str) -> None:
        self.directory = str(site)
        path = self.translate_path(self.path)
        file = Path(path, "index.html") if path.endswith("/") else Path(path)
        del self.headers["If-Modified-Since"]  # two builds may fall in one second
        if not file.exists():
            page = _following((site / "404.html").read_bytes(), build)
            self._send(page, _HTML, HTTPStatus.NOT_FOUND)
        elif file.suffix == ".html" and file.is_file():
            self._send(_following(file.read_bytes(), build), _HTML)
        else:
            (super().do_GET if self.command == "GET" else super().do_HEAD)()

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Leaves the terminal to the builds."""


def _following(page: bytes, build: str) -> bytes:
    """Names the page's build for data/load.js, and adds the script in theme/scripts/live/."""
    if b"assets/sitegen/" not in page and build:
        return page  # a user's own HTML file
    page = page.replace(b"<html", f'<html data-build="{build}"'.encode(), 1)
    page = page.replace(b'href="curves~0.js"', f'href="curves~0.js?build={build}"'.encode(), 1)
    return page.replace(b"</head>", f'<script defer src="{_SCRIPT}"></script></head>'.encode(), 1)

"""A preview that rebuilds, and reloads the open pages, when a run's files change."""

import errno
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from sitegen.discovery.opening import discovering
from sitegen.errors import SitegenError
from sitegen.places import is_remote, name_and_place
from sitegen.settings import Settings
from sitegen.site.build import build_site
from sitegen.site.generate import Generated

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BETWEEN_LISTINGS = 30.0  # of a remote folder, whose host counts or limits requests

Report = Callable[[Generated | SitegenError, str], None]  # with the preview's address


def serve(settings: Settings, port: int, report: Report) -> None:
    """Returns on Ctrl-C."""
    with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
        site, signal = Path(scratch, "site"), Path(scratch, "changed")
        signal.mkdir()

        def rebuild() -> None:
            try:
                report(build_site(settings, site), server.url)
            except SitegenError as error:
                report(error, server.url)

        server = LiveReloadServer(rebuild, "127.0.0.1", port, str(site))
        _bind(server, port)
        state = _state(settings)
        report(build_site(settings, site), server.url)
        # MkDocs' watcher would look at every file twice a second, data sets included, and rebuild
        # for files that no reader wants. It watches only this signal.
        server.watch(str(signal))
        threading.Thread(target=_follow, args=(settings, state, signal), daemon=True).start()
        try:
            with suppress(KeyboardInterrupt):
                server.serve()
        finally:
            server.shutdown()


def _bind(server: LiveReloadServer, port: int) -> None:
    """Before the first build, so that a port in use is reported at once."""
    try:
        server.server_bind()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SitegenError(f"Port {port} is in use. Choose another with --port.") from error
        raise
    server.server_bind = lambda: None  # type: ignore[method-assign]


def _follow(settings: Settings, state: object, signal: Path) -> None:
    remote = any(is_remote(name_and_place(argument)[1]) for argument in settings.runs)
    pause = least = _SECONDS_BETWEEN_LISTINGS if remote else _SECONDS_BETWEEN_LOOKS
    while True:
        time.sleep(pause)
        start = time.monotonic()
        with suppress(OSError, SitegenError):  # a folder may be gone for a moment
            if (now := _state(settings)) != state:
                state = now
                (signal / "at").write_text(str(start))
        # A large tree is looked at less often, to leave the machine to the training.
        pause = max(least, 5 * (time.monotonic() - start))


def _state(settings: Settings) -> object:
    with discovering(replace(settings, cache=True)) as found:
        runs = [(source.id, source.fingerprint()) for source in found.sources]
    docs = sorted(Path(settings.docs).rglob("*")) if settings.docs else []
    return runs, [(path, path.stat().st_mtime_ns) for path in docs]

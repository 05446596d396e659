"""A preview that is built again whenever a run's files, a write-up or the settings change."""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from secrets import token_hex

from sitegen.discovery.opening import discovering
from sitegen.errors import SitegenError
from sitegen.pipeline import paths_of
from sitegen.places import is_remote, name_and_place
from sitegen.settings import Settings
from sitegen.site.build import build_site
from sitegen.site.generate import Generated
from sitegen.site.preview_server import PreviewServer, Shown

_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_BETWEEN_LISTINGS = 30.0  # of a remote folder, whose host counts or limits requests

Report = Callable[[Generated | SitegenError, PreviewServer], None]


def serve(read_settings: Callable[[], Settings], port: int, report: Report) -> None:
    """Serves the site until Ctrl-C, and reports each build or what prevented it."""
    paths_of(read_settings())  # refuses a RUNS that does not exist, where later looks only wait
    with (
        tempfile.TemporaryDirectory(prefix="sitegen-") as scratch,
        PreviewServer(port) as server,
        suppress(KeyboardInterrupt),
    ):
        preview = Preview(read_settings, Path(scratch), server, report)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            while True:
                time.sleep(preview.update())
        finally:
            server.shutdown()


class Preview:
    """Keeps a server's site in step with its inputs."""

    def __init__(
        self,
        read_settings: Callable[[], Settings],
        scratch: Path,
        server: PreviewServer,
        report: Report,
    ) -> None:
        self._read_settings, self._server, self._report = read_settings, server, report
        # One is being built, one is shown, and open pages may still read the one before.
        self._folders = cycle(scratch / name for name in "abc")
        self._folder = next(self._folders)
        self._built_from: object = None

    def update(self) -> float:
        """Builds the site if an input has changed. Returns the seconds until the next look."""
        pause, start = _SECONDS_BETWEEN_LOOKS, time.monotonic()
        try:
            settings = self._read_settings()
            if any(is_remote(name_and_place(argument)[1]) for argument in settings.runs):
                pause = _SECONDS_BETWEEN_LISTINGS
            state = _state(settings)
            # A large tree is looked at less often, to leave the machine to the training.
            pause = max(pause, 5 * (time.monotonic() - start))
            if state != self._built_from:
                self._built_from = state
                self._build(settings)
        except (SitegenError, OSError) as error:  # a file may be gone for a moment
            self._built_from = None
            self._fail(error)
        return pause

    def _build(self, settings: Settings) -> None:
        try:
            generated = build_site(settings, self._folder)
        except SitegenError as error:  # the same inputs would fail again
            self._fail(error)
            return
        previous = list(self._server.shown.builds.items())[-1:]
        self._server.shown = Shown(dict([*previous, (token_hex(4), self._folder)]))
        self._folder = next(self._folders)
        self._report(generated, self._server)

    def _fail(self, error: Exception) -> None:
        shown = self._server.shown
        if str(error) != shown.error:
            self._server.shown = replace(shown, error=str(error))
            self._report(SitegenError(str(error)), self._server)


def _state(settings: Settings) -> object:
    """Returns a value that changes with anything that the site is built from."""
    with discovering(replace(settings, cache=True)) as found:
        runs = [(source.id, source.fingerprint()) for source in found.sources]
    docs = sorted(Path(settings.docs).rglob("*")) if settings.docs else []
    return ascii(settings), runs, found.problems, [_file_state(path) for path in docs]


def _file_state(path: Path) -> object:
    """An editor's lock is a link to nothing, and its swap file may be gone already."""
    with suppress(OSError):
        status = os.stat(path)
        return path, status.st_size, status.st_mtime_ns
    return None

"""Makes the Bokeh figures' script beside the other work, since importing Bokeh takes so long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitegen.report.figures import figure_kinds
from sitegen.store.cache import Cache
from sitegen.workers import process_context


@contextmanager
def writing_figures(path: Path, cache: Cache, parallel: bool) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    helper = process_context().Process(target=_write_quietly, args=(path, cache), daemon=True)
    if parallel:
        helper.start()
    try:
        yield
    finally:
        if parallel:
            helper.join()
    if helper.exitcode != 0:
        _write(path, cache)


def _write_quietly(path: Path, cache: Cache) -> None:
    """If this fails, the parent tries again and reports the cause."""
    try:
        _write(path, cache)
    except BaseException:
        sys.exit(1)


def _write(path: Path, cache: Cache) -> None:
    kinds = cache.get("figures", b"", str, figure_kinds)
    path.write_bytes(f"document.currentScript.payload={kinds};\n".encode())

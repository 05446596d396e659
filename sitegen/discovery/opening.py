"""Discovery for any kind of RUNS: folders, archives and remote addresses."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from sitegen.discovery.discover import Discovery, discover
from sitegen.errors import SitegenError
from sitegen.places import is_mirrored, is_remote, name_and_place, without_credentials
from sitegen.settings import Settings
from sitegen.store.cache import cache_folder


@contextmanager
def discovering(settings: Settings, skip: Sequence[Path] = ()) -> Iterator[Discovery]:
    """Finds the runs. Those that are packed or remote can be read only within the block."""
    arguments = [(name, _one_spelling(place)) for name, place in map(name_and_place, settings.runs)]
    places = sorted({place for _, place in arguments if is_mirrored(place)})
    if not places:
        yield discover(settings, skip)
        return
    from sitegen.discovery.remote import mirrored

    with ExitStack() as closing:
        scratch = closing.enter_context(tempfile.TemporaryDirectory(prefix="sitegen-"))
        home = cache_folder() if settings.cache else scratch
        local = {one: closing.enter_context(mirrored(one, Path(home, "mirrors"))) for one in places}

        def as_given(text: str) -> str:
            for place, path in local.items():
                text = text.replace(path, without_credentials(place))
            return text

        runs = tuple(f"{name}={local.get(place, place)}" for name, place in arguments)
        try:
            found = discover(replace(settings, runs=runs), skip)
            found.skipped = [one._replace(path=as_given(one.path)) for one in found.skipped]
            found.problems = [replace(one, file=as_given(one.file)) for one in found.problems]
            yield found
        except SitegenError as error:
            raise SitegenError(as_given(str(error))) from error


def _one_spelling(place: str) -> str:
    """A place that is named twice must get one mirror, or it would wait for its own lock."""
    return place.rstrip("/") if is_remote(place) else os.path.normpath(place)

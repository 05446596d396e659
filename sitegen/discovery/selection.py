"""Decides, without reading a source, whether `--include` and `--exclude` may select its runs."""

import re
from collections.abc import Iterable
from contextlib import suppress

import jiter

from sitegen.decode.documents import mapping
from sitegen.discovery.finds import Find
from sitegen.discovery.ids import is_selected, make_id, matches_any, split_path
from sitegen.discovery.source import RECORD, Source
from sitegen.settings import Settings

_WILDCARD = re.compile(r"[*?\[]")
_FACTS_BYTES = 2**20


def may_be_selected(source: Source, run: Find, settings: Settings) -> bool:
    """False only if no name that reading could give one of its runs is selected."""
    if not settings.include and not settings.exclude:
        return True
    own = [*source.names, *(make_id(path, settings) for path in source.former_paths)]
    several = run.is_loose or any(c.several for one in run.everyone() for _, c in one.claims)
    if not (several or source.declared_ids or RECORD in source.files):
        return is_selected(settings, *own)
    if source.path and matches_any(settings.exclude, *source.names):
        return False
    if not settings.include or (several and not source.path):
        return True
    stored = _stored_names(run) if RECORD in source.files else []
    if stored is None:
        return True
    given = [split_path(name) for name in stored + source.declared_ids]
    ids = [make_id(start + parts, settings) for parts in given for start in ([], source.prefix)]
    names = [*own, *ids]
    return matches_any(settings.include, *names) or (
        several and _may_match_below(settings.include, names)
    )


def _may_match_below(globs: Iterable[str], names: list[str]) -> bool:
    starts = [_WILDCARD.split(glob.removeprefix("./"))[0] for glob in globs]
    wild = [bool(_WILDCARD.search(glob)) for glob in globs]
    return any(
        start.startswith(f"{name}/") or (is_wild and f"{name}/".startswith(start))
        for start, is_wild in zip(starts, wild, strict=True)
        for name in names
    )


def _stored_names(record: Find) -> list[str] | None:
    """The id, path and aliases in a record, or None if a bounded look does not show them."""
    with suppress(ValueError, LookupError, TypeError):
        facts = jiter.from_json(record.folder.peek("run.json", _FACTS_BYTES))
        labels = mapping(facts["labels"])
        return [str(name) for name in (facts["id"], labels["path"], *labels["aliases"]) if name]
    return None

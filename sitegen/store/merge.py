"""How a stored run takes in a newer reading of itself, without losing what it held."""

import posixpath
import re
from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.model import Checkpoint, Run
from sitegen.privacy.paths import TAG
from sitegen.privacy.words import MASK
from sitegen.same_value import same_value
from sitegen.store.kept_points import with_kept_points
from sitegen.store.overlap import Overlap

_HIDDEN_END = re.compile(rf"{TAG.pattern}\W*$")


class Conflict(Exception):
    """The two are not one training. The message says where they part."""


def require_same_training(overlap: Overlap) -> None:
    """Raise Conflict unless the new run may take the place of the record under its id."""
    stored, new = overlap.stored, overlap.new
    setting = changed_setting(stored, new)
    if stored.series and new.series:
        metric = overlap.first_difference()
        if metric and (setting or not overlap.starts_later()):
            raise Conflict(f"points of {metric} are different")
        # New points or files explain new facts, and so does a choice among several attempts.
        restarted = any(series.attempt.any() for series in new.series.values())
        if overlap.went_further() or file_names(new) - file_names(stored) or restarted:
            return
    if setting:
        raise Conflict(f"the setting {setting} is different")
    if overlap.went_further():
        return
    for name, value in stored.summary.items():
        if not same_value(new.summary.get(name, value), value):
            raise Conflict(f"the result {name} is different")
    pointless = not (stored.series or new.series) and stored.optimizer and new.optimizer
    if pointless and repr(stored.optimizer) != repr(new.optimizer):
        raise Conflict("the optimizer's settings are different")


def changed_setting(stored: Run, new: Run) -> str | None:
    """Name a setting that both runs have, with values that differ in more than their spelling."""
    shared = (key for key in stored.config if key in new.config)
    return next((key for key in shared if _differ(stored.config[key], new.config[key])), None)


def _differ(before: Any, now: Any) -> bool:
    """Another version of sitegen may read `1` for `"1"`, and show another part of a path."""
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        return any(map(_differ, before, now))
    old, new = str(before).lower(), str(now).lower()
    if old == new or MASK in old + new or any(map(_HIDDEN_END.search, (old, new))):
        return False
    if "[dir-" in old + new and 1 < len(old.split()) == len(new.split()):
        return _differ(old.split(), new.split())  # a command, with paths among its words
    try:
        return not same_value(float(old), float(new))
    except ValueError:
        old_parts, new_parts = (re.findall(r"[^/\\]+", text) or [""] for text in (old, new))
        return old_parts[-1] not in new_parts and new_parts[-1] not in old_parts


def file_names(run: Run) -> set[str]:
    """Give the names of the run's files, which stay when its folder moves."""
    return {posixpath.basename(source.path) for source in run.sources}


def files_gone(stored: Run, new: Run) -> bool:
    """Tell whether a file that the stored run was read from is not among the new run's."""
    paths = {source.path for source in new.sources}
    missing = [source.path for source in stored.sources if source.path not in paths]
    added = paths.difference(source.path for source in stored.sources)
    # The run's folder may now lie higher or lower, which changes how every path starts.
    tails = {path.split("/", n)[-1] for path in added for n in range(path.count("/") + 1)}
    moved = len(missing) == len(stored.sources)
    return any(
        not (moved and (path in tails or any(path.endswith(f"/{other}") for other in added)))
        for path in missing
    )


def is_behind(overlap: Overlap) -> bool:
    """Tell whether the new run is an older or poorer copy: it adds no point, and stops earlier."""
    if any(news.any() for news in overlap.news.values()):
        return False
    gone = files_gone(overlap.stored, overlap.new) or not overlap.new.series
    for name, old in overlap.stored.series.items():
        match, counted = overlap.matches[name], np.flatnonzero(~old.superseded)
        if len(counted) and not match.found[counted[-1]] and match.name:
            return True
    return (
        gone
        and not any(match.name for match in overlap.matches.values())
        and bool(overlap.stored.series)
    )


def merge(overlap: Overlap) -> Run:
    """Give the record that replaces the stored one, which is the same training as the new run."""
    stored, new = overlap.stored, overlap.new
    if is_behind(overlap):
        annotated = with_annotations(stored, new)
        return replace(stored, id=new.id, notes=annotated.notes, labels=annotated.labels)
    unreadable = any(p.level == "error" and p not in stored.problems for p in new.problems)
    gone, went_further = files_gone(stored, new), overlap.went_further()
    stored, new = with_kept_points(overlap, gone or unreadable)
    new = replace(
        with_annotations(stored, new), checkpoints=_merge_checkpoints(stored, new, went_further)
    )
    if not went_further:
        new = replace(new, summary=_extended(new.summary, _lost_results(overlap)))
    if gone or unreadable or not new.config or not went_further:
        new = _with_settings(stored, new)
    return _with_facts_of_deleted_files(stored, new, went_further) if gone else new


def continues(new: Run, old: Run) -> bool:
    """Tell whether `new` holds every point of `old` that counts."""
    matches = Overlap(old, new).matches
    held = ((matches[name].found | series.superseded).all() for name, series in old.series.items())
    return bool(new.series) and all(held)


def with_annotations(stored: Run, new: Run) -> Run:
    """Give `new` the stored notes and labels, where it lacks the file that they came from."""
    if "notes" in new.lacks and stored.notes not in new.notes:
        new = replace(new, notes="\n\n".join(filter(None, [new.notes, stored.notes])))
    if "labels" in new.lacks:
        kept = {
            name: value
            for name in type(new.labels).__slots__
            if (value := getattr(stored.labels, name)) not in (None, [], {})
        }
        tags = list(dict.fromkeys(stored.labels.tags + new.labels.tags))
        own: dict[str, Any] = {"path": new.labels.path, "aliases": new.labels.aliases, "tags": tags}
        new = replace(new, labels=replace(new.labels, **kept | own))
    return new


def _with_settings(stored: Run, new: Run) -> Run:
    return replace(
        new,
        config=_extended(new.config, stored.config),
        provenance=_extended(new.provenance, stored.provenance),
        optimizer=new.optimizer or stored.optimizer,
    )


def _lost_results(overlap: Overlap) -> dict[str, float]:
    results = overlap.stored.summary.items()
    return {name: value for name, value in results if not overlap.holds_values(np.array([value]))}


def _extended(new: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    return new | {key: value for key, value in stored.items() if key not in new}


def _merge_checkpoints(stored: Run, new: Run, went_further: bool) -> list[Checkpoint]:
    def identity(saved: Checkpoint) -> tuple[str, int | None, int]:
        return saved.name, saved.step, saved.attempt

    known = {identity(saved): saved for saved in stored.checkpoints}
    listed = [_merge_checkpoint(known.pop(identity(new), new), new) for new in new.checkpoints]
    # A file such as last.ckpt that is listed at another step was overwritten, not deleted.
    overwritten = {(saved.name, saved.attempt) for saved in listed}
    new_best = any(saved.best for saved in listed)
    deleted = [
        replace(saved, best=saved.best and not new_best, final=saved.final and not went_further)
        for saved in known.values()
        if (saved.name, saved.attempt) not in overwritten
    ]
    if not deleted:
        return listed
    place = {identity(saved): index for index, saved in enumerate(stored.checkpoints)}
    return sorted(deleted + listed, key=lambda saved: place.get(identity(saved), len(place)))


def _merge_checkpoint(stored: Checkpoint, new: Checkpoint) -> Checkpoint:
    weights_deleted = stored.size is not None and (new.size is None or new.size < stored.size)
    return replace(
        stored if weights_deleted else new,
        best=new.best,
        final=new.final,
        time=new.time or stored.time,
        values=_extended(new.values, stored.values),
    )


def _with_facts_of_deleted_files(stored: Run, new: Run, went_further: bool) -> Run:
    ended = not went_further and stored.end.status in ("finished", "failed")
    return replace(
        new,
        formats=new.formats + [name for name in stored.formats if name not in new.formats],
        started=new.started or stored.started,
        duration=new.duration if went_further else stored.duration or new.duration,
        plan=new.plan or stored.plan,
        end=stored.end if ended else new.end,
        sources=stored.sources + [source for source in new.sources if source not in stored.sources],
    )

"""Which new runs take over a record that none of them has the id of, or a part of one.

Runs are renamed, joined and split, by their owners and by better reading. Points tell which.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from os.path import exists, normpath
from pathlib import Path, PurePosixPath
from typing import Protocol

import numpy as np

from sitegen.errors import SitegenError
from sitegen.model import Run
from sitegen.store.alignment import axis, comparable
from sitegen.store.merge import changed_setting, continues, file_names
from sitegen.store.overlap import Overlap, outcomes
from sitegen.store.points import Array
from sitegen.store.transaction import StoredRun

_SAMPLED = 24  # values of a series, beside its first ones
_SERIES_SAMPLED = 64
_COMMON = 16  # a value that more runs have, such as 0.5, points to none of them
_COMPARED = 8  # candidates for one record, beside those in its own folder
_PROOF = 3  # different values in which runs in unrelated folders must agree


class _Place(Protocol):
    @property
    def folder(self) -> str: ...


class Loadable(Protocol):
    """A run whose points are loaded only when they are needed."""

    @property
    def id(self) -> str: ...

    @property
    def digest(self) -> str: ...

    @property
    def source(self) -> _Place: ...

    def load(self) -> Run: ...


def find_heirs(
    stored: Mapping[str, StoredRun], runs: Mapping[str, Loadable], read: Callable[[StoredRun], Run]
) -> dict[str, list[str]]:
    """Map a record's id to the runs that now hold its points, the one with most of them first.

    A record that simply goes on under its own id is left out, as is one that no run continues.
    """
    newcomers = any(run_id not in stored for run_id in runs)
    unsettled = [
        old
        for old in stored.values()
        if old.id not in runs or (newcomers and runs[old.id].digest != old.digest)
    ]
    if not (unsettled and runs):
        return {}
    search = _Search(stored, runs)
    heirs = {}
    for old in unsettled:
        try:
            record = read(old)
        except SitegenError:
            continue  # damaged, which adding to it or building reports
        if (chosen := search.heirs_of(record, old.digest)) and chosen != [old.id]:
            heirs[old.id] = chosen
    claims = Counter(old_id for old_ids in search.remnants.values() for old_id in old_ids)
    for run_id, (old_id, *others) in search.remnants.items():
        is_alone = not others and claims[old_id] == 1
        if is_alone and not any(run_id in chosen for chosen in heirs.values()):
            heirs.setdefault(old_id, [run_id])
    return heirs


class _Search:
    def __init__(self, stored: Mapping[str, StoredRun], runs: Mapping[str, Loadable]) -> None:
        self.stored, self.runs = stored, runs
        self.candidates = _Candidates(runs)
        # For each run, the records that it has a part of, now that files are gone or rewritten.
        self.remnants: dict[str, list[str]] = defaultdict(list)

    def heirs_of(self, record: Run, digest: str | None) -> list[str]:
        rivals = self.candidates.for_record(record)
        if record.id in self.runs:  # then only a part of it can have gone elsewhere
            rivals = [run_id for run_id in rivals if run_id not in self.stored]
            chosen = _cover(self._shares(record, [record.id, *rivals])) if rivals else []
            return sorted(chosen, key=record.id.__ne__) if record.id in chosen else []
        above = [run_id for run_id in _folders(record.id) if run_id in self.runs]
        if not (record.series or record.summary):
            return [run_id for run_id in above[:1] if _lies_among(record, self.runs[run_id].load())]
        shares = self._shares(record, rivals)
        for run_id in shares.keys() & above[:1]:
            if _reads_its_files(self.runs[run_id].load(), record):
                return [run_id]
        # Where copies hold its points too, the run that is closest to the record comes first.
        closest = [*(run_id for run_id in shares if self.runs[run_id].digest == digest), *above]
        alone = (_cover({run_id: shares[run_id]}) for run_id in closest if run_id in shares)
        return next(filter(None, alone), None) or _cover(shares)

    def _shares(self, record: Run, run_ids: list[str]) -> dict[str, list[Array]]:
        shares = {}
        for run_id in run_ids:
            new = self.runs[run_id].load()
            own = self.stored.get(run_id) if run_id != record.id else None
            if (share := _share(record, new)) is None or _coexisted(record, new, own):
                continue
            is_gone = record.id not in self.runs
            folder = Path(self.runs[run_id].source.folder)
            if is_gone and not _related(record, new) and _still_lies_near(record, new, folder):
                continue
            shares[run_id] = share
            if is_gone and not own and (_is_remnant(record, new) or _resumes(record, new)):
                self.remnants[run_id].append(record.id)
        return shares


class _Candidates:
    """An index from values to runs, so that a record is compared with few of them."""

    def __init__(self, runs: Mapping[str, Loadable]) -> None:
        self._ids = set(runs)
        self._by_value: dict[Hashable, list[str]] = defaultdict(list)
        self._below: dict[str, list[str]] = defaultdict(list)
        for run_id, run in runs.items():
            for value in _sample(run.load()):
                self._by_value[value].append(run_id)
            for folder in _folders(run_id):
                self._below[folder].append(run_id)

    def for_record(self, record: Run) -> list[str]:
        holders = (self._by_value.get(value, []) for value in _sample(record))
        votes = Counter(run_id for ids in holders if len(ids) <= _COMMON for run_id in ids)
        likely = sorted(votes, key=lambda run_id: (-votes[run_id], run_id))
        enough = max(votes.values(), default=0) / 4
        above = [folder for folder in _folders(record.id) if folder in self._ids]
        nearby = [*above, *self._below.get(record.id, [])]
        return list(dict.fromkeys(nearby + [i for i in likely[:_COMPARED] if votes[i] >= enough]))


def _folders(run_id: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(run_id).parents[:-1]]


def _related(record: Run, new: Run) -> bool:
    return record.id in [new.id, *_folders(new.id)] or new.id in _folders(record.id)


def _sample(run: Run) -> set[Hashable]:
    """Values that are likely to be picked again from the same points, however they are laid out."""
    sample: set[Hashable] = set(comparable(np.array(list(run.summary.values()), float)).tolist())
    for series in list(outcomes(run).values())[:_SERIES_SAMPLED]:
        values = comparable(series.value)
        scrambled = values.view(np.uint32) * np.uint32(2654435761)
        lowest = np.argpartition(scrambled, min(_SAMPLED, len(values) - 1))[:_SAMPLED]
        sample.update(values[lowest].tolist(), values[:_PROOF].tolist())
        sample.add(tuple(f"{value:.2g}" for value in values[:_PROOF]))  # as a console rounds them
    return sample


def _share(record: Run, new: Run) -> list[Array] | None:
    """Which points of each outcome, and which results, `new` has. None if it is another run."""
    related = _related(record, new)
    forked = (new.labels.parent or "") + "/"
    if not related and (changed_setting(record, new) or forked.startswith(f"{record.id}/")):
        return None
    overlap, series = Overlap(record, new), outcomes(record)
    values = [one.value[~one.superseded] for one in series.values()]
    found = [overlap.matches[name].found[~one.superseded] for name, one in series.items()]
    if not series:
        values = [np.array([value]) for value in record.summary.values()]
        found = [np.array([overlap.holds_values(value)]) for value in values]
    agreed = {v for one, mask in zip(values, found, strict=True) for v in one[mask][:100].tolist()}
    return found if len(agreed) >= (1 if related else _PROOF) else None


def _lies_among(record: Run, above: Run) -> bool:
    """Whether a record without points was made of side files of the run in a folder above it."""
    place = PurePosixPath(record.id).relative_to(above.id)
    folder = place.parent if place.parent.name else place
    return any(PurePosixPath(source.path).is_relative_to(folder) for source in above.sources)


def _reads_its_files(above: Run, record: Run) -> bool:
    """Whether a run in a folder above the record's is now read from all its files too."""
    top = PurePosixPath(record.id).relative_to(above.id).parts[0]
    inside = [f"/{one.path}" for one in above.sources if one.path.partition("/")[0] == top]
    read = (any(path.endswith(f"/{one.path}") for path in inside) for one in record.sources)
    return bool(record.sources) and all(read)


def _is_remnant(record: Run, new: Run) -> bool:
    """Whether `new` is what is left of the record's run, now that some of its files are deleted."""
    fewer_files = {one.path for one in new.sources} < {one.path for one in record.sources}
    return fewer_files and continues(record, new)


def _resumes(record: Run, new: Run) -> bool:
    """Whether `new` has the record's schedule, and its checkpoints up to where their points part.

    A fork starts in a folder of its own, without the earlier checkpoints, or changes the schedule.
    """
    overlap = Overlap(record, new)
    lost = {name: axis(one)[overlap.lost(name)] for name, one in record.series.items()}
    parting = min((steps.min() for steps in lost.values() if len(steps)), default=0)
    reached = max((axis(one).max() for one in new.series.values()), default=0)
    if any((lost[name] <= reached).any() for name in lost.keys() - outcomes(record).keys()):
        return False
    before, now = (
        {(one.name, one.size) for one in run.checkpoints if one.size and (one.step or 0) < parting}
        for run in (record, new)
    )
    return bool(before) and before <= now


def _still_lies_near(record: Run, new: Run, folder: Path) -> bool:
    """Whether the record's files are still under its id, apart from those of `new` in `folder`.

    It was then copied or forked, and not renamed.
    """
    places = [above / record.id for above in folder.parents]
    places.append(folder.parent / PurePosixPath(record.id).name)  # the id may have a prefix
    ends = record.sources[:1] + record.sources[-1:]
    files = {normpath(place / one.path) for place in places for one in ends}
    left = set(filter(exists, files))
    return bool(left) and left.isdisjoint(normpath(folder / one.path) for one in new.sources)


def _coexisted(record: Run, new: Run, own: StoredRun | None) -> bool:
    """A run forked from another holds its parent's points, and did so when both were stored."""
    if own is None or own.digest is None or new.id in _folders(record.id):
        return False
    try:
        before = own.load()
    except SitegenError:
        return True
    if file_names(record) & file_names(new) - file_names(before):
        return False
    share = _share(record, before)
    return share is not None and bool(_cover({own.id: share}))


def _cover(shares: dict[str, list[Array]]) -> list[str]:
    """The fewest runs that hold a record's points together, or none where that is in doubt.

    Better reading may drop a series that is no metric, so only most series must be held.
    """
    if not shares:
        return []
    held = [np.logical_or.reduce(masks) for masks in zip(*shares.values(), strict=True)]
    whole = [index for index, mask in enumerate(held) if mask.all()]
    if 2 * len(whole) < len(held) or any(mask.any() and not mask.all() for mask in held):
        return []
    points = {run_id: np.concatenate([own[i] for i in whole]) for run_id, own in shares.items()}
    if sum(mask.all() for mask in points.values()) > 1:
        return []  # forks of one run, none of which is that run
    chosen, left = [], np.ones(len(next(iter(points.values()))), bool)
    for run_id in sorted(points, key=lambda run_id: (-points[run_id].sum(), run_id)):
        if (points[run_id] & left).any():
            chosen.append(run_id)
            left &= ~points[run_id]
    return chosen

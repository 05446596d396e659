"""From RUNS to cached records with settled ids: the start that every interface shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from sitegen.analysis.analyse import analyse
from sitegen.analysis.results import Card
from sitegen.cached_runs import CachedRun, Reader, open_cache, record_cache
from sitegen.discovery.discover import Discovery
from sitegen.discovery.exclusions import check_exclusions
from sitegen.discovery.ids import is_selected
from sitegen.discovery.opening import discovering
from sitegen.discovery.source import RECORD, Source
from sitegen.errors import SitegenError
from sitegen.lineage import with_lineage
from sitegen.model import Problem, Run
from sitegen.places import is_mirrored, is_remote, name_and_place, without_credentials
from sitegen.privacy.site_wide import SiteMask
from sitegen.settings import Settings
from sitegen.store.cache import Cache
from sitegen.store.merge import continues
from sitegen.workers import Failure, map_in_threads, map_items, worker_count

Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, and how many of how many are

# Below both of these, starting worker processes takes longer than the work.
_MANY_RUNS = 12
_MANY_BYTES = 16 * 2**20
_DOWNLOADS_AT_ONCE = 16
_BYTES_AT_ONCE = 256 * 2**20  # of logs, which bounds the memory of reading them side by side


@dataclass(slots=True)
class Collection:
    """The selected runs, sorted by id. None is in memory until it is loaded."""

    settings: Settings
    runs: list[CachedRun]
    problems: list[tuple[str, Problem]]  # each with its run's id, or "" if it is no run's
    mask: SiteMask  # for whatever else goes on the site
    progress: Progress | None = None
    advice: list[str] = field(default_factory=list)  # on folders to add to RUNS
    _by_id: dict[str, CachedRun] = field(init=False)

    def __post_init__(self) -> None:
        self._by_id = {run.id: run for run in self.runs}

    @property
    def title(self) -> str | None:
        """The title of the folder that all ids start from, if every run has the same."""
        titles = {
            "".join(run.outline.labels.folder_titles[run.id.count("/") :][:1]) for run in self.runs
        }
        return titles.pop() or None if len(titles) == 1 else None

    def load(self, run_id: str) -> Run:
        """One run with all its points, ready for `analyse`."""
        return self._by_id[run_id].load_labelled()

    def digest(self, run_id: str) -> str:
        """The digest of one run's points."""
        return self._by_id[run_id].digest

    def cards(self) -> list[Card]:
        """What `analyse` concludes of each run."""
        cache = open_cache(self.settings, "cards")
        return list(self.map(partial(_card, self.settings, cache), "Analysing runs"))

    def map(self, job: Callable[[CachedRun], Result], doing: str) -> Iterator[Result]:
        """The job's result for each run, from workers. A run that trips it becomes a problem."""
        in_memory = any(run.held for run in self.runs)
        workers = 1 if in_memory else _workers([run.source for run in self.runs], self.settings)
        results = _reporting(map_items(job, self.runs, workers), self.runs, doing, self.progress)
        done = 0
        for run, result in zip(self.runs, results, strict=True):
            if isinstance(result, Failure):
                self.problems.append((run.id, _left_out(result)))
            else:
                done += 1
                yield result
        _refuse_losses(self.problems, self.settings, any_left=done > 0)

    def warnings(self, cards: Iterable[Card] = ()) -> list[str]:
        """A line for each problem that cost data, and for each headline that a run lacks."""
        return [*_errors(self.problems), *self.advice] + [
            f"{card.id}: {finding.text}"
            for card in cards
            for finding in card.findings
            if finding.kind == "unknown_headline"
        ]


def collect(
    settings: Settings,
    *,
    skip: Sequence[Path] = (),
    progress: Progress | None = None,
    found: Discovery | None = None,
    in_memory: bool = False,
    names: frozenset[str] = frozenset(),
) -> Collection:
    """Finds and reads the runs, except those that the cache holds, and settles their ids.

    `skip` holds folders that are being written. `in_memory` bypasses the cache and uses threads,
    since a caller's script may not be safe to import again in a worker process. `names` are
    masked in every run, as are those that any run gives away.
    """
    reader = Reader(settings, Cache(None) if in_memory else record_cache(settings))
    runs: list[CachedRun] = []
    with nullcontext(found) if found else discovering(settings, skip) as found:
        problems = [("", problem) for problem in found.problems]
        results = _read(reader, found.sources, in_memory)
        reported = _reporting(results, found.sources, "Reading runs", progress)
        for source, result in zip(found.sources, reported, strict=True):
            if isinstance(result, Failure):
                problems.append((source.id, _left_out(result)))
            else:
                runs += result
    ids = {name: source.id for source in found.sources + found.excluded for name in source.names}
    ids |= {name: name for source in found.excluded for name in source.declared_ids}
    check_exclusions(settings.exclude, ids | {n: run.id for run in runs for n in run.outline.names})
    names = names.union(*(run.outline.taught for run in runs))
    runs = _one_for_each_id(run for run in runs if is_selected(settings, *run.outline.names))
    mask = SiteMask(settings, names, [run.id for run in runs])
    runs = _one_for_each_id(run.masked_by(mask) for run in runs)
    problems += [(run.id, problem) for run in runs for problem in run.fresh_problems]
    _refuse_losses(problems, settings, any_left=bool(runs))
    return Collection(settings, with_lineage(runs), problems, mask, progress, found.advice)


def paths_of(settings: Settings) -> list[Path]:
    """The folders and files on this machine that RUNS names."""
    places = (name_and_place(argument)[1] for argument in settings.runs)
    return [Path(place) for place in places if not is_remote(place)]


def describe(run_id: str, problem: Problem) -> str:
    """A problem as one line that names its run and its file."""
    return ": ".join(filter(None, [run_id, problem.file, problem.message]))


def _card(settings: Settings, cache: Cache, run: CachedRun) -> Card:
    inputs = run.key + settings.of_analysis()
    return cache.get(
        run.entry_name, inputs, Card, lambda: analyse(run.load_labelled(), settings).card
    )


def _read(
    reader: Reader, sources: Sequence[Source], in_threads: bool
) -> Iterator[list[CachedRun] | Failure]:
    workers = _workers(sources, reader.settings)
    if any(is_mirrored(name_and_place(argument)[1]) for argument in reader.settings.runs):
        # Reading then waits for downloads, which only this process can make.
        largest = max((source.size for source in sources), default=0)
        workers, in_threads = min(_DOWNLOADS_AT_ONCE, 1 + _BYTES_AT_ONCE // (1 + largest)), True
    return (map_in_threads if in_threads else map_items)(reader, sources, workers)


def _reporting(
    results: Iterable[Result], items: Sequence[object], doing: str, progress: Progress | None
) -> Iterator[Result]:
    for done, result in enumerate(results, 1):
        if progress:
            progress(doing, done, len(items))
        yield result


def _workers(sources: Sequence[Source], settings: Settings) -> int:
    small = len(sources) < _MANY_RUNS and sum(source.size for source in sources) < _MANY_BYTES
    return 1 if small and not settings.jobs else worker_count(settings.jobs)


def _one_for_each_id(runs: Iterable[CachedRun]) -> list[CachedRun]:
    """The runs, sorted by id. One that is given as itself and as its record counts once."""
    kept: dict[str, CachedRun] = {}
    for run in runs:
        other = kept.setdefault(run.id, run)
        if other is not run and other.digest != run.digest:
            kept[run.id] = _fuller(run, other)
    return [kept[run_id] for run_id in sorted(kept)]


def _fuller(first: CachedRun, second: CachedRun) -> CachedRun:
    """Of a run and its record from another time, the one that holds all the other's points."""
    if RECORD in first.source.files | second.source.files:
        one, other = first.load(), second.load()
        if continues(one, other):
            return first
        if continues(other, one):
            return second
    raise SitegenError(
        f"Two different runs have the id {first.id}: {second.source.key} and {first.source.key}. "
        "Give one of the RUNS a prefix with NAME=PATH, or give each its own `id` in sitegen.yml."
    )


def _left_out(failure: Failure) -> Problem:
    return Problem("", f"It is left out: {failure.reason}")


def _errors(problems: Iterable[tuple[str, Problem]]) -> list[str]:
    return [describe(*pair) for pair in problems if pair[1].level == "error"]


def _refuse_losses(problems: list[tuple[str, Problem]], settings: Settings, any_left: bool) -> None:
    """Stops if there is no run to go on with, or if a strict command has lost data."""
    if (settings.strict or not any_left) and (errors := _errors(problems)):
        why = "strict mode allows no data loss" if any_left else "no run could be read"
        raise SitegenError("\n".join([f"Stopped, since {why}:", *errors]))
    if any_left:
        return
    places = " ".join(map(without_credentials, settings.runs))
    if settings.include or settings.exclude:
        raise SitegenError(f"No run in {places} passes --include and --exclude. Widen them.")
    raise SitegenError(
        f"No runs found in {places}. `sitegen list --skipped {places}` says why each file was "
        "passed over."
    )

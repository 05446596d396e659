"""From RUNS to redacted runs: the start that every interface shares."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from sitegen.assembly.read import read_source
from sitegen.discovery.discover import Source, discover, split_argument
from sitegen.discovery.source import RECORD
from sitegen.errors import SitegenError
from sitegen.model import Problem, Run
from sitegen.privacy.redact import redact
from sitegen.settings import Settings
from sitegen.store.merge import continues
from sitegen.store.record import digest
from sitegen.workers import Failure, map_items, worker_count

Found = TypeVar("Found")

# Below both of these, starting worker processes takes longer than the work.
_MANY_SOURCES = 12
_MANY_BYTES = 16 * 2**20


def paths_of(settings: Settings) -> list[Path]:
    return [Path(split_argument(argument)[1]) for argument in settings.runs]


def find_sources(settings: Settings, skip: Sequence[Path] = ()) -> list[Source]:
    sources = discover(settings, skip).sources
    if not sources:
        raise no_runs(settings)
    return sources


def no_runs(settings: Settings) -> SitegenError:
    places = " ".join(settings.runs)
    if settings.include or settings.exclude:
        return SitegenError(f"No run in {places} passes --include and --exclude. Widen them.")
    return SitegenError(
        f"No runs found in {places}. `sitegen list --skipped {places}` says why each file was "
        "passed over."
    )


def workers_for(sources: Sequence[Source], settings: Settings) -> int:
    small = len(sources) < _MANY_SOURCES and sum(source.size for source in sources) < _MANY_BYTES
    return 1 if small and not settings.jobs else worker_count(settings.jobs)


def read_redacted(source: Source, settings: Settings) -> list[tuple[Run, int]]:
    """Each run, with the number of values masked in it."""
    return [redact(run, settings) for run in read_source(source, settings)]


def load_runs(
    settings: Settings, *, skip: Sequence[Path] = (), processes: bool = True
) -> list[Run]:
    """Threads stand in for processes where the caller's script may not be safe to import again."""
    sources = find_sources(settings, skip)
    workers = workers_for(sources, settings)
    read = partial(read_redacted, settings=settings)
    if processes:
        results = list(map_items(read, sources, workers))
    else:
        with ThreadPoolExecutor(workers) as pool:
            results = list(pool.map(read, sources))
    found = []
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, Failure):
            raise SitegenError(f"{source.id} could not be read ({result.reason}). Exclude it.")
        found += [(run.id, source, run) for run, _ in result]
    runs = one_for_each_id(found, digest, settings)
    if not runs:
        raise no_runs(settings)
    if settings.strict:
        refuse_unreadable((run.id, problem) for run in runs for problem in run.problems)
    return runs


def one_for_each_id(
    found: Iterable[tuple[str, Source, Found]],
    digest_of: Callable[[Found], str],
    settings: Settings,
) -> list[Found]:
    """Sorted by id. A run that is given twice, as itself and as its record, counts once."""
    first: dict[str, tuple[Source, Found]] = {}
    for run_id, source, run in found:
        other_source, other = first.setdefault(run_id, (source, run))
        if other is run or digest_of(other) == digest_of(run):
            continue
        fuller = _fuller(source, other_source, run_id, settings)
        if fuller is source:
            first[run_id] = source, run
        elif fuller is None:
            raise SitegenError(
                f"Two different runs have the id {run_id}: {other_source.key} and {source.key}. "
                "Give one of the RUNS a prefix with NAME=PATH, or set `id` in a run's sitegen.yml."
            )
    return [first[run_id][1] for run_id in sorted(first)]


def _fuller(first: Source, second: Source, run_id: str, settings: Settings) -> Source | None:
    """Of a run and its record from another time, the one that holds all the other's points."""
    if RECORD not in first.files | second.files:
        return None
    one, other = (
        next((run for run, _ in read_redacted(source, settings) if run.id == run_id), None)
        for source in (first, second)
    )
    if one is None or other is None:
        return None
    if continues(one, other):
        return first
    return second if continues(other, one) else None


def describe(run_id: str, problem: Problem) -> str:
    return ": ".join(filter(None, [run_id, problem.file, problem.message]))


def refuse_unreadable(
    problems: Iterable[tuple[str, Problem]], why: str = "strict mode allows no data loss"
) -> None:
    if errors := [describe(*pair) for pair in problems if pair[1].level == "error"]:
        raise SitegenError("\n".join([f"Stopped, since {why}:", *errors]))

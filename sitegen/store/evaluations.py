"""Evaluations in an archive, which come and go apart from the training that they are of."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from sitegen.benchmarks import Measured, Place, scores_of, way_of, with_scores, without_benchmarks
from sitegen.model import Run
from sitegen.privacy.paths import end_of
from sitegen.run_paths import RunPaths
from sitegen.same_value import same_value
from sitegen.store.merge import Conflict
from sitegen.store.transaction import StoredRun


def is_only_evaluated(run: Run) -> bool:
    """Tell whether the run has scores from evaluations, and no curve of a training."""
    return bool(run.benchmarks) and not without_benchmarks(run).series


def require_same_model(stored: Run, new: Run) -> None:
    """Raise Conflict if two runs that have only evaluations are of different models."""
    if not (is_only_evaluated(stored) and is_only_evaluated(new)):
        return
    models = {end_of(str(run.provenance.get("model", ""))) for run in (stored, new)}
    if "" not in models:
        if len({model.rpartition("/")[2] for model in models}) > 1:
            raise Conflict("the evaluated model is different")
        return
    known = {(way_of(one.benchmark), one.place): one.value for one in scores_of(stored)}
    pairs = ((known.get((way_of(one.benchmark), one.place)), one.value) for one in scores_of(new))
    agree = [same_value(old, value) for old, value in pairs if old is not None]
    if agree and not any(agree):
        raise Conflict("its scores are different")


def with_both_scores(merged: Run, stored: Run, new: Run, attempts: Mapping[int, int]) -> Run:
    """Give the merged training the scores of both. `attempts` maps stored numbers to new ones."""
    if not (stored.benchmarks or new.benchmarks):
        return merged
    merged = replace(merged, checkpoints=list(merged.checkpoints))
    numbers = {theirs: ours for ours, theirs in attempts.items()}
    untrained = is_only_evaluated(new)
    added = _at_its_checkpoints(merged, new, numbers, untrained)
    kept = _at_its_checkpoints(merged, stored, {}, is_only_evaluated(stored))
    run = with_scores(merged, [*kept, *added])
    if untrained:  # merging kept the record's own files
        paths = {source.path for source in run.sources}
        run.sources = run.sources + [one for one in new.sources if one.path not in paths]
    run.formats = list(dict.fromkeys([*run.formats, *new.formats]))
    return run


def _at_its_checkpoints(
    merged: Run, other: Run, attempts: Mapping[int, int], untrained: bool
) -> Iterator[Measured]:
    """Results files alone know neither the attempt that saved a checkpoint, nor its unit."""
    saves = {
        saved.name if saved.step is None else saved.step: saved for saved in merged.checkpoints
    }
    own = {saved.name if saved.step is None else saved.step: saved for saved in other.checkpoints}
    for score in scores_of(other):
        place = score.place
        key = place.save if place.step is None else place.step
        if key not in saves and key in own:
            saves[key] = replace(own[key], values={})
            merged.checkpoints.append(saves[key])
        if untrained and key in saves:
            unit = place.unit if place.step is None else saves[key].unit
            place = Place(place.step, unit, saves[key].attempt, place.save)
        elif place != Place():
            place = place._replace(attempt=attempts.get(place.attempt, place.attempt))
        yield score._replace(place=place)


def evaluated_record(
    run: Run, paths: RunPaths[StoredRun], read: Callable[[StoredRun], Run]
) -> StoredRun | None:
    """Give the one record whose checkpoints these results are of, now that its files are gone."""
    if not (is_only_evaluated(run) and run.checkpoints):
        return None
    named = end_of(str(run.provenance.get("model") or run.path)).replace("\\", "/")
    found = paths.meant_by([part for part in named.split("/") if part.strip(".")], [], whole=False)
    if len(found) != 1:
        return None
    record = read(found[0])
    names = {saved.name.rpartition("/")[2] for saved in record.checkpoints}
    has_all = all(saved.name in names for saved in run.checkpoints)
    return found[0] if has_all and not is_only_evaluated(record) else None

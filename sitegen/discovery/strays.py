"""Takes from a run the files that a later training wrote into its folder."""

from collections.abc import Iterator

from sitegen.discovery.finds import Find
from sitegen.discovery.glimpses import Glimpse, glimpse
from sitegen.discovery.names import parts_of
from sitegen.discovery.repeats import shares_ending
from sitegen.discovery.walk import Skipped
from sitegen.readers.common.tree import File

_EVALUATIONS, _BEST = "evaluations.npz", "best_model.zip"  # one callback writes both
_MOST_RUNS_BELOW = 50


def remove_strays(runs: list[Find]) -> Iterator[Skipped]:
    """A run loses the evaluations in its folder that repeat a run below it and not its own logs."""
    for run in (run for run in runs if not run.key and _EVALUATIONS in run.folder.names):
        archive = File(run.folder, _EVALUATIONS)
        others = [log for log in run.logs.items() if log[0] != archive]
        folders = set(run.folder.walk(2)) if others and archive in run.logs else set()
        below = [one for one in runs if one is not run and one.folder in folders] if folders else []
        seen = glimpse([(archive, run.logs[archive])]) if below else Glimpse()
        writers = [one for one in below[:_MOST_RUNS_BELOW] if shares_ending(seen, one.glimpse)]
        if len(writers) != 1 or shares_ending(seen, glimpse(others)):
            continue
        writer = "/".join(parts_of(writers[0].folder))
        yield Skipped(archive.path, f"it repeats the evaluations of {writer}")
        for _, claim in run.claims:
            saves = [file for file in claim.files if file.name == _BEST]
            claim.files = [file for file in claim.files if file not in (archive, *saves)]
            for file in saves:
                yield Skipped(file.path, "several trainings may have written it")

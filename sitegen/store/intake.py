"""Takes new runs into an archive, each in the place of the records that it continues."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sitegen.benchmarks import without_benchmarks
from sitegen.errors import SitegenError
from sitegen.model import Revision, Run
from sitegen.privacy.redact import redact
from sitegen.run_paths import RunPaths
from sitegen.settings import Settings
from sitegen.store import record
from sitegen.store.evaluations import (
    evaluated_record,
    is_only_evaluated,
    require_same_model,
    with_both_scores,
)
from sitegen.store.kept_points import rows_of
from sitegen.store.media_files import holds_media, with_stored_media
from sitegen.store.merge import (
    Conflict,
    files_gone,
    is_behind,
    merge,
    require_same_training,
    with_annotations,
)
from sitegen.store.outcome import Action, Outcome
from sitegen.store.overlap import Overlap
from sitegen.store.succession import Loadable, find_heirs
from sitegen.store.transaction import StoredRun, Transaction

_CONFLICTS_NAMED = 5


def masked_again(old: StoredRun, settings: Settings) -> Run:
    """Read a record, less any word that is now to be removed and could come back from it."""
    return redact(old.load(), settings, stored=True)[0]


class Intake:
    """One batch of runs on its way into a transaction."""

    def __init__(
        self,
        runs: Sequence[Loadable],
        transaction: Transaction,
        settings: Settings,
        outcome: Outcome,
        overwrite: bool,
    ) -> None:
        self.transaction, self.outcome, self.overwrite = transaction, outcome, overwrite
        self._read = partial(masked_again, settings=settings)
        self.stored = {old.id: old for old in self.transaction.runs.values()}
        self.runs = {run.id: run for run in runs}
        self.evaluations = self._set_evaluations_aside()
        self.heirs = find_heirs(self.stored, self.runs, self._read)
        self.inherited: dict[str, list[str]] = defaultdict(list)
        for old_id, heirs in self.heirs.items():
            for heir in heirs:
                self.inherited[heir].append(old_id)
        self.redirected: dict[str, list[str]] = defaultdict(list)
        for old in self.stored.values():
            for alias in old.aliases:
                self.redirected[alias.lower()].append(old.id)
        self.twins = {old.digest: old.id for old in self.stored.values()}

    def _set_evaluations_aside(self) -> dict[str, list[Run]]:
        """Take out the new runs that only evaluate a record's checkpoints, by that record's id."""
        paths = RunPaths((old.id.split("/"), old) for old in self.stored.values())
        found = defaultdict(list)
        for run_id in sorted(self.runs.keys() - self.stored.keys()) if self.stored else ():
            run = self.runs[run_id].load()
            with suppress(SitegenError):  # a damaged record is reported where it is needed
                old = evaluated_record(run, paths, self._read)
                if old and old.id not in self.runs:
                    found[old.id].append(run)
                    del self.runs[run_id]
        return found

    def add_all(self) -> None:
        """Stage every run, or raise with the names of those that are in conflict."""
        conflicts = []
        for run in self.runs.values():
            try:
                self._add(run)
            except Conflict as conflict:
                conflicts.append(f"{run.id} ({conflict})")
        if conflicts:
            raise SitegenError(_refusal(conflicts))
        for old_id, evaluations in self.evaluations.items():
            if self.outcome.actions.get(old_id) not in ("moved", "removed"):
                self._add_evaluations(self.stored[old_id], evaluations)

    def _add_evaluations(self, old: StoredRun, evaluations: list[Run]) -> None:
        run = stored = self._read(old)
        for new in evaluations:
            known = {source.path.rpartition("/")[2] for source in run.sources}
            sources = [one for one in new.sources if one.path.rpartition("/")[2] not in known]
            run = with_both_scores(without_benchmarks(run), run, replace(new, sources=sources), {})
        if old.digest and record.digest(run) != old.digest:
            run.earlier = [*run.earlier, Revision(old.digest, _last_step(stored))]
        stage(run, "updated", self.transaction, self.outcome)

    def _add(self, given: Loadable) -> None:
        run = given.load()
        if self.outcome.actions.get(run.id) == "removed":
            raise SitegenError(f"{run.id} is both added and removed. Leave it out with --exclude.")
        own = self.transaction.runs.get(run.id.lower())
        if own and own.id != run.id:
            raise SitegenError(
                f"{run.id} differs from the stored {own.id} only by case, which macOS and "
                "Windows ignore. Give it a prefix with NAME=PATH, or set `id` in its sitegen.yml."
            )
        alone = own and run.id not in self.inherited and holds_media(own.folder, run)
        if own and alone and own.checksum == record.facts(run, given.digest)["checksum"]:
            with suppress(SitegenError):
                own.load()  # a damaged record is reported below
                self.outcome.actions.setdefault(run.id, "unchanged")
                return
        run = self._without_foreign_aliases(run)
        earlier = self._earlier_records(run)
        run = self._under_its_names(run, earlier)
        action: Action = "updated" if earlier else "added"
        if not (earlier or self.overwrite):
            self._refuse_taking_a_redirect(run)
        for old in earlier:
            try:
                run = self._continued(old, run, given.id)
            except Conflict as conflict:
                if not self.overwrite:
                    raise
                self.outcome.warnings.append(f"{old.id} is replaced, since {conflict}.")
                action = "replaced"
        for old in earlier:
            if old.id != run.id and old.id not in self.runs:
                self.transaction.drop(old.id)
                self.outcome.actions[old.id] = "moved"
                self.outcome.moves.setdefault(old.id, []).append(run.id)
        stage(run, action, self.transaction, self.outcome)
        twin = self.twins.setdefault(given.digest, run.id)
        is_copy = action == "added" and twin != run.id and twin.lower() in self.transaction.runs
        if is_copy and (run.series or run.summary):
            self.outcome.warnings.append(f"{run.id} holds the same data as {twin}.")

    def _without_foreign_aliases(self, run: Run) -> Run:
        """An alias cannot take an address from another training, or from a run that goes on."""
        continued = {run.id, *self.inherited.get(run.id, [])}
        aliases = []
        for alias in run.labels.aliases:
            holders = [alias] if alias in self.stored else self.redirected.get(alias.lower(), [])
            foreign = holders and continued.isdisjoint(holders)
            if foreign and (holders[0] in self.runs or not self._is_same(holders[0], run)):
                self.outcome.warnings.append(
                    f"{run.id} does not get the alias {alias}, which leads to another run."
                )
            else:
                aliases.append(alias)
        return replace(run, labels=replace(run.labels, aliases=aliases))

    def _is_same(self, old_id: str, run: Run) -> bool:
        try:
            stored = self._read(self.stored[old_id])
            require_same_model(stored, run)
            require_same_training(Overlap(without_benchmarks(stored), without_benchmarks(run)))
        except (Conflict, SitegenError):
            return False
        return True

    def _earlier_records(self, run: Run) -> list[StoredRun]:
        """The records that this run continues, by its id, its points or its aliases."""
        ids = [run.id] if run.id in self.stored else []
        ids += self.inherited.get(run.id, [])
        for alias in run.labels.aliases:
            ids += [alias] if alias in self.stored else self._sole_target(alias)
        ids = ids or self._sole_target(run.id)
        return [self.stored[old_id] for old_id in dict.fromkeys(ids)]

    def _sole_target(self, alias: str) -> list[str]:
        """The record that an address redirects to, unless another run is about to update it."""
        targets = self.redirected.get(alias.lower(), [])
        spoken_for = any(t in self.runs or t in self.heirs for t in targets)
        if len(targets) != 1 or spoken_for:
            return []
        self.heirs[targets[0]] = []
        return targets

    def _refuse_taking_a_redirect(self, run: Run) -> None:
        """An address that leads to one training must not come to show another."""
        targets = self.redirected.get(run.id.lower(), [])
        if len(targets) == 1 and not self._is_same(targets[0], run):
            raise Conflict(f"its address leads to {targets[0]}")

    def _under_its_names(self, run: Run, earlier: list[StoredRun]) -> Run:
        """Every id that the run has had stays an alias, so that no link dies."""
        run_id, path = run.id, run.labels.path
        names = [name for old in earlier for name in (*old.aliases, old.id)]
        if len(earlier) == 1 and len(self.heirs.get(earlier[0].id, [])) < 2:
            (old,) = earlier
            # These files predate a renaming, or RUNS is a folder further down than last time.
            same_place = run.id in old.aliases or old.id.endswith(f"/{run.id}")
            # Results that stood alone, as `evals/sft`, take the id of their training.
            trained = run.benchmarks and not is_only_evaluated(run)
            same_place = same_place and not (trained and is_only_evaluated(self._read(old)))
            if same_place and old.id not in run.labels.aliases:
                run_id, path = old.id, None
                names.append(run.id)
        names = [name for name in names if name not in self.runs or name == run.id]
        aliases = [name for name in dict.fromkeys(names + run.labels.aliases) if name != run_id]
        return replace(run, id=run_id, labels=replace(run.labels, path=path, aliases=aliases))

    def _continued(self, old: StoredRun, run: Run, given_id: str) -> Run:
        try:
            stored = self._read(old)
        except SitegenError as error:
            raise Conflict(str(error).rstrip(".")) from error
        revisions = [*stored.earlier, Revision(old.digest or "", _last_step(stored)), *run.earlier]
        heirs = self.heirs.get(old.id, [])
        side_files = given_id in heirs and not (stored.series or stored.summary)
        if given_id in heirs[1:] or side_files:
            merged = with_annotations(stored, run)
            revisions = run.earlier if side_files else revisions
        else:
            left = self._without_parts(without_benchmarks(stored), heirs[1:])
            overlap = Overlap(left, without_benchmarks(run))
            if given_id not in heirs:
                require_same_model(stored, run)
                require_same_training(overlap)
            if is_behind(overlap) and not files_gone(stored, run):
                self.outcome.warnings.append(f"{run.id} stops before its record, which stays.")
            merged = with_both_scores(merge(overlap), stored, run, overlap.attempts)
        if given_id not in heirs[1:]:
            merged = with_stored_media(stored, run, merged)
        if merged.id == old.id != given_id:
            merged = replace(merged, labels=replace(merged.labels, path=stored.labels.path))
        if merged.notes != run.notes:
            self.outcome.warnings.append(
                f"{run.id} has no notes.md now, so its stored notes stay. An empty one clears them."
            )
        current = record.digest(merged)
        by_digest = {one.digest: one for one in revisions if one.digest not in ("", current)}
        return replace(merged, earlier=list(by_digest.values()))

    def _without_parts(self, stored: Run, parts: list[str]) -> Run:
        """A record that is split, less the points that go to these other runs."""
        for part in parts:
            matches = Overlap(stored, self.runs[part].load()).matches
            left = {name: ~match.found for name, match in matches.items()}
            series = {n: rows_of(s, left[n]) for n, s in stored.series.items() if left[n].any()}
            stored = replace(stored, series=series, summary={}, checkpoints=[], sources=[])
        return stored


def stage(run: Run, action: Action, transaction: Transaction, outcome: Outcome) -> None:
    """Put the run's record into the transaction, unless it is there already, and note that."""
    digest = record.digest(run)
    checksum = record.facts(run, digest)["checksum"]
    own = transaction.runs.get(run.id.lower())
    if own and own.checksum == checksum and action == "updated" and holds_media(own.folder, run):
        outcome.actions.setdefault(run.id, "unchanged")
        return
    transaction.put(run, digest, checksum)
    if outcome.actions.get(run.id) != "added":
        outcome.actions[run.id] = action


def _refusal(conflicts: list[str]) -> str:
    more = len(conflicts) - _CONFLICTS_NAMED
    named = ", ".join(conflicts[:_CONFLICTS_NAMED]) + (f" and {more} more" if more > 0 else "")
    return (
        f"Nothing was changed, because the stored record does not match {named}. Keep both by "
        "giving the new runs a prefix with NAME=PATH, or overwrite the record with --replace."
    )


def _last_step(run: Run) -> int | None:
    steps = (series.step for series in run.series.values())
    return max((int(step.max()) for step in steps if step is not None), default=None)

import errno
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from analysis_helpers import series
from site_helpers import contents
from store_helpers import run_of

from sitegen.errors import SitegenError
from sitegen.model import Checkpoint, End, Labels, Revision, Run, SourceFile
from sitegen.store import record


def files(*names):
    return [SourceFile(name, "test") for name in names]


def test_archiving_again_touches_no_file(archive, add):
    run = run_of([1, math.nan, math.inf], config={"limit": math.inf}, summary={"x": math.nan})
    assert add(run).actions == {"a": "added"}
    assert sorted(contents(archive / "runs")) == ["a/metrics.parquet", "a/run.json"]
    os.utime(archive / "runs/a/run.json", (1, 1))
    assert add(run).actions == {"a": "unchanged"}
    assert (archive / "runs/a/run.json").stat().st_mtime == 1


def test_a_run_that_went_further_lists_its_earlier_digests(add, stored):
    states = [run_of([3]), run_of([3, 2]), run_of([3, 2, 1]), run_of([3, 2, 1], notes="Done.")]
    assert [add(run).actions["a"] for run in states] == ["added", *["updated"] * 3]
    assert stored().earlier == [Revision(record.digest(states[n]), n + 1) for n in (0, 1)]
    assert stored().notes == "Done."
    assert add(states[-1]).actions == {"a": "unchanged"}


def test_a_resume_and_a_more_exact_source_are_updates(add):
    rounded = np.float32([0.3, 0.2])
    add(Run("a", series={"train/loss": series(rounded)}, sources=files("events")))
    both = files("events", "state")
    assert add(run_of([0.3, 0.2], sources=both)).actions == {"a": "updated"}
    resumed = series([0.3, 0.2, 0.25], [1, 2, 2], superseded=np.array([False, True, False]))
    assert add(Run("a", series={"loss": resumed}, sources=both)).actions == {"a": "updated"}


def test_a_value_that_was_read_half_written_may_be_completed(add, stored):
    add(run_of([3.4567, 0.12]))
    assert add(run_of([3.4567, 0.1234, 0.1])).actions == {"a": "updated"}
    assert stored().series["loss"].value.tolist() == [3.4567, 0.1234, 0.1]


@pytest.mark.parametrize(
    "other",
    [
        run_of([3, 2.5, 1]),
        run_of([9, 8, 7, 6]),
        run_of(summary={"f1": 0.6}),
        Run("a", series={"loss": series([3, 2.5, 1], [2, 3, 4])}),
        Run("a", series={"reward": series([7, 8, 9])}),
    ],
)
def test_different_data_is_refused_and_nothing_changes(archive, add, stored, other):
    add(run_of(summary={"f1": 0.5}))
    before = contents(archive)
    with pytest.raises(SitegenError, match=r"NAME=PATH.*--replace"):
        add(run_of(id="0"), other)
    assert contents(archive) == before
    assert add(other, overwrite=True).actions == {"a": "replaced"}
    assert record.facts(stored()) == record.facts(other)


def test_runs_without_points_are_told_apart_by_their_settings(add):
    add(Run("a", config={"lr": 1}))
    with pytest.raises(SitegenError, match="setting lr"):
        add(Run("a", config={"lr": 2}))
    assert add(run_of(config={"lr": 1})).actions == {"a": "updated"}


def test_the_same_data_under_a_second_id_gets_a_warning(add):
    assert add(run_of(), Run("empty"), Run("empty-too")).warnings == []
    assert add(run_of(), run_of(id="b")).warnings == ["b holds the same data as a."]


def test_deleted_checkpoints_stay_as_recorded(add, stored):
    first, second = Checkpoint("c1", 1, size=10, best=True), Checkpoint("c3", 3, size=10)
    add(run_of(checkpoints=[first, second], sources=files("c1", "c3"), end=End("finished")))
    no_weights = [replace(first, size=None, note="not on disk")]
    assert add(run_of(checkpoints=no_weights, sources=files("c3"))).actions == {"a": "unchanged"}
    assert add(run_of([3], checkpoints=[first], sources=files("c1"))).actions == {"a": "unchanged"}
    third = Checkpoint("c4", 4, size=10, best=True)
    further = run_of([3, 2, 1, 0], checkpoints=[third], sources=files("c4"))
    add(further)
    assert stored().checkpoints == [replace(first, best=False), second, third]
    assert stored().end == End()
    assert add(further).actions == {"a": "unchanged"}


def test_points_that_only_a_deleted_checkpoint_held_stay(add, stored):
    def saved_at(*steps):
        checkpoints = [Checkpoint(str(step), step, size=1) for step in steps]
        rates = {"lr": series([1 / step for step in steps], steps)}
        return Run("a", series=rates, checkpoints=checkpoints, sources=files(*map(str, steps)))

    add(saved_at(1, 2))
    add(saved_at(2, 4))
    assert stored().series["lr"].value.tolist() == [1, 0.5, 0.25]
    assert add(saved_at(2, 4)).actions == {"a": "unchanged"}


def test_every_earlier_id_stays_an_alias(archive, add, stored):
    add(run_of(id="old/a"))
    assert add(run_of(id="b", labels=Labels(aliases=["old/a"]))).moves == {"old/a": ["b"]}
    assert not (archive / "runs/old").exists()
    assert add(run_of(id="b")).actions == {"b": "unchanged"}
    assert add(run_of([3, 2, 1, 0], id="old/a")).actions == {"b": "updated"}
    assert stored("b").labels.aliases == ["old/a"]
    outcome = add(run_of([7], id="c", labels=Labels(aliases=["b", "old/a"])), overwrite=True)
    assert outcome.actions == {"c": "added"}
    assert "c does not get the alias b, which leads to another run." in outcome.warnings
    assert stored("c").labels.aliases == []


@pytest.mark.parametrize("run_id", ["A", "../x", "/x"])
def test_ids_that_some_system_would_misplace_are_refused(add, run_id):
    add(run_of())
    with pytest.raises(SitegenError, match="`id`"):
        add(run_of([5], id=run_id), overwrite=True)


@pytest.mark.parametrize("name", ["run.json", "metrics.parquet"])
def test_damage_is_reported_and_replace_mends_it(archive, add, stored, name):
    add(run_of())
    file = archive / "runs/a" / name
    file.write_bytes(file.read_bytes()[:60])
    with pytest.raises(SitegenError, match=f"{name} is damaged"):
        add(run_of())
    add(run_of(), overwrite=True)
    assert stored().id == "a"


def test_files_of_the_user_are_never_lost(archive, add):
    add(run_of(), run_of([5], id="a/inner"))
    (archive / "runs/b").mkdir()
    mine = {"runs/a/plot.png": b"mine", "runs/b/run.json": b'{"mine": true}'}
    for name, content in mine.items():
        (archive / name).write_bytes(content)
    with pytest.raises(SitegenError, match="in the way"):
        add(run_of(id="b"), overwrite=True)
    assert list(add(remove=["a"]).digests) == ["a/inner"]
    assert contents(archive).items() >= mine.items()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", range(6))
def test_an_update_cut_short_leaves_whole_records(archive, add, stored, monkeypatch, renames):
    add(run_of([3]))
    rename, left = Path.replace, iter(range(renames))

    def rename_until_killed(path, target):
        if next(left, None) is None:
            raise Killed
        return rename(path, target)

    runs = [run_of([3, 2]), run_of([5], id="b")]
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", rename_until_killed)
        patch.setattr("shutil.rmtree", lambda *args, **options: None)
        add(*runs)
    assert stored().series["loss"].value.tolist() == ([3] if renames < 2 else [3, 2])
    assert renames < 5 or stored("b").id == "b"
    add(*runs)
    assert len(contents(archive / "runs")) == 4
    assert len(stored().earlier) == 1


def test_a_full_disk_changes_nothing(archive, add, monkeypatch):
    add(run_of([3]))
    before = contents(archive)

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(SitegenError, match="No space left"):
        add(run_of([5], id="0"), run_of([3, 2]))
    assert contents(archive) == before


def test_several_at_once(add, stored):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add(run_of(), run_of([n], id=f"r{n}")), range(8)))
    assert [stored(f"r{n}").series["loss"].value[0] for n in range(8)] == list(range(8))

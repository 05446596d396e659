"""Runs that are renamed, joined and split keep one record each, and every address."""

import shutil

import numpy as np
import pytest
from analysis_helpers import series
from site_helpers import table_run, trainer_run
from store_helpers import run_of, sitegen

from sitegen.errors import SitegenError
from sitegen.model import Labels, Run, SourceFile
from sitegen.store import record
from sitegen.store.transaction import stored_runs

ONE, TWO = np.random.default_rng(0).random((2, 40)).tolist()


def test_a_renamed_run_moves_even_if_it_grew(add, stored):
    add(run_of(ONE[:10], id="old", notes="Mine."), run_of(TWO, id="other"))
    outcome = add(run_of(ONE, id="new", lacks={"notes"}))
    assert outcome.changes() == [("moved", "old -> new"), ("updated", "new")]
    assert list(outcome.digests) == ["new", "other"]
    assert (stored("new").labels.aliases, stored("new").notes) == (["old"], "Mine.")


def test_naming_a_folder_further_down_does_not_move_its_runs(add, stored):
    add(run_of(ONE, id="sweep/a"))
    assert list(add(run_of(ONE)).digests) == ["sweep/a"]
    assert stored("sweep/a").labels.aliases == ["a"]


@pytest.mark.parametrize(
    "other",
    [
        run_of(ONE, id="b", config={"seed": 2}),
        run_of(ONE, id="b", config={"output_dir": "out/b"}),
        run_of(ONE[:9] + TWO, id="b"),
        run_of(ONE, id="b", labels=Labels(parent="a/checkpoint-10")),
        run_of(ONE[:5], id="b"),
    ],
    ids=["another seed", "another launch", "a fork", "a stated fork", "a part"],
)
def test_a_run_that_only_shares_points_is_added(add, other):
    add(run_of(ONE[:10], config={"seed": 1, "output_dir": "out/a"}))
    assert add(other).actions == {"b": "added"}


def test_a_fork_does_not_swallow_its_parent_later(add):
    add(run_of(ONE[:10]), run_of(ONE[:20], id="b"))
    assert add(run_of(ONE, id="b")).actions == {"b": "updated"}


def test_a_copy_that_turns_out_to_be_a_second_run_gets_its_id_back(add, stored):
    add(run_of(ONE))
    add(run_of(ONE, id="b"))
    assert list(add(run_of(ONE), run_of(ONE, id="b")).digests) == ["a", "b"]
    assert stored("b").labels.aliases == []


def test_another_training_cannot_take_an_address_that_redirects(add):
    add(run_of(ONE))
    add(run_of(ONE, id="b"))
    with pytest.raises(SitegenError, match="NAME=PATH"):
        add(run_of(TWO))
    both = [run_of(TWO), run_of(ONE, id="b")]
    with pytest.raises(SitegenError, match="its address leads to b"):
        add(*both)
    assert list(add(*both, overwrite=True).digests) == ["a", "b"]


@pytest.mark.parametrize("whole", ["a", "joined"])
def test_joined_runs_become_one_record(add, stored, whole):
    results = Run("a/eval", summary={"acc": 0.81, "f1": 0.78, "em": 0.7})
    later = Run("a-resumed", series={"loss": series(ONE[20:], range(21, 41))})
    add(run_of(ONE[:20]), later, results)
    scores = {f"task/{name}": series([value], [40]) for name, value in results.summary.items()}
    joined = Run(whole, series={"loss": series(ONE)} | scores)
    assert list(add(joined).digests) == [whole]
    assert record.digest(stored(whole)) == record.digest(joined)
    assert {whole, *stored(whole).labels.aliases} == {whole, "a", "a-resumed", "a/eval"}
    assert len(stored(whole).earlier) == 3
    assert add(joined).actions == {whole: "unchanged"}


@pytest.mark.parametrize("ids", [("a/fold-0", "a/fold-1"), ("a", "b"), ("x", "y")])
def test_a_split_run_leaves_no_double(add, stored, ids):
    mixed = series(ONE + TWO, [*range(1, 41)] * 2, attempt=[0] * 40 + [1] * 40)
    add(Run("a", series={"loss": mixed}))
    parts = [run_of(ONE, id=ids[0]), run_of(TWO, id=ids[1])]
    assert add(*parts).digests == {run.id: record.digest(run) for run in parts}
    assert stored(ids[1]).labels.aliases == ([] if "a" in ids else ["a"])
    assert add(*parts).changes() == []


def test_a_run_that_gains_a_second_fold_moves_to_its_first(add):
    add(run_of([0.5, 0.4], id="cv"))
    outcome = add(run_of([0.5, 0.4], id="cv/fold-0"), run_of([0.6, 0.3], id="cv/fold-1"))
    assert outcome.moves == {"cv": ["cv/fold-0"]}


def test_side_files_that_were_taken_for_a_run_lead_to_their_run(add, stored):
    whole = run_of(ONE, sources=[SourceFile("saves/20/model/config.json", "test")])
    add(whole, Run("a/saves/20/ema", config={"decay": 0.99}), Run("a/queued", config={"lr": 1}))
    assert list(add(whole).digests) == ["a", "a/queued"]
    assert (stored().labels.aliases, stored().config) == (["a/saves/20/ema"], {})


def test_what_is_left_of_a_renamed_run_takes_its_record_along(add, stored):
    saves = [SourceFile(f"checkpoint-{step}/state.json", "test") for step in (20, 40)]
    add(run_of(ONE, sources=saves))
    assert add(run_of(ONE[:20], id="b", sources=saves[:1])).moves == {"a": ["b"]}
    assert stored("b").series["loss"].value.tolist() == ONE


def test_a_tracker_run_that_gets_its_first_checkpoint_moves_to_the_trainers_folder(add, stored):
    speeds = [5123.456, 4987.654]
    printed = {"eval_speed": series([5123, 4988]), "eval/speed": series(speeds)}
    log = "run-1-abc/run-abc.wandb"
    early = {"train/loss": series(ONE[:9])} | printed
    add(Run("ft/wandb/abc", series=early, sources=[SourceFile(log, "wandb")]))
    later = {"loss": series(ONE), "eval_speed": series(speeds)}
    trainer = Run("ft", series=later, sources=[SourceFile(f"wandb/{log}", "wandb")])
    assert add(trainer).digests == {"ft": record.digest(trainer)}
    assert stored("ft").labels.aliases == ["ft/wandb/abc"]


@pytest.mark.parametrize("fork", [None, "beside its parent", "of one checkpoint", "cooled down"])
def test_a_run_that_is_renamed_and_resumed_moves_and_a_fork_does_not(tmp_path, fork):
    rates = [1 / step for step in range(1, 41)]
    old, new, archive = tmp_path / "runs/old", tmp_path / "runs/new", tmp_path / "archive"
    trainer_run(old, {"loss": ONE[:30], "learning_rate": rates[:30]}, checkpoints=[100, 200, 300])
    for state in old.rglob("trainer_state.json"):
        state.write_text(state.read_text().replace('"max_steps": 300', '"max_steps": 400'))
    sitegen("archive", old.parent, "-o", archive)
    if fork != "beside its parent":
        shutil.rmtree(old)
    rates[20:] = [0.001] * 20 if fork == "cooled down" else rates[20:]
    saves = [100, 200, 300, 400][fork == "of one checkpoint" :]
    trainer_run(new, {"loss": ONE[:20] + TWO[:20], "learning_rate": rates}, checkpoints=saves)
    sitegen("archive", new, "-o", archive)
    records = {one.id: one.load() for one in stored_runs(archive)}
    assert sorted(records) == (["new", "old"] if fork else ["new"])
    loss = records["new"].series["loss"]
    assert loss.value[loss.superseded].tolist() == ([] if fork else ONE[20:30])
    assert records["new"].labels.aliases == ([] if fork else ["old"])


def test_a_continuation_does_not_swallow_a_run_that_is_still_on_the_disk(tmp_path):
    for name, length in (("base", 20), ("longer", 40)):
        table_run(tmp_path / "runs" / name, step=range(length), loss=ONE[:length])
        sitegen("archive", tmp_path / "runs" / name, "-o", tmp_path / "archive")
    assert [one.id for one in stored_runs(tmp_path / "archive")] == ["base", "longer"]

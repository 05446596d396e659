"""Evaluations in the archive and on a published site."""

import json
import shutil

import pytest
from evaluation_helpers import LATER, RESULTS, analyses, harness, points, trained
from readers_helpers import write
from store_helpers import published, sitegen

from sitegen.store import record


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained(tmp_path / "runs/sft")
    return tmp_path / "runs"


def evaluate(runs, step, name=RESULTS, **scores):
    content = harness(f"/scratch/jdoe/out/sft/checkpoint-{step}", **scores)
    write(runs, {f"evals/sft__checkpoint-{step}/{name}": content})


def archived(runs, said):
    assert said in sitegen("archive", runs, "-o", "archive")
    folder = runs.parent / "archive/runs"
    assert [path.parent.name for path in folder.rglob("run.json")] == ["sft"]
    return record.read(folder / "sft")


def test_evaluations_come_later_and_outlive_their_files(runs):
    first = archived(runs, "1 added")
    evaluate(runs, 20, arc=0.5)
    assert points(archived(runs, "1 updated"), "arc/acc") == {20: 0.5}
    archived(runs, "1 unchanged")
    shutil.rmtree(runs / "evals")
    archived(runs, "1 unchanged")
    evaluate(runs, 10, arc=0.4)
    run = archived(runs, "1 updated")
    assert points(run, "arc/acc") == {10: 0.4, 20: 0.5}
    assert points(run, "arc/acc_stderr") == {10: 0.01, 20: 0.01}
    assert run.earlier[0].digest == record.digest(first)
    assert b"jdoe" not in (runs.parent / "archive/runs/sft/run.json").read_bytes()


def test_other_shots_and_other_values_do_not_overwrite_stored_scores(runs):
    evaluate(runs, 20, arc=0.5)
    archived(runs, "1 added")
    shutil.rmtree(runs / "evals")
    evaluate(runs, 20, shots=5, arc=0.7)
    evaluate(runs, 20, LATER, arc=0.6)
    run = archived(runs, "1 updated")
    assert points(run, "arc/acc (5-shot)") == {20: 0.7}
    assert points(run, "arc/acc (0-shot)") == {20: 0.6}
    assert run.series["arc/acc (0-shot)"].value.tolist() == [0.5, 0.6]


def test_results_find_their_record_once_the_training_files_are_gone(runs):
    evaluate(runs, 10, arc=0.4)
    archived(runs, "1 added")
    shutil.rmtree(runs / "sft")
    archived(runs, "1 unchanged")
    evaluate(runs, 20, arc=0.5)
    run = archived(runs, "1 updated")
    assert (points(run, "arc/acc"), run.series["arc/acc"].unit) == ({10: 0.4, 20: 0.5}, "update")
    assert analyses(runs.parent / "archive")["sft"].card.last["arc/acc"] == 0.5


def test_results_that_were_archived_alone_move_to_their_run(runs, tmp_path):
    shutil.move(runs / "sft", tmp_path / "elsewhere")
    for step in (10, 20, 30):
        evaluate(runs, step, arc=step / 100)
    sitegen("archive", runs, "-o", "archive")
    shutil.move(tmp_path / "elsewhere", runs / "sft")
    run = archived(runs, "moved")
    assert run.labels.aliases == ["evals/sft"]
    assert run.series["arc/acc"].value.tolist() == [0.1, 0.2, 0.3]


def test_another_models_results_do_not_continue_a_record(tmp_path):
    write(tmp_path, {f"alone/e/{RESULTS}": harness("lab/small", arc=0.1)})
    sitegen("archive", "alone", "-o", "archive")
    write(tmp_path, {f"alone/e/{RESULTS}": harness("lab/large", arc=0.2)})
    assert "evaluated model is different" in sitegen("archive", "alone", "-o", "archive", expect=1)


def test_a_published_site_gains_and_keeps_evaluations(runs, remote, clone):
    clone("work")
    sitegen("publish", runs, "--yes")
    evaluate(runs, 20, arc=0.5)
    sitegen("publish", runs, "--yes")
    shutil.rmtree(runs / "evals")
    sitegen("publish", runs, "--yes")
    facts = json.loads(published(remote, "runs/sft/run.json"))
    assert [one["name"] for one in facts["benchmarks"]] == ["arc/acc"]
    assert 'id="benchmarks"' in published(remote, "runs/sft/index.html")

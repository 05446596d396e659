"""One training is one run, wherever its logs lie, and two trainings stay two."""

import io
import json
import math
import shutil

import numpy as np
import pytest
from discovery_helpers import START, load, load_one, trainer_state, write_events
from readers_helpers import curve, framed, wandb_file, wandb_row, write
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.plugins.hparams import summary_v2 as hparams

from sitegen.discovery import discover as discovery
from sitegen.readers.api import Claim, Format, Part, Points
from sitegen.readers.wandb.schema import Record
from sitegen.settings import Settings


def loss(step, seed=0):
    return round(3 / math.sqrt(step) + 0.07 * math.sin(step * (seed + 1.7)) + 0.3, 4)


def table(steps, seed=0, columns="step,loss"):
    extra = columns.count(",") - 1
    return columns + "\n" + "".join(f"{s},{loss(s, seed)}{',7' * extra}\n" for s in steps)


def state(seed=0, last=100):
    rows = [{"step": s, "epoch": s / 100, "loss": loss(s, seed)} for s in range(10, last + 1, 10)]
    return trainer_state(rows)


def printed(seed=0, steps=range(10, 101, 10)):
    return "".join(f"step {s}: loss {loss(s, seed):.3f}\n" for s in steps)


def tracked(name, seed, **settings):
    update = [{"key": key, "value_json": json.dumps(value)} for key, value in settings.items()]
    rows = (wandb_row(s, {"train/loss": loss(s, seed)}) for s in range(10, 101, 10))
    content = wandb_file(Record(run={"config": {"update": update}}), *rows)
    return {f"run-20240101_00000{seed}-{name}/run-{name}.wandb": content}


def aliases(root, **options):
    return {run.id: run.labels.aliases for run in load(root, **options).values()}


def write_sb3(folder, launches, level):
    for number, length in enumerate(launches, 1):
        rows = [(s * 1000, {"rollout/ep_rew_mean": level * s / 20}) for s in range(1, length + 1)]
        rows += [(s * 1000, {"eval/mean_reward": level * s / 20}) for s in (10, 20) if s <= length]
        write_events(folder / "tb" / f"PPO_{number}", rows, START + 1000 * number)
    archive, results = io.BytesIO(), np.array([[level / 2], [level]])
    np.savez(archive, timesteps=[10_000, 20_000], results=results, ep_lengths=results)
    write(folder, {"eval_logs/evaluations.npz": archive.getvalue()})


def test_sub_folders_of_each_seed_are_one_run_with_its_false_start(tmp_path):
    write_sb3(tmp_path / "base" / "seed_0", [1, 20], 100)
    write_sb3(tmp_path / "base" / "seed_1", [20], 200)
    runs = load(tmp_path)
    assert {run.id: run.series["eval/mean_reward"].value[-1] for run in runs.values()} == {
        "base/seed_0": 100,
        "base/seed_1": 200,
    }
    first = runs["base/seed_0"]
    assert np.bincount(first.series["rollout/ep_rew_mean"].attempt).tolist() == [1, 20]
    assert first.series["eval/mean_reward"].attempt.tolist() == [1, 1]
    below = ["eval_logs", "tb/PPO_1", "tb/PPO_2"]
    assert first.labels.aliases == [f"base/seed_0/{name}" for name in below]


def test_whole_launches_stay_runs_and_the_last_gets_the_shared_evaluations(tmp_path):
    write_sb3(tmp_path, [20, 20], 100)
    write(tmp_path, {"train.py": ""})
    assert aliases(tmp_path) == {"tb/PPO_1": [], "tb/PPO_2": ["eval_logs"]}


@pytest.mark.parametrize(
    ("train", "held_out", "run_id"),
    [
        ("x/train/log.csv", "x/val/log.csv", "x"),
        ("x/train/metrics.jsonl", "x/val/metrics.jsonl", "x"),
        ("logs/ppo_train.csv", "logs/ppo_val.csv", "logs/ppo_train.csv"),
    ],
)
def test_splits_are_one_run_in_any_format(tmp_path, train, held_out, run_id):
    def content(seed, last):
        rows = [{"step": step, "loss": loss(step, seed)} for step in range(1, last)]
        return rows if train.endswith("jsonl") else table(range(1, last), seed)

    run = load_one(write(tmp_path, {train: content(0, 9), held_out: content(1, 5)}))
    assert (run.id, sorted(run.series)) == (run_id, ["train/loss", "val/loss"])
    assert curve(run, "val/loss")[4] == loss(4, 1)


def test_parallel_trees_join_by_name(tmp_path):
    for seed, name in enumerate(["small", "large"]):
        write_events(tmp_path / "tb" / name, [(s, {"loss": loss(s, seed)}) for s in range(1, 9)])
        write(tmp_path, {f"logs/{name}.log": printed(seed, range(1, 9))})
        write(tmp_path, {f"checkpoints/{name}/best.pt": "weights"})
    assert aliases(tmp_path) == {"tb/large": ["logs/large.log"], "tb/small": ["logs/small.log"]}
    run = load(tmp_path)["tb/small"]
    assert (list(run.series), run.checkpoints[0].name) == (["loss"], "checkpoints/small/best.pt")


@pytest.mark.parametrize(
    "files",
    [
        {"runs/a/log.csv": table(range(1, 9)), "results/a/log.csv": table(range(1, 9), 1)},
        {"train/trainer_state.json": state(), "test/trainer_state.json": state(1)},
        {"exp.csv": table(range(1, 9)), "exp_test.csv": table(range(1, 9), 1)},
        {"seed1.csv": table(range(1, 30)), "seed2.csv": table(range(1, 30))},
        {"a.csv": table(range(1, 30)), "b.csv": table(range(1, 20)) + "20,9\n21,8\n22,7\n"},
        {"log_20240101.csv": table(range(1, 9)), "log_20240102.csv": table(range(1, 9), 1)},
        {"out/trainer_state.json": state(), "slurm-1.out": printed(1)},
        {"out/trainer_state.json": state(), "notes/copy.txt": state()},
        {"x/tb/log.csv": table([1, 2]), "x/eval/log.csv": table([1, 2], 1)}
        | {"x/tb/notes.md": "Mine", "x/eval/notes.md": "Mine too"},
    ],
)
def test_two_trainings_stay_two(tmp_path, files):
    assert list(aliases(write(tmp_path, files)).values()) == [[], []]


@pytest.mark.parametrize("name", ["scores.csv", "smoothed_later.csv"])
def test_a_second_file_that_repeats_a_curve(tmp_path, name):
    files = {
        "w/metrics.csv": table(range(1, 9), columns="step,loss,n"),
        f"w/{name}": table(range(1, 9)),
    }
    run = load_one(write(tmp_path, files))
    assert (run.id, sorted(run.series), run.labels.aliases) == ("w", ["loss", "n"], [f"w/{name}"])


def test_an_evaluators_table_belongs_to_the_trainer_and_is_not_shown_twice(tmp_path):
    rows = [{"step": s, "loss": 1 / s, "eval_dev_rho": s / 70} for s in (10, 20, 30, 40)]
    scores = "steps,cosine_rho,other\n" + "".join(f"{s},{s / 70},{s}\n" for s in (10, 20, 30, 40))
    files = {"r/trainer_state.json": trainer_state(rows), "r/eval/sts_dev_results.csv": scores}
    run = load_one(write(tmp_path, files))
    assert (sorted(run.series), run.series["other"].unit) == (
        ["eval_dev_rho", "loss", "other"],
        "update",
    )


def test_each_slurm_file_joins_the_run_whose_curve_it_repeats(tmp_path):
    chatter = "Collecting torch\n" * 20_000
    for seed in range(3):
        write(tmp_path, {f"out/m{seed}/trainer_state.json": state(seed)})
        write(tmp_path, {f"slurm-{900 - seed}.out": chatter + printed(seed)})
    assert aliases(tmp_path) == {f"out/m{n}": [f"slurm-{900 - n}.out"] for n in range(3)}
    run = load(tmp_path)["out/m1"]
    assert {name: len(one.value) for name, one in run.series.items()} == {"loss": 10}
    assert "../../slurm-899.out" in [source.path for source in run.sources]


def test_a_slurm_file_extends_a_run_past_its_last_save(tmp_path):
    files = {"out/m/checkpoint-50/trainer_state.json": state(last=50), "slurm-1.out": printed()}
    assert len(load_one(write(tmp_path, files)).series["loss"].value) == 10


def test_leaving_out_a_run_leaves_out_its_logs_and_a_log_only_itself(tmp_path):
    write(tmp_path, {"out/m/trainer_state.json": state(), "slurm-1.out": printed()})
    assert aliases(tmp_path, exclude=("out/m",)) == {}
    assert aliases(tmp_path, exclude=("slurm-1.out",)) == {"out/m": []}


@pytest.mark.parametrize("folder", ["wandb", ".wandb"])
def test_a_tracker_joins_the_folder_that_it_names_if_that_holds_its_training(tmp_path, folder):
    write(
        tmp_path, {"out/sft/trainer_state.json": state(1), "other/sft/trainer_state.json": state(5)}
    )
    for seed, name in enumerate(["early", "kept", "later"]):
        write(tmp_path / folder, tracked(name, seed, output_dir="/mnt/proj/out/sft/", lr=seed))
    runs = load(tmp_path)
    assert len(runs) == 4
    assert (runs["out/sft"].config["lr"], list(runs["out/sft"].series)) == (1, ["loss"])


def test_a_run_inside_a_database_joins_its_folder(tmp_path, monkeypatch):
    def read(files):
        return [Part({key: Points(np.ones(1), np.ones(1))}, key=key) for key in ("a", "b")]

    def claim(folder):
        yield Claim(folder, folder.find("t.db"), "t.db", several=True, outputs={"a": "./out/a"})

    kind = Format("wandb", 570, "Tracker", "", read, ("t.db",), claim)
    formats = [kind if one.name == "wandb" else one for one in discovery.FORMATS]
    monkeypatch.setattr(discovery, "FORMATS", formats)
    monkeypatch.setattr("sitegen.assembly.members.FORMATS", formats)
    runs = load(write(tmp_path, {"t.db": "x", "out/a/trainer_state.json": state()}))
    assert {run.id: (sorted(run.series), run.labels.aliases) for run in runs.values()} == {
        "out/a": (["a", "loss"], ["t.db/a"]),
        "t.db/b": (["b"], []),
    }


def test_copies_count_once(tmp_path):
    write(tmp_path / "p" / "wandb", tracked("abc", 0) | tracked("def", 1))
    shutil.copytree(next(tmp_path.glob("p/wandb/*abc")), tmp_path / "p/wandb/latest-run")
    files = {"hub/snapshots/9f/trainer_state.json": state(2), "hub/blobs/0a1b2c": state(2)}
    files |= {"t/ppo.csv": table(range(1, 30), 3), "t/ppo_backup.csv": table(range(1, 30), 3)}
    assert aliases(write(tmp_path, files)) == {
        "hub/snapshots/9f": ["hub/blobs/0a1b2c"],
        "p/wandb/abc": ["p/wandb/latest-run/run-abc.wandb"],
        "p/wandb/def": [],
        "t/ppo.csv": ["t/ppo_backup.csv"],
    }


def test_the_definition_of_a_sweep_is_no_run(tmp_path):
    summary = hparams.hparams_config_pb([hparams.HParam("lr")], [hparams.Metric("acc")])
    event = Event(wall_time=START)
    event.summary.ParseFromString(summary.SerializeToString())
    write(tmp_path, {"sweep/events.out.tfevents.1.box": framed(event)})
    for trial in ("a", "b"):
        write_events(tmp_path / "sweep" / trial, [(1, {"acc": 0.5})], settings={"lr": 0.1})
    assert list(load(tmp_path)) == ["sweep/a", "sweep/b"]


@pytest.mark.parametrize(
    ("first", "second", "content"),
    [
        ("log_20240101_1200.csv", "log_20240102_0900.csv", table),
        ("gpt.csv", "gpt_resumed.csv", table),
        ("slurm-99999.out", "slurm-100007.out", lambda steps: printed(0, steps)),
    ],
)
def test_a_resume_in_a_new_file_continues_its_run(tmp_path, first, second, content):
    files = {first: content(range(10, 101, 10)), second: content(range(90, 201, 10))}
    run = load_one(write(tmp_path, files))
    series = run.series["loss"]
    assert (run.id, series.step[series.superseded].tolist()) == (first, [90, 100])
    assert series.step[~series.superseded].tolist() == list(range(10, 201, 10))


def test_logs_that_count_epochs_from_0_and_from_1_are_one_curve(tmp_path):
    lines = "".join(f"Epoch {e}/8, train loss: {loss(e):.2f}\n" for e in range(1, 9))
    rows = "epoch,train_loss\n" + "".join(f"{e - 1},{loss(e)}\n" for e in range(1, 9))
    run = load_one(write(tmp_path, {"x/log.csv": rows, "x/train.log": lines}))
    assert {name: curve(run, name) for name in run.series} == {
        "train_loss": {e - 1: loss(e) for e in range(1, 9)}
    }


def test_a_joined_log_is_watched_by_the_cache(tmp_path):
    write(tmp_path, {"out/m/trainer_state.json": state(), "slurm-1.out": printed()})
    (source,) = discovery.discover(Settings(runs=(str(tmp_path),))).sources
    before = source.fingerprint()
    write(tmp_path, {"slurm-1.out": printed() + "step 110: loss 0.5\n"})
    assert source.fingerprint() != before


def test_a_consoles_copy_above_the_scripts_own_log(tmp_path):
    files = {"a/train.log": "Starting\n" + printed(), "a/model/train.log": printed()}
    assert aliases(write(tmp_path, files)) == {"a/model/train.log": ["a/train.log"]}


@pytest.mark.parametrize(("tables", "runs"), [(["fedavg"], 1), (["fedavg", "scaffold"], 3)])
def test_a_hydra_jobs_logs_are_one_run_unless_it_trained_several_models(tmp_path, tables, runs):
    job = tmp_path / "outputs/2024-05-24/09-40-56"
    write(job, {".hydra/config.yaml": "lr: 0.1\n"})
    write(job, {f"{name}.csv": table(range(1, 9), seed) for seed, name in enumerate(tables)})
    write_events(job / "server", [(s, {"knn_accuracy": s / 10}) for s in range(1, 9)])
    found = load(tmp_path).values()
    assert [run.config["lr"] for run in found] == [0.1] * runs
    assert {name for run in found for name in run.series} == {"loss", "knn_accuracy"}

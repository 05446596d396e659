"""What whole projects hold beside their runs: second stores, exports, copies and blank logs."""

import math
import shutil

import numpy as np
import pytest
from discovery_helpers import (
    START,
    live_steps,
    load,
    load_one,
    loss_rows,
    trainer_state,
    write_events,
    write_trainer_run,
)
from readers_helpers import write

from sitegen.analysis.analyse import analyse
from sitegen.settings import Settings

STEPS = range(1, 21)


def loss(step, seed=0):
    return 3 / math.sqrt(step) + 0.07 * math.sin(step * (seed + 1.7))


def write_curve(folder, seed=0):
    write_events(folder, [(step, {"loss": loss(step, seed)}) for step in STEPS])


def write_stored(root, letter, seed):
    points = "".join(f"{(START + s) * 1000} {loss(s, seed)} {s}\n" for s in STEPS)
    files = {
        "meta.yaml": "run_id: x\nstatus: 3\n",
        "metrics/loss": points,
        "params/seed": str(seed),
    }
    write(root / "mlruns" / "1" / (letter * 32), files)


def test_an_mlflow_run_joins_the_events_of_its_training(tmp_path):
    write_curve(tmp_path / "tb" / "first", seed=1)
    write_stored(tmp_path, "a", seed=1)
    write_stored(tmp_path, "b", seed=2)
    runs = load(tmp_path)
    assert {name: run.config["seed"] for name, run in runs.items()} == {
        "tb/first": 1,
        f"mlruns/1/{'b' * 32}": 2,
    }
    assert len(runs["tb/first"].series["loss"].value) == len(STEPS)


def test_an_mlflow_run_stays_apart_from_another_projects_equal_curve(tmp_path):
    write_curve(tmp_path / "theirs" / "tb", seed=1)
    write_stored(tmp_path / "ours", "a", seed=1)
    assert len(load(tmp_path)) == 2


def test_a_consoles_copy_joins_the_log_that_the_script_named(tmp_path):
    def printed(seed):
        return "".join(f"epoch {s} loss {loss(s, seed):.4f}\n" for s in STEPS)

    logs = {"lstm.log": printed(1), "gru.log": printed(2), "train.log": "Loading\n" + printed(1)}
    assert sorted(load(write(tmp_path, logs))) == ["gru.log", "lstm.log"]


def test_exported_curves_that_begin_together_are_one_run(tmp_path):
    def export(start, seed):
        return "Wall time,Step,Value\n" + "".join(
            f"{start + s},{s},{loss(s, seed)}\n" for s in STEPS
        )

    files = {"gain.csv": (START + 0.001, 1), "length.csv": (START, 2), "old.csv": (START - 99, 3)}
    write(tmp_path, {name: export(*how) for name, how in files.items()})
    assert sorted(sorted(run.series) for run in load(tmp_path).values()) == [
        ["gain", "length"],
        ["old"],
    ]


def test_an_export_beside_its_events_is_a_copy(tmp_path):
    start = START + 0.123456
    write_events(tmp_path / "tb" / "ppo", [(s, {"loss": loss(s)}) for s in STEPS], start)
    rows = "".join(f"{start + s},{s},{loss(s)}\n" for s in STEPS[3::4])
    write(tmp_path, {"plots/first try.csv": "Wall time,Step,Value\n" + rows})
    assert {name: list(run.series) for name, run in load(tmp_path).items()} == {"tb/ppo": ["loss"]}


@pytest.mark.parametrize("place", ["sft_backup", "dpo/start"])
def test_a_kept_copy_of_a_trainers_folder_is_no_run(tmp_path, place):
    write_trainer_run(tmp_path / "sft")
    write_trainer_run(tmp_path / "dpo", level=2)
    shutil.copytree(tmp_path / "sft", tmp_path / place)
    assert sorted(load(tmp_path)) == ["dpo", "sft"]


def test_blank_event_folders_are_no_runs_unless_they_are_lost_seeds(tmp_path):
    write_curve(tmp_path / "ppo_seed1")
    for name in ("ppo_seed2", "try", "try_again"):
        write_events(tmp_path / name, [])
    assert sorted(load(tmp_path)) == ["ppo_seed1", "ppo_seed2"]


def test_runs_that_have_all_just_begun_are_kept(tmp_path):
    for name in ("one", "other"):
        write_events(tmp_path / name, [])
    assert sorted(load(tmp_path)) == ["one", "other"]


def test_a_tally_of_episodes_is_the_axis_of_a_table_with_no_other(tmp_path):
    write(tmp_path, {"progress.csv": "mean reward,num episodes\n1.5,4\n2.5,30\n4.5,41\n"})
    series = load_one(tmp_path).series["mean reward"]
    assert (series.step.tolist(), series.unit) == ([4, 30, 41], "episode")


def test_a_history_needs_no_validation_but_a_sweeps_table_is_none(tmp_path):
    rows = "0.9,0.5,0.7\n0.8,0.6,0.6\n"
    files = {"history.csv": "loss,accuracy,lr\n", "sweep_log.csv": "dropout,train_loss,val_loss\n"}
    write(tmp_path, {name: header + rows for name, header in files.items()})
    assert load_one(tmp_path).series["accuracy"].value.tolist() == [0.5, 0.6]


@pytest.mark.parametrize(("setting", "is_run"), [("precision", True), ("hidden", False)])
def test_a_history_that_pandas_saved_under_any_name(tmp_path, setting, is_run):
    rows = "".join(f"{s - 1},,{3 / s},{loss(s)},0.{s}\n" for s in STEPS)
    write(tmp_path, {"ResNet.csv": f",time_per_batch,train_loss,val_loss,{setting}\n{rows}"})
    found = [sorted(run.series) for run in load(tmp_path).values()]
    assert found == [["precision", "train_loss", "val_loss"]] * is_run


def test_evaluations_that_sb3_logged_late_are_no_second_attempt(tmp_path):
    rewards = np.array([[10.5], [30.25], [70.5]])
    rows = [(1024 * n, {"time/fps": 9, "eval/mean_reward": rewards[n - 1, 0]}) for n in (1, 2, 3)]
    write_events(tmp_path, rows)
    steps = [1000, 2000, 3000]
    np.savez(tmp_path / "evaluations.npz", timesteps=steps, results=rewards, ep_lengths=rewards)
    series = load_one(tmp_path).series["eval/mean_reward"]
    assert (series.step.tolist(), series.attempt.tolist()) == (steps, [0, 0, 0])


def test_folders_with_only_settings_and_results_are_runs_unless_most_have_logs(tmp_path):
    for name, lr in (("small", 0.1), ("large", 0.2)):
        write(tmp_path / name, {"params.json": {"lr": lr}, "metrics_val.json": {"acc": 1 - lr}})
    write(tmp_path / "export", {"config.json": {"dropout": 0.1}, "results.json": {"acc": 0.5}})
    assert {name: (run.config, run.summary) for name, run in load(tmp_path).items()} == {
        "small": ({"lr": 0.1}, {"val/acc": 0.9}),
        "large": ({"lr": 0.2}, {"val/acc": 0.8}),
    }
    write_curve(tmp_path / "tb" / "a")
    write_curve(tmp_path / "tb" / "b", seed=1)
    assert sorted(load(tmp_path)) == ["tb/a", "tb/b"]


def test_a_table_with_a_zeroed_line_near_its_start_is_a_run(tmp_path):
    write(tmp_path, {"metrics.csv": "step,loss\n1,0.5\n2,0.4\n\0\0\0\n4,0.31\n"})
    assert load_one(tmp_path).series["loss"].value.tolist() == [0.5, 0.4, 0.31]


def test_a_rolled_back_resume_counts_where_states_name_no_schedule(tmp_path):
    common = loss_rows(range(50, 201, 50))
    saves = {200: [], 300: loss_rows([250, 300]), 250: loss_rows([250], level=2)}
    for step, rows in saves.items():
        state = trainer_state(common + rows, max_steps=1000)
        write(tmp_path, {f"checkpoint-{step}/trainer_state.json": state})
    assert live_steps(load_one(tmp_path).series["loss"])[-1] == 250


def test_a_jobs_output_joins_the_scripts_log_and_not_the_other_way(tmp_path):
    log = "".join(f"{s} train {loss(s):.4f}\n{s} val {loss(s, 1):.4f}\n" for s in STEPS)
    out = "".join(f"step {s} | loss: {loss(s):.4f}\n" for s in STEPS)
    (run,) = load(write(tmp_path, {"log.txt": log, "gpt-181.out": out})).values()
    assert (run.id, analyse(run, Settings()).card.headline.quantity) == ("log.txt", "val loss")

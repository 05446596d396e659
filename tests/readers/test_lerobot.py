import json
import shutil

import pytest
from discovery_helpers import lerobot_line, lerobot_log, live_steps, load, load_one
from readers_helpers import read_runs
from readers_helpers import write as write_files
from site_helpers import write

CONFIG = {"policy": {"type": "act"}, "steps": 4000, "log_freq": 200, "save_freq": 2000, "seed": 7}


def groups(rate):
    flags = {"amsgrad": False, "fused": None, "params": list(range(12))}
    return [{"lr": rate, "betas": [0.9, 0.95], "initial_lr": 1e-4, **flags}]


def save(run, step, rate=1e-4):
    folder = run / "checkpoints" / f"{step:06}"
    write(folder / "pretrained_model" / "train_config.json", CONFIG)
    write(folder / "pretrained_model" / "model.safetensors", b"w" * 300)
    write(folder / "training_state" / "training_step.json", {"step": step})
    write(folder / "training_state" / "optimizer_param_groups.json", groups(rate))
    return folder


def console(tmp_path, text):
    return load_one(write(tmp_path / "slurm-1.out", text))


def test_checkpoints_give_the_learning_rate_and_last_is_no_extra(tmp_path):
    save(tmp_path, 2000, 5e-5)
    assert load_one(tmp_path).end.status == "incomplete"
    shutil.copytree(save(tmp_path, 4000, 0.0), tmp_path / "checkpoints" / "last")
    run = load_one(tmp_path)
    assert [(one.name, one.size > 300) for one in run.checkpoints] == [("002000", 1), ("004000", 1)]
    assert run.series["lr"].value.tolist() == [5e-5, 0]
    assert (run.end.status, run.provenance) == ("finished", {"model": "act", "seed": 7})


@pytest.mark.parametrize("name", ["copy.txt", "training_state/optimizer_param_groups.json"])
def test_optimizer_state_alone_invents_nothing(tmp_path, name):
    write(tmp_path / name, "a/path.json\n\n" + json.dumps(groups(9e-5), indent=4))
    run = load_one(tmp_path)
    assert run.optimizer == [{"lr": 9e-5, "initial_lr": 1e-4, "betas": [0.9, 0.95], "tensors": 12}]
    assert (run.series, run.checkpoints, run.end.step) == ({}, [], None)


def test_several_optimizers_and_groups(tmp_path):
    state = tmp_path / "checkpoints" / "000010" / "training_state"
    write(state / "training_step.json", {"step": 10})
    write(state / "actor" / "optimizer_param_groups.json", groups(0.1) + groups(0.2))
    rates = {name: one.value[0] for name, one in load_one(tmp_path).series.items()}
    assert rates == {"actor/lr": 0.1, "actor/lr (group 2)": 0.2}


@pytest.mark.parametrize(
    ("steps", "log_freq"),
    [
        (range(200, 4001, 200), 200),
        (range(200, 1801, 200), None),
        (range(500, 3501, 500), None),
        (range(2250, 4001, 250), None),
        (range(20_200, 20_401, 200), 200),
        (range(999_000, 999_801, 100), 100),
    ],
)
def test_rounded_steps_are_made_exact(tmp_path, steps, log_freq):
    save_freq = 998_900 if steps[0] > 900_000 else 2000
    run = console(tmp_path, lerobot_log(steps, log_freq=log_freq, save_freq=save_freq))
    assert (live_steps(run.series["loss"]), run.problems) == (list(steps), [])
    assert sorted(run.series) == ["data_s", "grdn", "loss", "lr"]


def test_steps_that_cannot_be_known_stay_as_printed(tmp_path):
    run = console(tmp_path, lerobot_log([800, 1200, 1400, 1600]))  # the line of step 1,000 is lost
    assert live_steps(run.series["loss"]) == [800, 1000, 1000, 2000]
    assert [problem.level for problem in run.problems] == ["note"]


def test_a_resume_is_anchored_again_and_joins_its_checkpoints(tmp_path):
    write(tmp_path / "first.log", lerobot_log(range(200, 2601, 200)))
    resumed = lerobot_log(range(2200, 4001, 200), second=100) + lerobot_line(200, "End of training")
    write(tmp_path / "logs" / "again.log", resumed)
    write(tmp_path / "wandb" / "run-1-a" / "files" / "output.log", resumed)
    save(tmp_path, 4000, rate=1.0123e-4)
    run = load_one(tmp_path)
    loss = run.series["loss"]
    assert (live_steps(loss), loss.superseded.sum()) == (list(range(200, 4001, 200)), 3)
    assert not loss.attempt.any()
    assert run.series["lr"].value[-2:].tolist() == [1e-4, 1.0123e-4]
    saves = [(one.step, one.size is not None, one.time) for one in run.checkpoints]
    assert saves == [(2000, False, "2025-06-01T12:00:12"), (4000, True, "2025-06-01T12:01:52")]
    assert run.end.status == "finished"


def test_evaluations_are_not_counted_as_lines(tmp_path):
    messages = [
        "Eval policy at step 1200",
        "step:1K smpl:9K ep:5 epch:0.12 ∑rwrd:20.5 success:40.0% eval_s:9.1",
        "Suite overall aggregated: {'pc_success': 55.0, 'video_paths': ['a.mp4']}",
        "step 1200: eval_loss=0.25",
        "step:1K smpl:9K ep:5 epch:0.14 loss:0.5",
    ]
    bar = "Training:  30%|███   | 1200/4000 [02:32<03:13,  1.70step/s]"
    later = "".join(bar + lerobot_line(30, f"\x1b[1m{message}\x1b[0m") for message in messages)
    series = console(tmp_path, lerobot_log(range(200, 1201, 200)) + later).series
    assert live_steps(series["loss"]) == list(range(200, 1401, 200))
    for name, value in {"success": 40, "pc_success": 55, "eval_loss": 0.25}.items():
        assert (series[name].value.tolist(), live_steps(series[name])) == ([value], [1200])
        assert series[name].split == "val"


def test_a_crash_that_only_wandb_saw_has_the_output_folders_id(tmp_path):
    crash = lerobot_log([]) + "Traceback (most recent call last):\nRuntimeError: no decoder\n"
    write(tmp_path / "act" / "wandb" / "run-20250601_120000-abc" / "files" / "output.log", crash)
    run = load(tmp_path)["act"]
    assert (run.end.status, run.end.step, run.plan.steps, run.series) == ("failed", None, 4000, {})


def test_hydra_settings_of_2024(tmp_path):
    text = "dataset_repo_id: lerobot/pusht\ntraining:\n  offline_steps: 500\npolicy:\n  name: act\n"
    write(tmp_path / "job" / ".hydra" / "config.yaml", text)
    run = load(tmp_path)["job"]
    assert (run.trainer, run.plan.steps, run.provenance) == ("LeRobot", 500, {"model": "act"})


def test_git_lfs_pointers(tmp_path):
    state = tmp_path / "checkpoints" / "ep5" / "training_state"
    write(state / "training_step.json", "version https://git-lfs.github.com/spec/v1\n")
    run = load_one(tmp_path)
    assert "git lfs pull" in run.problems[0].message
    assert [(one.name, one.step) for one in run.checkpoints] == [("ep5", None)]


def test_averaged_weights_belong_to_their_checkpoint(tmp_path):
    save = "run/checkpoints/000010"
    config = {"dataset": {"repo_id": "a/b", "image_transforms": {}}, "steps": 10}
    files = {f"{save}/pretrained_model{end}/train_config.json": config for end in ("", "_ema")}
    runs = read_runs(write_files(tmp_path, files))
    assert [[save.step for save in run.checkpoints] for run in runs.values()] == [[10]]


@pytest.mark.parametrize(
    "end", ["grdn:1", "loss:1.000 grdn:1.500 lr:1.0", "after step 2", "after step 200"]
)
def test_a_number_that_is_cut_short_is_not_believed(tmp_path, end):
    log = lerobot_log(range(200, 2001, 200))
    whole, cut = console(tmp_path / "a", log), console(tmp_path / "b", log.partition(end)[0] + end)
    assert cut.series and not cut.checkpoints
    for name, series in cut.series.items():
        kept = slice(len(series.value))
        assert series.value.tolist() == whole.series[name].value[kept].tolist()
        assert series.step.tolist() == whole.series[name].step[kept].tolist()


@pytest.mark.parametrize("last_step", [1000, 2000])
def test_a_whole_last_line_needs_no_line_end(tmp_path, last_step):
    run = console(tmp_path, lerobot_log(range(200, last_step + 1, 200)).rstrip())
    assert run.series["data_s"].step[-1] == last_step
    assert [saved.step for saved in run.checkpoints] == [2000] * (last_step == 2000)

"""How runs end and go on: stops, interruptions, resumes and the best epoch."""

import pytest
from discovery_helpers import START, live_steps, loss_rows, trainer_state, write_events
from readers_helpers import curve, only_run, saves, wandb_file, wandb_row, write

from sitegen.assembly.main_attempt import main_attempt
from sitegen.readers.wandb.schema import Record


@pytest.mark.parametrize(("step", "status"), [(30, "incomplete"), (50, "finished")])
def test_a_save_on_sigterm_is_no_early_stop(tmp_path, step, status):
    control = {"TrainerControl": {"args": {"should_training_stop": True}}}
    rows = loss_rows(range(10, step + 1, 10))
    state = trainer_state(rows, save_steps=50, stateful_callbacks=control)
    run = only_run(write(tmp_path, {f"checkpoint-{step}/trainer_state.json": state}))
    assert (run.end.status, run.end.step) == (status, step)


def test_lightning_stops_at_the_limit_that_comes_first(tmp_path):
    files = {
        "config.yaml": "trainer:\n  max_epochs: 2\n  max_steps: 9000\n",
        "metrics.csv": "epoch,step,val_loss\n0,9,1\n1,19,0.5\n",
    }
    write(tmp_path / "version_0", files)
    assert only_run(tmp_path).end.status == "finished"


@pytest.mark.parametrize(
    ("columns", "arguments", "best"),
    [
        ("metrics/mAP50(B),metrics/mAP50-95(B)", "model: yolo26n.pt", 2),
        ("metrics/mAP50(B),metrics/mAP50-95(B)", "amp: true", 1),
        ("metrics/mAP50(B),metrics/mAP50-95(B)", "seed: 0", None),
        ("metrics/pixel_acc,metrics/mIoU", "seed: 0", 2),
        ("metrics/rmse,metrics/delta1", "seed: 0", 2),
    ],
)
def test_ultralytics_best_epoch_follows_its_release(tmp_path, columns, arguments, best):
    results = (
        f"epoch,train/a_loss,{columns},lr/pg0\n1,1,0.9,0.50,1\n2,1,0.5,0.51,1\n3,1,0.1,0.1,1\n"
    )
    files = {"results.csv": results, "args.yaml": arguments, "weights/best.pt": "w"}
    assert saves(only_run(write(tmp_path, files)))["weights/best.pt"] == (best, True)


def test_a_milestone_is_at_its_epoch(tmp_path):
    files = {"summary.csv": "epoch,train_loss,eval_top1\n0,2,1\n1,1,2\n", "milestone-1.pth.tar": ""}
    (save,) = only_run(write(tmp_path, files)).checkpoints
    assert (save.step, save.unit) == (1, "epoch")


@pytest.mark.parametrize(
    ("records", "output", "status"),
    [
        ([Record(preempting={})], "", "incomplete"),
        ([], "Traceback (most recent call last):\n  File x\nKeyboardInterrupt\n", "incomplete"),
        ([], "Traceback (most recent call last):\n  File x\nValueError: no\n", "failed"),
    ],
)
def test_preemption_and_ctrl_c_are_no_crash(tmp_path, records, output, status):
    log = wandb_file(wandb_row(0, {"loss": 1}), *records, Record(exit={"code": 1}))
    write(tmp_path / "run-20240101_000000-a", {"run-a.wandb": log, "files/output.log": output})
    assert only_run(tmp_path).end.status == status


def test_an_offline_resume_continues_the_step(tmp_path):
    for launch, length in enumerate([10, 4]):
        rows = (wandb_row(step, {"loss": 1 / (step + 1)}) for step in range(length))
        log = wandb_file(Record(run={"resume": True}), *rows)
        write(tmp_path, {f"offline-run-20240101_00000{launch}-a/run-a.wandb": log})
    assert live_steps(only_run(tmp_path).series["loss"]) == list(range(14))


@pytest.mark.parametrize(
    ("launches", "counted"),
    [
        ([range(201), range(100, 103)], {0: 201}),
        ([range(201), range(100, 103), range(150, 260)], {0: 150, 2: 110}),
        ([range(201), range(100, 103), range(100, 260)], {0: 100, 2: 160}),
        ([range(201), range(100, 103), range(103, 260)], {0: 100, 1: 3, 2: 157}),
        ([range(201), range(100, 150)], {0: 100, 1: 50}),
    ],
)
def test_a_resume_that_was_given_up_supersedes_nothing(tmp_path, launches, counted):
    for launch, steps in enumerate(launches):
        write_events(tmp_path, [(step, {"reward": launch}) for step in steps], START + 999 * launch)
    reward = only_run(tmp_path).series["reward"]
    kept = reward.value[~reward.superseded].tolist()
    assert {launch: kept.count(launch) for launch in set(kept)} == counted
    assert len(reward.value) == sum(map(len, launches))


@pytest.mark.parametrize(("length", "rate", "seconds"), [(10, 0.5, 10), (3, 0.001, 100)])
def test_curve_settings_and_duration_are_of_one_attempt(tmp_path, length, rate, seconds):
    for launch, (steps, lr) in enumerate([(100, 0.001), (length, 0.5)]):
        rows = [(step, {"loss": lr}) for step in range(steps)]
        write_events(tmp_path, rows, START + 999 * launch, settings={"lr": lr})
    run = only_run(tmp_path)
    loss = run.series["loss"]
    assert loss.value[loss.attempt == main_attempt(run)][0] == pytest.approx(rate)
    assert (run.config["lr"], run.duration) == (rate, seconds)


def test_a_damaged_mlflow_file_is_named(tmp_path):
    files = {"meta.yaml": "", "metrics/acc": "", "metrics/loss": "1 0.9 0\n17\0\0\n3 0.7 2\n"}
    write(tmp_path / ("a" * 32), files)
    run = only_run(tmp_path)
    assert curve(run, "loss") == {0: 0.9, 2: 0.7}
    assert {problem.file for problem in run.problems} == set(files)

"""Keras's CSVLogger, and tables from writers that nobody knows."""

import pytest
from readers_helpers import curve, only_run, read_runs, write


def test_keras_fits_appended_to_one_file(tmp_path):
    text = "epoch;acc;loss;val_acc;val_loss\n0;0.1;3;NA;4\n1;0.2;2;NA;3\n0;0.3;1;NA;2\n"
    run = only_run(write(tmp_path, {"my fit é.txt": text}))
    assert (run.formats, sorted(run.series)) == (["keras"], ["acc", "loss", "val_loss"])
    assert (run.series["loss"].attempt.tolist(), run.series["loss"].unit) == ([0, 0, 1], "epoch")


@pytest.mark.parametrize(
    ("column", "unit"),
    [("Step", "step"), ("ITER", "iteration"), ("Epoch", "epoch"), ("train/global_step", "step")],
)
def test_only_numbers_are_published(tmp_path, column, unit):
    run = only_run(write(tmp_path, {"a.tsv": f"{column}\tq\tnote\n1\t5\tx\n2\t6\ty\n"}))
    assert (run.id, list(run.series), run.series["q"].unit) == ("a.tsv", ["q"], unit)
    assert curve(run, "q") == {1: 5, 2: 6}


def test_usual_names_describe_their_folder(tmp_path):
    files = {
        "x/train.csv": "step,loss,timestamp\n1,0.9,1700000000\n2,0.8,1700000060\n",
        "x/logs/val.jsonl": [{"step": 2, "loss": 0.7}],
        "x/config.json": {"seed": 3, "epoch": 2, "loss_weight": 1},
        "x/model_step_2.pt": "w",
    }
    run = only_run(write(tmp_path, files))
    assert (run.id, run.provenance, run.duration) == ("x", {"seed": 3}, 60)
    assert (curve(run, "train/loss"), curve(run, "val/loss")) == ({1: 0.9, 2: 0.8}, {2: 0.7})
    assert [save.step for save in run.checkpoints] == [2]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train.csv", "step,type,amount\n1,PAY,9.5\n1,CASH,3\n1,PAY,2\n2,PAY,7\n"),
        ("sensor.csv", "epoch,value\n1700000000,3\n1700000060,4\n"),
        ("rollouts.csv", "step,obs_0,action,reward\n0,0.1,1,1\n1,0.2,0,1\n"),
        ("data.csv", "step,x\n1,3\n2,4\n"),
        ("recipes.jsonl", '{"step": 1, "text": "Stir", "minutes": 3}\n' * 3),
        ("sweep.csv", "epoch,acc\n" + "".join(f"{e},0.5\n" for e in (50, 30, 20, 90, 40, 10))),
        ("iris.csv", "length,width\n1,2\n3,4\n"),
        ("all_results.json", '{"epoch": 3.0, "train_loss": 0.5}\n'),
        ("notes.txt", "step 1, loss 0.5\nstep 2, loss 0.4\n"),
    ],
)
def test_a_data_set_is_no_run(tmp_path, name, text):
    assert read_runs(write(tmp_path, {name: text})) == {}


def test_two_kinds_of_step_in_one_file(tmp_path):
    rows = [{"epoch": 0, "step": 10, "loss": 2}, {"epoch": 0, "acc": 0.5}]
    run = only_run(write(tmp_path, {"log.txt": rows}))
    assert (curve(run, "loss"), curve(run, "acc")) == ({10: 2}, {0: 0.5})
    assert run.series["acc"].unit == "epoch"


def test_a_counter_within_epochs_is_not_the_step(tmp_path):
    rows = [{"mode": "train", "epoch": e, "iter": i, "loss": e + i} for e in (1, 2) for i in (5, 9)]
    rows.append({"mode": "val", "epoch": 2, "iter": 3, "loss": 0})
    run = only_run(write(tmp_path, {"1.log.json": [{"seed": 1, "env_info": "x"}, *rows]}))
    assert (run.config, curve(run, "val/loss")) == ({"seed": 1}, {2: 0})
    loss = run.series["train/loss"]
    assert (loss.step, loss.unit, loss.attempt.max()) == (None, "epoch", 0)
    assert loss.epoch.tolist() == pytest.approx([5 / 9, 1, 1 + 5 / 9, 2])


def test_one_row_a_metric(tmp_path):
    text = "step,tag,value\n1,loss,3\n1,acc,0.1\n2,loss,2\n2,acc,0.2\n"
    run = only_run(write(tmp_path, {"export.csv": text}))
    assert (curve(run, "loss"), curve(run, "acc")) == ({1: 3, 2: 2}, {1: 0.1, 2: 0.2})


def test_a_curve_exported_from_tensorboard(tmp_path):
    text = "Wall time,Step,Value\n1700000000.5,1,3\n1700000002.5,2,4\n"
    run = only_run(write(tmp_path, {"run-a-tag-val_loss.csv": text}))
    assert (curve(run, "val_loss"), run.duration) == ({1: 3, 2: 4}, 2)


def test_several_runs_in_one_table(tmp_path):
    text = "seed,epoch,loss\n1,0,9\n1,1,8\n2,0,7\n2,1,6\n"
    runs = list(read_runs(write(tmp_path, {"x/results.csv": text})).values())
    assert [(run.config, curve(run, "loss")) for run in runs] == [
        ({"seed": 1}, {0: 9, 1: 8}),
        ({"seed": 2}, {0: 7, 1: 6}),
    ]


def test_coco_lists_and_their_placeholder(tmp_path):
    figures = [0.4, 0.6, 0.4, -1, *[0.5] * 8]
    rows = [{"epoch": 0, "train_loss": 2, "test_coco_eval_bbox": figures}]
    run = only_run(write(tmp_path, {"log.txt": rows}))
    assert curve(run, "test_coco_eval_bbox/AP") == {0: 0.4}
    assert "test_coco_eval_bbox/APs" not in run.series


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("history.json", {"loss": [3, 2], "val_loss": [4, 3.5]}),
        ("history.csv", "loss,val_loss\n3,4\n2,3.5\n"),
    ],
)
def test_a_saved_history_has_a_row_for_each_epoch(tmp_path, name, content):
    series = only_run(write(tmp_path, {name: content})).series["val_loss"]
    assert (series.value.tolist(), series.step.tolist(), series.unit) == ([4, 3.5], [1, 2], "epoch")


def test_percentages_are_numbers_and_other_text_is_reported(tmp_path):
    run = only_run(write(tmp_path, {"log.csv": "step,loss,acc\n1,3,51%\n2,oops,52.5 %\n3,1,60%\n"}))
    assert curve(run, "acc") == {1: 51, 2: 52.5, 3: 60}
    assert ["column loss" in problem.message for problem in run.problems] == [True]


def test_the_length_of_an_episode_is_not_its_step(tmp_path):
    text = "episode,steps,score\n1,10,1\n2,20,2\n3,20,2\n4,30,3\n5,40,4\n"
    score = only_run(write(tmp_path, {"log.csv": text})).series["score"]
    assert (score.step.tolist(), score.unit, score.goal) == ([1, 2, 3, 4, 5], "episode", "max")


def test_a_numbered_checkpoint_counts_in_the_logs_epochs(tmp_path):
    files = {"x/log.csv": "epoch,loss\n1,3\n2,2\n", "x/checkpoint2.pth": "w"}
    (save,) = only_run(write(tmp_path, files)).checkpoints
    assert (save.step, save.unit) == (2, "epoch")


def test_the_latest_row_may_come_first(tmp_path):
    run = only_run(write(tmp_path, {"log.csv": "step,loss,acc\n3,1,0.9\n2,2,\n1,3,0.1\n"}))
    assert (run.series["loss"].value.tolist(), curve(run, "acc")) == ([3, 2, 1], {1: 0.1, 3: 0.9})


def test_tables_that_disagree_are_not_attempts(tmp_path):
    files = {"x/log.csv": "step,loss\n1,3\n2,2\n", "x/metrics.csv": "step,loss\n1,9\n2,8\n"}
    run = only_run(write(tmp_path, files))
    assert {name: curve(run, name) for name in run.series} == {
        "log.csv/loss": {1: 3, 2: 2},
        "metrics.csv/loss": {1: 9, 2: 8},
    }
    run = only_run(write(tmp_path, {"x/metrics.csv": "step,loss\n1,3.0001\n2,2\n"}))
    assert list(run.series) == ["loss"]


def test_spaces_between_thousands(tmp_path):
    run = only_run(write(tmp_path, {"log.csv": "step;loss\n1 000;2,5\n2 000;1,25\n"}))
    assert curve(run, "loss") == {1000: 2.5, 2000: 1.25}


def test_a_chart_exported_from_wandb_has_a_run_for_each_line(tmp_path):
    for day, metric in enumerate(["val/acc", "loss"], 1):
        names = [f"{run} - {metric}{band}" for run in "ab" for band in ("", "__MIN", "__MAX")]
        text = "Step," + ",".join(names) + "\n0,1,1,1,2,2,2\n1,3,3,3,,,\n"
        write(tmp_path, {f"wandb_export_2026-03-0{day}T10_00_00.000+01_00.csv": text})
    runs = {run.labels.title: run for run in read_runs(tmp_path).values()}
    assert (curve(runs["a"], "val/acc"), curve(runs["b"], "loss")) == ({0: 1, 1: 3}, {0: 2})
    assert (len(runs), sorted(runs["a"].series)) == (2, ["loss", "val/acc"])


def test_verls_log_is_a_run_and_its_rollouts_are_not(tmp_path):
    log = [{"step": step, "data": {"critic/score/mean": step / 4}} for step in (1, 2)]
    rollouts = [{"input": "q", "output": "a", "score": n % 2, "step": 1} for n in range(8)]
    run = only_run(write(tmp_path, {"p/exp.jsonl": log, "rollouts/1.jsonl": rollouts}))
    assert curve(run, "critic/score/mean") == {1: 0.25, 2: 0.5}


def test_mmdetection_2_with_its_settings_and_a_resume(tmp_path):
    opening = {"env_info": "", "config": "optimizer = dict(lr=0.02)\ntotal_epochs = 4", "seed": 7}
    for day, epochs in enumerate([(1, 2), (3, 4)], 1):
        rows = [opening]
        for epoch in epochs:
            rows += [{"mode": "train", "epoch": epoch, "iter": n, "loss": 1 / n} for n in (5, 10)]
            rows.append({"mode": "val", "epoch": epoch, "iter": 10, "bbox_mAP": epoch / 10})
        write(tmp_path, {f"2024010{day}_000000.log.json": rows})
    run = only_run(tmp_path)
    assert run.config == {"optimizer.lr": 0.02, "total_epochs": 4, "seed": 7}
    assert run.series["train/loss"].epoch.tolist() == [n / 2 for n in range(1, 9)]
    assert (list(curve(run, "val/bbox_mAP")), run.end.status) == ([1, 2, 3, 4], "finished")


def test_a_model_cards_table_counts_only_where_it_is_the_only_curve(tmp_path):
    card = (
        "---\ntags: []\n---\n- num_epochs: 2\n\n### Training results\n\n"
        "| Training Loss | Epoch | Step | Validation Loss | F1 Macro |\n|:-:|:-:|:-:|:-:|:-:|\n"
        "| No log | 1.0 | 50 | 0.6 | 0.7 |\n| 0.41 | 2.0 | 100 | 0.5 | 0.8 |\n"
    )
    run = only_run(write(tmp_path, {"m/README.md": card}))
    assert {name: curve(run, name) for name in run.series} == {
        "eval_loss": {50: 0.6, 100: 0.5},
        "eval_f1_macro": {50: 0.7, 100: 0.8},
        "loss": {100: 0.41},
    }
    assert (run.end.status, run.problems) == ("finished", [])
    state = {"global_step": 9, "log_history": [{"step": 9, "loss": 2}]}
    assert list(only_run(write(tmp_path, {"m/trainer_state.json": state})).series) == ["loss"]

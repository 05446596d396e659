"""The general reader of printed logs, on the forms that people write."""

import numpy as np
import pytest
from readers_helpers import read_runs, write


def run_of(tmp_path, text, name="train.log"):
    (run,) = read_runs(write(tmp_path, {name: text})).values()
    assert not [problem for problem in run.problems if problem.level == "error"]
    return run


def curves(run):
    return {
        name: dict(zip(one.step.astype(int).tolist(), one.value.tolist(), strict=True))
        for name, one in run.series.items()
    }


def lines(template, values=(0.5, 0.25, 0.125)):
    """The template three times, with `<n>` counting from 1 and `<v>` taking each value."""
    rows = (template.replace("<n>", str(n)).replace("<v>", str(v)) for n, v in enumerate(values, 1))
    return "\n".join(rows) + "\n"


CURVE = {1: 0.5, 2: 0.25, 3: 0.125}


@pytest.mark.parametrize(
    ("template", "name", "unit"),
    [
        ("epoch <n> loss: <v>", "loss", "epoch"),
        ("step=<n> loss=<v>", "loss", "step"),
        ("iter <n>: train loss <v>", "train loss", "iteration"),
        ("Epoch [<n>/10], Loss: <v>", "Loss", "epoch"),
        ("Epoch [<n>]/[10] \t Loss: [ <v>]", "Loss", "epoch"),
        ("Epoch <n> of 10 -> Acc@1 <v>%", "Acc@1", "epoch"),
        ("Epoch #<n> (lr is low) top-5 acc: <v> %", "top-5 acc", "epoch"),
        ("TEST in epoch<n>, loss = <v>", "test loss", "epoch"),
        ("{'step': <n>, 'loss': np.float64(<v>)}", "loss", "step"),
        ("step <n> loss tensor(<v>, device='cuda:0', grad_fn=<NllLossBackward0>)", "loss", "step"),
        ("Average loss at step <n>: <v>", "Average loss", "step"),
        ("Epoch <n> @ 10:27 PM : <v> Loss", "Loss", "epoch"),
        ("epoch: <n>,  loss is: <v>.", "loss", "epoch"),
        ("Episode <n>\tAverage Score: <v>", "Average Score", "episode"),
        ("[<n>]\tvalid-rmse:<v>", "valid-rmse", "step"),
        ("[<n>/9] loss <v>", "loss", "step"),
        ("epoch <n> | mAP@0.5:0.95: <v>", "mAP@0.5:0.95", "epoch"),
        ("epoch <n> mAP50-95:<v>", "mAP50-95", "epoch"),
        ("Epoch <n> accuracy: 5/10 (<v>%)", "accuracy", "epoch"),
        ("Epoch <n> 完成 | 验证损失: <v>", "验证损失", "epoch"),
        ("第<n>轮 训练损失: <v>", "训练损失", "epoch"),
        ("Epoch: <n>, Steps: 266 | Vali Loss: <v>", "Vali Loss", "epoch"),
        ("INFO:root:Epoch <n> loss <v>", "loss", "epoch"),
        ("[2027-01-02 10:00:0<n>,123][__main__][INFO] - step <n> loss <v>", "loss", "step"),
        ("I0102 10:00:0<n>.123456 140 train.py:88] step <n>, loss <v>", "loss", "step"),
        ("\x1b[32m(Worker pid=77)\x1b[0m step:<n> - loss:<v>", "loss", "step"),
        ("[node-g17:12345] epoch <n> loss <v>", "loss", "epoch"),
        ("node-g17:12345:12346 [0] epoch <n> loss <v>", "loss", "epoch"),
        ("[Epoch:<n>] loss <v>", "loss", "epoch"),
        ("0: epoch <n> loss <v>", "loss", "epoch"),
        ("Epoch <n>/3\n----------\nLoss: <v>", "Loss", "epoch"),
        ("Loss: <v>\nEpoch <n> time: 0:00:03", "Loss", "epoch"),
        ("Epoch <n>\nAccuracy of the network on the 100 test images: <v> %",
         "test Accuracy", "epoch"),
        ("Epoch <n>\nValidation:\nLoss: <v>", "val Loss", "epoch"),
        ("epoch <n> loss <v>\nSaved best model of epoch 1 with loss 9.5", "loss", "epoch"),
        ("Epoch <n>:  50%|█ | 1/2 [00:01<00:01, 1.0it/s, loss=9.5]\r"
         "Epoch <n>: 100%|██| 2/2 [00:02<00:00, 1.0it/s, loss=<v>]", "loss", "epoch"),
        (" <n>0%|█ | <n>/10 [00:01<00:01, 1.0it/s, loss=<v>]", "loss", "step"),
        ("epoch  train loss  time\n<n>  <v>  00:12", "train loss", "epoch"),
    ],
)  # fmt: skip
def test_the_forms_that_people_write(tmp_path, template, name, unit):
    run = run_of(tmp_path, "Starting on 2 GPUs\nepochs: 10\nlr: 0.1\n" + lines(template))
    assert curves(run) == {name: CURVE}
    assert run.series[name].unit == unit


def test_signs_exponents_thousands_and_nan(tmp_path):
    cells = ["-1.5", "1E+03", "2.5e-05", "-.5", "1,234.5", "nan", "-inf"]
    run = run_of(tmp_path, lines("step <n>,000 | loss: <v> | tokens: 3K", cells))
    expected = [-1.5, 1000, 2.5e-5, -0.5, 1234.5, np.nan, -np.inf]
    np.testing.assert_array_equal(run.series["loss"].value, expected)
    assert curves(run)["tokens"] == dict.fromkeys(range(1000, 7001, 1000), 3000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "garbled",
    [
        "step 1e999 loss 0.1",
        "step 4/1e999 loss 0.1",
        "step 4 loss \u0131nf",
        "2027-1-1 1:-1e999:1 step 4",
    ],
)
def test_a_garbled_line_costs_only_itself(tmp_path, garbled):
    assert curves(run_of(tmp_path, lines("step <n> loss <v>") + garbled + "\n")) == {"loss": CURVE}


def test_names_that_differ_only_in_a_number(tmp_path):
    run = run_of(tmp_path, lines("epoch <n> top1: <v>\nepoch <n> top5: 0.9"))
    assert curves(run) == {"top1": CURVE, "top5": dict.fromkeys(CURVE, 0.9)}


def test_a_split_reaches_the_names_after_it(tmp_path):
    run = run_of(
        tmp_path, lines("Epoch <n> Train Loss: 1.5 Acc: 0.1 | Val Loss: 2.5 Acc: <v> lr: 1")
    )
    assert list(run.series) == ["Train Loss", "Acc", "Val Loss", "val Acc", "lr"]
    assert curves(run)["val Acc"] == CURVE
    assert (run.series["Acc"].split, run.series["lr"].split) == ("train", None)


def test_one_line_for_two_splits_is_told_apart_by_the_heading_above(tmp_path):
    text = lines("epoch: <n>, loss: 1.5\ntesting now...\nepoch: <n>, loss: <v>")
    assert curves(run_of(tmp_path, text)) == {"loss": dict.fromkeys(CURVE, 1.5), "test loss": CURVE}


def test_steps_within_epochs_share_one_axis(tmp_path):
    epoch = "Epoch [<n>/3] Step [4/10] loss 2.5\nEpoch [<n>/3] Step [8/10] loss 1.5\n"
    run = run_of(tmp_path, lines(epoch + "Epoch <n> loss <v>"))
    assert list(curves(run)["loss"]) == [4, 8, 14, 18, 24, 28]
    assert curves(run)["loss_epoch"] == CURVE
    assert (run.end.status, run.plan.steps, run.problems) == ("finished", 3, [])


def test_an_epoch_of_unknown_length_is_noted(tmp_path):
    run = run_of(tmp_path, lines("[<n>,   100] loss: 2.5\n[<n>,   200] loss: <v>"))
    assert list(curves(run)["loss"]) == [100, 200, 300, 400, 500, 600]
    assert "does not say how long an epoch is" in run.problems[0].message


def test_many_lines_in_an_epoch_have_no_step_and_may_be_equal(tmp_path):
    loss = run_of(tmp_path, lines("".join(f"epoch <n> loss {v}\n" for v in (1.5, 2.5, 1.5, 3.5))))
    assert (loss.series["loss"].step, len(loss.series["loss"].value)) == (None, 12)


def test_losses_with_no_counter_at_all(tmp_path):
    losses = [1 / n for n in range(2, 12)]
    loss = run_of(tmp_path, lines("[INFO] loss: <v>", losses)).series["loss"]
    assert (loss.step, loss.epoch, loss.value.tolist()) == (None, None, losses)


def test_the_batches_of_an_evaluation_are_not_its_result(tmp_path):
    text = lines(
        "Epoch: [<n>][0/20]\tLoss 2.5 (2.5)\nEpoch: [<n>][10/20]\tLoss 1.5 (2.0)\n"
        "Test: [0/15]\tAcc@1 7.5 (7.5)\nTest: [10/15]\tAcc@1 8.5 (8.0)\n * Acc@1 <v>"
    )
    run = run_of(tmp_path, text)
    assert (list(run.series), curves(run)["test Acc@1"]) == (["Loss", "test Acc@1"], CURVE)


def test_coco_scores_of_boxes_and_masks(tmp_path):
    score = " Average Precision  (AP) @[ IoU=0.50:0.95 | area=   all | maxDets=100 ] = "
    run = run_of(tmp_path, lines(f"Epoch <n> loss 1.5\n{score}<v>\n{score}0.0<n>"))
    assert curves(run)["AP@0.50:0.95"] == CURVE
    assert curves(run)["AP@0.50:0.95 (2)"] == {1: 0.01, 2: 0.02, 3: 0.03}


def test_rewards_that_are_whole_numbers(tmp_path):
    run = run_of(tmp_path, lines("Episode <n>, steps: <v>, score: <v>", (30, 10, 20)))
    assert curves(run) == {name: {1: 30, 2: 10, 3: 20} for name in ("steps", "score")}


def test_figures_printed_ahead_of_their_step(tmp_path):
    text = lines("validation loss: <v>\nstep <n>0 | loss: 1.5\nstep <n>1 | loss: 1.5")
    assert curves(run_of(tmp_path, text))["validation loss"] == {10: 0.5, 20: 0.25, 30: 0.125}


@pytest.mark.parametrize(
    "text",
    [
        lines("step <n> loss <v> time 1.1\nstep <n> loss <v> time 1.2"),
        lines("[rank1]: step <n> loss 7.5\n[rank0]: step <n> loss <v>"),
        lines("step <n> loss <v>") * 2,  # each rank's buffer is written at its exit
    ],
)
def test_a_line_that_every_rank_prints_counts_once(tmp_path, text):
    assert run_of(tmp_path, text).series["loss"].value.tolist() == list(CURVE.values())


def test_several_trainings_in_one_file(tmp_path):
    one = "Epoch <n>/3\nloss: <v>"
    text = lines(one) + "Test accuracy: 0.7\n" + lines(one, (0.5, 0.4)) + "Test accuracy: 0.9\n"
    run = run_of(tmp_path, text)
    assert run.series["loss"].attempt.tolist() == [0, 0, 0, 1, 1]
    assert (run.summary, run.end.status) == ({"Test accuracy": 0.9}, "incomplete")


def test_trainings_that_print_different_lines(tmp_path):
    text = lines("epoch <n> loss <v> wd 0.1") + lines("epoch <n> lr 0.1 loss 1<v>")
    assert run_of(tmp_path, text).series["loss"].attempt.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_resume_supersedes_what_it_repeats(tmp_path):
    rows = [(1, 0.9), (2, 0.8), (3, 0.7), (4, 0.6), (3, 0.71), (4, 0.61), (5, 0.5)]
    run = run_of(tmp_path, "".join(f"step {step} loss {loss}\n" for step, loss in rows))
    assert np.flatnonzero(run.series["loss"].superseded).tolist() == [2, 3]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("", "incomplete"),
        ("Early stopping at epoch 3\n", "finished"),
        ("Traceback (most recent call last):\n  File 'x'\nValueError: secret\n", "failed"),
        ("*** JOB 1 ON n1 CANCELLED AT 2027-01-02T10:00:00 DUE TO TIME LIMIT ***\n", "incomplete"),
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch.\n", "failed"),
    ],
)  # fmt: skip
def test_how_it_ended(tmp_path, ending, status):
    run = run_of(tmp_path, lines("Epoch <n>/9 loss <v>") + ending)
    assert (run.end.status, run.end.step) == (status, 3)
    assert ("time limit" in run.end.evidence) == ("TIME LIMIT" in ending)


def test_time_stamps_give_the_start_and_the_times(tmp_path):
    run = run_of(tmp_path, lines("2027-01-02 10:0<n>:00,500 - INFO - epoch <n> loss <v>"))
    assert (run.started, run.series["loss"].time.tolist()) == ("2027-01-02T10:01:00", [0, 60, 120])


@pytest.mark.parametrize(
    ("last", "counts"),
    [
        ("step 4 loss 0.1 acc 0.9", True),
        ("step 4 loss 0.1", False),
        ("step 4 loss 0.1 acc 0.", False),
    ],
)
def test_a_last_line_without_its_end(tmp_path, last, counts):
    run = run_of(tmp_path, lines("step <n> loss <v> acc 0.811") + last)
    assert len(run.series["loss"].value) == len(run.series["acc"].value) == 3 + counts


def test_a_models_samples_add_no_metric(tmp_path):
    sample = "Step 1: Add the numbers: 11 + 12 = 23\nStep 2: cost: 5\n1. hours: 4\n2. hours: 8\n"
    assert curves(run_of(tmp_path, lines(sample + "[step <n>] loss=<v>"))) == {"loss": CURVE}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.txt", lines("Epoch <n> loss <v>")),
        ("train.txt", 'for epoch in range(10):\n    loss = 0.0\n    print(f"{loss:.4f}")\n'),
        ("config.txt", "epoch: 100\nloss_weight: 0.5\nlabel_smoothing_loss: 0.1\n"),
        ("pip.log", lines("Step <n>/9 : RUN pip install loss==0.<n>.1\nloss-1.<n>.whl (<v> MB)")),
        ("reviews.txt", lines("<n> The loss of 2.5 hours is a cost that we all bear")),
        ("rollouts.txt", lines('{"step": <n>, "prompt": "a", "reward": <v>}')),
    ],
)  # fmt: skip
def test_other_text_is_no_run(tmp_path, name, text):
    assert not read_runs(write(tmp_path, {name: text}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(tmp_path, encoding, line_end):
    text = lines("Époque <n> loss <v> précision: <v>").replace("\n", line_end)
    assert curves(run_of(tmp_path, text.encode(encoding))) == {"loss": CURVE, "précision": CURVE}


def test_a_pattern_from_the_settings_file(tmp_path):
    pattern = r"#(?P<step>\d+) -> (?P<loss>\S+)|<(?P<name>\w+)> (?P<value>\S+)"
    settings = {"logs": [{"files": "*.txt", "pattern": pattern}]}
    write(tmp_path, {"sitegen.yml": settings})
    run = run_of(tmp_path, lines("#<n> -> <v>\n#<n> -> <v>\n<fit> 1,000"), "odd.txt")
    assert curves(run) == {"loss": CURVE, "fit": dict.fromkeys(CURVE, 1000)}
    assert len(run.series["loss"].value) == 3


def test_a_bar_that_rounds_the_epochs_summary_is_no_second_curve(tmp_path):
    losses = {1: 5.2562, 2: 1.1499, 3: 0.1158, 4: 0.0248}
    text = "".join(
        f"Epoch {epoch}/4\n"
        f" 50%|#####     | 4/8 [00:01<00:01, 4.00batch/s, loss=9.5]\n"
        f"100%|##########| 8/8 [00:02<00:00, 4.00batch/s, loss={loss:.3g}]\n"
        f"loss={loss:.4f}, val_loss={loss + 1:.4f}\n"
        for epoch, loss in losses.items()
    )
    found = curves(run_of(tmp_path, text))
    assert (set(found), found["loss"]) == ({"loss", "val_loss"}, losses)


def test_a_score_ahead_of_the_next_trainings_first_step_is_not_the_last_of_this_one(tmp_path):
    def training(day, level):
        return "".join(
            f"2024-01-0{day} 10:0{n}:00 step {n * 100} loss {level / (n + 1):.3f}\n"
            + f"2024-01-0{day} 10:0{n}:01 accuracy: 9{n}.5\n" * (1 < n < 5)
            for n in range(6)
        )

    text = training(1, 2) + "2024-01-02 09:59:58 accuracy: 10.5\n" + training(2, 3)
    series = run_of(tmp_path, text).series["accuracy"]
    assert series.value[series.attempt == 0].tolist() == [92.5, 93.5, 94.5]
    assert series.value[series.attempt == 1].tolist() == [10.5, 92.5, 93.5, 94.5]


def test_a_changed_script_starts_afresh_although_its_seed_gives_the_same_values(tmp_path):
    first = "".join(f"Iter: {n} | Train Loss: 3.5 | Dev Loss: {9 - n}.5\n" for n in range(3))
    second = "".join(f"Iter: {n} | Dev Loss: {9 - n}.5\n" for n in range(6))
    series = run_of(tmp_path, first + second).series["Dev Loss"]
    assert series.attempt.tolist() == [0] * 3 + [1] * 6

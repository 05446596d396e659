"""What well-known trainers print."""

import pytest
from readers_helpers import read_runs, write

from sitegen.analysis.analyse import analyse
from sitegen.readers.api import Files
from sitegen.readers.printed.captured import additions, console_parts
from sitegen.settings import Settings

RSL_RL = """################################################################################
                       \x1b[1m Learning iteration <n>/30 \x1b[0m

                            Total steps: <n>608
                        Collection time: 0.183s
                    Mean surrogate loss: -0.1204
                            Mean reward: <v>
        Episode_Reward/track_lin_vel_xy: 0.3<n>
--------------------------------------------------------------------------------
                         Iteration time: 0.24s
                                    ETA: 00:00:09
"""
OUTPUTS = {
    "Keras": (
        "Epoch <n>/3\n 1/64 ━━━━━━━━ 1s 9ms/step - loss: 7.5\b\b\b\r"
        "64/64 ━━━━━━━━ 2s 9ms/step - loss: 0.9 - val_loss: <v>\n"
        "Epoch <n>: val_loss improved from 7.5 to <v>, saving model to a.keras\n",
        "val_loss",
    ),
    "verl": (
        "(TaskRunner pid=77) step:<n> - actor/pg_loss:0.01 - critic/score/mean:0.31 - "
        "val-aux/gsm8k/reward/mean@1:0.9 - val-core/gsm8k/acc/mean@1:np.float64(<v>) - "
        "training/global_step:<n> - training/epoch:0 - timing_s/step:3.1\n",
        "val-core/gsm8k/acc/mean@1",
    ),
    "OpenRLHF": (
        "INFO 01-02 10:0<n>:00 ppo_trainer.py:547] ✨ Global step <n>: "
        "{'reward': 0.4, 'kl': 0.01, 'timing/generation': 8.1}\n"
        "INFO 01-02 10:0<n>:30 ppo_trainer.py:594] ✨ Evaluation completed in 0:01:02, "
        "global_step <n>, eval_metrics: {'math_pass1': <v>}\n",
        "val math_pass1",
    ),
    "torchtitan": (
        "[titan] 2027-01-02 10:00:0<n>,123 - root - INFO - \x1b[31mstep: <n>  \x1b[32mloss:  7.81  "
        "memory: 40.12GiB(50.70%)  tps: 6,100  tflops: 353.20  mfu: 35.71%\n"
        "[titan] 2027-01-02 10:00:0<n>,923 - root - INFO - validate step: <n>  loss:  <v>  "
        "memory: 40.12GiB(50.70%)  tps: 9,000\n",
        "val loss",
    ),
    "Megatron-LM": (
        " [2027-01-02 10:00:0<n>.123456] iteration       <n>/    1000 | consumed samples:   5120 |"
        " elapsed time per iteration (ms): 812.3 | learning rate: 1.000000E-04 |"
        " lm loss: 7.812345E+00 | loss scale: 1.0 | number of skipped iterations:   0 |\n"
        " validation loss at iteration <n> | lm loss value: <v> | lm loss PPL: 3.659823E+01 |\n",
        "val lm loss value",
    ),
    "nanoGPT": (
        "step <n>: train loss 1.9612, val loss <v>\nsaving checkpoint to out\n"
        "iter <n>: loss 1.9433, time 31.20ms, mfu 11.80%\n",
        "val loss",
    ),
    "nanochat": (
        "Step 0000<n> | Validation bpb: <v>\nstep 0000<n>/05000 (2.40%) | loss: 4.12 | lrm: 1.00 | "
        "dt: 480.11ms | tok/sec: 1,092,000 | bf16_mfu: 48.10 | epoch: 1 | total time: 0.90m\n",
        "Validation bpb",
    ),
    "rsl_rl": (RSL_RL, "Mean reward"),
    "ms-swift": (
        "{'loss': <v>, 'learning_rate': 1e-05, 'memory(GiB)': 9.5, 'epoch': 0.<n>, "
        "'global_step/max_steps': '<n>/10', 'percentage': '10.00%', 'elapsed_time': '1m 2s'}\n",
        "loss",
    ),
    "Printed log": (
        "      Epoch    GPU_mem   box_loss  Instances       Size\n"
        "      <n>/3      2.5G      9.5        56       640:  50%|█ | 1/2 [00:01<00:01, 1.0it/s]\r"
        "      <n>/3      2.5G      1.5        56       640: 100%|██| 2/2 [00:02<00:00, 1.0it/s]\n"
        "      Class     Images      mAP50   mAP50-95): 100%|██| 1/1 [00:02<00:00, 1.0it/s]\n"
        "        all         58        0.9     <v>\n",
        "mAP50-95",
    ),
}
VALUES = [0.5, 0.25, 0.125]


def printed(template):
    return "".join(
        template.replace("<n>", str(n)).replace("<v>", str(v)) for n, v in enumerate(VALUES, 1)
    )


def run_of(tmp_path, text):
    (run,) = read_runs(write(tmp_path, {"slurm-1.out": text})).values()
    return run


@pytest.mark.parametrize("trainer", OUTPUTS)
def test_the_trainer_and_its_headline(tmp_path, trainer):
    template, headline = OUTPUTS[trainer]
    run = run_of(tmp_path, printed(template))
    assert (run.trainer, analyse(run, Settings()).card.headline.metric) == (trainer, headline)
    assert run.series[headline].value.tolist() == VALUES
    assert all(one.step.tolist() == [1, 2, 3] for one in run.series.values())


def bar(done, total=40):
    return f"\r {100 * done // total}%|██  | {done}/{total} [00:10<00:30,  1.00it/s]"


def row(step):
    return f"{{'loss': '{40 / step:.4g}', 'learning_rate': '1e-05', 'epoch': '{step / 20:.4g}'}}\n"


EVALUATION = "{'eval_loss': '1.801', 'eval_runtime': '3.21', 'epoch': '1'}\n"
CLOSING = "{'train_runtime': '601.2', 'train_loss': '1.402', 'epoch': '2'}\n"


def trainer_output(*, buffered=False, last=40):
    """Standard output is buffered when it goes to a file, and then comes after all the bars."""
    both, late = "Map: " + bar(500, 500)[1:] + "\n", ""
    for step in range(1, last + 1):
        both += bar(step)
        if step % 10 == 0:
            rows = row(step) + (EVALUATION if step == 20 else "")
            both += "\r      \r" + ("" if buffered else rows) + bar(step)
            late += rows if buffered else ""
        both += bar(1, 2) + bar(2, 2) if step == 20 else ""
    return both + "\n" + late + (CLOSING if last == 40 else "")


@pytest.mark.parametrize("buffered", [False, True])
def test_the_trainers_steps_come_from_its_bar(tmp_path, buffered):
    run = run_of(tmp_path, trainer_output(buffered=buffered))
    assert run.series["loss"].step.tolist() == [10, 20, 30, 40]
    assert run.series["eval_loss"].step.tolist() == [20]
    assert (run.end.status, run.plan.steps, run.summary["train_loss"]) == ("finished", 40, 1.402)


def test_a_bar_that_lags_and_epochs_whose_last_step_is_short(tmp_path):
    """31 batches, two to a step, make an epoch of 16 steps."""
    rows = {7: "0.4516", 14: "0.9032", 21: "1.323", 28: "1.774"}
    text = ""
    for step, epoch in rows.items():
        logged = f"{{'loss': '2.6', 'learning_rate': '1e-05', 'epoch': '{epoch}'}}\n"
        text += bar(step - 1, 32) + "\r   \r" + logged + bar(step, 32)
    assert run_of(tmp_path, text).series["loss"].step.tolist() == list(rows)


def test_without_a_bar_the_trainer_has_only_epochs_and_each_node_prints(tmp_path):
    loss = run_of(tmp_path, "".join(row(step) * 2 for step in (10, 20, 30))).series["loss"]
    assert (loss.step, loss.epoch.tolist()) == (None, [0.5, 1, 1.5])


def test_launches_with_and_without_a_bar_share_the_axis_of_epochs(tmp_path):
    loss = run_of(tmp_path, trainer_output() + row(50) + row(60)).series["loss"]
    assert (loss.step, loss.epoch.tolist()) == (None, [0.5, 1, 1.5, 2, 2.5, 3])


def test_own_losses_beside_the_trainers_evaluation(tmp_path):
    run = run_of(tmp_path, printed("step <n> loss <v>\n") + EVALUATION + CLOSING)
    assert (run.series["loss"].value.tolist(), run.end.status) == (VALUES, "finished")
    assert (run.series["eval_loss"].value.tolist(), run.summary["train_loss"]) == ([1.801], 1.402)


def test_two_launches_of_the_trainer(tmp_path):
    run = run_of(
        tmp_path, trainer_output() + trainer_output(last=25).replace("'loss': '", "'loss': '1")
    )
    assert run.series["loss"].attempt.tolist() == [0, 0, 0, 0, 1, 1]
    assert (run.end.status, run.end.step) == ("incomplete", 20)


@pytest.mark.parametrize(
    ("logged", "added"),
    [([], ["Loss", "Val Acc"]), (["train/loss"], ["Val Acc"]), (["loss", "val/accuracy"], [])],
)
def test_captured_output_adds_only_what_the_tracker_lacks(tmp_path, logged, added):
    parts = console_parts(printed("Epoch <n> Loss: 1.5 Val Acc: <v>\n"), Files(tmp_path, []), "a")
    assert [name for part in additions(parts, logged) for name in part.series] == added


def test_keras_bar_that_another_code_page_has_garbled(tmp_path):
    bar = "━".encode().decode("cp437") * 20
    text = "".join(
        f"Epoch {n}/2\n1/2 {bar} 1s 9ms/step - loss: 9.9\n2/2 {bar} 1s 9ms/step - loss: 0.{9 - n}\n"
        for n in (1, 2)
    )
    (run,) = read_runs(write(tmp_path, {"train.log": text})).values()
    assert run.series["loss"].value.tolist() == [0.8, 0.7]

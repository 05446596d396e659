"""The settings that a script prints, and what its stream of errors adds to its output."""

import pytest
from readers_helpers import read_runs, write

import sitegen

CURVE = "epoch 1 loss 0.9\nepoch 2 loss 0.7\nepoch 3 loss 0.6\n"
USUAL = {"lr": 0.001, "batch_size": 32, "model": "vit"}


def run_of(tmp_path, files):
    (run,) = read_runs(write(tmp_path, files)).values()
    return run


@pytest.mark.parametrize(
    "dump",
    [
        "Namespace(lr=0.001, batch_size=32, model='vit', note='a whole sentence')",
        "2027-01-02 10:00:00 INFO {'lr': 1e-3, 'batch_size': 32, 'model': 'vit', 'f': <f at 0x1>}",
        '{\n  "lr": 0.001,\n  "batch_size": 32,\n  "model": "vit"\n}',
        "TrainingArguments(\nlr=0.001,\nbatch_size=32,\nmodel=vit,\n)",
        "(Runner pid=7) {'lr': 0.001,\n(Runner pid=7)  'batch_size': 32, 'model': 'vit'}",
        "Options:\n        lr: 0.001   \t[default: 0.1]\nbatch_size: 32\n     model: vit",
        "2027-01-02 10:00:00,1 - INFO - lr = 0.001\nINFO:root:batch_size = 32\nmodel = vit",
        "  lr ........ 0.001\n  batch_size ... 32\n  model ..... vit",
        "Starting with lr=0.001, batch_size=32, model=vit",
    ],
)
def test_forms_of_settings(tmp_path, dump):
    assert run_of(tmp_path, {"train.log": f"{dump}\nReady to go\n{CURVE}"}).config == USUAL


@pytest.mark.parametrize(
    "dump",
    [
        "{'seed': 1, 'optim': {'lr': 0.1, 'betas': (0.9, 0.99)}}",
        "Namespace(seed=1, optim=Namespace(lr=0.1, betas=[0.9, 0.99]))",
        "seed: 1\noptim:\n  lr: 0.1\n  betas: [0.9, 0.99]",
    ],
)
def test_nested_settings(tmp_path, dump):
    run = run_of(tmp_path, {"train.log": f"{dump}\n{CURVE}"})
    assert run.config == {"seed": 1, "optim.lr": 0.1, "optim.betas": [0.9, 0.99]}


@pytest.mark.parametrize(
    "other",
    [
        "Train: 6542\nVal: 1402\nDevice: cuda",
        "import torch\nlr = 0.1\nbatch_size = 8",
        "HOME=/root\nLR=0.1\nSEED=3\nCLUSTER=big",
    ],
)
def test_other_output_gives_no_settings(tmp_path, other):
    assert run_of(tmp_path, {"train.log": f"{other}\n{CURVE}"}).config == {}


def test_a_jobs_banner_gives_only_numbers_and_choices(tmp_path):
    banner = "Running on: node88\nAccount: lab7\nSLURM_JOB_ID=4\nModel: vit\nSeed: 3\nEpochs: 9\n"
    run = run_of(tmp_path, {"train.log": banner + CURVE})
    assert run.config == {"Model": "vit", "Seed": 3, "Epochs": 9}


@pytest.mark.parametrize(
    ("before", "after"),
    [("wandb: Currently logged in as: jdoe. Use it", ""), ("", '  File "/home/jdoe/train.py"\n')],
)
def test_a_user_whom_the_log_names_is_masked_in_its_settings(tmp_path, before, after):
    text = f"{before}\nNamespace(lr=0.1, seed=1, run_name='jdoe-try')\n{CURVE}{after}"
    (run,) = sitegen.load(write(tmp_path, {"train.log": text}), cache=False)
    assert run.config["run_name"].endswith("-try")
    assert "jdoe" not in run.config["run_name"]


def test_each_training_has_its_own_settings(tmp_path):
    second = CURVE.replace("0.", "1.")
    text = f"Namespace(lr=0.1, seed=1, old=1)\n{CURVE}Namespace(lr=0.2, seed=2)\n{second}"
    assert run_of(tmp_path, {"train.log": text}).config == {"lr": 0.2, "seed": 2}


@pytest.mark.parametrize(("epochs", "status"), [(3, "finished"), (9, "unknown")])
def test_the_planned_epochs_prove_only_an_end(tmp_path, epochs, status):
    run = run_of(tmp_path, {"train.log": f"Namespace(lr=0.1, epochs={epochs})\n{CURVE}"})
    assert run.end.status == status


@pytest.mark.parametrize(("out", "err"), [("job-7.out", "job-7.err"), ("job.o7", "job.e7")])
def test_a_traceback_among_the_errors_fails_the_run(tmp_path, out, err):
    traceback = "Traceback (most recent call last):\n  File 'a.py'\nMemoryError\n"
    assert run_of(tmp_path, {out: CURVE, err: traceback}).end.status == "failed"


def test_the_trainers_steps_come_from_the_bar_among_the_errors(tmp_path):
    rows = "".join(
        f"{{'loss': {1 / n:.4f}, 'learning_rate': 0.001, 'epoch': {n / 4}}}\n" for n in range(1, 5)
    )
    drawn = sorted([*range(41), 10, 20, 30, 40])
    bars = "".join(f"\r{n * 2.5:3.0f}%|##| {n}/40 [00:01<00:01,  9.00it/s]" for n in drawn)
    run = run_of(tmp_path, {"job.out": rows, "job.err": bars + "\n"})
    assert run.series["loss"].step.tolist() == [10, 20, 30, 40]
    assert run.end.status == "finished"

"""Secrets in every place that a reader takes text from, sought in every file that is written."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from evaluation_helpers import RESULTS, harness, trained
from privacy_helpers import found
from readers_helpers import framed, scalar_event
from site_helpers import catalogue, trainer_run, write
from store_helpers import git, sitegen

WRITERS = Path(__file__).parents[1] / "fixtures" / "writers"
# Everything private holds this, so that one search finds it all.
PRIVATE = "zq81wv"
HOME = f"/home/{PRIVATE}user/project"
HOST = f"{PRIVATE}-gpu7"
TOKEN = f"hf_{PRIVATE}{'Ab3' * 10}"
COMMAND = f"{HOME}/train.py --api-key {PRIVATE}key --db https://me:{PRIVATE}pw@{HOST}:80/x"
PLANTED = {
    "output_dir": f"{HOME}/out",
    "hub_token": f"{PRIVATE}hub",
    "logging": {"wandb": {"api_key": f"{PRIVATE}wandb"}, "to": [f"{PRIVATE}@example.org"]},
    "launch": COMMAND,
    "master": "10.81.82.83:29500",
    "eos_token": "<|end_of_turn|>",
}
IDENTIFYING = ("acmelab", "moonshot", "3f2a9c1d", "bluesky", "lab.example")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("planted") / "runs"
    settings = json.dumps(PLANTED)
    metrics = {"loss": [3, 2], "num_tokens": [5, 9], f"eval_{HOME}/set_loss": [4, 3]}
    public = {"hub_model_id": "acmelab/moonshot"}
    trainer = trainer_run(root / "bluesky", metrics, checkpoints=[10])
    write(trainer / "args.json", json.dumps(PLANTED | public))
    write(trainer / "adapter_config.json", json.dumps({"base_model_name_or_path": f"{HOME}/m"}))
    write(trainer / "notes.md", f"Ask {PRIVATE}user. `{COMMAND}`\n\n{TOKEN}, for AcmeLab.")
    write(trainer / "sitegen.yml", f"title: On {HOST}\ntags: [{PRIVATE}@example.org]\n")
    write(trainer / "eval_results.json", f'{{"eval_loss": {TOKEN}')
    for folder in (
        trainer / f"runs/Mar04_10-11-12_{HOST}",
        root / f"Mar04_10-11-13_{HOST}",
        root / f"on-{HOST}",
    ):
        folder.mkdir(parents=True)
        events = framed(scalar_event(10, {f"speed/{HOST}": len(folder.name)}))
        (folder / f"events.out.tfevents.1700000000.{HOST}.12.0").write_bytes(events + b"x" * 40)

    write(root / "table/metrics.csv", f"step,loss,who\n1,3,{PRIVATE}a\n2,2,{PRIVATE}b\n")
    write(root / "table/config.json", settings)
    write(root / "garage/progress.csv", "TotalEnvSteps,Evaluation/AverageReturn\n1,2\n")
    write(root / "garage/debug.log", f"2025-04-02 13:51:58 | [x] Logging to {HOME}/x\n")
    write(root / "garage/variant.json", settings)
    write(root / "garage/metadata.json", json.dumps({"githash": "3f2a9c1d" * 5, "launcher": HOME}))
    status = {"metadata": {"stats_format_version": "0.3.0"}, "Walker": {"checkpoints": []}}
    status["Walker"]["checkpoints"].append(
        {"steps": 5, "reward": 1, "file_path": f"{HOME}/W-5.onnx"}
    )
    write(root / "unity/run_logs/training_status.json", json.dumps(status))
    timers = {"name": "root", "gauges": {}, "metadata": {"command_line_arguments": COMMAND}}
    write(root / "unity/run_logs/timers.json", json.dumps(timers))
    write(root / "unity/configuration.yaml", json.dumps({"behaviors": {}, "env_settings": PLANTED}))
    config = PLANTED | {"policy": {"type": "act"}, "dataset": {"root": HOME}, "steps": 5}
    write(root / "robot/checkpoints/000005/pretrained_model/train_config.json", json.dumps(config))
    write(root / "robot/checkpoints/000005/training_state/training_step.json", '{"step": 5}')
    row = {
        "training_iteration": 1,
        "time_this_iter_s": 1,
        "trial_id": "a",
        "done": False,
        "loss": 1,
    }
    row |= {"hostname": HOST, "node_ip": "10.81.82.83", "config": PLANTED}
    write(root / "ray/result.json", json.dumps(row) + "\n")
    write(root / "ray/params.json", settings)
    write(
        root / "ray/error.txt", f"Traceback (most recent call last):\nOSError: {COMMAND} {HOST}\n"
    )
    write(root / "yolo/results.csv", "epoch,train/box_loss,metrics/mAP50(B)\n1,2,0.5\n")
    write(root / "yolo/args.yaml", "mode: train\nimgsz: 64\n" + yaml.safe_dump(PLANTED))

    shutil.copytree(WRITERS, root / "real", ignore=shutil.ignore_patterns("*.py"))
    for name in ("hparams.yaml", "params.yaml", "config.json"):
        for file in (root / "real").rglob(name):
            write(file, settings)
    for file in list((root / "real").rglob("run-*.wandb")):
        metadata = {"host": HOST, "username": f"{PRIVATE}user", "program": f"{HOME}/train.py"}
        metadata |= {"args": ["--token", f"{PRIVATE}arg"], "email": f"{PRIVATE}@example.org"}
        metadata["git"] = {"remote": f"https://{TOKEN}@github.com/acmelab/moonshot.git"}
        write(file.parent / "files/wandb-metadata.json", json.dumps(metadata))
        write(
            file.parent / "files/output.log",
            f"Traceback (most recent call last):\nOSError: {HOST}\n",
        )
    for folder in list((root / "real").rglob("params")):
        write(folder / "password", f"{PRIVATE}mlflow")
        write(folder.parent / "tags/mlflow.user", f"{PRIVATE}user")
    trainer_run(root / f"{PRIVATE}-excluded", {f"{PRIVATE}_loss": [1]})
    return root


@pytest.mark.parametrize("command", ["build", "pages", "archive"])
def test_nothing_private_is_written(runs, tmp_path, command):
    printed = sitegen(command, runs, "-o", tmp_path / "out", "--exclude", "*-excluded")
    assert found(tmp_path / "out", PRIVATE, "10.81.82.83") == []
    for word in ("num_tokens", "end_of_turn", "acmelab", "3f2a9c1d"):
        assert found(tmp_path / "out", word)
    if command == "build":
        assert re.search(r"[1-9]\d+ private values masked", printed)
        formats = {name for run in catalogue(tmp_path / "out").values() for name in run["formats"]}
        assert len(formats) >= 15, formats


def test_nothing_private_is_published(runs, tmp_path, clone, remote):
    clone("one")
    sitegen("publish", runs, "--exclude", "*-excluded", "--yes")
    git(tmp_path, "clone", "--branch", "gh-pages", remote, "branch")
    assert found(tmp_path / "branch", PRIVATE, "10.81.82.83", tmp_path.name.lower()) == []
    assert PRIVATE not in git(remote, "log", "gh-pages")


def test_an_anonymous_site_made_from_an_archive(runs, tmp_path):
    sitegen("archive", runs, "-o", tmp_path / "archive", "--exclude", "*-excluded")
    facts = [json.loads(file.read_bytes()) for file in tmp_path.rglob("run.json")]
    hashes = [run[key][:10] for run in facts for key in ("digest", "checksum")]
    options = ["--anonymous", "--redact", "BlueSky", "--site-url", "https://lab.example.org/"]
    sitegen("build", tmp_path / "archive", "-o", tmp_path / "site", *options)
    assert found(tmp_path / "site", *IDENTIFYING, *hashes, "@misc") == []
    assert "redacted" in catalogue(tmp_path / "site")


@pytest.mark.parametrize("tool", ["harness", "lighteval"])
def test_a_folder_named_for_the_models_path_does_not_show_the_user(tmp_path, tool):
    trained(tmp_path / "runs/sft")
    for model in ("/vast/qdoe/runs/sft/checkpoint-20", "/vast/qdoe/llama", "/home/qroe/llama"):
        if tool == "harness":
            write(
                tmp_path / "runs/evals" / model.replace("/", "__") / RESULTS,
                harness(model, arc=0.5),
            )
        else:
            scores = {"config_general": {"model_name": model}, "results": {"arc|0": {"acc": 0.5}}}
            write(tmp_path / f"runs/evals{model}" / RESULTS, scores)
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site")
    assert not found(tmp_path / "site", "qdoe", "qroe")
    assert len(catalogue(tmp_path / "site")) == 3


def test_an_anonymous_site_loses_a_hub_model_that_names_a_folder(tmp_path):
    write(tmp_path / "runs/qlab__qzebra-7b" / RESULTS, harness("qlab/qzebra-7b", arc=0.5))
    sitegen("build", tmp_path / "runs", "-o", tmp_path / "site", "--anonymous")
    assert not found(tmp_path / "site", "qlab", "qzebra")

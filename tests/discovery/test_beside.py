"""Settings, results and weights that lie beside a run's logs."""

import json

import pytest
from discovery_helpers import load, load_one
from readers_helpers import saves, write

LOG = "epoch,loss,accuracy\n1,0.9,0.5\n2,0.8,0.6\n"


def safetensors(**shapes):
    header = json.dumps({name: {"dtype": "F32", "shape": s} for name, s in shapes.items()}).encode()
    return len(header).to_bytes(8, "little") + header + bytes(300)


def test_hydra_settings_and_checkpoints_above_a_trackers_folder(tmp_path):
    references = "name: n${data.size}\nn: ${data.size}"
    for size in (100, 1000):
        files = {
            ".hydra/config.yaml": f"data:\n  size: {size}\n" + references,
            ".hydra/overrides.yaml": f"- data.size={size}\n",
            "checkpoints/epoch=3-step=4.ckpt": "w",
            "wandb/run-20240101_000000-a/files/wandb-history.jsonl": [{"_step": 0, "loss": 1}],
        }
        write(tmp_path / f"job{size}", files)
    run = load(tmp_path)["job100/wandb/a"]
    assert run.config == {"data.size": 100, "name": "n100", "n": 100}
    assert run.provenance["overrides"] == "data.size=100"
    assert saves(run) == {"checkpoints/epoch=3-step=4.ckpt": (4, False)}


def test_final_results(tmp_path):
    results = {"test_f1": 0.77, "accuracy": 0.65, "loss": 0.8, "epoch": 2}
    files = {"x/log.csv": LOG, "x/metrics.json": results, "x/test_results.json": {"auc": 0.9}}
    summary = load_one(write(tmp_path, files)).summary
    assert summary == {"test_f1": 0.77, "accuracy (after training)": 0.65, "test/auc": 0.9}


def test_each_loose_log_gets_the_settings_that_bear_its_name(tmp_path):
    files = {"a.csv": LOG, "a_config.json": {"lr": 1}, "b.csv": LOG, "b_args.yaml": "lr: 2"}
    runs = load(write(tmp_path, files | {"config.json": {"whose": "unknown"}}))
    assert [run.config for run in runs.values()] == [{"lr": 1}, {"lr": 2}]


def test_a_projects_own_settings_are_no_runs(tmp_path):
    files = {"train.py": "", "config.yaml": "lr: 1", "logs/log.csv": LOG}
    assert load_one(write(tmp_path, files)).config == {}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"model.safetensors": safetensors(a=[10, 4], b=[4])}, {"parameters": 44}),
        (
            {
                f"model-0000{n}-of-00002.safetensors": safetensors(**{f"w{n}": [n, 5]})
                for n in (1, 2)
            },
            {"parameters": 15},
        ),
        ({"adapter_model.safetensors": safetensors(a=[8])}, {"adapter parameters": 8}),
        ({"model-00001-of-00002.safetensors": safetensors(a=[8])}, {}),
        ({"model.safetensors": safetensors(qweight=[8])}, {}),
        ({"model.safetensors": safetensors(a=[8])[:20]}, {}),
    ],
)
def test_parameters_are_counted_from_headers(tmp_path, files, expected):
    assert load_one(write(tmp_path, {"log.csv": LOG} | files)).provenance == expected


def test_a_dated_checkpoint_has_a_time_and_no_step(tmp_path):
    folder = "checkpoint_2025-01-02_10-30-00.123456"
    (save,) = load_one(write(tmp_path, {"log.csv": LOG, f"{folder}/model.pt": "w"})).checkpoints
    assert (save.name, save.step, save.time) == (folder, None, "2025-01-02T10:30:00")

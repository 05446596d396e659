"""What holds for every format."""

import json
import random
import re
from pathlib import Path

import pytest
from readers_helpers import FIXTURES, framed, read_runs, scalar_event, write

from sitegen.analysis.analyse import analyse
from sitegen.readers.registry import FORMATS
from sitegen.settings import Settings
from sitegen.store.record import encode

HISTORY = [{"step": step, "epoch": step / 4, "loss": 1 / step} for step in (1, 2, 3)]
SAVE = {"steps": 9, "file_path": "r/Ball/Ball-9.onnx", "reward": 1.5, "creation_time": 1.7e9}
TRIAL = {"training_iteration": 1, "time_this_iter_s": 1, "loss": 1, "config": {"lr": 1}}
WRITTEN_HERE = {
    "huggingface": {
        "checkpoint-3/trainer_state.json": {
            "global_step": 3,
            "max_steps": 3,
            "log_history": HISTORY,
        }
    },
    "mlagents": {
        "run_logs/training_status.json": {
            "Ball": {"checkpoints": [SAVE], "final_checkpoint": SAVE},
            "metadata": {"stats_format_version": "0.3.0", "mlagents_version": "1.1.0"},
        }
    },
    "garage": {"progress.csv": "TotalEnvSteps,Evaluation/AverageReturn,KL\n10,1.5,0\n20,2.5,0\n"},
    "lerobot": {
        "checkpoints/000010/training_state/training_step.json": {"step": 10},
        "checkpoints/000010/training_state/optimizer_param_groups.json": '[{"lr":1,"params":[0]}]',
        "checkpoints/000010/pretrained_model/train_config.json": {"steps": 10, "policy": {}},
    },
    "ultralytics": {
        "results.csv": "epoch,train/box_loss,metrics/mAP50(B),metrics/mAP50-95(B),lr/pg0\n"
        "1,2,0.5,0.3,0.01\n2,1,0.6,0.4,0.01\n",
        "args.yaml": "mode: train\nepochs: 2\npatience: 5\nimgsz: 64\n",
        "weights/best.pt": "w",
    },
    "ray": {
        "result.json": [TRIAL, TRIAL | {"training_iteration": 2, "checkpoint_dir_name": "c"}],
        "params.json": {"lr": 1},
    },
    "timm": {
        "summary.csv": "epoch,train_loss,eval_top1\n0,2,10\n1,1,20\n",
        "args.yaml": "epochs: 2\neval_metric: top1\n",
        "model_best.pth.tar": "w",
    },
    "tensorboard": {"events.out.tfevents.1": framed(*(scalar_event(n, {"x": n}) for n in (1, 2)))},
    "lm-eval": {
        "results_2027-01-02T10-00-00.1.json": {
            "results": {"arc": {"acc,none": 0.5, "acc_stderr,none": 0.1}},
            "group_subtasks": {"all": ["arc"]},
            "config": {"model_args": "pretrained=out/checkpoint-5"},
        }
    },
    "lighteval": {
        "results_2027-01-02T10-00-00.1.json": {
            "config_general": {"model_name": "out/checkpoint-5", "max_samples": None},
            "results": {"mmlu:anatomy|5": {"em": 0.5, "em_stderr": 0.04}},
            "config_tasks": {"mmlu:anatomy|5": {"metrics": [{"metric_name": "em"}]}},
        }
    },
    "lerobot-eval": {"eval_info.json": {"overall": {"pc_success": 50, "n_episodes": 2}}},
    "scores": {"scores_step5.json": {"gsm8k": {"acc": 0.5}}},
    "results": {"params.json": {"lr": 0.1}, "test_metrics.json": {"accuracy": 0.9}},
    "keras": {"history.csv": "epoch,loss,val_loss\n0,2,3\n1,1,2\n"},
    "printed": {
        "train.log": "Epoch 1/2 [10/20] loss: 0.5\nval acc 51%\nEpoch 2/2 [10/20] loss: 0.4\n"
    },
    "table": {"log.jsonl": HISTORY, "args.json": {"lr": 1}},
}
ODD_VALUES = [None, [], {}, "x", -1, 1e300, float("nan"), [[1]], {"a": None}, True]


def sample(name, root):
    """A run of the format: as the real library wrote it, or else from the table above."""
    written = FIXTURES / name
    real = {str(p.relative_to(written)): p.read_bytes() for p in written.rglob("*") if p.is_file()}
    return write(root, real or WRITTEN_HERE[name])


def with_odd_value(value, rng):
    keys = list(value) if isinstance(value, dict) else range(len(value) * isinstance(value, list))
    if not keys or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    key = rng.choice(keys)
    inner = value[key]
    is_container = isinstance(inner, dict | list)
    value[key] = with_odd_value(inner, rng) if is_container else rng.choice(ODD_VALUES)
    return value


def spoilt(content, rng):
    """Empty, cut, garbled, an LFS pointer, and where it is JSON, of the wrong shape."""
    yield b""
    yield b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    for _ in range(2):
        at = rng.randrange(len(content) + 1)
        yield content[:at]
        yield content[:at] + rng.randbytes(4) + content[at + 4 :]
        first, _, rest = (content, 0, b"") if b"}\n{" not in content else content.partition(b"\n")
        if first.startswith((b"{", b"[")):
            yield json.dumps(with_odd_value(json.loads(first), rng)).encode() + b"\n" + rest


def publishable(root):
    runs = read_runs(root)
    for run in runs.values():
        analyse(run, Settings())
        encode(run)
    return runs


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [kind.name for kind in FORMATS])
def test_no_spoilt_file_crashes_its_reader(tmp_path, name):
    (run,) = publishable(sample(name, tmp_path)).values()
    assert (run.formats, run.problems) == ([name], [])
    rng = random.Random(name)
    for source in run.sources:
        (path, *_) = (p for p in tmp_path.rglob("*") if p.as_posix().endswith("/" + source.path))
        content = path.read_bytes()
        for bad in spoilt(content, rng):
            path.write_bytes(bad)
            for problem in (p for one in publishable(tmp_path).values() for p in one.problems):
                assert problem.file and problem.message.endswith(".")
        path.write_bytes(content)


def test_the_manual_lists_every_format():
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    rows = "".join(f"| {kind.title} | `{kind.name}` | {kind.reads} |\n" for kind in FORMATS)
    assert f"|---|---|---|\n{rows}\n" in manual, f"docs/formats.md should have these rows:\n{rows}"


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("garage", "progress.csv"),
        ("sb3", "ppo/progress.csv"),
        ("sb3", "ppo/monitor.csv"),
        ("lightning", "lightning_logs/version_0/metrics.csv"),
        ("ultralytics", "results.csv"),
        ("timm", "summary.csv"),
        ("keras", "history.csv"),
    ],
)
def test_a_header_in_capitals_gives_the_same_curves(tmp_path, name, table):
    def curves():
        (run,) = read_runs(tmp_path).values()
        headline = analyse(run, Settings()).card.headline
        points = [(n.lower(), s.step.tolist(), s.value.tolist()) for n, s in run.series.items()]
        return sorted(points), headline.metric.lower(), headline.goal

    sample(name, tmp_path)
    clean = curves()
    text = (tmp_path / table).read_text()
    (tmp_path / table).write_text(re.sub(r"(?m)^[A-Za-z].*", lambda m: m[0].upper(), text, count=1))
    assert curves() == clean

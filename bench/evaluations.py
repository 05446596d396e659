"""Writes what lies beside a training: benchmark results, completions and pictures."""

import io
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import writers
from PIL import Image
from writers import curves, write

_CHECKPOINTS = 25
_WORDS = np.array(
    [
        "so",
        "the",
        "sum",
        "of",
        "12",
        "and",
        "7.5",
        "is",
        "x,",
        "then",
        "we",
        "divide",
        "by",
        "3",
        "to",
        "get",
        "an",
        "answer:",
        "42.",
    ]
)


def _checkpoints(folder: Path, count: int) -> Iterator[tuple[Path, dict[str, float]]]:
    """Writes runs with `count` checkpoints in all, and yields each with its scores on 60 tasks."""
    for number in range(max(1, count // _CHECKPOINTS)):
        run, random = folder / f"model-{number}", np.random.default_rng(number)
        writers.trainer(run, curves(number, 3, 100), min(count, _CHECKPOINTS))
        for checkpoint in sorted(run.glob("checkpoint-*")):
            yield checkpoint, {f"task_{n}": random.uniform(0.3, 0.6) for n in range(60)}


def lm_eval(folder: Path, count: int) -> None:
    """Writes results of lm-evaluation-harness, apart from the checkpoints that they name."""
    for checkpoint, scores in _checkpoints(folder, count):
        model = checkpoint.relative_to(folder).as_posix()
        prompt = {
            "doc_to_text": "Question: {{question}}\nAnswer:" * 20,
            "output_type": "multiple_choice",
        }
        content = {
            "results": {
                t: {"alias": t, "acc,none": v, "acc_stderr,none": 0.01} for t, v in scores.items()
            },
            "configs": {task: {"task": task, **prompt} for task in scores},
            "higher_is_better": {task: {"acc": True} for task in scores},
            "n-shot": dict.fromkeys(scores, 0),
            "n-samples": {task: {"original": 2000, "effective": 2000} for task in scores},
            "config": {"model": "hf", "model_args": f"pretrained={model}", "limit": None},
            "model_name": model,
        }
        place = folder / "evals" / model.replace("/", "__")
        write(place / "results_2025-01-01T00-00-00.000000.json", [json.dumps(content, indent=2)])


def lighteval(folder: Path, count: int) -> None:
    """Writes results of lighteval."""
    for checkpoint, scores in _checkpoints(folder, count):
        model = checkpoint.relative_to(folder).as_posix()
        content = {
            "config_general": {"model_name": model, "max_samples": None},
            "results": {f"{task}|5": {"em": v, "em_stderr": 0.01} for task, v in scores.items()},
        }
        place = folder / "results" / model
        write(place / "results_2025-01-01T00-00-00.000000.json", [json.dumps(content, indent=2)])


def inspect(folder: Path, count: int) -> None:
    """Writes logs of Inspect, each of one task with 100 samples."""
    (folder / "logs").mkdir(parents=True)
    for number, (checkpoint, scores) in enumerate(_checkpoints(folder, count)):
        model = f"hf/{checkpoint.relative_to(folder).as_posix()}"
        about = {"task": "gsm8k", "model": model, "created": "2025-01-01T00:00:00+00:00"}
        values = {"accuracy": scores["task_0"], "stderr": 0.01}
        score = {
            "name": "match",
            "metrics": {k: {"name": k, "value": v} for k, v in values.items()},
        }
        results = {"total_samples": 100, "completed_samples": 100, "scores": [score]}
        header = {"version": 2, "status": "success", "eval": about, "results": results}
        with zipfile.ZipFile(folder / f"logs/2025-01-01_gsm8k_{number}.eval", "w") as log:
            for sample in range(100):
                log.writestr(f"samples/{sample}_epoch_1.json", "{}")
            log.writestr("header.json", json.dumps(header))


def lerobot_eval(folder: Path, count: int) -> None:
    """Writes an evaluation of LeRobot into each checkpoint."""
    for checkpoint, scores in _checkpoints(folder, count):
        overall = {"avg_sum_reward": 50.0, "pc_success": 100 * scores["task_0"], "n_episodes": 500}
        task = {"task_group": "pusht", "task_id": 0, "metrics": {"sum_rewards": [50.0] * 500}}
        content = {"per_task": [task], "per_group": {"pusht": overall}, "overall": overall}
        write(checkpoint / "eval_info.json", [json.dumps(content, indent=2)])


def completions(folder: Path, count: int) -> None:
    """Writes a GRPO run with 250 chats of 150 words at each step."""
    run, random = folder / "run", np.random.default_rng(0)
    writers.trainer(run, curves(0, 7, count // 250), 1)
    (run / "completions").mkdir()

    def said(role: str, words: int) -> list[list[dict[str, str]]]:
        texts = _WORDS[random.integers(len(_WORDS), size=(250, words))].tolist()
        return [[{"role": role, "content": " ".join(text)}] for text in texts]

    for step in range(10, count // 25 + 1, 10):
        columns = {
            "step": [step] * 250,
            "prompt": said("user", 30),
            "completion": said("assistant", 120),
        }
        columns |= {"accuracy_reward": random.random(250), "advantage": random.normal(size=250)}
        pq.write_table(pa.table(columns), run / f"completions/completions_{step:05}.parquet")


def picture(seed: int) -> bytes:
    """Returns a PNG of 256 by 256 pixels, which compresses as badly as a photograph."""
    noise, file = (
        np.random.default_rng(seed).integers(256, size=(32, 32, 3), dtype=np.uint8),
        io.BytesIO(),
    )
    Image.fromarray(noise).resize((256, 256), Image.Resampling.BILINEAR).save(
        file, "PNG", compress_level=1
    )
    return file.getvalue()


def pictures(folder: Path, count: int) -> None:
    """Writes MLflow runs of 500 pictures each, under five names."""
    for number in range(max(1, count // 500)):
        run = writers.mlflow_files(folder, curves(number, 3, 100), number)
        for n in range(min(count, 500)):
            name = f"sample_{n % 5}+step+{n // 5}+timestamp+1700000000000+{n:08x}.png"
            write(run / "artifacts/images" / name, [picture(500 * number + n)])

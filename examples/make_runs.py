"""Train the example runs again: python examples/make_runs.py

Needs torch, transformers, accelerate and stable-baselines3. Takes a few minutes on one core, and
replaces char-gpt and cartpole in examples/runs.
"""

import contextlib
import json
import shutil
from pathlib import Path
from pydoc_data.topics import topics

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import configure
from transformers import GPT2Config, GPT2LMHeadModel, Trainer, TrainingArguments, set_seed

RUNS = Path(__file__).with_name("runs")
CONTEXT = 48

NOTES = """\
A two-layer GPT-2 that predicts the next character of Python's built-in help on classes.

It trains on only 4,000 characters, **on purpose**: the model soon learns them by heart, so the
report has overfitting to find and a best checkpoint that is not the last.
"""
LABELS = """\
title: Character-level GPT
tags: [language model, overfitting]
"""


def windows(text: str, stride: int) -> list[dict[str, list[int]]]:
    codes = [ord(letter) - 32 if " " <= letter <= "~" else 0 for letter in text]
    pieces = (codes[start : start + CONTEXT] for start in range(0, len(codes) - CONTEXT, stride))
    return [{"input_ids": piece, "labels": piece} for piece in pieces]


def accuracy(prediction) -> dict[str, float]:
    guesses = prediction.predictions[:, :-1].argmax(axis=-1)
    return {"accuracy": float((guesses == prediction.label_ids[:, 1:]).mean())}


def train_language_model(folder: Path) -> None:
    set_seed(1)
    text = " ".join(topics["specialnames"].split())
    config = GPT2Config(
        vocab_size=95,
        n_positions=CONTEXT,
        n_embd=48,
        n_layer=2,
        n_head=4,
        resid_pdrop=0.0,
        embd_pdrop=0.0,
        attn_pdrop=0.0,
        bos_token_id=0,
        eos_token_id=0,
        use_cache=False,
    )
    arguments = TrainingArguments(
        output_dir=str(folder),
        max_steps=1000,
        per_device_train_batch_size=16,
        learning_rate=2e-3,
        lr_scheduler_type="cosine",
        warmup_steps=50,
        logging_steps=10,
        eval_strategy="steps",
        eval_steps=50,
        save_steps=100,
        save_total_limit=3,
        save_only_model=True,
        load_best_model_at_end=True,
        seed=1,
        use_cpu=True,
        disable_tqdm=True,
        report_to="none",
    )
    trainer = Trainer(
        GPT2LMHeadModel(config),
        arguments,
        train_dataset=windows(text[:4000], stride=2),
        eval_dataset=windows(text[4000:6000], stride=CONTEXT),
        compute_metrics=accuracy,
    )
    trainer.save_metrics("train", trainer.train().metrics)
    trainer.save_state()
    test = trainer.predict(windows(text[6000:8000], stride=CONTEXT))
    trainer.save_metrics("test", test.metrics)
    for pickle in folder.rglob("training_args.bin"):
        pickle.unlink()
    (folder / "notes.md").write_text(NOTES, encoding="utf-8")
    (folder / "sitegen.yml").write_text(LABELS, encoding="utf-8")


def train_cartpole(folder: Path, learning_rate: float, seed: int) -> None:
    settings = {"learning_rate": learning_rate, "n_steps": 64, "batch_size": 256, "seed": seed}
    task = {"algo": "PPO", "env": "CartPole-v1", "n_envs": 8, "total_timesteps": 51_200}
    model = PPO("MlpPolicy", make_vec_env(task["env"], task["n_envs"], seed=seed), **settings)
    model.set_logger(configure(str(folder), ["csv"]))
    model.learn(task["total_timesteps"])
    model.logger.close()
    (folder / "config.json").write_text(json.dumps(task | settings, indent=2) + "\n")


def main() -> None:
    torch.set_num_threads(1)
    for name in ("char-gpt", "cartpole"):
        shutil.rmtree(RUNS / name, ignore_errors=True)
    # The trainers write their output path into their files, so it has to be a relative one.
    with contextlib.chdir(RUNS):
        train_language_model(Path("char-gpt"))
        for rate in ("1e-4", "1e-3"):
            for seed in (1, 2, 3):
                train_cartpole(Path(f"cartpole/ppo-lr{rate}/seed-{seed}"), float(rate), seed)


if __name__ == "__main__":
    main()

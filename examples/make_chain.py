"""Train and evaluate the post-training example again: python examples/make_chain.py

A tiny GPT-2 learns to sort and to reverse four digits (SFT). DPO and GRPO then train it on sorting
alone, and lm-evaluation-harness scores every checkpoint on both tasks.

Needs torch, trl, lm-eval and accelerate. Takes a few minutes on one core, and replaces
post-training in examples/runs.
"""

import contextlib
import json
import random
import shutil
import tempfile
from pathlib import Path

import lm_eval
import torch
from datasets import Dataset
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

TARGET = Path(__file__).resolve().with_name("runs") / "post-training"
TASKS = {"sort": lambda digits: "".join(sorted(digits)), "reverse": lambda digits: digits[::-1]}
NUMBERS = [f"{number:04}" for number in random.Random(1).sample(range(10_000), 10_000)]
TEST, VALIDATION, TRAINING = NUMBERS[:200], NUMBERS[200:264], NUMBERS[264:2264]
SHARED = {
    "per_device_train_batch_size": 32,
    "per_device_eval_batch_size": 64,
    "logging_steps": 10,
    "save_only_model": True,
    "gradient_checkpointing": False,
    "bf16": False,
    "seed": 1,
    "use_cpu": True,
    "disable_tqdm": True,
    "report_to": "none",
}
# Without these the example is small, and says nothing of the machine that made it.
DROPPED = ("*.bin", "tokenizer*", "generation_config.json", "README.md", "tasks", "ref")


def question(task: str, digits: str) -> dict[str, str]:
    return {"prompt": f"{task[0]}{digits}=", "completion": TASKS[task](digits)}


def make_tokenizer() -> PreTrainedTokenizerFast:
    vocabulary = {token: code for code, token in enumerate([".", *"0123456789sr="])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="."))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("."), "isolated")
    tokenizer.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=".", pad_token=".")


def train(trainer, start: str | None) -> None:
    trainer.train()
    trainer.save_state()
    arguments = trainer.args
    kept = ("learning_rate", "max_steps", "beta", "num_generations", "seed")
    settings = {key: getattr(arguments, key) for key in kept if hasattr(arguments, key)}
    settings |= {"model_name_or_path": start} if start else {}
    Path(arguments.output_dir, "args.json").write_text(json.dumps(settings, indent=2) + "\n")


def supervised(tokenizer) -> None:
    def examples(numbers: list[str]) -> Dataset:
        return Dataset.from_list([question(task, one) for one in numbers for task in TASKS])

    shape = {"n_positions": 16, "n_embd": 32, "n_inner": 64, "n_layer": 2, "n_head": 4}
    no_dropout = {"resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0}
    ends = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 0}
    model = GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), **shape, **no_dropout, **ends))
    schedule = {"max_steps": 400, "save_steps": 100, "eval_steps": 50, "eval_strategy": "steps"}
    arguments = SFTConfig("sft", learning_rate=5e-3, warmup_steps=20, **schedule, **SHARED)
    data = {"train_dataset": examples(TRAINING), "eval_dataset": examples(VALIDATION)}
    train(SFTTrainer(model, arguments, processing_class=tokenizer, **data), None)


def preferences(tokenizer, start: str) -> None:
    def pairs(numbers: list[str]) -> Dataset:
        asked = ((question("sort", one), one[::-1]) for one in numbers)
        return Dataset.from_list(
            [
                {"prompt": one["prompt"], "chosen": one["completion"], "rejected": reversal}
                for one, reversal in asked
                if reversal != one["completion"]
            ]
        )

    schedule = {"max_steps": 60, "save_steps": 20, "eval_steps": 20, "eval_strategy": "steps"}
    choice = {"load_best_model_at_end": True, "metric_for_best_model": "eval_loss"}
    arguments = DPOConfig("dpo", learning_rate=3e-4, **schedule, **choice, **SHARED)
    data = {"train_dataset": pairs(TRAINING), "eval_dataset": pairs(VALIDATION)}
    train(DPOTrainer(start, args=arguments, processing_class=tokenizer, **data), start)


def right_digits(completions: list[str], answer: list[str], **_) -> list[float]:
    pairs = zip(completions, answer, strict=True)
    return [sum(map(str.__eq__, given, wanted)) / len(wanted) for given, wanted in pairs]


def reinforcement(tokenizer, start: str) -> None:
    asked = (question("sort", one) for one in TRAINING)
    data = Dataset.from_list([{"prompt": q["prompt"], "answer": q["completion"]} for q in asked])
    sampling = {"num_generations": 8, "max_completion_length": 5, "log_completions": True}
    schedule = {"max_steps": 90, "save_steps": 30, "num_completions_to_print": 1}
    arguments = GRPOConfig("grpo", learning_rate=3e-4, **sampling, **schedule, **SHARED)
    train(GRPOTrainer(start, right_digits, arguments, data, processing_class=tokenizer), start)


def write_tasks(folder: Path) -> None:
    folder.mkdir()
    for task in TASKS:
        lines = (json.dumps(question(task, one)) + "\n" for one in TEST)
        (folder / f"{task}.jsonl").write_text("".join(lines))
        definition = {
            "task": task,
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"{folder}/{task}.jsonl"}},
            "test_split": "test",
            "output_type": "generate_until",
            "doc_to_text": "{{prompt}}",
            "doc_to_target": "completion",
            "generation_kwargs": {"until": ["."], "max_gen_toks": 5, "do_sample": False},
            "metric_list": [
                {"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}
            ],
        }
        (folder / f"{task}.yaml").write_text(json.dumps(definition))


def evaluate(checkpoint: Path, tasks: TaskManager) -> None:
    tracker = EvaluationTracker(output_path="evals")
    results = lm_eval.simple_evaluate(
        model="hf",
        model_args=f"pretrained={checkpoint}",
        tasks=list(TASKS),
        task_manager=tasks,
        batch_size=100,
        device="cpu",
        log_samples=False,
        evaluation_tracker=tracker,
    )
    for about_this_machine in ("pretty_env_info", "git_hash", "upper_git_hash"):
        results.pop(about_this_machine, None)
    for task in results["configs"].values():
        task["metadata"].pop("config_source", None)
    tracker.save_results_aggregated(results=results, samples=None)


def main() -> None:
    torch.set_num_threads(1)
    set_seed(1)
    tokenizer = make_tokenizer()
    # The tools write their paths into their files, so all paths are relative ones.
    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        supervised(tokenizer)
        preferences(tokenizer, "sft/checkpoint-400")
        reinforcement(tokenizer, "dpo/checkpoint-60")
        write_tasks(Path("tasks"))
        tasks = TaskManager(include_path="tasks", include_defaults=False)
        for checkpoint in sorted(Path().glob("*/checkpoint-*")):
            evaluate(checkpoint, tasks)
        Path("sitegen.yml").write_text("title: SFT, DPO and GRPO on four digits\n")
        shutil.rmtree(TARGET, ignore_errors=True)
        shutil.copytree(work, TARGET, ignore=shutil.ignore_patterns(*DROPPED))


if __name__ == "__main__":
    main()

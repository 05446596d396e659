import json
import math

import pytest
from discovery_helpers import (
    START,
    attempt_lengths,
    live_steps,
    load,
    load_one,
    loss_rows,
    trainer_state,
    write_events,
)
from site_helpers import write

from sitegen.readers.huggingface import history as huggingface_history
from sitegen.readers.printed.captured import console_parts

CLOSING = {"step": 100, "epoch": 1.0, "train_loss": 1.4, "train_runtime": 60.5, "total_flos": 0}
LAUNCH = "runs/Nov14_22-13-20_box"


def save(run, rows, **facts):
    folder = run / f"checkpoint-{rows[-1]['step']}"
    write(folder / "trainer_state.json", trainer_state(rows, **facts))
    return folder


def log_events(folder, rows, start=START, **arguments):
    arguments = {"output_dir": "out", "per_device_train_batch_size": 8, "seed": 3} | arguments
    logged = []
    for row in rows:
        values = {key: value for key, value in row.items() if key != "step"}
        tags = {
            key.replace("_", "/", 1) if key.startswith("eval_") else f"train/{key}": value
            for key, value in (values | {"global_step": row["step"]}).items()
        }
        logged.append((row["step"], tags))
    write_events(folder, logged, start, texts={"args": json.dumps(arguments, indent=2)})


def test_checkpoints_repeat_one_history_which_is_parsed_once(tmp_path, monkeypatch):
    rows = loss_rows(range(10, 101, 10))
    for count in (3, 6, 10):
        write(save(tmp_path, rows[:count]) / "model.safetensors", b"w" * 1000)
    write(tmp_path / "trainer_state.json", trainer_state([*rows, CLOSING]))
    parsed, parse = [], huggingface_history.table_from_rows
    monkeypatch.setattr(
        huggingface_history, "table_from_rows", lambda x: parsed.append(len(x)) or parse(x)
    )
    run = load_one(tmp_path)
    assert parsed == [11]
    assert list(run.series) == ["loss"]
    assert run.series["loss"].value.tolist() == [row["loss"] for row in rows]
    assert run.series["loss"].epoch[-1] == 1
    assert run.summary == {"train_loss": 1.4, "train_runtime": 60.5}
    assert (run.end.status, run.plan.steps, run.duration) == ("finished", 100, 60.5)
    assert [(one.step, one.size > 1000) for one in run.checkpoints] == [
        (step, True) for step in (30, 60, 100)
    ]


def test_a_copy_that_is_laid_out_otherwise_is_the_same_history(tmp_path):
    rows = loss_rows(range(10, 101, 10))
    save(tmp_path, rows[:5])
    write(tmp_path / "final" / "trainer_state.json", json.dumps(trainer_state(rows)))
    assert attempt_lengths(load_one(tmp_path).series["loss"]) == [10]


@pytest.mark.parametrize(
    ("facts", "status"),
    [
        ({}, "incomplete"),
        ({"max_steps": 49}, "finished"),
        (
            {"stateful_callbacks": {"TrainerControl": {"args": {"should_training_stop": True}}}},
            "finished",
        ),
    ],
)
def test_status(tmp_path, facts, status):
    save(tmp_path, loss_rows([50]), **facts)
    assert (load_one(tmp_path).end.status, load_one(tmp_path).end.step) == (status, 50)


def test_null_is_missing_and_nan_is_a_point(tmp_path):
    cells = [1, math.nan, math.inf, None, "text"]
    save(tmp_path, [{"step": step, "loss": cell} for step, cell in enumerate(cells, 1)])
    loss = load_one(tmp_path).series["loss"]
    assert (loss.step.tolist(), str(loss.value.tolist())) == ([1, 2, 3], "[1.0, nan, inf]")


def test_the_best_metric_is_found_and_a_lost_best_checkpoint_is_listed(tmp_path):
    rows = [
        {"step": step, f"eval_{name}_wer": value}
        for step, values in ((10, (0.9, 0.5)), (20, (0.4, 0.6)), (30, (0.7, 0.8)))
        for name, value in zip("ab", values, strict=True)
    ]
    save(tmp_path, rows, best_metric=0.4, best_model_checkpoint="C:\\out\\checkpoint-20")
    run = load_one(tmp_path)
    described = {name: (one.split, one.goal, one.tracked) for name, one in run.series.items()}
    assert described == {"eval_a_wer": ("val", "min", True), "eval_b_wer": ("val", None, False)}
    saves = [(one.name, one.best, one.size) for one in run.checkpoints]
    assert saves == [("checkpoint-20", True, None), ("checkpoint-30", False, None)]


def test_a_reused_folder_has_attempts_in_unknown_order(tmp_path):
    save(tmp_path, loss_rows([1, 10, 20, 30]))
    save(tmp_path, loss_rows([1]) + loss_rows([10, 20], level=5))  # one seed, so one first loss
    run = load_one(tmp_path)
    assert attempt_lengths(run.series["loss"]) == [3, 4]
    assert [(one.step, one.attempt) for one in run.checkpoints] == [(20, 0), (30, 1)]
    assert not run.attempts_ordered


def test_checkpoints_that_a_resume_abandoned_are_superseded(tmp_path):
    shared = loss_rows([10, 20])
    save(tmp_path, shared)
    save(tmp_path, shared + loss_rows([30, 40, 50]))
    resumed = trainer_state([*shared, *loss_rows([30, 40], level=2), CLOSING | {"step": 40}])
    write(tmp_path / "trainer_state.json", resumed)
    run = load_one(tmp_path)
    assert run.series["loss"].superseded.tolist() == [0, 0, 1, 1, 1, 0, 0]
    assert run.series["loss"].value[-1] == 2 + 1 / 40
    assert (run.end.status, run.end.step, run.attempts_ordered) == ("finished", 40, True)


def test_event_files_add_times_settings_and_what_a_resume_overwrote(tmp_path):
    run = tmp_path / "out"
    first, second = loss_rows([10, 20, 30, 40]), loss_rows([30, 40, 50, 60], level=2)
    first.insert(2, {"step": 20, "epoch": 0.2, "eval_loss": 0.3})
    log_events(run / LAUNCH, first, logging_dir=f"out/{LAUNCH}")
    assert list(load(tmp_path)) == ["out"]  # a live run already has its id
    log_events(run / "runs/Nov14_23-00-00_box", second, START + 100)
    save(run, first[:3] + second[:3])
    read = load(tmp_path)["out"]
    assert sorted(read.series) == ["eval_loss", "loss"]
    loss = read.series["loss"]
    assert live_steps(loss) == [10, 20, 30, 40, 50, 60]
    assert loss.value[~loss.superseded][:5].tolist() == [r["loss"] for r in first[:2] + second[:3]]
    assert loss.time.tolist() == [1, 2, 4, 5, 101, 102, 103, 104]
    assert (read.end.status, read.end.step, read.provenance["seed"]) == ("incomplete", 60, 3)


def test_events_alone_close_a_run(tmp_path):
    log_events(tmp_path / LAUNCH, [*loss_rows([50, 100]), CLOSING])
    run = load_one(tmp_path)
    assert (list(run.series), run.end.status) == (["loss"], "finished")
    assert run.summary == pytest.approx({"train_loss": 1.4, "train_runtime": 60.5})


def test_a_logging_folder_beside_the_output_folder_belongs_to_it(tmp_path):
    rows = loss_rows([10, 20])
    save(tmp_path / "results", rows)
    log_events(tmp_path / "logs", rows, output_dir="./results", logging_dir="./logs")
    (run,) = load(tmp_path).values()
    assert (run.id, run.series["loss"].time.tolist()) == ("results", [1, 2])


def test_llama_factory(tmp_path):
    rows = [
        {"current_steps": step, "total_steps": 30, "loss": 1 / step, "lr": 0.1, "percentage": 5}
        | {"elapsed_time": elapsed}
        for step, elapsed in ((10, "0:00:24"), (20, "1 day, 0:00:01"))
    ]
    write(tmp_path / "trainer_log.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    run = load_one(tmp_path)
    assert (run.trainer, sorted(run.series)) == ("LLaMA-Factory", ["learning_rate", "loss"])
    assert run.series["loss"].time.tolist() == [24, 86_401]
    assert (run.end.status, run.plan.steps) == ("incomplete", 30)


def test_ms_swift_goes_further_than_its_state(tmp_path):
    rows = loss_rows([30, 60, 90])
    lines = [
        {"loss": round(row["loss"], 8), "global_step/max_steps": f"{row['step']}/90"}
        | {"elapsed_time": "1m 6s"}
        for row in rows
    ]
    lines.append({"global_step": 90, "log_history": rows})
    write(tmp_path / "logging.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    save(tmp_path, rows[:2], max_steps=90)
    run = load_one(tmp_path)
    assert run.series["loss"].value.tolist() == [rows[0]["loss"], rows[1]["loss"], 1.01111111]
    assert (run.trainer, run.end.status, run.end.step) == ("ms-swift", "finished", 90)


def test_settings_results_and_the_kind_of_training(tmp_path):
    rows = [{"step": 100, "reward": 0.3, "reward_std": 0.1, "eval_loss": 0.5}]
    folder = save(tmp_path, rows)
    write(folder / "adapter_config.json", {"r": 16, "base_model_name_or_path": "org/base"})
    write(folder / "tokenizer.json", "{}")
    write(tmp_path / "all_results.json", {"epoch": 1, "eval_loss": 0.4, "test_f1": 0.8})
    card = "The following hyperparameters were used during training:\n- learning_rate: 2e-05\n\n"
    write(tmp_path / "README.md", card + "### Framework versions\n\n- Transformers 4.57.1\n")
    run = load_one(tmp_path)
    assert (run.trainer, run.series["reward"].goal) == ("TRL GRPO", "max")
    assert (run.config["adapter.r"], run.config["learning_rate"]) == (16, 2e-05)
    assert run.provenance == {"model": "org/base", "transformers version": "4.57.1"}
    assert run.summary == {"eval_loss (after training)": 0.4, "test_f1": 0.8}
    assert "checkpoint-100/tokenizer.json" not in [source.path for source in run.sources]


def test_an_exported_model_is_no_run(tmp_path):
    for name in ("config.json", "adapter_config.json", "training_args.bin", "model.safetensors"):
        write(tmp_path / "model" / name, "{}")
    assert not load(tmp_path)


def test_a_half_written_state_costs_only_itself(tmp_path):
    save(tmp_path, loss_rows([10]))
    state = save(tmp_path, loss_rows([10, 20])) / "trainer_state.json"
    state.write_bytes(state.read_bytes()[:-30])
    run = load_one(tmp_path)
    assert live_steps(run.series["loss"]) == [10]
    assert [problem.file for problem in run.problems] == ["checkpoint-20/trainer_state.json"]
    assert [one.step for one in run.checkpoints] == [10, 20]


@pytest.mark.parametrize("above", ["", "\ufeff", "checkpoint-20/trainer_state.json\r\n\r\n"])
def test_a_renamed_state(tmp_path, above):
    write(tmp_path / "grpo.txt", above + json.dumps(trainer_state(loss_rows([10, 20])), indent=2))
    assert live_steps(load(tmp_path)["grpo.txt"].series["loss"]) == [10, 20]


def test_runs_may_be_one_checkpoint(tmp_path):
    run = load_one(save(tmp_path, loss_rows([10, 20])))
    assert [(one.name, one.step) for one in run.checkpoints] == [("checkpoint-20", 20)]


def test_printed_rows_have_epochs_and_no_steps():
    text = (
        "{'loss': 0.5, 'learning_rate': 2e-05, 'epoch': 0.5}\n"
        "{'loss': '0.25', 'learning_rate': '1e-05', 'epoch': '1'}\n"
        "{'train_runtime': 9.5, 'train_loss': 0.4, 'epoch': 1.0}\n{'loss': 0.1"
    )
    (part,) = console_parts(text, None, "output.log")
    loss = part.series["loss"]
    assert (loss.value.tolist(), loss.epoch.tolist(), loss.step) == ([0.5, 0.25], [0.5, 1], None)
    assert (part.end.status, part.summary["train_loss"]) == ("finished", 0.4)
    assert console_parts("{'epoch': 1, 'shuffle': True}\n", None, "output.log") == []

"""What is read from each kind of results file."""

import math
import shutil

import pytest
from evaluation_helpers import LATER, RESULTS, harness, points, trained
from readers_helpers import FIXTURES, read_runs, write


def only_run(root, files):
    (run,) = read_runs(write(root, files)).values()
    return run


def test_the_harness_keeps_filters_errors_shots_and_directions(tmp_path):
    content = {
        "results": {
            "gsm8k": {
                "alias": "gsm8k",
                "sample_len": 50,
                "exact_match,strict-match": 0.3,
                "exact_match_stderr,strict-match": "N/A",
                "exact_match,flexible-extract": 0.4,
                "exact_match_stderr,flexible-extract": 0.02,
            },
            "mmlu": {"acc,none": 0.5},
            "mmlu_stem": {"alias": " - stem", " ": " "},
            "mmlu_anatomy": {"acc,none": 0.6},
            "wikitext": {"odd,none": 12.0},
        },
        "group_subtasks": {"mmlu_stem": ["mmlu_anatomy"], "mmlu": ["mmlu_stem"], "gsm8k": []},
        "n-shot": {"gsm8k": 5},
        "n-samples": {"gsm8k": {"original": 1319, "effective": 50}},
        "higher_is_better": {"wikitext": {"odd": False}},
        "config": {"model_args": {"pretrained": "base", "peft": "out/checkpoint-7"}},
    }
    run = only_run(tmp_path, {f"e/{RESULTS}": content})
    assert {name: points(run, name)[7] for name in run.series} == {
        "gsm8k/exact_match (strict-match)": 0.3,
        "gsm8k/exact_match (flexible-extract)": 0.4,
        "gsm8k/exact_match_stderr (flexible-extract)": 0.02,
        "mmlu/acc": 0.5,
        "mmlu_anatomy/acc": 0.6,
        "wikitext/odd": 12.0,
    }
    by_task = {one.task: one for one in run.benchmarks}
    gsm8k = by_task["gsm8k"]
    assert (gsm8k.shots, gsm8k.samples, gsm8k.partial) == (5, 50, True)
    assert (by_task["mmlu_anatomy"].suite, by_task["wikitext"].goal) == ("mmlu", "min")


def test_the_layout_of_2023_under_any_name(tmp_path):
    def content(step, score):
        return {
            "results": {"piqa": {"acc": score, "acc_stderr": 0.01}},
            "versions": {"piqa": 0},
            "config": {"model_args": f"pretrained=lab/m,revision=step{step}", "num_fewshot": 5},
        }

    run = only_run(tmp_path, {"m/a.json": content(1000, 0.7), "m/b_step2.json": content(2, 0.5)})
    assert (run.id, run.formats, run.provenance["model"]) == ("m", ["lm-eval"], "lab/m")
    assert points(run, "piqa/acc") == {2: 0.5, 1000: 0.7}
    assert run.benchmarks[0].shots == 5


def test_a_suffix_tells_apart_only_what_differs(tmp_path):
    model = "out/checkpoint-7"
    files = {
        f"e/{RESULTS}": harness(model, arc=0.1, piqa=0.2),
        f"e/{LATER}": harness(model, shots=5, arc=0.3),
        "e/quick.json": harness(model, used=10, piqa=0.4),
    }
    run = only_run(tmp_path, files)
    assert {one.name: points(run, one.name)[7] for one in run.benchmarks} == {
        "arc/acc (0-shot)": 0.1,
        "arc/acc (5-shot)": 0.3,
        "piqa/acc": 0.2,
        "piqa/acc (10 samples only)": 0.4,
    }


def test_a_repeated_evaluation_supersedes_the_earlier_one(tmp_path):
    files = {
        f"a/{LATER}": harness("out/checkpoint-20", error=0.02, arc=0.6),
        f"b/{RESULTS}": harness("out/checkpoint-20", arc=0.5),
    }
    trained(tmp_path / "out")
    run = only_run(tmp_path, files)
    assert (points(run, "arc/acc"), points(run, "arc/acc_stderr")) == ({20: 0.6}, {20: 0.02})
    assert run.series["arc/acc"].value.tolist() == [0.5, 0.6]
    assert [(p.level, "later scores count" in p.message) for p in run.problems] == [("note", True)]


def test_a_quantised_copy_does_not_replace_its_checkpoint(tmp_path):
    files = {
        f"a/{RESULTS}": harness("out/checkpoint-20", arc=0.6),
        f"b/{LATER}": harness("out/checkpoint-20-awq", arc=0.5),
    }
    trained(tmp_path / "out")
    run = only_run(tmp_path, files)
    assert points(run, "arc/acc") == {20: 0.6}
    assert points(run, "arc/acc (checkpoint-20-awq)") == {20: 0.5}


def test_lighteval(tmp_path):
    content = {
        "config_general": {"model_name": "out/checkpoint-7", "max_samples": 20},
        "results": {
            "leaderboard|mmlu:anatomy|5": {"em": 0.5, "em_stderr": math.nan},
            "mmlu:_average|5": {"em": 0.47, "em_stderr": 0.03},
            "all": {"em": 0.47},
        },
        "config_tasks": {
            "mmlu:anatomy|5": {"metrics": [{"metric_name": "em", "higher_is_better": True}]}
        },
    }
    run = only_run(tmp_path, {f"results/out/checkpoint-7/{RESULTS}": content})
    assert (run.id, run.formats) == ("results/out", ["lighteval"])
    assert [(b.name, b.shots, b.partial, b.suite, b.goal) for b in run.benchmarks] == [
        ("mmlu/em", 5, True, "", None),
        ("mmlu:anatomy/em", 5, True, "mmlu", "max"),
    ]
    assert points(run, "mmlu/em_stderr") == {7: 0.03}


def test_inspect_in_both_of_its_formats(tmp_path):
    shutil.copytree(FIXTURES / "inspect", tmp_path / "logs")
    run = only_run(tmp_path, {})
    assert run.summary == {
        "words/accuracy": 0.75,
        "words/accuracy_stderr": 0.25,
        "few_words/accuracy": 1.0,
        "few_words/accuracy_stderr": 0.0,
    }
    assert [(b.task, b.samples, b.partial) for b in run.benchmarks] == [
        ("few_words", 2, True),
        ("words", 4, False),
    ]


def test_an_inspect_log_without_scores_says_why(tmp_path):
    header = {
        "version": 2,
        "status": "error",
        "eval": {"task": "t", "task_id": "A", "model": "hf/m"},
    }
    run = only_run(tmp_path, {"logs/a.json": header})
    assert [p.message for p in run.problems] == ["It has no scores: its status is error."]


def test_lerobot(tmp_path):
    tasks = [
        {"task_group": "libero", "task_id": n, "metrics": {"successes": won}}
        for n, won in enumerate([[True, False], [True, True]])
    ]
    group = {"avg_sum_reward": 3.0, "avg_max_reward": math.nan, "pc_success": 75, "n_episodes": 4}
    content = {"per_task": tasks, "per_group": {"libero": group}, "overall": group}
    run = only_run(tmp_path, {"eval/day/time_act/eval_info.json": content})
    assert run.id == "eval/day/time_act"
    assert (run.summary["libero/pc_success"], run.summary["libero_0/pc_success"]) == (75, 50)
    assert run.summary["libero/pc_success_stderr"] == 25  # of 100, 100, 100 and 0
    assert "libero/avg_max_reward" not in run.summary


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("checkpoint-20/eval.json", {"accuracy": 0.8, "n": 50}, {"eval/accuracy": 0.8}),
        ("checkpoint-20/scores.json", {"gsm8k": 0.4, "step": 20}, {"gsm8k/score": 0.4}),
        ("squad_step20.json", {"f1": 70, "note": "x"}, {"squad/f1": 70}),
        (
            "evals/checkpoint-20.json",
            {"results": {"arc": {"acc": 0.5}}, "model": "x"},
            {"arc/acc": 0.5},
        ),
        (
            "checkpoint-20/scores.csv",
            "task,metric,value,stderr\narc,acc,0.5,0.1\npiqa,acc,0.7,0.2",
            {"arc/acc": 0.5, "arc/acc_stderr": 0.1, "piqa/acc": 0.7, "piqa/acc_stderr": 0.2},
        ),
        ("eval_step_20.csv", "task,acc,f1\narc,0.5,0.6\n", {"arc/acc": 0.5, "arc/f1": 0.6}),
        ("step20.CSV", "task;acc\narc;0,5\nTotal;0,5\n", {"arc/acc": 0.5}),
        ("step20.json", {"arc": {"acc": "0.5"}, "piqa": {"acc_stderr": 1}}, {"arc/acc": 0.5}),
        ("checkpoint-20/mt.csv", "bleu,chrf\n30,50\n", {"mt/bleu": 30, "mt/chrf": 50}),
        ("checkpoint-20/eval_predictions.csv", "id,score\n1,0.5\n", {}),
        ("checkpoint-20/scores.csv", "id,score\n1,0.5\n2,0.7\n", {}),
        ("checkpoint-20/preprocessor.json", {"size": 224, "mean": 0.5}, {}),
    ],
)
def test_plain_scores_in_or_named_for_a_checkpoint(tmp_path, name, content, expected):
    trained(tmp_path / "out")
    run = only_run(tmp_path, {f"out/{name}": content})
    assert {name: points(run, name) for name in run.series if name != "eval_loss"} == {
        name: {20: value} for name, value in expected.items()
    }


def test_a_cut_results_file_is_a_problem_of_its_run(tmp_path):
    trained(tmp_path / "out")
    run = only_run(tmp_path, {f"out/checkpoint-20/{RESULTS}": '{"results": {"arc'})
    assert [(p.file, p.level) for p in run.problems] == [(f"checkpoint-20/{RESULTS}", "error")]

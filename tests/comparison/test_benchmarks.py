import io

import pandas as pd
from evaluation_helpers import RESULTS, harness, trained
from readers_helpers import write
from store_helpers import sitegen


def table(root):
    frame = pd.read_csv(io.StringIO(sitegen("table", root, "--format", "csv")))
    return frame[frame.study.str.startswith("study-benchmarks") & frame.task.notna()]


def test_benchmarks_are_tasks_and_standard_errors_decide_the_verdict(tmp_path):
    files = {
        f"small/{RESULTS}": harness("lab/small", arc=0.5, piqa=0.5),
        f"large/{RESULTS}": harness("lab/large", arc=0.6, piqa=0.52),
        f"five/{RESULTS}": harness("lab/five", shots=5, arc=0.9),
    }
    rows = table(write(tmp_path, files)).fillna({"verdict": ""})
    assert {(row.task, row.run): (row.score, row.verdict) for row in rows.itertuples()} == {
        ("arc (0-shot)", "large"): (0.6, ""),
        ("arc (0-shot)", "small"): (0.5, "worse"),
        ("arc (5-shot)", "five"): (0.9, ""),
        ("piqa", "large"): (0.52, ""),
        ("piqa", "small"): (0.5, "within noise"),
    }


def test_seeds_have_a_mean_on_each_benchmark(tmp_path):
    for seed, score in ((1, 0.4), (2, 0.6)):
        trained(tmp_path / f"sft/seed-{seed}", (0.9, 0.8, seed / 10))
        model = f"sft/seed-{seed}/checkpoint-30"
        write(tmp_path, {f"evals/{seed}/{RESULTS}": harness(model, arc=score)})
    assert table(tmp_path)[["task", "n", "score"]].values.tolist() == [["arc", 2, 0.5]]


def test_the_headline_may_omit_the_filter_and_the_summary_names_the_checkpoint(tmp_path):
    trained(tmp_path / "out")
    for step, score in ((20, 0.8), (30, 0.3)):
        content = harness(f"out/checkpoint-{step}")
        content["results"]["gsm8k"] = {"exact_match,strict": score, "exact_match,loose": 0.9}
        write(tmp_path, {f"evals/{step}/{RESULTS}": content})
    text = sitegen("summary", tmp_path, "--headline", "gsm8k/exact_match")
    assert "The score is of checkpoint-30: 0.3. The best checkpoint is checkpoint-20: 0.8." in text

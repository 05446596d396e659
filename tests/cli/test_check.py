"""`check` and `summary --against`, on runs, groups, benchmarks and archives."""

import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

from sitegen import cached_runs
from sitegen.cli.main import main

BASE = [0.80, 0.81, 0.82]


def sitegen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def write(folder, finals, metric="val_acc", steps=4, **config):
    """Writes a seed for each final value. Its curve gets there in four steps."""
    shares = [min(n, 4) / 4 for n in range(1, steps + 1)]
    shares = [2 - share for share in shares] if "loss" in metric else shares
    for seed, final in enumerate(finals):
        (run := Path(folder, f"seed-{seed}")).mkdir(parents=True)
        rows = [f"{100 * n},{final * share}" for n, share in enumerate(shares, 1)]
        (run / "metrics.csv").write_text("\n".join([f"step,{metric}", *rows, ""]))
        (run / "config.json").write_text(json.dumps({"seed": seed, "lr": 0.1} | config))


def check(*more):
    done = sitegen("check", "new", "--against", "base", *more)
    return done.exit_code, done.output


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("base", "new", "limit", "code", "text"),
    [
        (BASE, [0.70, 0.71, 0.72], "2%", 1, "FAILED: worse by 12.3%, beyond seed noise"),
        (BASE, [0.70, 0.71, 0.72], "0.15", 0, "worse by 0.1, within the limit"),
        (BASE, [0.60, 0.75, 0.90], "2%", 0, "worse by 7.41%, within seed noise"),
        (BASE, [0.826, 0.837, 0.848], "0", 0, "+0.027 [0.003085, 0.05092] (better)"),
        (BASE, [0.77], "2%", 0, "within seed noise"),  # one more seed may lie 0.0497 away
        (BASE, [0.75], "2%", 1, "worse by 7.41%, beyond seed noise"),
        ([0.5], [0.49], "2%", 0, "worse by 2%, within the limit"),
        ([0.5], [0.489], "2%", 1, "FAILED: worse by 2.2%"),
    ],
)
def test_a_drop_must_exceed_the_limit_and_the_noise(base, new, limit, code, text):
    write("base", base)
    write("new", new)
    found, output = check("--max-drop", limit)
    assert text in output
    assert (found, output.split("\n")[0]) == (code, f"## Check {('passed', 'failed')[code]}")


@pytest.mark.parametrize(("metric", "old", "new"), [("val_loss", 1, 1.1), ("reward", -100, -110)])
def test_worse_follows_the_direction_and_the_size(metric, old, new):
    write("base", [old], metric)
    write("new", [new], metric)
    assert [check("--max-drop", limit)[0] for limit in ("9%", "11%")] == [1, 0]


def test_a_diverged_seed_fails_however_good_the_others_are():
    write("base", BASE, "loss")
    write("new", [0.1, 0.1, 0.1], "loss")
    Path("new/seed-2/metrics.csv").write_text("step,loss\n100,1\n200,nan\n300,nan\n400,nan\n")
    code, output = check()
    assert code == 1 and "FAILED: seed-2 diverged" in output


def test_a_missing_metric_fails():
    write("base", BASE)
    write("new", BASE, "loss")
    code, output = check()
    assert code == 1 and "val_acc is missing" in output


def test_a_new_metric_does_not_hide_the_old_one():
    write("base", [0.5], "loss")
    write("new", [0.5])
    rows = [f"{100 * n},{2 - n / 4},0.9" for n in range(1, 5)]
    Path("new/seed-0/metrics.csv").write_text("\n".join(["step,loss,val_acc", *rows, ""]))
    code, output = check()
    assert code == 1 and "worse by 100%" in output


def test_an_unknown_direction_passes_nothing():
    write("base", [1], "wobble")
    write("new", [2], "wobble")
    assert "direction is unknown" in check("--headline", "wobble")[1]
    assert [check("--headline", "wobble", "--goal", goal)[0] for goal in ("min", "max")] == [1, 0]


def test_unequal_lengths_meet_at_the_shared_step():
    write("base", BASE)
    write("new", [0.9, 0.91, 0.92], steps=2)
    code, output = check()
    assert code == 0
    assert "200 against 400 steps | 0.4050 ± 0.0050 (n = 3) | 0.4550 ± 0.0050 (n = 3)" in output
    assert "(better) at step 200" in output


def test_benchmarks_pair_by_task_and_method():
    for algo, skill in (("ppo", 0), ("sac", 10)):
        for env, level in (("ant", 100), ("hopper", 1)):
            finals = [skill + level + n / 100 for n in range(3)]
            write(f"base/{algo}/{env}", finals, "reward", algo=algo, env=env)
            finals = [one - 5 * ((algo, env) == ("sac", "hopper")) for one in finals]
            write(f"new/{env}-{algo}", finals, "reward", algo=algo, env=env, lr=0.2)
    code, output = check()
    assert code == 1 and "1 of 4 results failed" in output and "| lr | 0.1 | 0.2 |" in output
    assert re.findall(r"\| (\w+) \| (\w+) \|.*FAILED", output) == [("hopper", "sac")]
    by_method = sitegen("summary", "base", "--run", "sac", "--against", "ppo").output
    assert re.findall(r"\| (\w+) \| sac against ppo \|.*\+10 ", by_method) == ["ant", "hopper"]


def test_a_task_that_was_not_run_fails_unless_allowed():
    for task in ("run", "walk"):
        write(f"base/{task}", BASE, domain_name="walker", task_name=task)
    write("new", BASE, domain_name="walker", task_name="walk")
    assert re.search(r"walker/run .*FAILED: there is no new run", check()[1])
    assert (check()[0], check("--allow-missing")[0]) == (1, 0)


def test_a_method_that_skipped_a_task_fails():
    for side, algo, env in product(("base", "new"), ("ppo", "sac"), ("ant", "hopper")):
        write(f"{side}/{algo}/{env}", BASE, algo=algo, env=env)
    shutil.rmtree("new/sac/ant")
    assert re.findall(r"\| (\w+) \| (\w+) \|.*FAILED", check()[1]) == [("ant", "sac")]
    shutil.rmtree("new/sac")
    assert check()[0] == 0


def test_each_benchmark_of_the_baseline_is_checked():
    runs = Path(__file__).parents[2] / "examples" / "runs" / "post-training"
    output = sitegen("check", runs, "--run", "dpo", "--against", "sft", "--max-drop", "20%").output
    assert re.search(r"\| reverse \|.*FAILED: .* beyond the evaluations' standard errors", output)
    assert re.search(r"\| sort \|.*passed: .* within the limit", output)


def test_a_check_of_nothing_fails():
    write("base", BASE, env="a")
    write("new", BASE, env="b")
    assert check("--allow-missing")[0] == 1


def test_an_unclear_baseline_is_not_guessed():
    write("base/small", BASE, lr=1)
    write("base/large", BASE, lr=2)
    write("new", BASE)
    code, output = check()
    assert code == 1 and "The baseline has 2 results" in output


@pytest.mark.parametrize("against", ["kept", "base.zip", "runs/base", "base"])
def test_the_baseline_may_be_an_archive_or_lie_within_the_runs(against):
    write("runs/base", BASE)
    write("runs/new", [0.70, 0.71, 0.72])
    sitegen("archive", "runs/base", "-o", "kept")
    shutil.make_archive("base", "zip", "runs/base")
    done = sitegen(
        "check", "runs" if against.endswith("base") else "runs/new", "--against", against
    )
    assert done.exit_code == 1 and "1 of 1 result failed" in done.output
    assert "0.8100 ± 0.010 (n = 3) | 0.7100 ± 0.010 (n = 3)" in done.output


def test_summary_reads_only_the_runs_that_it_names(monkeypatch):
    write("runs/a", BASE)
    write("runs/b", BASE)
    read, original = [], cached_runs.read_source
    monkeypatch.setattr(
        cached_runs, "read_source", lambda one, how: read.append(one.id) or original(one, how)
    )
    assert "Score 0.81" in sitegen("summary", "runs", "--run", "a/seed-1", "--no-cache").output
    assert read == ["a/seed-1"]
    assert "0.8100 ± 0.010" in sitegen("summary", "runs", "--run", "a").output


@pytest.mark.parametrize("limit", ["-2%", "two", "nan", ""])
def test_a_wrong_limit_is_wrong_usage(limit):
    assert check("--max-drop", limit)[0] == 2


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_manuals_workflow_passes_actionlint():
    manual = (Path(__file__).parents[2] / "docs" / "pull-requests.md").read_text()
    (workflow,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    Path("check.yml").write_text(workflow)
    assert subprocess.run(["actionlint", "check.yml"]).returncode == 0

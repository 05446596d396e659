"""The commands, on the example runs."""

import errno
import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from sitegen.cli.main import main

RUNS = Path(__file__).parents[2] / "examples" / "runs"
SLOW, FAST = (f"cartpole/ppo-lr{rate}/seed-1" for rate in ("1e-4", "1e-3"))


def sitegen(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_summary_of_the_only_run():
    assert "### Character-level GPT" in sitegen("summary", RUNS / "char-gpt").output


@pytest.mark.parametrize("baseline", [SLOW, RUNS / SLOW])
def test_summary_against_an_id_or_a_path(baseline):
    site = "https://a.example"
    done = sitegen("summary", RUNS, "--run", FAST, "--against", baseline, "--site-url", site)
    assert "| learning_rate | 0.0001 | 0.001 |" in done.output
    assert f"({site}/runs/{FAST}/)" in done.output


def test_table_takes_its_format_from_the_file_name(tmp_path):
    assert (
        sitegen(
            "table",
            RUNS,
            "--include",
            "cartpole",
            "--include",
            "char-gpt",
            "-o",
            tmp_path / "t.tex",
        ).exit_code
        == 0
    )
    text = (tmp_path / "t.tex").read_text()
    assert text.count(r"\toprule") == 2
    assert text.count(r"$\pm$") == 7


def test_a_failed_write_keeps_the_previous_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (table := tmp_path / "t.md").write_text("before")
    monkeypatch.setattr("os.fsync", full_disk)
    assert sitegen("table", RUNS / "char-gpt", "-o", table).exit_code == 1
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


def test_figure(tmp_path):
    assert sitegen("figure", RUNS / "cartpole", "-o", tmp_path / "f.pdf").exit_code == 0
    assert (tmp_path / "f.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("arguments", "code", "advice"),
    [
        (["summary"], 1, "Choose one with --run"),
        (["summary", "--run", "chargpt"], 1, "Nearest: char-gpt"),
        (["table", "--headline", "eval_los"], 1, "Nearest: eval_loss"),
        (["figure", "-o", "f.gif"], 2, "must end in .pdf"),
        (["figure", "-o", "f.pdf", "--ylim", "2", "1"], 2, "the lower first"),
        (["figure", "-o", "f.pdf", "--ylim", "0,1"], 2, "Give two"),
        (["figure", "-o", "f.pdf"], 1, "pip install matplotlib"),
    ],
)
def test_mistakes_get_advice(arguments, code, advice, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = sitegen(*arguments, RUNS)
    assert (done.exit_code, advice in done.output) == (code, True)


@pytest.mark.parametrize("key", ["data_dir", "dataset", "train_file", "corpus"])
@pytest.mark.parametrize(
    ("one", "other", "rows"),
    [
        ("/home/ann/data/alpaca", "/home/bob/data/alpaca", 1),
        ("/home/ann/alpaca", "/Users/bob/alpaca", 1),
        ("/home/ann/data/alpaca/train.json", "/home/bob/data/alpaca/train.json", 1),
        ("/data/alpaca", "/data/dolly", 2),
        ("/home/ann/alpaca/train.json", "/home/ann/dolly/train.json", 2),
        ("/home/ann/alpaca/v1/clean/train.json", "/home/bob/dolly/v1/clean/train.json", 2),
    ],
)
def test_seeds_share_a_row_only_if_they_share_their_data(key, one, other, rows, tmp_path):
    for seed, path in enumerate((one, other)):
        (run := tmp_path / f"seed-{seed}").mkdir()
        (run / "metrics.csv").write_text(f"step,val_acc\n1,0\n2,0.{seed + 1}\n")
        (run / "config.json").write_text(json.dumps({"seed": seed, "lr": 1, key: path}))
    assert len(sitegen("table", tmp_path, "--format", "csv").stdout.splitlines()) == 1 + rows


@pytest.mark.parametrize(
    "choices", [["--profile", "--xlim", "-1", "auto"], ["--aggregate", "--xlabel", "Score"]]
)
def test_figures_across_tasks(choices, tmp_path):
    assert sitegen("figure", RUNS / "tabular-rl", *choices, "-o", tmp_path / "f.svg").exit_code == 0
    assert "95% bootstrap" in (tmp_path / "f.svg").read_text()

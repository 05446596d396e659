"""The commands, on the example runs."""

import errno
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
        (["figure", "-o", "f.pdf"], 1, "pip install matplotlib"),
    ],
)
def test_mistakes_get_advice(arguments, code, advice, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = sitegen(*arguments, RUNS)
    assert (done.exit_code, advice in done.output) == (code, True)

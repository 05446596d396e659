import csv
import io
from math import nan

import pytest
from analysis_helpers import run_of

from sitegen.comparison.ranking import rank_runs
from sitegen.errors import SitegenError
from sitegen.exports.tables import to_csv, to_latex, to_markdown
from sitegen.model import End, Labels
from sitegen.settings import Settings

RUNS = [
    *(run_of({"reward": [0, n]}, f"ppo/seed-{n}", config={"lr": 0.1}) for n in (1, 2, 3)),
    run_of({"reward": [0, 9]}, "ppo/seed-4", config={"lr": 0.1}, end=End("failed")),
    run_of({"reward": [0, 5]}, "dqn", config={"lr": -2}, labels=Labels(title="=a_b|5%&")),
    run_of({"loss": [0.1, 0], "grad_norm": [1, nan]}, "broken"),
    run_of({"loss": [2, 3e-5], "acc": [0, 1]}, "tiny", summary={"test_f1": 0.5}),
    run_of({"loss": [2, 1]}, "worse"),
]


def test_markdown_ranks_each_headline_apart():
    text = to_markdown(rank_runs(RUNS, Settings()), Settings(site_url="https://a.example/x"))
    assert text.count("| Run |") == 2
    assert "| ppo | unknown | 0.1 | 3 | 2 ± 1 | 2 ± 1 |" in text
    assert "(https://a.example/x/runs/dqn/)" in text
    assert "ppo leaves out ppo/seed-4: it failed." in text
    assert text.index("[tiny]") < text.index("[worse]") < text.index("[broken]")


def test_csv_has_exact_numbers_and_no_formula():
    table = to_csv(rank_runs(RUNS, Settings(), metrics=["test_f1"]))
    rows = {row["run"]: row for row in csv.DictReader(io.StringIO(table))}
    assert float(rows["ppo"]["last_ci95"]) == pytest.approx(2.484, abs=1e-3)
    assert rows["'=a_b|5%&"]["lr"] == "-2"
    assert (rows["broken"]["status"], rows["broken"]["last"]) == ("diverged", "")
    assert (rows["tiny"]["test_f1"], rows["worse"]["test_f1"]) == ("0.5", "")


def test_latex():
    text = to_latex(rank_runs(RUNS, Settings()))
    assert r"=a\_b\textbar{}5\%\& & -2 &" in text
    assert r"& 3 & $2$ $\pm$ $1$ &" in text
    assert "broken & diverged &" in text
    assert r"$3\times10^{-5}$" in text


@pytest.mark.parametrize("asked", [{"keys": ["rl"]}, {"metrics": ["rewrd"]}])
def test_an_unknown_column_is_refused(asked):
    with pytest.raises(SitegenError, match=r"Nearest: (lr|reward)"):
        rank_runs(RUNS, Settings(), **asked)

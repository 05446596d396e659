import csv
import io
import os
import shutil
import subprocess
from math import nan

import pytest
from analysis_helpers import card_of
from comparison_helpers import benchmark, card, results_of, seeds

from sitegen.comparison.compare import compare
from sitegen.comparison.results import notes_on
from sitegen.errors import SitegenError
from sitegen.exports.citation import entry_url
from sitegen.exports.frames import aggregates_frame, results_frame
from sitegen.exports.tables import aggregates_of, check_columns, results_tables
from sitegen.exports.writers import to_csv, to_latex, to_markdown
from sitegen.model import End, Labels
from sitegen.settings import Settings

MIXED = results_of(
    [
        *seeds("ppo", [1, 2, 3], {"lr": 0.1}),
        card("ppo/seed-3", 9, {"lr": 0.1}, end=End("failed")),
        card("dqn", 5, {"lr": -2}, labels=Labels(title="=a_b|5%& [x]^~\\")),
        card_of({"loss": [0.1, 0], "grad_norm": [1, nan]}, "broken"),
        card_of({"loss": [2, 3e-5]}, "tiny", summary={"train_f1": 0.5}),
        card_of({"loss": [2, 1]}, "worse"),
    ]
)
GRID = results_of(
    benchmark(
        {
            "a_1": {"w": [1, 2, 3], "x": [10, 11, 12], "y": [1e4, 2e4, nan], "z": [1, 1, 1]},
            "b": {"w": [2, 3, 4], "x": [1, 2, 3], "y": [1, 2, 3]},
        }
    )
)


def test_what_holds_for_many_groups_is_said_once():
    cards = [
        card_of({"reward": [1] * length}, f"{name}/seed-{length}")
        for name in "abcd"
        for length in (8, 10)
    ]
    assert notes_on(compare(cards, Settings()).entries) == [
        "The seeds of a, b and 2 more end at different points, from step 8 to 10."
    ]


def test_markdown_ranks_each_quantity_apart():
    settings = Settings(site_url="https://a.example/x")
    text = to_markdown(results_tables(MIXED), lambda entry: entry_url(entry, settings))
    assert text.count("| Run |") == 2
    assert "/x/compare/?group=seeds~ppo/seed-0) | 0.1 | 3 of 4 | 2 ± 1 | 2 ± 1 | 2 ± 1 |" in text
    assert "(https://a.example/x/runs/dqn/)" in text
    assert "ppo leaves out ppo/seed-3: it failed." in text
    assert text.index("[tiny]") < text.index("[worse]") < text.index("[broken]")


def test_methods_by_tasks():
    text = to_markdown(results_tables(GRID))
    assert text.splitlines()[2:8] == [
        "| Task | a_1 | b |",
        "| :-- | --: | --: |",
        "| w | 2 ± 1† | **3 ± 1** |",
        "| x | **11 ± 1** | 2 ± 1 |",
        "| y | 15,000 ± 7,071 (2 of 3) | **2 ± 1** |",
        "| z | 1 ± 0 | \N{EN DASH} |",
    ]
    assert "± is the standard deviation over 3 seeds." in text


def test_csv_keeps_its_released_columns_with_exact_numbers_and_no_formula():
    table = to_csv(results_frame(MIXED, metrics=["train_f1"]))
    assert table.startswith(
        "run,status,metric,goal,n,lr,best,best_sd,best_ci95,last,last_sd,last_ci95,"
        "train_f1,train_f1_sd,train_f1_ci95,left_out,"
    )
    rows = {row["run"][:6]: row for row in csv.DictReader(io.StringIO(table))}
    assert float(rows["ppo"]["last_ci95"]) == pytest.approx(2.484, abs=1e-3)
    assert [rows["ppo"][name] for name in ("method", "score", "score_sd")] == ["ppo", "2.0", "1.0"]
    assert rows["'=a_b|"]["lr"] == "-2"
    assert (rows["broken"]["status"], rows["broken"]["last"]) == ("diverged", "")
    assert (rows["tiny"]["train_f1"], rows["worse"]["train_f1"]) == ("0.5", "")


def test_a_setting_never_hides_a_result_of_its_name():
    frame = results_frame(results_of([card(id, config={"score": id}) for id in "ab"]))
    assert (frame["score"].tolist(), frame["config.score"].tolist()) == ([1, 1], ["a", "b"])


def test_aggregates_as_csv():
    lines = to_csv(aggregates_frame(aggregates_of(GRID, "none"))).splitlines()
    assert (lines[0], len(lines)) == ("method,statistic,value,low,high", 7)


def test_latex_sets_numbers_as_mathematics_and_names_as_text():
    text = to_latex(results_tables(MIXED))
    assert r"=a\_b\textbar{}5\%\&" in text
    assert r"& $3$ of $4$ & $2$ $\pm$ $1$ &" in text
    assert "broken & diverged &" in text
    assert r"$3\times10^{-5}$" in text


@pytest.mark.skipif(not (shutil.which("pdflatex") or os.environ.get("CI")), reason="needs pdflatex")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_the_latex_compiles_and_fits_the_page(packages, tmp_path):
    tables = [*results_tables(MIXED), *results_tables(GRID)]
    tables += results_tables(GRID, across_tasks=True)
    if "graphicx" in packages:
        wide = {f"method{n}": dict.fromkeys("abcdefghij", (1234.5, 2345.6)) for n in range(9)}
        tables += results_tables(results_of(benchmark(wide)))
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{{packages}}}\textwidth=5.5in\parindent=0pt"
        rf"\begin{{document}}{to_latex(tables)}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert r"Overfull \hbox" not in done.stdout


@pytest.mark.parametrize("asked", [(["rl"], []), ([], ["rewrd"])])
def test_an_unknown_column_is_refused(asked):
    with pytest.raises(SitegenError, match=r"Nearest: (lr|reward)"):
        check_columns(MIXED, *asked)

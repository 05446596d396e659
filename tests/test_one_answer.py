"""A mixed folder has the same scores, ranks and verdicts in every output."""

import csv
import io
import json
import re
from math import nan

import pytest
from click.testing import CliRunner
from site_helpers import catalogue, table_run

import sitegen
from sitegen.cli.main import main

GROUPS = {"new": [0.826, 0.837, 0.848], "old": [0.80, 0.81, 0.82], "lossy": [0.99, nan, nan]}
# By run: its entry's score, rank and verdict.
EXPECTED = {
    "rl/new/seed-0": (0.837, 1, None),
    "rl/old/seed-0": (0.81, 2, "worse"),
    "rl/alone": (0.803, 3, None),
    "rl/lossy/seed-0": (0.99, 4, None),
    "lm/small": (0.5, 1, None),
    "lm/big": (0.75, 2, "worse"),
}


def output(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    finals = {f"{name}/seed-{n}": v for name, some in GROUPS.items() for n, v in enumerate(some)}
    for name, final in (finals | {"alone": 0.803}).items():
        table_run(root / "rl" / name, step=[1, 50, 100], episode_return=[0.1, 0.4, final])
    table_run(root / "lm/small", step=[1, 2, 3], val_loss=[1, 0.5, 0.9])
    table_run(root / "lm/big", step=[1, 2, 3], eval_loss=[1, 0.8, 0.75])
    return root


def test_the_site(runs, tmp_path):
    output("build", runs, "-o", tmp_path / "site", "-j", 1)
    listed = catalogue(tmp_path / "site")
    assert json.loads(output("list", runs, "--json"))["runs"] == list(listed.values())
    script = (tmp_path / "site/assets/sitegen/board.js").read_text(encoding="utf-8")
    board = json.loads(json.loads(re.search(r'JSON\.parse\((".*")\)', script)[1]))
    entries = {entry["id"]: entry for study in board["studies"] for entry in study["entries"]}
    home = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    for run, (score, rank, verdict) in EXPECTED.items():
        entry = entries[listed[run]["group"] or run]
        assert (listed[run]["rank"], listed[run]["verdict"]) == (rank, verdict)
        assert (entry["rank"], entry.get("verdict", {}).get("word")) == (rank, verdict)
        own = entry["spreads"]["score"]["mean"] if "spreads" in entry else None
        assert (own or listed[run]["headline"]["score"]["value"]) == pytest.approx(score)
        assert f">{score}" in home


def test_the_table(runs):
    rows = csv.DictReader(io.StringIO(output("table", runs, "--format", "csv")))
    found = {row["run"]: (float(row["score"]), int(row["rank"]), row["verdict"]) for row in rows}
    assert found == {
        run.removesuffix("/seed-0"): (pytest.approx(score), rank, verdict or "")
        for run, (score, rank, verdict) in EXPECTED.items()
    }


@pytest.mark.parametrize("run", EXPECTED)
def test_the_summary(runs, run):
    score, rank, verdict = EXPECTED[run]
    line = re.search("^Score .*", output("summary", runs, "--run", run, "--rank"), re.MULTILINE)[0]
    assert re.search(rf"(Score|scores) {score}.* Rank {rank} of", line)
    assert re.findall(r"\((better|worse|within noise)\)", line) == [verdict] * bool(verdict)


def test_python(runs):
    table = sitegen.load(runs).table().reset_index().set_index("id")
    for run, (score, rank, verdict) in EXPECTED.items():
        seeds = table[table.index.str.startswith(run.removesuffix("-0"))]
        assert seeds["score"].mean() == pytest.approx(score)
        assert (set(seeds["rank"]), set(seeds["verdict"].fillna(""))) == ({rank}, {verdict or ""})

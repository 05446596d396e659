from math import nan

import matplotlib
import pytest
from analysis_helpers import run_of, series

from sitegen.analysis.analyse import analyse
from sitegen.comparison.compare import compare
from sitegen.errors import SitegenError
from sitegen.exports.figure import draw
from sitegen.exports.panels import panels as panels_of
from sitegen.model import End, Labels
from sitegen.settings import Settings

RUNS = [
    *(run_of({"reward": [0, n]}, f"ppo/seed-{n}") for n in (1, 2, 3)),
    run_of({"reward": [0, 99]}, "ppo/seed-4", end=End("failed")),
    run_of({"reward": [0, nan, 5]}, "x", labels=Labels(title=r"_a $\oops$ 5%&")),
]


def panels(runs, settings, weight=0):
    analyses = {run.id: analyse(run, settings) for run in runs}
    results = compare([analysis.card for analysis in analyses.values()], settings)
    return panels_of(results, analyses.__getitem__, (), weight)


def test_a_group_is_a_mean_with_a_band():
    (panel,), notes = panels(RUNS, Settings())
    group, alone = sorted(panel.lines, key=lambda line: line.band is None)
    assert alone.non_finite.tolist() == [2]
    assert (group.label, group.points[1].tolist()) == ("ppo (n = 3 of 4)", [0, 2])
    assert group.band.high[-1] == pytest.approx(4.484, abs=1e-3)
    assert notes == ["ppo leaves out ppo/seed-4: it failed."]


def test_one_quantity_is_one_panel_and_each_task_another():
    runs = [
        run_of({"eval_loss": series([2, 1], unit="update")}, "a", config={"dataset": "x"}),
        run_of({"val/loss": [2, 1]}, "b", config={"dataset": "x"}),
        run_of({"eval_loss": [2, 1]}, "c", config={"dataset": "y"}),
    ]
    assert [(p.title, len(p.lines)) for p in panels(runs, Settings())[0]] == [("x", 2), ("y", 1)]


def test_headlines_and_units_get_their_own_panels():
    runs = [
        run_of({"loss": [2, 1]}, "a"),
        run_of({"loss": series([2, 1], unit="epoch")}, "b"),
        run_of({"loss": [2, 1], "reward": [1, 2]}, "c"),
    ]
    found, _ = panels(runs, Settings())
    assert [(p.metric, p.x_label, [line.label for line in p.lines]) for p in found] == [
        ("loss", "Epoch", ["b"]),
        ("loss", "Step", ["a"]),
        ("reward", "Step", ["c"]),
    ]


@pytest.mark.parametrize(
    ("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89P")]
)
def test_the_bytes_depend_on_the_runs_alone(kind, start, monkeypatch):
    found, _ = panels(RUNS, Settings(), weight=0.5)
    first = draw(found, kind, None, 0.5, log=False)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"axes.facecolor": "red"}):
        assert draw(found, kind, None, 0.5, log=False) == first
    assert first.startswith(start)


def test_names_stay_text():
    svg = draw(panels(RUNS, Settings())[0], "svg", None, 0, log=False).decode()
    assert r"_a $\oops$ 5%&amp;" in svg
    assert "95% confidence interval" in svg


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(SitegenError, match="--include"):
        panels([run_of({"loss": [2, 1]}, f"r{n}") for n in range(25)], Settings())
    with pytest.raises(SitegenError, match="--log"):
        draw(panels([run_of({"reward": [-2, -1]})], Settings())[0], "png", None, 0, log=True)


def test_a_letter_that_no_font_has_is_not_drawn_as_a_box():
    runs = [RUNS[0], run_of({"reward": [0, 1]}, "x", labels=Labels(title="\U00013000"))]
    with pytest.raises(SitegenError, match="cannot be drawn"):
        draw(panels(runs, Settings())[0], "pdf", None, 0, False)

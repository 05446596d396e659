from math import nan

import matplotlib
import numpy as np
import pytest
from analysis_helpers import run_of, series

from sitegen import Runs
from sitegen.analysis.analyse import analyse
from sitegen.comparison.compare import compare
from sitegen.errors import SitegenError
from sitegen.exports.figures.panels import panels as panels_of
from sitegen.exports.figures.style import file_of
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


def legend(figure):
    (only,) = figure.legends
    return [text.get_text() for text in only.get_texts()]


def words(figure):
    return " ".join(text.get_text() for text in figure.texts).replace("\n", " ")


def benchmark(tasks, points=2):
    return Runs(
        run_of(
            {"reward": np.linspace(0, skill + seed / 10, points)},
            f"{algo}/t{task}/seed-{seed}",
            config={"algo": algo, "env": f"t{task}"},
        )
        for algo, skill in (("a2c", 1), ("ppo", 2))
        for task in range(tasks)
        for seed in range(3)
    )


def test_the_x_axis_may_be_epochs_or_time():
    clocks = {"epoch": [0.5, 1, 1.5], "time": np.array([600.0, nan, 1800])}
    runs = Runs([run_of({"val_loss": series([3, 2, 1], [10, 20, 30], **clocks)})])
    for x, label, points in (
        ("epoch", "Epoch", [[0.5, 3], [1, 2], [1.5, 1]]),
        ("time", "Time (minutes)", [[10, 3], [30, 1]]),
    ):
        (axes,) = runs.plot(x=x).axes
        assert (axes.get_xlabel(), axes.lines[0].get_xydata().tolist()) == (label, points)
    with pytest.raises(SitegenError, match="logged no time with reward"):
        Runs(RUNS).plot(x="time")


@pytest.mark.parametrize("aggregate", [False, True, "profile"])
def test_a_title_stands_above_the_panels(aggregate):
    figure = benchmark(2).plot(title="Cost in $ and $", aggregate=aggregate)
    figure.draw_without_rendering()
    (title,) = (text for text in figure.texts if text.get_text() == "Cost in $ and $")
    box = title.get_window_extent()
    assert max(axes.get_tightbbox().y1 for axes in figure.axes) <= box.y0 < box.y1 <= figure.bbox.y1


def test_26_tasks_fit_one_page_with_one_colour_a_method():
    figure = benchmark(26).plot()
    assert [axes.get_title() for axes in figure.axes] == [f"t{n}" for n in range(26)]
    assert figure.get_figwidth() == 6.75 and figure.get_figheight() < 8.5
    assert legend(figure) == ["a2c", "ppo"]
    assert len({tuple(line.get_color() for line in axes.lines) for axes in figure.axes}) == 1
    assert "Mean of 3 seeds, with Student's 95% confidence interval" in words(figure)


def test_a_grid_says_that_it_averages_long_curves_unless_told_not_to():
    runs = benchmark(2, points=200)
    binned, whole = runs.plot(), runs.plot(smooth=0)
    step, value = binned.axes[0].lines[0].get_data()
    assert (len(step), step[0], value[0]) == (50, 2.5, pytest.approx(1.1 * 1.5 / 199))
    assert len(whole.axes[0].lines[0].get_xdata()) == 200
    assert ("50 bins" in words(binned), "bins" in words(whole)) == (True, False)


def test_seeds_that_end_apart_leave_the_axis_to_the_data():
    ends = enumerate((60, 80, 100))
    runs = Runs(run_of({"reward": np.arange(n) * (1 + s / 5)}, f"a/seed-{s}") for s, n in ends)
    figure = runs.plot()
    low, high = figure.axes[0].get_ylim()
    assert -10 < low <= 0 and 99 * 1.4 <= high < 150
    assert "pale where fewer seeds" in words(figure)


def test_labels_and_limits():
    (axes,) = Runs(RUNS).plot(xlabel="Frames", ylabel="Return", xlim=(1, 2), ylim=(-9, None)).axes
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_xlim()) == ("Frames", "Return", (1, 2))
    assert axes.get_ylim()[0] == -9 and 2 < axes.get_ylim()[1] < 3
    for wrong in ({"ylim": (2, 1)}, {"ylim": (0, 1), "log": True}, {"xlim": (nan, 1)}):
        with pytest.raises(SitegenError, match="lim"):
            Runs(RUNS).plot(**wrong)


def test_aggregates_keep_the_colours_of_the_curves():
    runs = benchmark(2)
    intervals = runs.plot(aggregate=True, normalize="none")
    iqm = intervals.axes[0]
    assert [label.get_text() for label in iqm.get_yticklabels()] == ["ppo", "a2c"]
    assert [mark.get_segments()[0][0, 0] for mark in iqm.collections] == pytest.approx([2.1, 1.1])
    assert "95% bootstrap" in words(intervals)
    curves, profile = runs.plot().axes[0], runs.plot(aggregate="profile").axes[0]
    colours = [line.get_color() for line in curves.lines][::-1]
    assert [line.get_color() for line in profile.lines] == colours
    assert [matplotlib.colors.to_hex(bar.get_facecolor()).upper() for bar in iqm.patches] == colours


def test_a_group_is_a_mean_with_a_band():
    (panel,), notes = panels(RUNS, Settings())
    group, alone = sorted(panel.lines, key=lambda line: line.band is None)
    assert alone.non_finite.tolist() == [2]
    assert (group.label, group.points[1].tolist()) == ("ppo", [0, 2])
    assert "ppo (n = 3 of 4)" in legend(Runs(RUNS).plot())
    assert group.band.high[-1] == pytest.approx(4.484, abs=1e-3)
    assert notes == ["ppo leaves out ppo/seed-4: it failed."]


def test_one_quantity_is_one_panel_and_each_task_another():
    runs = [
        run_of({"eval_loss": series([2, 1], unit="update")}, "a", config={"dataset": "x"}),
        run_of({"val/loss": [2, 1]}, "b", config={"dataset": "x"}),
        run_of({"eval_loss": [2, 1]}, "c", config={"dataset": "y"}),
    ]
    assert [(p.title, len(p.lines)) for p in panels(runs, Settings())[0]] == [("x", 2), ("y", 1)]


def test_losses_of_different_objectives_share_no_panel():
    dpo = {"eval_loss": [0.7, 0.5], "rewards/chosen": [0, 1], "rewards/rejected": [0, -1]}
    found, _ = panels([run_of(dpo, "dpo"), run_of({"eval_loss": [2, 1]}, "sft")], Settings())
    assert [(panel.title, len(panel.lines)) for panel in found] == [("dpo", 1), ("sft", 1)]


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
    first = file_of(Runs(RUNS).plot(smooth=0.5), kind)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"axes.facecolor": "red"}):
        assert file_of(Runs(RUNS).plot(smooth=0.5), kind) == first
    assert first.startswith(start)


def test_names_stay_text():
    svg = file_of(Runs(RUNS).plot(xlabel=r"$\no$"), "svg").decode()
    assert r"_a $\oops$ 5%&amp;" in svg
    assert "95% confidence interval" in svg


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(SitegenError, match="--include"):
        panels([run_of({"loss": [2, 1]}, f"r{n}") for n in range(25)], Settings())
    with pytest.raises(SitegenError, match="--log"):
        Runs([run_of({"reward": [-2, -1]})]).plot(log=True)


def test_a_letter_that_no_font_has_is_not_drawn_as_a_box():
    runs = [RUNS[0], run_of({"reward": [0, 1]}, "x", labels=Labels(title="\U00013000"))]
    with pytest.raises(SitegenError, match="cannot be drawn"):
        file_of(Runs(runs).plot(), "pdf")

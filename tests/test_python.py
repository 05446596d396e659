import json
import subprocess
import sys

import pytest
from site_helpers import catalogue, table_run, write

import sitegen


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    for number in range(14):
        rate, seed = divmod(number, 7)
        losses = [9, number + 1, number + 2]
        table_run(runs / f"lr{rate}/seed-{seed}", {"lr": rate}, step=[1, 2, 3], val_loss=losses)
    return runs


@pytest.fixture(scope="module")
def runs(folder):
    return sitegen.load(folder)


def test_runs_are_a_list(runs):
    assert isinstance(runs, list) and isinstance(runs[2:4], sitegen.Runs)
    assert runs["lr1/seed-0"] is runs[7]


def test_the_table_has_a_row_for_each_run_under_the_rule_asked_for(runs):
    assert runs[:3].table().set_index("id")["score"].sort_index().tolist() == [1, 2, 3]
    assert runs[:3].table(score="last").set_index("id")["score"].sort_index().tolist() == [2, 3, 4]
    with pytest.raises(sitegen.SitegenError, match="Did you mean `score`"):
        runs.table(scor="last")


def test_the_frame_has_every_point(runs):
    points = runs.frame()
    assert list(points.columns) == ["id", *runs[0].frame().columns] and len(points) == 42
    assert points[points.id == "lr1/seed-6"].value.tolist() == [9, 14, 15]
    assert list(runs[:0].frame().columns) == list(points.columns)


def test_the_plot_has_a_mean_for_each_group(runs):
    (axes,) = runs.plot().axes
    assert [line.get_ydata()[-1] for line in axes.lines] == pytest.approx([5, 12])


def test_the_views_are_short_and_keep_text_as_text(runs, tmp_path):
    assert len(repr(runs)) < 120 and "14" in repr(runs) and len(repr(runs[0])) < 300
    odd = sitegen.load(table_run(tmp_path / "a", step=[1, 2], **{"<b>loss": [2, 1]}))
    assert "&lt;b&gt;loss" in odd._repr_html_()


def test_a_file_that_cannot_be_read_is_a_warning(tmp_path):
    write(table_run(tmp_path / "a", step=[1, 2], loss=[2, 1]) / "sitegen.yml", "title: [")
    with pytest.warns(sitegen.SitegenWarning, match="a: sitegen.yml"):
        sitegen.load(tmp_path)


def test_archive_and_build(folder, tmp_path):
    actions = sitegen.archive(folder, output=tmp_path / "archive", include="lr0/seed-[01]")
    assert actions == {"lr0/seed-0": "added", "lr0/seed-1": "added"}
    home = sitegen.build(tmp_path / "archive", output=tmp_path / "site", title="Mine")
    assert "Mine" in home.read_text() and list(catalogue(home.parent)) == list(actions)


def test_a_script_without_a_main_guard_runs_once_where_workers_are_spawned(folder, tmp_path):
    start = "import multiprocessing, sitegen; multiprocessing.set_start_method('spawn', True)"
    script = write(tmp_path / "make.py", f"{start}\nprint('ran')\nsitegen.build({str(folder)!r})")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.split() == [b"ran"]
    assert len(json.loads((tmp_path / "site/runs.json").read_text())["runs"]) == 14

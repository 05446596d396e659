import json

import pytest
from click.testing import CliRunner
from site_helpers import catalogue, table_run, write

import sitegen
from sitegen.cli.main import main
from sitegen.model import MetricLabel


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rl/a__sac__1", "rl/a__ppo__1", "other"):
        table_run(tmp_path / "runs" / name, step=[1, 2], loss=[len(name), 1], size=[3, 4])
    return tmp_path


def command(line, status=0):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == status, result.output
    return result


def labels():
    return {run.id: run.labels for run in sitegen.load("runs")}


def listed(arguments=""):
    return {
        run["id"]: run for run in json.loads(command(f"list --json {arguments}").stdout)["runs"]
    }


def test_the_nearest_file_wins_and_the_command_line_overrides_all(project):
    write(project / "sitegen.yml", "runs: runs\nheadline: size\nscore: mean\ntags: [all]\n")
    write(project / "runs/rl/sitegen.yml", "score: best\ntags: [rl]\n")
    write(project / "runs/rl/a__sac__1/sitegen.yml", "score: last\nheadline: loss\n")
    assert {name: (one.score, one.tags) for name, one in labels().items()} == {
        "other": ("mean", ["all"]),
        "rl/a__ppo__1": ("best", ["all", "rl"]),
        "rl/a__sac__1": ("last", ["all", "rl"]),
    }
    assert [run["headline"]["metric"] for run in listed().values()] == ["size", "size", "loss"]
    assert {run["headline"]["metric"] for run in listed("--headline size").values()} == {"size"}


@pytest.mark.parametrize(
    ("file", "glob"),
    [
        ("sitegen.yml", "*__sac__*"),
        ("sitegen.yml", "runs/rl/a__s*"),
        ("runs/rl/sitegen.yml", "a__s*"),
    ],
)
def test_labels_by_glob(project, file, glob):
    write(project / file, f'runs:\n  "{glob}": {{method: SAC, tags: [paper]}}\n')
    assert {name for name, one in labels().items() if one.method == "SAC"} == {"rl/a__sac__1"}


def test_one_name_for_a_metric_with_several_spellings(project):
    write(project / "runs/sitegen.yml", "metrics:\n  return: {names: [a, b/c], goal: max}\n")
    assert labels()["other"].metrics == {"return": MetricLabel(["a", "b/c"], "max")}


def test_paths_start_from_the_file_and_exclusions_add_up(project):
    write(project / "conf/paper.yml", "runs: [x=../runs]\nexclude: x/other\n")
    assert list(listed("--config conf/paper.yml --exclude *ppo*")) == ["x/rl/a__sac__1"]


def test_a_title_names_the_run_folder_or_site_that_its_file_belongs_to(project):
    for folder in ("runs", "runs/rl", "runs/other"):
        write(project / folder / "sitegen.yml", f"title: Of {folder}\n")
    command("build runs")
    assert "<title>Of runs" in (project / "site/index.html").read_text().replace("&#32;", " ")
    assert catalogue(project / "site")["other"]["name"] == "Of runs/other"
    assert labels()["rl/a__sac__1"].folder_titles == ["Of runs/rl", "Of runs"]
    assert labels()["rl/a__sac__1"].title is None


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("sitegen.yml", "exlude: x", "did you mean `exclude`?"),
        ("sitegen.yml", "headline: los", "Nearest: loss"),
        ("sitegen.yml", "score: last:0", "not a score rule"),
        ("sitegen.yml", "id: one", "`id` names one run"),
        ("runs/rl/sitegen.yml", "aliases: [old]", "`aliases` names one run"),
        ("runs/rl/sitegen.yml", "runs: {'*': {metod: x}}", "did you mean `method`?"),
        ("runs/rl/sitegen.yml", "metrics: {r: {name: [a]}}", "did you mean `names`?"),
        ("runs/other/sitegen.yml", "exclude: other", "--config"),
    ],
)
def test_a_fault_in_a_shared_file_stops_the_command(project, file, text, message):
    write(project / file, text)
    result = CliRunner().invoke(main, ["list", "runs"])
    assert result.exit_code and message in result.output


def test_a_second_log_keeps_the_folders_labels_and_cannot_slip_past_an_exclusion(project):
    write(project / "runs/other/second.csv", "step,reward\n1,2\n2,3\n")
    write(project / "runs/other/sitegen.yml", "tags: [mine]")
    write(project / "runs/other/notes.md", "Why")
    inside = [run for run in sitegen.load("runs") if run.id.startswith("other")]
    assert {(run.notes, *run.labels.tags) for run in inside} == {("Why", "mine")}
    write(project / "runs/other/sitegen.yml", "id: hidden")
    result = CliRunner().invoke(main, ["list", "runs", "--exclude", "hidden"])
    assert "other" not in result.stdout and "hidden" not in result.stdout

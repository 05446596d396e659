import html
import json
import re
import shutil
import sys

import pandas as pd
import pytest
from site_helpers import catalogue, contents, run, sitegen, table_run, trainer_run, write

import sitegen as package


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    runs = tmp_path_factory.mktemp("build") / "runs"
    for seed in range(3):
        losses = {"loss": [3, 2, 1], "eval_loss": [0.9, 0.4 + seed / 100, 0.7]}
        trainer_run(runs / f"bert/seed-{seed}", losses, checkpoints=[10, 20])
    return runs


@pytest.fixture(scope="module")
def site(runs):
    site = runs.with_name("site")
    done = sitegen("build", runs, "-o", site, "--site-url", "https://example.org/repo")
    assert re.fullmatch(rf"Built 3 runs .* s: {re.escape(str(site))}.index.html\n", done.stdout)
    assert done.stderr == ""
    return site


def test_the_catalogue_and_the_records(runs, site):
    entry = catalogue(site)["bert/seed-0"]
    assert entry["url"] == "runs/bert/seed-0/"
    assert entry["status"] == "finished"
    assert entry["headline"] == {
        "metric": "eval_loss",
        "goal": "min",
        "best": {"step": 20, "value": 0.4},
        "score": {"rule": "best", "value": 0.4},
        "last": {"step": 30, "value": 0.7},
    }
    listed = sitegen("list", runs, "--json").stdout
    assert json.loads(listed) == json.loads((site / "runs.json").read_text())
    points = pd.read_parquet(site / entry["url"] / "metrics.parquet")
    assert list(points["value"]) == list(package.load(runs)[0].frame()["value"])


def test_every_link_leads_to_a_file_of_the_site(site):
    pages = [page for page in site.rglob("*.html") if page.name != "404.html"]
    assert len(pages) == 6
    for page in pages:
        body = re.sub(r'<link rel="canonical".*', "", page.read_text())
        for target in re.findall(r'(?:href|src)="(?!#|data:)([^"#]+)', body):
            assert (page.parent / target).is_file(), (page, target)
    assert "https://example.org/repo/runs/bert/seed-1/<" in (site / "sitemap.xml").read_text()


def test_a_site_rebuilds_from_its_own_files(site, tmp_path):
    sitegen("build", site, "-o", tmp_path / "again", "--site-url", "https://example.org/repo")
    assert contents(tmp_path / "again") == contents(site)


def test_the_bytes_do_not_depend_on_the_machine(runs, site, tmp_path):
    for path in sorted(contents(runs), reverse=True):
        write(tmp_path / "runs" / path, (runs / path).read_text())
    spawning = (
        "import multiprocessing; from sitegen.cli.main import main;"
        "multiprocessing.set_start_method('spawn'); main()"
    )
    other = {"TZ": "Asia/Kolkata", "LC_ALL": "C", "PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "9"}
    options = ["-j", "2", "--no-cache", "--site-url", "https://example.org/repo"]
    run(sys.executable, "-c", spawning, "build", "runs", *options, cwd=tmp_path, env=other)
    assert contents(tmp_path / "site") == contents(site)


def test_building_the_current_folder_twice_gives_the_same_runs(runs, tmp_path):
    shutil.copytree(runs, tmp_path, dirs_exist_ok=True)
    sitegen("build", ".", cwd=tmp_path)
    first = contents(tmp_path)
    sitegen("build", ".", cwd=tmp_path)
    assert contents(tmp_path) == first
    assert {k: v for k, v in first.items() if not k.startswith("site/")} == contents(runs)


def test_an_unreadable_file_costs_only_its_own_data(tmp_path):
    run = trainer_run(tmp_path / "runs/a", {"loss": [3, 2, 1]}, checkpoints=[20])
    write(run / "trainer_state.json", '{"global_step": 30, "log_history": [{"st')
    done = sitegen("build", "runs", cwd=tmp_path)
    assert re.fullmatch(r"Warning: a: trainer_state.json: .+\n", done.stderr)
    assert catalogue(tmp_path / "site")["a"]["headline"]["last"] == {"step": 20, "value": 2}
    assert (
        "trainer_state.json could not be read" in (tmp_path / "site/runs/a/index.html").read_text()
    )
    before = contents(tmp_path / "site")
    done = sitegen("build", "runs", "--strict", "--title", "New", cwd=tmp_path, status=1)
    assert "a: trainer_state.json" in done.stderr
    assert contents(tmp_path / "site") == before


def test_two_different_runs_cannot_share_an_id(tmp_path):
    table_run(tmp_path / "x/a", step=[1, 2], loss=[2, 1])
    table_run(tmp_path / "y/a", step=[1, 2], loss=[3, 1])
    table_run(tmp_path / "copy/a", step=[1, 2], loss=[2, 1])
    assert "NAME=PATH" in sitegen("build", "x", "y", cwd=tmp_path, status=1).stderr
    sitegen("build", "x", "copy", "other=y", cwd=tmp_path)
    assert list(catalogue(tmp_path / "site")) == ["a", "other/a"]


def test_the_headline_and_its_direction_can_be_overridden(runs):
    listed = sitegen("list", runs, "--json", "--headline", "loss", "--goal", "max").stdout
    assert json.loads(listed)["runs"][0]["headline"]["best"] == {"step": 10, "value": 3}


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        (["build", "nowhere"], 1, "nowhere does not exist"),
        (["build", "empty"], 1, "sitegen list --skipped empty"),
        (["build", "RUNS", "--include", "gpt"], 1, "--include"),
        (["build", "RUNS", "--titel", "A"], 2, "--title"),
        (["build", "RUNS", "--site-url", "example.org"], 2, "https://"),
        (["build", "RUNS", "-j", "0"], 2, "1 or more"),
        (["build", "RUNS", "--headline", "evalloss"], 1, "Nearest: eval_loss"),
        (["build", "RUNS", "--docs", "nowhere"], 1, "nowhere is not a folder"),
        (["biuld", "RUNS"], 2, "build, serve"),
    ],
)
def test_a_mistake_gets_advice(runs, tmp_path, arguments, status, advice):
    (tmp_path / "empty").mkdir()
    arguments = [runs if argument == "RUNS" else argument for argument in arguments]
    assert advice in sitegen(*arguments, cwd=tmp_path, status=status).stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["empty"]


def test_load_takes_the_same_settings(runs):
    assert [run.id for run in package.load(runs, exclude="*-[12]")] == ["bert/seed-0"]
    with pytest.raises(package.SitegenError, match="Did you mean `exclude`"):
        package.load(runs, exlude="x")


def test_help_imports_nothing_heavy():
    imports = sitegen("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert re.search(r"\| +click$", imports, re.MULTILINE)
    assert re.findall(r"\| +(pandas|bokeh|mkdocs|numpy)$", imports, re.MULTILINE) == []


def test_names_are_shown_as_they_are_spelled(tmp_path):
    for seed in (1, 2):
        trainer_run(tmp_path / f"runs/実験 1/lr=0.1/seed={seed}", {"loss": [3, 2, seed]})
    sitegen("archive", tmp_path / "runs", "-o", tmp_path / "archive")
    sitegen("build", f"my runs={tmp_path / 'archive'}", "-o", tmp_path / "site")
    first, _ = catalogue(tmp_path / "site").values()
    assert first["name"] == "my runs/実験 1/lr=0.1/seed=1"
    assert first["id"].isascii() and first["id"].count("/") == 3
    folder = (tmp_path / "site/runs" / first["id"]).parent
    assert '<h1 id="folder">lr=0.1' in html.unescape((folder / "index.html").read_text("utf-8"))
    board = (tmp_path / "site/assets/sitegen/board.js").read_text("utf-8")
    assert '\\"name\\":\\"my runs/実験 1/lr=0.1\\"' in board

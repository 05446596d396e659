import os
import shutil

import pytest
from click.testing import CliRunner
from site_helpers import catalogue, contents, table_run, write

from sitegen import cached_runs
from sitegen.cli.main import main
from sitegen.settings import Settings
from sitegen.site.build import build_site
from sitegen.workers import Failure, map_items


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("SITEGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        table_run(tmp_path / "runs/x" / name, step=[1, 2], loss=[ord(name), 1])
    return tmp_path


@pytest.fixture
def read(monkeypatch):
    """The ids of the sources that were read."""
    seen, original = [], cached_runs.read_source
    monkeypatch.setattr(
        cached_runs, "read_source", lambda one, how: (seen.append(one.id), original(one, how))[1]
    )
    return seen


def build(project, output="site", **settings):
    generated = build_site(Settings(runs=("runs",), jobs=1, **settings), project / output)
    return generated, contents(project / output)


def test_only_a_changed_run_is_read_again_and_the_bytes_are_those_of_a_cold_build(project, read):
    build(project)
    table_run(project / "runs/x/b", step=[1, 2, 3], loss=[9, 8, 7])
    write(project / "runs/x/c/notes.md", "New notes.")
    read.clear()
    _, warm = build(project)
    assert read == ["x/b", "x/c"]
    assert warm == build(project, "cold", cache=False)[1]


@pytest.mark.parametrize(
    "command",
    [
        "build runs --title Other --score last --no-groups",
        "list runs --include x/a",
        "table runs --goal max",
        "summary runs --run x/b",
        "archive runs -o archive",
    ],
)
def test_no_command_reads_an_unchanged_run_again(project, read, command):
    build(project)
    assert len(read) == 3
    write(project / "sitegen.yml", "title: Mine\nscore: mean\ntask: env\n")
    assert CliRunner().invoke(main, command.split()).exit_code == 0
    assert len(read) == 3


@pytest.mark.parametrize("change", [{"title": "Other"}, {"redact": ("loss",)}, {"goal": "max"}])
def test_the_cache_does_not_outlive_a_setting(project, change):
    _, before = build(project)
    _, after = build(project, **change)
    assert before != after == build(project, "cold", cache=False, **change)[1]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-1] + b"\xff"])
def test_a_damaged_cache_is_made_again(project, damage):
    _, before = build(project)
    for entry in (project / "cache/records").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert build(project)[1] == before


def test_a_run_that_vanishes_or_trips_a_reader_costs_only_its_own_page(project, monkeypatch):
    original = cached_runs.read_source

    def unlucky(source, settings):
        shutil.rmtree(project / "runs/x/b", ignore_errors=True)
        return 1 / 0 if source.id == "x/c" else original(source, settings)

    monkeypatch.setattr(cached_runs, "read_source", unlucky)
    generated, _ = build(project)
    assert catalogue(project / "site")["x/a"]["headline"]["last"]["value"] == 1
    assert [warning[:3] for warning in sorted(generated.all_warnings())] == ["x/b", "x/c"]


def test_a_worker_that_dies_costs_only_its_own_item():
    results = list(map_items(eval, [*["1"] * 40, "__import__('os')._exit(9)", *["2"] * 40], 2))
    assert isinstance(results.pop(40), Failure)
    assert results == [1] * 40 + [2] * 40


def test_entries_that_are_long_unused_are_dropped(project):
    build(project)
    entries = list((project / "cache/records").iterdir())
    for entry in entries:
        os.utime(entry, (0, 0))
    build(project, exclude=("x/b", "x/c"))
    assert 0 < len(list((project / "cache/records").iterdir())) < len(entries)

"""Whatever looks like a log is read, or named."""

import os
import re

import pytest
from click.testing import CliRunner
from discovery_helpers import load, load_one
from readers_helpers import curve, write

from sitegen.cli.main import main
from sitegen.discovery.discover import discover
from sitegen.settings import Settings
from sitegen.store import record

LOG = "step,loss\n1,0.9\n2,0.8\n"
LINES = "".join(f"step {step}: loss {1 / step:.4f}\n" for step in range(1, 9))
CHATTER = "Requirement already satisfied: numpy\n"


def found_in(path, **options):
    return discover(Settings(runs=(str(path),), **options))


def sitegen(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--no-cache"])


def test_what_may_not_be_opened_is_named_and_fails_a_strict_command(tmp_path, monkeypatch):
    def refusing(function):
        def refuse(path, *rest):
            if "locked" in os.path.basename(str(path)):
                raise PermissionError(13, "Permission denied")
            return function(path, *rest)

        return refuse

    write(tmp_path, {"a/log.csv": LOG, "locked/log.csv": LOG, "b/locked.csv": LOG})
    monkeypatch.setattr(os, "scandir", refusing(os.scandir))
    monkeypatch.setattr(os, "open", refusing(os.open))
    monkeypatch.setattr(os, "access", lambda path, _: "locked" not in os.path.basename(path))
    names = [problem.file.rpartition("/")[2] for problem in found_in(tmp_path).problems]
    assert names == ["locked.csv", "locked"]
    assert found_in(tmp_path, exclude=("locked", "b")).problems == []
    assert "locked.csv" in sitegen("list", tmp_path).output
    assert sitegen("list", tmp_path, "--strict").exit_code == 1


def wide(metrics):
    header = ",".join(f"layer_{n}/grad_norm" for n in range(metrics))
    return f"step,{header}\n" + "".join(f"{step}{',0.123456' * metrics}\n" for step in (1, 2, 3))


@pytest.mark.parametrize("name", ["x/metrics.csv", "wide.csv"])
def test_a_wide_table_is_read_and_one_past_the_limit_is_named(tmp_path, name):
    assert len(load_one(write(tmp_path, {name: wide(5000)})).series) == 5000
    (problem,) = found_in(write(tmp_path, {name: wide(50_001)})).problems
    assert "50,000 metrics" in problem.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "log", [LINES, "".join(f'{{"step": {step}, "loss": {1 / step}}}\n' for step in range(1, 9))]
)
def test_a_log_between_much_other_output(tmp_path, log, encoding):
    text = CHATTER * 8000 + log + CHATTER * 8000
    run = load_one(write(tmp_path, {"job.out": text.encode(encoding)}))
    assert curve(run, "loss")[8] == 0.125


def test_the_one_training_among_many_jobs(tmp_path):
    write(tmp_path, {f"slurm-{job}.out": CHATTER for job in range(100, 350)})
    assert list(load(write(tmp_path, {"slurm-999.out": LINES}))) == ["slurm-999.out"]


def test_list_shows_the_entry_that_reads_an_unknown_log(tmp_path):
    lines = "".join(f"tick#{n} -> wobble~{1 / n:.3f}\n" for n in range(1, 10))
    data = "timestep,agent_id,score\n" + "".join(f"{n // 2},{n},19\n" for n in range(9))
    write(tmp_path, {"a/log.csv": LOG, "a/a.py": "", "z.log": lines, "decisions.csv": data})
    shown = sitegen("list", tmp_path, "--skipped").output
    assert re.search(r"decisions\.csv: it is a data set", shown)
    first, *entry = shown.split("\n")[:4]
    assert "z.log: it looks like a log" in first
    write(tmp_path, {"sitegen.yml": "\n".join(entry)})
    assert curve(load(tmp_path)["z.log"], "wobble")[8] == 0.125


def test_include_spares_the_reading_of_other_tables_and_records(tmp_path):
    write(tmp_path / "raw", {f"{name}/log.csv": LOG for name in "abc"})
    for run in load(tmp_path / "raw").values():
        run.labels.aliases = [f"old-{run.id}"]
        write(tmp_path / "archive" / f"moved-{run.id}", record.encode(run))

    def read(folder, *globs):
        return [source.id for source in found_in(tmp_path / folder, include=globs).sources]

    assert (read("raw", "b"), read("raw", "b/seed-1"), read("raw", "*1")) == (
        ["b"],
        ["b"],
        [*"abc"],
    )
    assert read("archive", "b") == read("archive", "old-b") == ["moved-b"]

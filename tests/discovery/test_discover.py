import os
import pickle
import shutil

import pytest
from discovery_helpers import load, load_one, trainer_state, write_events, write_trainer_run
from site_helpers import write

from sitegen.assembly.read import read_source
from sitegen.discovery.discover import discover
from sitegen.readers.common.tree import File
from sitegen.settings import Settings
from sitegen.store import record

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")


def found_in(path, skip=()):
    return discover(Settings(runs=(str(path),)), skip)


def reasons(path, skip=()):
    return {
        os.path.relpath(one.path, path).replace(os.sep, "/"): one.reason
        for one in found_in(path, skip).skipped
    }


def write_record(folder, run):
    for name, content in record.encode(run).items():
        write(folder / name, content)


def test_what_is_passed_over_has_a_reason(tmp_path):
    write_trainer_run(tmp_path / "run")
    for folder in (".cache", "node_modules", "env", "out"):
        write_trainer_run(tmp_path / folder / "inner")
    write(tmp_path / "env" / "pyvenv.cfg", "")
    write(tmp_path / "run" / "train.py", "pass")
    write(tmp_path / "log.json", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
    skip = [tmp_path / "out"]
    assert [source.id for source in found_in(tmp_path, skip).sources] == ["run"]
    assert reasons(tmp_path, skip) == {
        ".cache": "it is hidden",
        "env": "it is a Python environment",
        "log.json": "it is a Git LFS pointer; run `git lfs pull`",
        "node_modules": "it belongs to a tool",
        "out": "it is the output folder",
        "run/train.py": "no format reads it",
    }


def test_a_run_may_have_runs_inside(tmp_path):
    write_trainer_run(tmp_path / "base")
    write_trainer_run(tmp_path / "base" / "tuned", level=2)
    write(tmp_path / "base" / "tuned" / "best.pt", b"weights")
    runs = load(tmp_path)
    assert [save.name for save in runs["base"].checkpoints] == ["checkpoint-100"]
    assert [save.name for save in runs["base/tuned"].checkpoints] == ["checkpoint-100", "best.pt"]


@needs_links
def test_links_are_followed_once_and_the_real_path_names_the_run(tmp_path):
    runs = tmp_path / "runs"
    write_trainer_run(runs / "real")
    write_trainer_run(tmp_path / "elsewhere")
    write_trainer_run(tmp_path / "private")
    loose = write(runs / "z.json", trainer_state([]))
    targets = {"a-latest": runs / "real", "far": tmp_path / "elsewhere", "real/loop": runs}
    targets |= {"far2": tmp_path / "elsewhere", "up": tmp_path, "gone": tmp_path / "nothing"}
    for name, target in (targets | {"a.json": loose}).items():
        (runs / name).symlink_to(target)
    assert list(load(runs)) == ["far", "real", "z.json"]
    assert reasons(runs).keys() == {"a-latest", "a.json", "far2", "gone", "real/loop", "up"}


@needs_links
def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "train.log")
    assert reasons(tmp_path) == {"train.log": "it is not a regular file"}


def test_overlapping_arguments_give_each_run_once(tmp_path):
    write_trainer_run(tmp_path / "a")
    assert list(load(tmp_path, tmp_path / "a", tmp_path)) == ["a"]


def test_a_built_site_is_read_only_when_it_is_runs(tmp_path):
    run = load_one(write_trainer_run(tmp_path / "a"))
    write_record(tmp_path / "site" / "runs" / "a", run)
    write(tmp_path / "site" / ".sitegen", "")
    write(tmp_path / "site" / "extra.txt", trainer_state([]))
    assert load(tmp_path)["a"].formats == ["huggingface"]
    assert "site" in reasons(tmp_path)
    assert record.digest(load_one(tmp_path / "site")) == record.digest(run)


def test_a_record_keeps_its_id_wherever_it_lies(tmp_path):
    run = load_one(write_trainer_run(tmp_path / "first"))
    write_record(tmp_path / "downloads" / "renamed", run)
    assert list(load(tmp_path / "downloads")) == ["first"]
    assert list(load(f"old={tmp_path / 'downloads'}")) == ["old/first"]
    assert list(load(tmp_path / "downloads", include=("first",))) == ["first"]


def test_a_stored_id_cannot_leave_the_site(tmp_path):
    run = load_one(write_trainer_run(tmp_path / "first"))
    run.id = "../../up"
    write_record(tmp_path / "archive", run)
    assert ".." not in load_one(tmp_path / "archive").id


@pytest.mark.parametrize("kept", [0, 5, 200])
def test_a_damaged_record_is_reported(tmp_path, kept):
    write_record(tmp_path / "archive" / "a", load_one(write_trainer_run(tmp_path / "a")))
    facts = tmp_path / "archive" / "a" / "run.json"
    facts.write_bytes(facts.read_bytes()[:kept])
    assert "damaged" in load(tmp_path / "archive")["a"].problems[0].message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include": ("ppo",)}, ["ppo/seed-0", "ppo/seed-1"]),
        ({"include": ("*seed-0",), "exclude": ("ppo/",)}, ["sac/seed-0"]),
        ({"exclude": ("my secret", "ppo/*")}, ["sac/seed-0"]),
    ],
)
def test_include_and_exclude_match_ids_folders_and_paths(tmp_path, options, expected):
    for name in ("ppo/seed-0", "ppo/seed-1", "sac/seed-0", "my secret/run"):
        write_trainer_run(tmp_path / name)
    assert list(load(tmp_path, **options)) == expected


def test_the_fingerprint_follows_all_that_reading_sees(tmp_path):
    run = write_trainer_run(tmp_path / "a")

    def fingerprint():
        (source,) = found_in(tmp_path).sources
        return pickle.loads(pickle.dumps(source)).fingerprint()

    seen = [fingerprint()]
    write(run / "train.py", b"")
    assert fingerprint() == seen[0]
    for name in ("notes.md", "sitegen.yml", "last.ckpt", "checkpoint-100/model.safetensors"):
        for content in ("", "title: more"):
            write(run / name, content)
            seen.append(fingerprint())
    assert len(set(seen)) == len(seen)


def test_a_run_that_vanishes_is_a_problem(tmp_path):
    write_events(write_trainer_run(tmp_path / "a"), [(1, {"x": 1})])
    (source,) = found_in(tmp_path).sources
    shutil.rmtree(tmp_path / "a")
    (run,) = read_source(source, Settings()).values()
    assert source.fingerprint()
    assert "checkpoint-100/trainer_state.json" in [problem.file for problem in run.problems]


def test_few_files_of_a_data_set_are_opened_and_none_is_listed(tmp_path, monkeypatch):
    run = write_trainer_run(tmp_path / "a")
    for index in range(400):
        write(run / "labels" / f"{index:05}.txt", "0 0.5 0.5")
    for index in range(60):
        write(run / "latents" / f"{index:05}.pt", b"tensor")
    write(tmp_path / "z" / "copy.txt", trainer_state([]))
    opened, peek = [], File.peek
    monkeypatch.setattr(File, "peek", lambda file, *size: opened.append(file) or peek(file, *size))
    runs = load(tmp_path)
    assert list(runs) == ["a", "z/copy.txt"]
    assert len(runs["a"].checkpoints) == 1
    assert len(opened) < 250
    assert len(reasons(tmp_path)) == 460

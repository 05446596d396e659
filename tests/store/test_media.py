"""Media in the record: through an archive, a branch and later updates."""

import json
import shutil

import pytest
from media_helpers import WRITTEN, noise, picture, rows, shades, steps, with_media, write_lines
from site_helpers import contents, table_run, write
from store_helpers import git, on_branch, published, sitegen

import sitegen as package
from sitegen.store import record

FROZEN = WRITTEN.with_name("archive-v2")  # never regenerate it


def train(folder, until):
    table_run(folder, step=range(1, until + 1), loss=[1 / step for step in range(1, until + 1)])
    for step in range(1, until + 1):
        write(folder / f"samples/step_{step}.png", picture(step))
    write_lines(folder / "rollouts/1.jsonl", [{"output": "an aardvark by Acme"}])
    return folder


@pytest.fixture
def archive(tmp_path):
    sitegen("archive", train(tmp_path / "a", 3), "--media", "-o", tmp_path / "archive")
    return tmp_path / "archive"


def facts(archive):
    return json.loads((archive / "runs/a/run.json").read_text())


def test_the_frozen_record_opens_whole():
    run = with_media(FROZEN)
    assert record.digest(run) == "f53f5bcd777840cb762b8af04c5db2812c36e312133cb4a399040094cd5a4843"
    assert shades(run, "val/sample") == [10, 20, 30] and not run.problems
    assert rows(run, "story") == [{"text": "Once upon a **30**"}]
    assert [row["step"] for row in rows(run, "weights")] == [10, 20, 30]
    assert steps(run)["videos"] == [None] and [one.link for one in run.attachments] == ["a.png"]
    assert record.facts(run) == record.read_facts(FROZEN / "runs/painter")


def test_only_a_record_with_files_has_version_2_and_the_digest_is_the_same(archive, tmp_path):
    sitegen("archive", tmp_path / "a", "-o", tmp_path / "plain")
    with_files, plain = facts(archive), facts(tmp_path / "plain")
    assert (with_files["sitegen_record"], plain["sitegen_record"]) == (2, 1)
    assert with_files["digest"] == plain["digest"]
    assert (
        list(contents(tmp_path / "plain/runs/a")) and not (tmp_path / "plain/runs/a/media").exists()
    )


def test_an_update_without_the_option_keeps_what_was_stored(archive, tmp_path):
    before = contents(archive / "runs")
    sitegen("archive", tmp_path / "a", "-o", archive)
    assert contents(archive / "runs") == before
    sitegen("archive", train(tmp_path / "a", 5), "-o", archive)
    run = with_media(archive)
    assert shades(run, "samples") == [1, 2, 3] and len(run.series["loss"].value) == 5
    assert run.media_withheld == {"picture": 2}


def test_media_can_be_taken_out_again(archive, tmp_path):
    said = sitegen("archive", tmp_path / "a", "--forget", "media", "-o", archive)
    assert "1 updated; 3 pictures and 1 sample table found, which --media would publish" in said
    assert sorted(contents(archive / "runs/a")) == ["metrics.parquet", "run.json"]
    assert facts(archive)["sitegen_record"] == 1


def test_pictures_whose_files_are_gone_stay(archive, tmp_path):
    train(tmp_path / "a", 4)
    (tmp_path / "a/samples/step_2.png").unlink()
    shutil.rmtree(tmp_path / "a/rollouts")
    sitegen("archive", tmp_path / "a", "--media", "-o", archive)
    assert steps(with_media(archive)) == {"samples": [1, 2, 3, 4], "rollouts": [1]}


def test_a_growing_run_stays_within_its_budget(tmp_path):
    for until in (20, 33, 47):
        folder = table_run(tmp_path / "a", step=range(until), loss=range(99, 99 - until, -1))
        for step in range(until):
            write(folder / f"samples/step_{step}.png", noise(200, step))
        sitegen("archive", folder, "--media", "--media-budget", 1, "-o", tmp_path / "archive")
    assert sum(map(len, contents(tmp_path / "archive/runs/a/media").values())) <= 10**6
    assert steps(with_media(tmp_path / "archive")) == steps(with_media(folder, media_budget=1))


def test_a_build_from_an_archive_has_its_media_only_when_asked(archive, tmp_path):
    shutil.rmtree(tmp_path / "a")
    said = sitegen("build", archive, "-o", tmp_path / "site")
    assert "3 pictures and 1 sample table found, which --media would publish" in said
    assert b"aardvark" not in b"".join(contents(tmp_path / "site/runs").values())
    assert not (tmp_path / "site/runs/a/media").exists()
    assert "not published: 3 pictures" in (tmp_path / "site/runs/a/index.html").read_text()
    sitegen("build", archive, "--media", "-o", tmp_path / "site")
    assert contents(tmp_path / "site/runs/a/media") == contents(archive / "runs/a/media")
    assert shades(with_media(tmp_path / "site"), "samples") == [1, 2, 3]


@pytest.mark.filterwarnings("ignore:.*missing or damaged")
def test_a_damaged_file_costs_only_itself_and_is_mended_from_the_run(archive, tmp_path):
    write(archive / "runs/a/media" / facts(archive)["albums"][0]["items"][0]["file"], "x")
    run = with_media(archive)
    assert shades(run, "samples") == [2, 3] and "missing or damaged" in run.problems[0].message
    assert "missing or damaged" in sitegen(
        "build", archive, "--media", "--strict", "-o", tmp_path / "s", expect=1
    )
    sitegen("archive", tmp_path / "a", "--media", "-o", archive)
    run = with_media(archive)
    assert shades(run, "samples") == [1, 2, 3] and not run.problems


def test_a_word_to_remove_goes_from_stored_samples(archive, tmp_path):
    other = table_run(tmp_path / "b", step=[1, 2], loss=[9, 8])
    sitegen("archive", other, "--redact", "acme", "-o", archive)
    stored = b"".join(contents(archive / "runs").values())
    assert b"aardvark" in stored and b"Acme" not in stored


def test_git_takes_the_files_whatever_the_project_ignores(archive, tmp_path):
    git(tmp_path, "init")
    write(tmp_path / ".gitignore", "*.png\nmedia/\n*.json\n")
    git(tmp_path, "add", "archive")
    assert len(git(tmp_path, "ls-files", "archive/runs/a/media").split()) == 4


def test_published_media_stay_until_their_run_is_removed(clone, remote, tmp_path):
    def media():
        return [path for path in on_branch(remote) if "/media/" in path]

    clone("first")
    sitegen("publish", train(tmp_path / "a", 2), "--media", "--yes")
    first = media()
    assert len(first) == 3
    clone("second")
    sitegen("publish", train(tmp_path / "a", 3), train(tmp_path / "b", 4), "--yes")
    assert media() == first and "data-album" in published(remote, "runs/a/index.html")
    assert "with 4 pictures" in sitegen("publish", tmp_path / "b", "--media", "--yes")
    sitegen("publish", tmp_path / "b", "--forget", "media", "--yes")
    assert media() == first
    sitegen("publish", "--remove", "a", "--yes")
    assert not media()


def test_pictures_in_notes_need_no_option_and_outlast_their_files(tmp_path):
    folder = train(tmp_path / "runs/a", 2)
    write(tmp_path / "outside.png", picture(9))
    write(folder / "my plot.png", picture(8))
    write(folder / "sweep.yaml", "data: /home/mquill/x\n")
    notes = (
        "![Loss](my%20plot.png) <img src='samples/step_1.png' width=9> [sweep](sweep.yaml)\n\n"
        "![Out](../../outside.png) `![](samples/step_2.png)` <!-- ![](samples/step_2.png) -->"
    )
    write(folder / "notes.md", notes)
    sitegen("archive", tmp_path / "runs", "-o", tmp_path / "archive")
    (folder / "my plot.png").unlink()
    sitegen("archive", tmp_path / "runs", "-o", tmp_path / "archive")
    sitegen("build", tmp_path / "archive", "-o", tmp_path / "site")
    files = contents(tmp_path / "site/runs/a/media")
    page = (tmp_path / "site/runs/a/index.html").read_text()
    assert {picture(8), picture(1)} < set(files.values()) and len(files) == 3
    assert all(f'"media/{name}"' in page for name in files) and b"mquill" not in b"".join(
        files.values()
    )
    assert "Out (its file is not published)" in page
    assert not package.load(tmp_path / "archive")[0].albums

"""What is opened, what is kept, and what a bad file costs."""

import zipfile
from itertools import islice

import numpy as np
import pytest
from media_helpers import MP4, album, noise, opened, picture, rows, steps, with_media, write_lines
from site_helpers import table_run, write

from sitegen.discovery.remote.mirror import Mirror
from sitegen.media import albums
from sitegen.media.budget import spread


@pytest.fixture(scope="module")
def hundred(tmp_path_factory):
    """A hundred steps with 60 KB each, of which the best is 37."""
    every = range(100)
    run = table_run(
        tmp_path_factory.mktemp("run"), step=every, val_loss=[1 + abs(s - 37) for s in every]
    )
    for step in every:
        write(run / f"samples/step_{step}.png", noise(140, step))
    return run


@pytest.mark.parametrize("count", [0, 1, 2, 3, 10, 1000])
def test_spread_reaches_each_position_once_and_evenly(count):
    assert sorted(spread(count)) == list(range(count))
    if count > 9:
        assert np.diff(sorted(islice(spread(count), 9))).max() <= count / 8 + 1


def test_the_budget_is_spread_evenly_with_the_first_best_and_last(hundred):
    run = with_media(hundred, media_budget=1)
    kept, found = steps(run)["samples"], album(run, "samples")
    assert 900_000 < sum(map(len, run.media_files.values())) <= 1_000_000
    assert {0, 37, 99} <= set(kept) and np.diff(kept).max() <= 13
    assert sorted(kept + found.steps_left_out) == list(range(100))
    assert (found.left_out, found.budget) == (100 - len(kept), 1)


def test_large_files_leave_room_for_small_ones(tmp_path):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    for step in range(20):
        write(tmp_path / f"samples/large_step_{step}.png", noise(220, step))
        write(tmp_path / f"samples/small_step_{step}.png", picture(step))
    kept = steps(with_media(tmp_path, media_budget=1))
    assert len(kept["samples/small"]) == 20 and 3 <= len(kept["samples/large"]) < 7


def test_only_what_is_published_is_fetched(hundred, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as packed:
        for file in hundred.rglob("*.*"):
            packed.write(file, file.relative_to(hundred))
    fetched, fill = set(), Mirror.fill

    def noting(self, path, size):
        fetched.update([path] * path.endswith(".png"))
        fill(self, path, size)

    monkeypatch.setattr(Mirror, "fill", noting)
    run = with_media(tmp_path / "run.zip", media=False)
    assert (run.media_withheld, run.albums, fetched) == ({"picture": 100}, [], set())
    run = with_media(tmp_path / "run.zip", media_budget=1)
    assert len(fetched) - len(steps(run)["samples"]) in (0, 1) and not run.problems


def test_a_long_table_keeps_its_first_rows(tmp_path):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    write_lines(
        tmp_path / "rollouts/2.jsonl", [{"n": n, "output": "word " * 100} for n in range(999)]
    )
    run = with_media(tmp_path, media_budget=1)
    (item,) = album(run, "rollouts").items
    assert item.cut and [row["n"] for row in rows(run, "rollouts")] == list(range(item.rows))
    assert 100 < item.rows < 150


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("samples/step_2.png", noise(40)[:900], "damaged"),
        ("samples/step_2.png", b"", "damaged"),
        ("samples/step_2.png", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("samples/step_2.gif", b"GIF89a\xff\xff\xff\xff" + picture(kind="GIF")[10:], "pixels"),
        ("samples/step_2.svg", b"<html><script>alert(1)</script></html>", "no SVG"),
        ("videos/a.mp4", MP4[:700], "cut short"),
        ("completions/completions_00002.parquet", b"PAR1", "Parquet"),
        ("rollouts/2.jsonl", b"{broken\n", "damaged at byte 0"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)  # fmt: skip
@pytest.mark.filterwarnings("ignore:.*")
def test_a_bad_file_costs_only_itself(tmp_path, name, content, cause):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    write(tmp_path / "samples/step_1.png", picture())
    write(tmp_path / name, content)
    run = with_media(tmp_path)
    (problem,) = run.problems
    assert problem.file == name and cause in problem.message
    assert steps(run) == {"samples": [1]} and "loss" in run.series
    assert not with_media(tmp_path, media=False).problems


@pytest.mark.filterwarnings("ignore:.*damaged")
def test_a_line_that_a_killed_job_left_costs_only_itself(tmp_path):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    lines = ['{"step": [1.0], "a": ["x"]}', '{"step": [2', '{"gen_step": [3], "a": ["y"]}', ""]
    write(tmp_path / "completions.jsonl", "\ufeff" + "\r\n".join(lines))
    run = with_media(tmp_path)
    assert steps(run) == {"completions": [1, 3]} and "damaged at byte 32" in run.problems[0].message


def test_a_large_picture_is_scaled_down_and_gets_a_thumbnail(tmp_path):
    table_run(tmp_path, step=[1, 2], loss=[2, 1])
    write(tmp_path / "wide.bmp", picture(size=(4096, 100), kind="BMP"))
    write(tmp_path / "zoo.png", noise(600))
    run = with_media(tmp_path)
    wide, zoo = album(run, "pictures").items
    assert wide.cut and opened(run, wide.file).size == (wide.width, wide.height) == (2048, 50)
    assert run.media_files[zoo.file] == noise(600) and opened(run, zoo.thumbnail).size == (480, 480)


def test_a_file_past_the_limit_is_left_out_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr(albums, "LARGEST_FILE", 1000)
    write(table_run(tmp_path, step=[1, 2], loss=[2, 1]) / "a.mp4", b"\0" * 1001)
    run = with_media(tmp_path)
    assert album(run, "videos").left_out == 1 and not run.problems

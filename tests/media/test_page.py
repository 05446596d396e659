"""What the run's page and its data say about media."""

import json

from media_helpers import MP4, WRITTEN, noise, picture
from site_helpers import contents, table_run, write
from store_helpers import sitegen


def payload(script):
    return json.loads(json.loads(script.read_text().partition("(")[2].rpartition(")")[0]))


def test_without_the_option_only_histograms_are_in_any_output(tmp_path):
    said = sitegen("pages", WRITTEN / "tensorboard-run", "-o", tmp_path / "project")
    assert "3 pictures and 3 sample tables found" in said.splitlines()[-1]
    files = contents(tmp_path / "project/docs/runs/tensorboard-run")
    assert b"Once upon" not in b"".join(files.values())
    (histogram,) = (content for name, content in files.items() if name.startswith("media/"))
    assert [row[0] for row in json.loads(histogram)["rows"]] == [10, 20, 30]


def test_the_page_says_what_the_budget_left_out(tmp_path):
    run = table_run(tmp_path / "a", step=range(5), loss=range(5, 0, -1))
    for step in range(5):
        write(run / f"samples/step_{step}.png", noise(270, step))
    said = sitegen("build", run, "--media", "--media-budget", 1, "-o", tmp_path / "site")
    assert "with 3 pictures; 2 pictures left out by --media-budget" in said
    page = (tmp_path / "site/runs/a/index.html").read_text()
    assert "budget of 1 MB holds 3 of 5 pictures" in page and "2 steps from 1 to 3" in page


def test_until_cuts_the_media_too(tmp_path):
    run = table_run(tmp_path / "a", step=[1, 2, 3], loss=[3, 2, 1])
    for step in (1, 2, 3):
        write(run / f"samples/step_{step}.png", picture(step))
    write(run / "videos/rl-video-episode-1.mp4", MP4)
    sitegen("build", run, "--media", "--until", 2, "-o", tmp_path / "site")
    (album,) = payload(tmp_path / "site/runs/a/media~.js")["albums"]
    assert [item["step"] for item in album["items"]] == [1, 2]


def test_a_rebuild_shows_a_picture_that_changed(tmp_path):
    run = table_run(tmp_path / "a", step=[1, 2], loss=[2, 1])
    for shade in (1, 2):
        write(run / "plot.png", picture(shade))
        sitegen("build", run, "--media", "-o", tmp_path / "site")
        assert list(contents(tmp_path / "site/runs/a/media").values()) == [picture(shade)]

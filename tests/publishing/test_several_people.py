"""What one person's publish does to the pages that others have published."""

import json

import pytest
from readers_helpers import write
from site_helpers import table_run
from store_helpers import git, on_branch, published, published_ids, sitegen

TABLE = "```sitegen\nruns: sweep\ntable: headline\n```\n"
PLOT = "```sitegen\nruns: {}\nplot: val_loss\n```\n"


def seeds(folder, *numbers):
    for seed in numbers:
        losses, accuracies = [3 - seed / 7, 1 + seed / 9, 2], [seed / 11, 0.8, 0.7]
        columns = {"step": [1, 2, 3], "val_loss": losses, "acc": accuracies}
        table_run(folder / f"seed-{seed}", {"seed": seed, "lr": 0.1}, **columns)


def renumbered(printed):
    section = printed.partition("change too:")[2].partition("The site then")[0]
    return section.split()


@pytest.fixture
def alice(clone):
    """Has published three seeds, a lone run and three write-ups."""
    folder = clone("alice")
    seeds(folder / "runs/sweep", 1, 2, 3)
    table_run(folder / "runs/lone", step=[1, 2], val_loss=[5.5, 4.5])
    pages = {"table.md": TABLE, "plot.md": PLOT.format("sweep"), "plot.png": "Alice's"}
    write(
        folder / "docs", pages | {"results.md": "# Results\n![](plot.png)\n" + PLOT.format("lone")}
    )
    sitegen("publish", "runs", "--docs", "docs", "--headline", "val_loss", "--yes")
    return folder


def test_each_page_whose_numbers_change_is_named_before_the_question(alice, clone):
    seeds(clone("bob") / "runs/sweep", 4)
    printed = sitegen("publish", "runs", answer="n\n", expect=1).partition("Publish?")[0]
    assert renumbered(printed) == ["index.html", "plot.html", "table.html", "runs/sweep/"]

    printed = sitegen("publish", "--headline", "acc", "--dry-run")
    assert 'set      headline: "acc"' in printed
    runs = [f"runs/sweep/seed-{seed}/" for seed in (1, 2, 3)]
    assert renumbered(printed) == ["index.html", "table.html", "runs/sweep/", *runs]
    assert renumbered(sitegen("publish", "--title", "Ours", "--dry-run")) == []


def test_a_page_or_picture_with_the_same_name_replaces_nothing(alice, clone, remote):
    bob = write(
        clone("bob") / "docs", {"results.md": "# Results\n![](plot.png)", "plot.png": "Bob's"}
    )
    assert "is somebody else's" in sitegen("publish", "--docs", "docs", "--yes")
    (page,) = [name for name in on_branch(remote) if name.startswith("results-")]
    (picture,) = [name for name in on_branch(remote) if name.startswith("plot-")]
    assert (published(remote, "plot.png"), published(remote, picture)) == ("Alice's", "Bob's")
    assert f'src="{picture}"' in published(remote, page)
    assert 'src="plot.png"' in published(remote, "results.html")
    assert "up to date" in sitegen("publish", "--docs", "docs")

    write(bob, {"results.md": "Rewritten, with no picture."})
    sitegen("publish", "--docs", "docs", "--yes")
    assert "Rewritten" in published(remote, page)
    assert not [name for name in on_branch(remote) if picture in name]
    write(clone("alice") / "docs", {"plot.png": "Redrawn"})
    assert "updated  plot.png" in sitegen("publish", "--docs", "docs", "--yes")


def test_a_write_up_in_the_repository_is_the_same_for_all_its_authors(clone, remote):
    folder = clone("alice")
    table_run(folder / "a", step=[1, 2], loss=[2, 1])
    write(folder / "docs", {"paper.md": "First draft."})
    git(folder, "add", "docs")
    git(folder, "commit", "-m", "Draft")
    git(folder, "push", "origin", "HEAD:main")
    sitegen("publish", "a", "--docs", "docs", "--yes")
    write(clone("bob") / "docs", {"paper.md": "Second draft."})
    assert "updated  paper.md" in sitegen("publish", "--docs", "docs", "--yes")


def test_a_block_that_has_lost_its_runs_blocks_nobody(alice, clone, remote):
    clone("bob")
    printed = sitegen("publish", "--remove", "lone", "--yes")
    assert "Warning: results.md" in printed
    assert "results.html" in renumbered(printed)
    assert "No run matches" in published(remote, "results.html")


def test_a_picture_goes_with_its_last_page(alice, remote):
    assert "removed  plot.png" in sitegen("publish", "--remove", "results.md", "--yes")
    assert not [name for name in on_branch(remote) if name.endswith("plot.png")]


def test_an_excluded_run_is_taken_down_by_its_owner_only(alice, clone, remote):
    table_run(clone("bob") / "runs/sweep/seed-3", step=[1, 2], val_loss=[9, 8])
    table_run(clone("bob") / "runs/b", step=[1, 2], val_loss=[7, 6])
    for _ in range(2):
        printed = sitegen("publish", "runs", "--exclude", "sweep/seed-3", "--yes")
        assert "sweep/seed-3 is excluded but stays online" in printed
        assert "up to date" not in printed
    clone("alice")
    assert "removed  sweep/seed-3" in sitegen("publish", "runs", "--exclude", "*-3", "--yes")
    assert published_ids(remote) == ["b", "lone", "sweep/seed-1", "sweep/seed-2"]


def test_settings_hold_until_they_are_changed_or_forgotten(alice, clone, remote):
    def kept():
        return json.loads(published(remote, ".sitegen-source/settings.json"))

    write(alice, {"ranges.csv": "task,low,high\nx,0,1\n", "sitegen.yml": "score: mean\n"})
    chosen = ["--until", 2, "--method", "lr", "--normalize", "ranges.csv", "--no-groups"]
    sitegen("publish", *chosen, "--yes")
    clone("bob")
    sitegen("publish", "--site-url", "https://example.org/", "--yes")
    assert kept() == {
        "headline": "val_loss",
        "until": 2,
        "method": "lr",
        "normalize": "normalize.csv",
        "groups": False,
        "site_url": "https://example.org/",
        "defaults": {"score": "mean"},
    }
    lone = json.loads(published(remote, "runs.json"))["runs"][0]
    assert lone["headline"]["score"] == {"rule": "mean", "value": 5}
    assert "https://example.org/runs/lone/" in published(remote, "runs/lone/index.html")
    undone = ["--groups", "--normalize", "minmax", "--forget", "until", "--forget", "score"]
    sitegen("publish", *undone, "--yes")
    assert set(kept()) == {"headline", "method", "site_url"}


def test_replace_does_not_bring_a_redacted_word_back(clone, remote):
    write(table_run(clone("one") / "a", step=[1, 2], loss=[2, 1]), {"notes.md": "For Zebra."})
    sitegen("publish", "a", "--redact", "zebra", "--yes")
    assert "--forget redact" in sitegen("publish", "a", "--replace", "--yes", expect=1)
    assert "Zebra" not in published(remote, "runs/a/run.json")
    sitegen("publish", "a", "--forget", "redact", "--yes")
    assert "Zebra" in published(remote, "runs/a/run.json")

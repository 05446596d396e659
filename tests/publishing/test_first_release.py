"""What the first release archived and published opens whole, and takes its raw runs again."""

import json
import shutil

import pytest
from site_helpers import contents
from store_helpers import RELEASED, commit_to_branch, git, on_branch, published, sitegen

from sitegen.store import record
from sitegen.store.transaction import stored_runs

SEEDS = [f"sweep/lr1e-{rate}/seed-{seed}" for rate in (3, 4) for seed in (1, 2, 3)]


def digests(folder):
    return {stored.id: record.digest(stored.load()) for stored in stored_runs(folder)}


@pytest.mark.parametrize("name", ["archive", "branch"])
def test_it_opens_whole_with_its_digests(tmp_path, name):
    stated = {stored.id: stored.digest for stored in stored_runs(RELEASED / name)}
    assert list(stated) == ["finetune", "resumed", *SEEDS]
    sitegen("build", RELEASED / name, "-o", tmp_path / "site", "--strict")
    assert digests(tmp_path / "site") == stated
    for run_id in stated:
        path = f"runs/{run_id}/run.json"
        assert (tmp_path / "site" / path).read_bytes() == (RELEASED / name / path).read_bytes()


def test_archiving_its_raw_runs_again_changes_no_record(tmp_path):
    archive = shutil.copytree(RELEASED / "archive", tmp_path / "archive")
    assert "8 unchanged" in sitegen("archive", RELEASED / "runs", "-o", archive)
    assert contents(archive / "runs") == contents(RELEASED / "archive/runs")


@pytest.fixture
def republished(clone, remote, tmp_path):
    """The branch, once somebody else has added seeds with the same settings."""
    commit_to_branch(remote, contents(RELEASED / "branch"))
    theirs = shutil.copytree(RELEASED / "runs/sweep/lr1e-3", clone("one") / "runs/again")
    for log in theirs.glob("*/metrics.csv"):
        log.write_text(log.read_text().replace(",0.", ",0.1").replace(",1.", ",1.1"))
    sitegen("publish", "runs", "--yes")
    git(tmp_path, "clone", "--branch", "gh-pages", remote, "www/repo")
    return tmp_path / "www/repo"


def test_publishing_to_its_branch_keeps_every_page(republished, remote):
    pages = {name for name in contents(RELEASED / "branch") if name.endswith((".html", ".png"))}
    assert pages <= set(on_branch(remote))
    assert digests(republished).items() >= digests(RELEASED / "branch").items()
    assert "Released site" in published(remote, "study.html")
    groups = json.loads(published(remote, ".sitegen-source/groups.json"))
    assert [groups["seeds~eed341b1a8d4"], groups["seeds~50c441af23cf"]] == [SEEDS[:3], SEEDS[3:]]
    assert "up to date" in sitegen("publish", RELEASED / "runs")


def test_its_link_to_a_seed_group_shows_the_same_seeds(republished, host, page):
    page.goto(f"{host(republished)}compare/?group=seeds~eed341b1a8d4")
    page.wait_for_selector("figure.sg-plot[data-drawn]")
    shown = page.inner_text("article")
    assert "lr1e-3" in shown
    assert "lr1e-4" not in shown

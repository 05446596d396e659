import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image
from readers_helpers import write
from site_helpers import contents, mkdocs
from store_helpers import commit_to_branch, git, on_branch, published_ids, sitegen, write_trainer

from sitegen.errors import SitegenError
from sitegen.publishing import hosting
from sitegen.publishing.pages_url import pages_url
from sitegen.store.branch import Branch

URL = "https://lab.github.io/repo/"


@pytest.fixture
def two_published(tmp_path, clone, remote):
    """Run a from one clone and, once its files are gone, run b from another."""
    write_trainer(clone("laptop") / "runs/a", [3, 2, 1], checkpoints=[20])
    (tmp_path / "laptop/notes").mkdir()
    (tmp_path / "laptop/notes/story.md").write_text("# Story\n\nOnce upon a time.\n")
    printed = sitegen("publish", "runs", "--title", "Our study", "--docs", "notes", "--yes")
    assert f"{URL}runs/a/\n" in printed
    assert "Deploy from a branch" in printed
    write_trainer(clone("cluster") / "runs/b", [6, 5, 4])
    shutil.rmtree(tmp_path / "laptop/runs")
    assert f"{URL}runs/b/\n" in sitegen("publish", "runs", answer="y\n")
    git(tmp_path, "clone", "--branch", "gh-pages", remote, "www/repo")
    return tmp_path / "www/repo"


def test_links_outlive_the_files_and_the_machine(two_published, host, page):
    root = host(two_published)
    for run_id in "ab":
        page.goto(f"{root}runs/{run_id}/")
        page.wait_for_selector("figure.sg-plot[data-drawn]")
        assert "Our study" in page.title()


def test_the_branch_rebuilds_and_only_remove_takes_a_run_away(two_published, tmp_path, remote):
    sitegen("build", two_published, "-o", tmp_path / "rebuilt")
    published, rebuilt = contents(two_published), contents(tmp_path / "rebuilt")
    for name in ("runs/a/run.json", "runs/a/metrics.parquet", "runs/b/run.json"):
        assert rebuilt[name] == published[name]
    headlines = [run["headline"] for run in json.loads(rebuilt["runs.json"])["runs"]]
    assert [headline["last"] for headline in headlines] == [
        {"step": 30, "value": 1},
        {"step": 30, "value": 4},
    ]
    assert b"Once upon a time" in published["story.html"]
    assert ".nojekyll" in published

    assert "Did you mean" in sitegen("publish", "--remove", "aa", "--yes", expect=1)
    assert "git history" in sitegen("publish", "--remove", "a", "--remove", "story.md", "--yes")
    assert published_ids(remote) == ["b"]
    assert not [name for name in on_branch(remote) if "runs/a/" in name or "story" in name]
    sitegen("publish", "--remove", "b", "--yes")
    assert on_branch(remote) == [".nojekyll", ".sitegen-source/settings.json"]
    assert git(remote, "rev-list", "--count", "gh-pages") == "4"


def test_nothing_is_pushed_unasked(clone, remote):
    write_trainer(clone("one") / "runs/a", [3])
    assert "added    a" in sitegen("publish", "runs", "--dry-run", "--yes")
    assert "--yes" in sitegen("publish", "runs", answer="", expect=1)
    assert "names its owner" in sitegen("publish", "runs", "--anonymous", "--yes", expect=2)
    assert git(remote, "branch") == ""


def test_updates_leave_the_work_tree_and_other_files_alone(clone, remote, monkeypatch):
    commit_to_branch(remote, {"CNAME": "runs.example.org\n"})
    folder = clone("one")
    write_trainer(folder / "runs/a", [3])
    (folder / ".gitignore").write_text("*.parquet\n")
    git(folder, "add", ".gitignore")
    status = git(folder, "status", "--porcelain", "--branch")
    monkeypatch.chdir(folder / "runs")
    assert "https://runs.example.org/runs/a/" in sitegen("publish", "a", "--yes")
    assert git(folder, "status", "--porcelain", "--branch") == status
    assert git(remote, "log", "-1", "--format=%ae", "gh-pages") == "sitegen@localhost"
    assert "up to date" in sitegen("publish", "a")

    write_trainer(folder / "runs/a", [9, 9])
    assert "--replace" in sitegen("publish", "a", "--yes", expect=1)
    write_trainer(folder / "runs/a", [3, 2])
    (folder / "runs/a/sitegen.yml").write_text("id: final\naliases: [a]\n")
    sitegen("publish", "a", "--yes")
    assert published_ids(remote) == ["final"]
    assert {"CNAME", "runs/final/metrics.parquet"} <= set(on_branch(remote))
    assert "final/" in git(remote, "show", "gh-pages:runs/a/index.html")


def test_a_push_that_lost_the_race_is_made_again(clone, remote, monkeypatch):
    rival = write_trainer(clone("rival") / "b", [5]).parent
    write_trainer(clone("one") / "a", [3])
    push = Branch.push

    def push_second(branch, commit):
        monkeypatch.setattr(Branch, "push", push)
        monkeypatch.chdir(rival)
        sitegen("publish", "b", "--yes")
        push(branch, commit)

    monkeypatch.setattr(Branch, "push", push_second)
    assert sitegen("publish", "a", answer="y\n").count("Publish?") == 1
    assert published_ids(remote) == ["a", "b"]
    assert git(remote, "rev-list", "--count", "gh-pages") == "2"


def test_another_site_is_refused(clone, remote):
    commit_to_branch(remote, {"index.html": "Mine"})
    write_trainer(clone("one") / "a", [3])
    assert "holds another site" in sitegen("publish", "a", "--yes", expect=1)
    assert on_branch(remote) == ["index.html"]


def test_a_damaged_record_and_gh_deploy_cannot_wipe_a_run(clone, remote):
    folder = clone("one")
    write_trainer(folder / "runs/a", [3])
    sitegen("publish", "runs", "--yes")
    commit_to_branch(remote, {"runs/a/metrics.parquet": "garbled"})
    head = git(remote, "rev-parse", "gh-pages")
    write_trainer(folder / "b", [5])
    assert "would lose the run a" in sitegen("publish", "b", "--yes", expect=1)

    sitegen("init", "runs")
    assert "would wipe" in mkdocs("gh-deploy", "--force", status=1).stderr
    assert git(remote, "rev-parse", "gh-pages") == head


def test_the_limits_of_hosting(clone, remote, monkeypatch):
    write_trainer(clone("one") / "a", [3])
    monkeypatch.setattr(hosting, "SITE_LIMIT", 1000)
    assert "at most 1 GB" in sitegen("publish", "a", "--dry-run")
    Image.new("RGB", (8, 8)).save("a/plot.png")
    assert "Leave out --media" in sitegen("publish", "a", "--media", "--yes", expect=1)
    monkeypatch.setattr(hosting, "FILE_LIMIT", 1000)
    assert "refuses files over" in sitegen("publish", "a", "--yes", expect=1)
    assert git(remote, "branch") == ""


def test_too_many_media_are_refused_with_a_budget_that_fits(tmp_path, monkeypatch):
    (picture := tmp_path / "picture").write_bytes(bytes(5 * 2**20))
    written = {f"runs/{run}/media/{'0' * 20}.png": picture for run in ("a", "b", "others")}
    monkeypatch.setattr(hosting, "SITE_LIMIT", 12 * 2**20)
    hosting.refuse_too_many_media(12 * 2**20, written, ["a", "b"])
    with pytest.raises(SitegenError, match="--media-budget 3,"):
        hosting.refuse_too_many_media(15 * 2**20, written, ["a", "b"])


def test_a_missing_repository_or_remote_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "not in a git repository" in sitegen("publish", ".", expect=1)
    git(tmp_path, "init")
    assert "git remote add origin" in sitegen("publish", ".", expect=1)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://user:secret@github.com/Lab/repo", URL),
        ("ssh://git@ssh.github.com:443/lab/repo.git/", URL),
        ("git@github.com:Lab/lab.github.io.git", "https://lab.github.io/"),
        ("https://notgithub.com/lab/repo", None),
        ("/srv/repo.git", None),
    ],
)
def test_the_address_follows_from_the_remote(address, expected):
    assert pages_url(address) == expected


def test_a_redacted_word_leaves_the_whole_site_and_stays_away(clone, remote, tmp_path):
    folder = clone("one")
    for name, losses in (("acmelab-a", [3]), ("b", [4]), ("acmelab-c", [5])):
        (write_trainer(folder / "runs" / name, losses) / "notes.md").write_text("For AcmeLab.")
    write(folder / "docs", {"acmelab.md": "# AcmeLab\n[log](a.txt)", "a.txt": "by acmelab"})
    sitegen("publish", "runs", "--docs", "docs", "--title", "AcmeLab runs", "--yes")
    sitegen("publish", "runs/acmelab-c", "--redact", "acmelab", "--yes")
    assert published_ids(remote) == ["b", "redacted-a", "redacted-c"]
    git(tmp_path, "clone", "--branch", "gh-pages", remote, "site")
    site = {name: data for name, data in contents(tmp_path / "site").items() if name[:5] != ".git/"}
    assert b"redacted" in site["a.txt"]
    assert not [name for name in site if b"acmelab" in (name.encode() + site[name]).lower()]

    assert "--redact words" in sitegen("publish", "runs", "--yes", expect=1)
    assert "up to date" in sitegen("publish", "runs", "--redact", "AcmeLab")
    sitegen("publish", "--remove", "b", "--yes")
    assert "--redact words" in sitegen("publish", "runs", "--yes", expect=1)


def test_the_last_run_with_the_sites_headline_can_be_removed(clone, remote):
    folder = clone("one")
    write_trainer(folder / "runs/a", [3])
    write(folder / "runs/b", {"log.csv": "step,acc\n1,0.5\n2,0.6\n"})
    sitegen("publish", "runs", "--headline", "acc", "--yes")
    assert "headline fits no run" in sitegen("publish", "--remove", "b", "--yes")
    assert published_ids(remote) == ["a"]


@pytest.mark.parametrize("step", ["extract", "store", "commit", "push"])
def test_a_killed_publish_changes_nothing_and_the_next_works(clone, remote, step):
    folder = clone("one")
    write_trainer(folder / "a", [3])
    sitegen("publish", "a", "--yes")
    write_trainer(folder / "b", [5])
    script = (
        "import os; from sitegen.cli.main import main;"
        "from sitegen.store.branch import Branch;"
        f"Branch.{step} = lambda *_: os._exit(9); main(['publish', 'b', '--yes'])"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert published_ids(remote) == ["a"]
    sitegen("publish", "b", "--yes")
    assert published_ids(remote) == ["a", "b"]

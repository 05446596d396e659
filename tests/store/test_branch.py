"""The user's git settings hold for a publish as they do for their own commits."""

import shutil
import subprocess

import pytest
from store_helpers import commit_to_branch, git

from sitegen.errors import SitegenError
from sitegen.store.branch import Branch


def push_one_file(folder):
    branch = Branch(folder, "origin", "gh-pages")
    (folder / "page").write_text("text")
    files = branch.store({"index.html": folder / "page"})
    branch.push(branch.commit(files, branch.head(), "Publish", folder / "index"))
    return branch


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_commits_are_signed_if_the_user_signs_theirs(clone, remote):
    folder = clone("one")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key"], check=True)
    signing = {"commit.gpgsign": "yes", "gpg.format": "ssh", "user.signingkey": folder / "key"}
    for name, value in signing.items():
        git(folder, "config", name, value)
    push_one_file(folder)
    assert "BEGIN SSH SIGNATURE" in git(remote, "cat-file", "commit", "gh-pages")


def test_the_branch_is_read_where_it_is_pushed(clone, remote, tmp_path):
    commit_to_branch(remote, {"upstream.html": ""})
    git(tmp_path, "init", "--bare", "fork.git")
    git(clone("one"), "config", "remote.origin.pushurl", tmp_path / "fork.git")
    branch = push_one_file(clone("one"))
    assert branch.head() == git(tmp_path / "fork.git", "rev-parse", "gh-pages")
    assert git(tmp_path / "fork.git", "rev-list", "--count", "gh-pages") == "1"


def test_a_failing_hook_is_heard(clone):
    hook = clone("one") / ".git/hooks/pre-push"
    hook.write_text("#!/bin/sh\necho Run the linter.\necho It found 3 faults. >&2\nexit 1\n")
    hook.chmod(0o755)
    with pytest.raises(SitegenError, match=r"Run the linter.\nIt found 3 faults."):
        push_one_file(clone("one"))


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_all_files_at_once(remote, tmp_path, left_out):
    commit_to_branch(remote, {f"runs/{n}/run.json": str(n) for n in range(20)})
    git(remote, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--no-checkout", f"--filter={left_out}", remote.as_uri(), "partial")
    branch = Branch(tmp_path / "partial", "origin", "gh-pages")
    branch.fetch()
    branch.extract(branch.files(branch.head()), tmp_path / "files")
    assert (tmp_path / "files/runs/17/run.json").read_text() == "17"
    assert len(list((tmp_path / "partial/.git/objects/pack").glob("*.pack"))) <= 3

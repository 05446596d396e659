import os

import pytest
from vault_helpers import git


@pytest.fixture(autouse=True)
def _no_git_settings_of_the_user(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch=main", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def clone(tmp_path, remote, monkeypatch):
    """Makes a clone whose remote looks like GitHub but is the local one, and goes into it."""

    def enter(name):
        folder = tmp_path / name
        if not folder.exists():
            git(tmp_path, "clone", remote, name)
            git(folder, "config", f"url.{remote}.insteadOf", "git@github.com:Lab/repo.git")
            git(folder, "remote", "set-url", "origin", "git@github.com:Lab/repo.git")
        monkeypatch.chdir(folder)
        return folder

    return enter

"""`sitegen publish`: add runs to the site on a branch that other people publish to as well."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sitegen.errors import SitegenError
from sitegen.publishing.draft import Draft, Request, make_draft
from sitegen.store.branch import Branch
from sitegen.store.cache import cache_folder
from sitegen.store.git import ask_git, push_url

_ATTEMPTS = 6


@dataclass(frozen=True, slots=True)
class Published:
    """How a publish ended."""

    draft: Draft
    pushed: bool  # False: declined, or the site was up to date
    up_to_date: bool = False


def find_branch(folder: Path, remote: str, name: str) -> Branch:
    """Give the branch to publish to, or say what the repository lacks."""
    if ask_git(folder, "rev-parse", "--git-dir") is None:
        raise SitegenError(
            "This folder is not in a git repository, or git is not installed. "
            "Publish from a clone of the repository that is to hold the site."
        )
    if push_url(folder, remote) is None:
        raise SitegenError(
            f"This repository has no remote {remote}. Add it with `git remote add {remote} URL`, "
            "or name another with --remote."
        )
    if ask_git(folder, "check-ref-format", f"refs/heads/{name}") is None:
        raise SitegenError(f"{name!r} cannot be a branch's name. Give --branch another.")
    return Branch(folder, remote, name)


def publish(request: Request, branch: Branch, approve: Callable[[Draft], bool]) -> Published:
    """Push the approved draft. If someone else pushes first, start again from their site."""
    approved: set[tuple[str, str]] | None = None
    for _ in range(_ATTEMPTS):
        head = branch.head()
        if head:
            branch.fetch()
        files = branch.files(head) if head else {}
        with tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
            mirror = _mirror(branch) if request.settings.cache else Path(scratch, "mirror")
            mirror.mkdir(parents=True, exist_ok=True)
            with FileLock(mirror / "lock"):
                draft = make_draft(request, branch, head, files, mirror / "archive", Path(scratch))
            tree = draft.kept | branch.store(draft.written)
            if tree == files:
                return Published(draft, pushed=False, up_to_date=True)
            # The home page lists the rival's runs too, which is no reason to ask again.
            pages = set(draft.renumbered) - {"index.html"}
            changes = {*draft.changes, *(("renumbered", page) for page in pages)}
            if (approved is None or not changes <= approved) and not approve(draft):
                return Published(draft, pushed=False)
            approved = changes
            commit = branch.commit(tree, head, _message(draft), Path(scratch, "index"))
        try:
            branch.push(commit)
        except SitegenError:
            if branch.head() == head:
                raise
        else:
            return Published(draft, pushed=True)
    raise SitegenError(f"Others kept pushing to {branch} first. Nothing was lost; try again.")


def _mirror(branch: Branch) -> Path:
    """With the records always in one place, the cache spares reading the unchanged ones."""
    address = f"{push_url(branch.repository, branch.remote)} {branch.name}"
    return cache_folder() / "published" / hashlib.sha256(os.fsencode(address)).hexdigest()[:32]


def _message(draft: Draft) -> str:
    counts = Counter(action for action, _ in draft.changes)
    subject = ", ".join(f"{count} {action}" for action, count in counts.items()) or "site rebuilt"
    return "\n".join([f"Publish runs: {subject}", "", *map(" ".join, draft.changes)])

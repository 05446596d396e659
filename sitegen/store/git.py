"""Running git, and the questions that sitegen asks of a repository."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.privacy.shapes import mask_secrets


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
    """Run git and give its output. A failure raises with all that git and its hooks printed."""
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            input=stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
        )
    except FileNotFoundError as error:
        raise SitegenError("Publishing needs git. Install it and put it on the PATH.") from error
    if done.returncode:
        hooks = done.stdout if "push" in arguments else b""  # other commands print data there
        lines = (hooks + done.stderr).decode(errors="replace").splitlines()
        said = "\n".join(line.rstrip() for line in lines if line and not line.startswith("hint:"))
        raise SitegenError(f"git failed: {mask_secrets(said)}")
    return done.stdout


def ask_git(folder: Path, *arguments: str) -> str | None:
    """Give git's answer, or None where it has none: outside a repository, say."""
    try:
        return os.fsdecode(git(folder, *arguments)).strip()
    except SitegenError:
        return None


def push_url(folder: Path, remote: str) -> str | None:
    """Give the address that a push to this remote goes to, as the user wrote it."""
    for key in ("pushurl", "url"):
        if urls := ask_git(folder, "config", "--get-all", f"remote.{remote}.{key}"):
            return urls.splitlines()[0]
    return None


def own_address(folder: Path) -> str | None:
    """Give the e-mail address that the user has set for commits, never one that git guesses."""
    identity = ask_git(folder, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
    return identity and identity.partition("<")[2].partition(">")[0]

"""A remote branch, read and written with git's plumbing.

The user's repository lends its remotes, credentials and object store. Its work tree, index and
local branches are never touched, and no filter or line-ending rule sees the files.
"""

import io
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.privacy.shapes import mask_secrets

_BLOBS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    name: str  # git's hash
    size: int


def git(
    folder: Path, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> bytes:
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
        lines = done.stderr.decode(errors="replace").splitlines()
        said = " ".join(line.strip() for line in lines if line and not line.startswith("hint:"))
        raise SitegenError(f"git failed: {mask_secrets(said)}")
    return done.stdout


def ask_git(folder: Path, *arguments: str) -> str | None:
    """The answer, or None where git has none: outside a repository, say."""
    try:
        return os.fsdecode(git(folder, *arguments)).strip()
    except SitegenError:
        return None


def remote_url(folder: Path, remote: str) -> str | None:
    return ask_git(folder, "config", "--get", f"remote.{remote}.url")


@dataclass(frozen=True, slots=True)
class Branch:
    repository: Path
    remote: str
    name: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}"

    def head(self) -> str | None:
        """The remote's newest commit, or None if it has no such branch."""
        ref = f"refs/heads/{self.name}"
        listing = git(self.repository, "ls-remote", "--", self.remote, ref).decode()
        return {name: commit for commit, name in map(str.split, listing.splitlines())}.get(ref)

    def fetch(self, commit: str) -> dict[str, Blob]:
        """The files of a commit that `head` gave."""
        quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]
        git(
            self.repository,
            "fetch",
            *quietly,
            "--refmap=",
            "--",
            self.remote,
            f"refs/heads/{self.name}",
        )
        files = {}
        listing = git(self.repository, "ls-tree", "-r", "-l", "-z", "--full-tree", commit)
        for line in filter(None, listing.split(b"\0")):
            details, path = line.split(b"\t", 1)
            mode, _, name, size = details.decode().split()
            files[os.fsdecode(path)] = Blob(mode, name, int(size) if size.isdigit() else 0)
        return files

    def read(self, blob: Blob) -> bytes:
        return git(self.repository, "cat-file", "blob", blob.name)

    def extract(self, files: Mapping[str, Blob], folder: Path) -> None:
        """A file that is already right keeps its times, so the build's cache still knows it."""
        paths = list(files)
        root = Path(os.path.abspath(folder))
        for start in range(0, len(paths), _BLOBS_AT_ONCE):
            batch = paths[start : start + _BLOBS_AT_ONCE]
            names = "".join(f"{files[path].name}\n" for path in batch).encode()
            stream = io.BytesIO(git(self.repository, "cat-file", "--batch", stdin=names))
            for path in batch:
                target = Path(os.path.abspath(root / path))
                if not target.is_relative_to(root):
                    raise SitegenError(f"{self} holds the impossible path {path}. Remove it.")
                stream.readline()
                content = stream.read(files[path].size)
                stream.readline()
                if not target.is_file() or target.read_bytes() != content:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content)

    def store(self, files: Mapping[str, Path]) -> dict[str, Blob]:
        """Put the files into the object store."""
        paths = b"".join(os.fsencode(file.absolute()) + b"\n" for file in files.values())
        command = ["hash-object", "-w", "--no-filters", "--stdin-paths"]
        names = git(self.repository, *command, stdin=paths).decode().split()
        return {
            path: Blob("100644", name, file.stat().st_size)
            for (path, file), name in zip(files.items(), names, strict=True)
        }

    def commit(
        self, files: Mapping[str, Blob], parent: str | None, message: str, index: Path
    ) -> str:
        """A commit of exactly these files. `index` is a scratch file."""
        env = {"GIT_INDEX_FILE": str(index), **self._identity()}
        entries = b"".join(
            os.fsencode(f"{blob.mode} {blob.name}\t{path}\0") for path, blob in files.items()
        )
        top = Path(ask_git(self.repository, "rev-parse", "--show-toplevel") or self.repository)
        git(top, "update-index", "--add", "-z", "--index-info", stdin=entries, env=env)
        tree = git(top, "write-tree", env=env).decode().strip()
        parents = ["-p", parent] if parent else []
        commit = git(top, "commit-tree", tree, *parents, stdin=message.encode(), env=env)
        return commit.decode().strip()

    def _identity(self) -> dict[str, str]:
        """Left to guess an address, git would publish the user's login and host name."""
        if ask_git(self.repository, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"):
            return {}
        return {
            f"GIT_{role}_{field}": value
            for role in ("AUTHOR", "COMMITTER")
            for field, value in (("NAME", "sitegen"), ("EMAIL", "sitegen@localhost"))
        }

    def push(self, commit: str) -> None:
        """Fails, and changes nothing, unless the commit continues the remote's branch."""
        # The search for deltas would take most of the time, and Parquet yields none.
        command = ["-c", "pack.window=0", "-c", "pack.compression=1", "push", "--quiet"]
        only_this = ["--no-follow-tags", "--no-recurse-submodules", "--", self.remote]
        git(self.repository, *command, *only_this, f"{commit}:refs/heads/{self.name}")

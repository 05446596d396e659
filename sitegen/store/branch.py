"""A remote branch, read and written with git's plumbing.

The user's repository lends its remotes, credentials and object store. Its work tree, index and
local branches are never touched, and no filter or line-ending rule sees the files.
"""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.store.git import ask_git, git, own_address

NO_ADDRESS = "sitegen@localhost"  # of a user who has set none
_BYTES_AT_ONCE = 16 * 2**20
_QUIETLY = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")


@dataclass(frozen=True, slots=True)
class Blob:
    """A file in git's object store."""

    mode: str
    name: str  # git's hash
    size: int


@dataclass(frozen=True, slots=True)
class Branch:
    """A branch of one of the repository's remotes, at the address that is pushed to."""

    repository: Path
    remote: str
    name: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}"

    def _source(self) -> str:
        """With a `pushurl`, the remote's name would read another repository than it writes."""
        urls = ask_git(self.repository, "config", "--get-all", f"remote.{self.remote}.pushurl")
        return urls.splitlines()[0] if urls else self.remote

    def head(self) -> str | None:
        """Give the remote's newest commit, or None if it has no such branch."""
        ref = f"refs/heads/{self.name}"
        listing = git(self.repository, "ls-remote", "--", self._source(), ref).decode()
        return {name: commit for commit, name in map(str.split, listing.splitlines())}.get(ref)

    def fetch(self) -> None:
        """Bring the branch's commits into the object store, without moving any ref."""
        ref = f"refs/heads/{self.name}"
        git(self.repository, "fetch", *_QUIETLY, "--refmap=", "--", self._source(), ref)

    def holds(self, commit: str, path: str) -> bool:
        """Tell whether a fetched commit has this file."""
        return bool(git(self.repository, "ls-tree", "--full-tree", commit, "--", path))

    def _fetch_missing(self, commit: str) -> None:
        """A partial clone would otherwise fetch each file by itself, when it is first used."""
        tree = git(self.repository, "rev-parse", f"{commit}^{{tree}}").decode().strip()
        git(self.repository, "ls-tree", tree)  # a clone without trees gets them all here
        objects = git(self.repository, "rev-list", "--objects", "--missing=print", tree)
        if missing := [line[1:] + b"\n" for line in objects.splitlines() if line[:1] == b"?"]:
            command = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", *_QUIETLY, "--stdin"]
            git(self.repository, *command, "--", self._source(), stdin=b"".join(missing))

    def files(self, commit: str) -> dict[str, Blob]:
        """List the files of a fetched commit, by path."""
        self._fetch_missing(commit)
        files = {}
        listing = git(self.repository, "ls-tree", "-r", "-l", "-z", "--full-tree", commit)
        for line in filter(None, listing.split(b"\0")):
            details, path = line.split(b"\t", 1)
            mode, _, name, size = details.decode().split()
            files[os.fsdecode(path)] = Blob(mode, name, int(size) if size.isdigit() else 0)
        return files

    def read(self, blob: Blob) -> bytes:
        """Give a file's content."""
        return git(self.repository, "cat-file", "blob", blob.name)

    def extract(self, files: Mapping[str, Blob], folder: Path) -> None:
        """Write the files below `folder`. One that is right keeps its times, for the cache."""
        root = Path(os.path.abspath(folder))
        for batch in _batches(files):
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
        """Make a commit of exactly these files. `index` is a scratch file."""
        env = {"GIT_INDEX_FILE": str(index), **self._identity()}
        entries = b"".join(
            os.fsencode(f"{blob.mode} {blob.name}\t{path}\0") for path, blob in files.items()
        )
        top = Path(ask_git(self.repository, "rev-parse", "--show-toplevel") or self.repository)
        git(top, "update-index", "--add", "-z", "--index-info", stdin=entries, env=env)
        tree = git(top, "write-tree", env=env).decode().strip()
        parents = ["-p", parent] if parent else []
        # Unlike `git commit`, the plumbing does not read this setting itself.
        signed = ["-S"] * (ask_git(top, "config", "--type=bool", "commit.gpgsign") == "true")
        commit = git(top, "commit-tree", *signed, tree, *parents, stdin=message.encode(), env=env)
        return commit.decode().strip()

    def _identity(self) -> dict[str, str]:
        """Left to guess an address, git would publish the user's login and host name."""
        if own_address(self.repository):
            return {}
        return {
            f"GIT_{role}_{field}": value
            for role in ("AUTHOR", "COMMITTER")
            for field, value in (("NAME", "sitegen"), ("EMAIL", NO_ADDRESS))
        }

    def push(self, commit: str) -> None:
        """Push the commit. This fails, and changes nothing, unless it continues the branch."""
        # The search for deltas would take most of the time, and Parquet yields none.
        command = ["-c", "pack.window=0", "-c", "pack.compression=1", "push", "--quiet"]
        only_this = ["--no-follow-tags", "--no-recurse-submodules", "--", self.remote]
        git(self.repository, *command, *only_this, f"{commit}:refs/heads/{self.name}")


def _batches(files: Mapping[str, Blob]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path, blob in files.items():
        batch.append(path)
        size += blob.size
        if size >= _BYTES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

"""Buckets, Hub repositories and folders over SSH as origins, through fsspec."""

import posixpath
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from sitegen.discovery.remote.origin import CHUNK_BYTES, Member
from sitegen.discovery.walk import is_never_entered
from sitegen.errors import SitegenError

REQUESTS_AT_ONCE = 16

_BACK_ENDS = {
    "s3": "s3fs",
    "gs": "gcsfs",
    "gcs": "gcsfs",
    "hf": "huggingface_hub",
    "ssh": "sshfs",
    "sftp": "sshfs",
}
# These list all keys below a prefix in one paged request.
_FLAT = ("s3", "gs", "gcs", "hf")
_SSH = ("ssh", "sftp")
_VERSION_KEYS = ("blob_id", "xet_hash", "ETag", "etag", "generation", "mtime", "last_modified")
_DEEPEST = 40  # ends a circle of links that no other rule has caught


@dataclass(frozen=True, slots=True)
class FileSystem:
    """The files at or below `root`. If that is a file, it is the only member, with no name."""

    fs: Any
    root: str
    scheme: str

    def version(self) -> None:
        return None

    def members(self) -> Iterable[Member]:
        if self.scheme not in _FLAT:
            return list(self._walk())
        found = self.fs.find(self.root, detail=True)
        files = [info for info in found.values() if info["type"] == "file"]
        # A key that ends in a slash only marks a folder.
        return [self._member(info) for info in files if not info["name"].endswith("/")]

    def read(self, name: str, start: int, end: int) -> Iterator[bytes]:
        # A file that is opened reads megabytes ahead, unless it is told not to.
        options = {} if self.fs.async_impl else {"cache_type": "none"}
        for first in range(start, end, CHUNK_BYTES):
            # A last range of one byte could begin past the file's end, which is an error.
            last = end if first + CHUNK_BYTES + 1 >= end else first + CHUNK_BYTES
            chunk = self.fs.cat_file(self._path(name), start=first, end=last, **options)
            yield chunk
            if last == end or len(chunk) < CHUNK_BYTES:
                return

    def size(self, name: str) -> int:
        self.fs.invalidate_cache()
        return int(self.fs.info(self._path(name))["size"])

    def close(self) -> None:
        if self.scheme in _SSH:
            self.fs.loop.call_soon_threadsafe(self.fs.client.close)

    def itself(self) -> Member:
        """The file at `root`."""
        return self._member(self.fs.info(self.root) | {"name": self.root})

    def _path(self, name: str) -> str:
        return posixpath.join(self.root, name) if name else self.root

    def _member(self, info: dict[str, Any]) -> Member:
        version = next((str(info[key]) for key in _VERSION_KEYS if info.get(key)), None)
        return Member(self._name(info["name"]), int(info["size"]), version)

    def _name(self, path: str) -> str:
        return path.removeprefix(self.root).removeprefix("/")

    def _walk(self) -> Iterator[Member]:
        """Lists a level's folders side by side. fsspec's own walk passes over those that fail."""
        if self.fs.info(self.root)["type"] != "directory":
            yield self.itself()
            return
        folders, real_root = [self.root], self._real_path(self.root)
        followed = {real_root}
        with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
            for _ in range(_DEEPEST):
                entries = [info for infos in pool.map(self._list, folders) for info in infos]
                links = [info for info in entries if info["type"] == "link"]
                for info, real in zip(links, pool.map(self._follow, links), strict=True):
                    target = real.removeprefix(f"{real_root}/")
                    if target != real and not any(
                        is_never_entered(p, ()) for p in target.split("/")
                    ):
                        info["type"] = "link"
                        yield Member(self._name(info["name"]), 0, None, target)
                    elif real in followed or real_root.startswith(real.rstrip("/") + "/"):
                        info["type"] = "link"
                    followed.add(real)
                yield from (self._member(info) for info in entries if info["type"] == "file")
                folders = [info["name"] for info in entries if info["type"] == "directory"]

    def _list(self, folder: str) -> list[dict[str, Any]]:
        by_name = {posixpath.basename(i["name"]): i for i in self.fs.ls(folder, detail=True)}
        return [
            info
            for name, info in sorted(by_name.items())
            if info["type"] == "file" or not is_never_entered(name, by_name)
        ]

    def _follow(self, link: dict[str, Any]) -> str:
        """Gives the entry the facts of what it leads to, and returns that one's real path."""
        try:
            link |= self.fs.info(link["name"]) | {"name": link["name"]}
            return self._real_path(link["name"])
        except FileNotFoundError:  # it leads nowhere
            return ""

    def _real_path(self, path: str) -> str:
        if self.scheme not in _SSH:
            return path
        from fsspec.asyn import sync

        async def resolve() -> str:
            async with self.fs._pool.get() as channel:  # sshfs itself offers no way to ask
                return str(await channel.realpath(path or "."))

        return str(sync(self.fs.loop, resolve))


def connect(address: str) -> FileSystem:
    """Opens the address with its back end, which finds the user's credentials in its own way."""
    scheme = address.partition("://")[0].lower()
    package = _BACK_ENDS.get(scheme, "fsspec")
    if not (find_spec("fsspec") and find_spec(package)):
        raise SitegenError(f"{scheme}:// needs {package}. Install it with `pip install {package}`")
    import fsspec

    if package == "sshfs":
        from sshfs import SSHFileSystem

        # Left alone, sshfs trusts any host. `()` has it check the user's known_hosts.
        options = SSHFileSystem._get_kwargs_from_urls(address) | {"known_hosts": ()}
        fs = SSHFileSystem(**options, skip_instance_cache=True)
        root = fs._strip_protocol(address)
    else:
        fs, root = fsspec.url_to_fs(address, skip_instance_cache=True)
    root = root.rstrip("/") or root
    return FileSystem(fs, _pinned(fs, root) if scheme == "hf" else root, scheme)


def _pinned(fs: Any, path: str) -> str:
    """The Hub path at its present commit, so that the listing and all reads agree."""
    from huggingface_hub import HfApi

    place = fs.resolve_path(path)
    if not hasattr(place, "repo_id"):  # a bucket has no commits
        return path
    api = HfApi(endpoint=fs.endpoint, token=fs.token)
    commit = api.repo_info(place.repo_id, repo_type=place.repo_type, revision=place.revision).sha
    return str(replace(place, revision=commit, _raw_revision=None).unresolve())

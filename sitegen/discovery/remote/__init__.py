"""Makes an archive or a remote address look like a local folder, for as long as runs are read."""

import hashlib
import io
import os
import posixpath
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock

from sitegen.decode.placeholders import filled_by
from sitegen.discovery.remote.filesystems import connect
from sitegen.discovery.remote.layout import packed_folder
from sitegen.discovery.remote.mirror import Mirror
from sitegen.discovery.remote.origin import Origin
from sitegen.discovery.remote.packed import Tar, Zip
from sitegen.errors import SitegenError
from sitegen.places import is_remote, packed_stem, without_credentials
from sitegen.store.cache import KEPT_UNUSED

_NAMELESS = "runs"  # stands for a bucket's or a host's own name, which no output may hold


@contextmanager
def mirrored(place: str, mirrors: Path) -> Iterator[str]:
    """Gives the local path that stands for the place. Its files are fetched as they are read."""
    address = without_credentials(place) if is_remote(place) else os.path.abspath(place)
    home = mirrors.resolve() / hashlib.sha256(os.fsencode(address)).hexdigest()[:32]
    explained = partial(_explained, without_credentials(place))
    mirrors.mkdir(parents=True, exist_ok=True, mode=0o700)
    _drop_unused(mirrors)
    with FileLock(home.with_suffix(".lock")), ExitStack() as closing:
        with explained():
            origin = _origin(place, closing)
        stem = packed_stem(address)
        name = _own_name(address) if stem is None else stem or _NAMELESS
        mirror = Mirror(origin, home, name, explained)
        closing.callback(mirror.close)
        mirror.update()
        if not mirror.names:
            raise SitegenError(f"{without_credentials(place)} does not exist, or holds no files.")
        inside = "" if stem is None else packed_folder(mirror.names, stem)
        if stem is None and mirror.is_one_file:
            inside = name
        with filled_by(str(home), mirror):
            yield str(mirror.folder / inside)


def _origin(place: str, closing: ExitStack) -> Origin:
    kind = Zip if without_credentials(place).lower().endswith(".zip") else Tar
    if not is_remote(place):
        status = os.stat(place)
        version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return kind(
            lambda: io.BufferedReader(io.FileIO(place)),
            status.st_size,
            version,
            closing,
            is_local=True,
        )
    system = connect(place)
    closing.callback(system.close)
    if packed_stem(without_credentials(place)) is None:
        return system
    file = system.itself()
    opener = partial(system.fs.open, system.root, "rb", block_size=2**18 if kind is Zip else 2**23)
    return kind(opener, file.size, file.version and f"{file.size} {file.version}", closing)


def _own_name(address: str) -> str:
    """What a local copy of the folder would be called."""
    path = address.partition("://")[2].rstrip("/").partition("/")[2]
    if address.startswith("hf://"):
        path = unquote(posixpath.basename(path)).partition("@")[0]
    name = posixpath.basename(path)
    return _NAMELESS if name in ("", ".", "..", "~") else name


@contextmanager
def _explained(address: str) -> Iterator[None]:
    """Each back end has errors of its own, and a reader must not take one for a damaged file."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")
        if not isinstance(error, SitegenError):
            cause = ": ".join(filter(None, [type(error).__name__, cause]))
        raise SitegenError(f"{address} could not be read: {without_credentials(cause)}.") from error


def _drop_unused(mirrors: Path) -> None:
    for home in mirrors.iterdir():
        with suppress(OSError):
            if home.is_dir() and home.stat().st_mtime < time.time() - KEPT_UNUSED:
                shutil.rmtree(home)

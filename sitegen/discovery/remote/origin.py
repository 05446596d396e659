"""What a mirror needs from the place that it copies."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple, Protocol

CHUNK_BYTES = 16 * 2**20


class Member(NamedTuple):
    """A file or a link. Its name has forward slashes, and is not yet known to be safe."""

    name: str
    size: int
    version: str | None  # changes with the content; None if the origin does not say
    link: str | None = None  # the name of the member or folder that it leads to
    content: IO[bytes] | None = None  # where reading it later would cost far more than now


class Origin(Protocol):
    """A folder that is not on this disk as such."""

    def version(self) -> str | None:
        """Changes whenever any member does. None if only a listing can tell."""

    def members(self) -> Iterable[Member]:
        """Every member, or an error: never only some. A list, unless they bring their content."""

    def read(self, name: str, start: int, end: int) -> Iterator[bytes]:
        """That range of a member's bytes. A member that ends sooner gives fewer."""

    def size(self, name: str) -> int:
        """The member's size at this moment."""


def chunks(stream: IO[bytes], count: int) -> Iterator[bytes]:
    """Up to `count` bytes of the stream, in pieces that keep memory flat."""
    while count > 0 and (chunk := stream.read(min(count, CHUNK_BYTES))):
        count -= len(chunk)
        yield chunk

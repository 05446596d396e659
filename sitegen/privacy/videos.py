"""Blanks what a video's container says about its author, device, place and time.

Nothing moves within the file, so every offset in it stays right and no frame is touched.
"""

from collections.abc import Iterator

_MP4_NESTED = (b"moov", b"trak", b"mdia")
_MP4_METADATA = (b"udta", b"meta", b"uuid", b"free", b"skip")
_MP4_DATED = (b"mvhd", b"tkhd", b"mdhd")
_WEBM_START = b"\x1a\x45\xdf\xa3"
_WEBM_NESTED = (0x18538067, 0x1549A966, 0x1654AE6B, 0xAE)  # segment, info, tracks, one track
_WEBM_METADATA = (0x1254C367, 0x1941A469, 0x1043A770)  # tags, attachments, chapters
_WEBM_METADATA_TEXTS = (0x7BA9, 0x4461, 0x7384, 0x536E)  # title, date, file name, track name
_WEBM_VOID = 0xEC
_DEEPEST = 8


def video_without_metadata(content: bytes) -> tuple[bytes, str]:
    """Returns the video and its file ending. Raises ValueError unless it is whole MP4 or WebM."""
    video = bytearray(content)
    if content.startswith(_WEBM_START):
        _blank_webm(video)
        return bytes(video), "webm"
    if content[4:8] != b"ftyp":
        raise ValueError("it is neither MP4 nor WebM")
    if b"moov" not in [kind for kind, *_ in _boxes(video, 0, len(video))]:
        raise ValueError("it has no index, as when it is still being recorded")
    _blank_mp4(video, 0, len(video), _DEEPEST)
    return bytes(video), "mp4"


def _boxes(video: bytearray, at: int, end: int) -> Iterator[tuple[bytes, int, int, int]]:
    """Each box's type, and where it starts, where its content starts and where it ends."""
    while at + 8 <= end:
        size, inside = int.from_bytes(video[at : at + 4]) or end - at, at + 8
        if size == 1:
            size, inside = int.from_bytes(video[inside : inside + 8]), inside + 8
        if not inside <= at + size <= end:
            raise ValueError("it is cut short")
        yield bytes(video[at + 4 : at + 8]), at, inside, at + size
        at += size


def _blank_mp4(video: bytearray, start: int, end: int, depth: int) -> None:
    for kind, at, inside, stop in _boxes(video, start, end):
        if kind in _MP4_NESTED and depth:
            _blank_mp4(video, inside, stop, depth - 1)
        elif kind in _MP4_METADATA:
            video[at + 4 : at + 8], video[inside:stop] = b"free", bytes(stop - inside)
        elif kind in _MP4_DATED and stop - inside >= 20:
            width = 16 if video[inside] else 8  # of the times of creation and of change
            video[inside + 4 : inside + 4 + width] = bytes(width)


def _blank_webm(video: bytearray) -> None:
    at, end = 0, len(video)
    while at < end:
        size_at = at + _width(video, at)
        width = _width(video, size_at)
        unknown = (1 << 7 * width) - 1  # as a size: up to the end, in a live recording
        size = int.from_bytes(video[size_at : size_at + width]) & unknown
        kind, inside = int.from_bytes(video[at:size_at]), size_at + width
        stop = end if size == unknown else inside + size
        if stop > end:
            raise ValueError("it is cut short")
        if kind in _WEBM_NESTED or size == unknown:
            stop = inside  # its children follow, and are read in turn
        elif kind in _WEBM_METADATA or kind in _WEBM_METADATA_TEXTS:
            width = min(8, stop - at - 1)
            rest = stop - at - 1 - width
            head = bytes([_WEBM_VOID]) + (1 << 7 * width | rest).to_bytes(width)
            video[at:stop] = head + bytes(rest)
        at = stop


def _width(video: bytearray, at: int) -> int:
    """A number's length in bytes, which the leading zeros of its first byte give."""
    if at >= len(video) or not video[at]:
        raise ValueError("it is damaged")
    return 9 - video[at].bit_length()

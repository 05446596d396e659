"""Masks a file that is published beside the runs, whether it is text, a picture or neither."""

from pathlib import Path

from sitegen.decode.text import decode
from sitegen.errors import SitegenError
from sitegen.privacy.documents import mask_document, names_in
from sitegen.privacy.pictures import without_metadata
from sitegen.privacy.site_wide import SiteMask

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")
_ONLY_SEEN = (".mp4", ".webm", ".ico", ".woff", ".woff2", ".ttf", ".otf")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def mask_file(path: Path, site: SiteMask) -> bytes:
    """Returns the content to publish. A page is UTF-8; another file is unchanged if it can be."""
    content = path.read_bytes()
    if (text := _text(path, content)) is not None:
        masked = mask_document(path.name, text, site)
        return content if masked == text and path.suffix != ".md" else masked.encode()
    if not site.removes or path.suffix.lower() in _ONLY_SEEN:
        return content
    if path.suffix.lower() in _PICTURES:
        try:
            return without_metadata(content)
        except (OSError, ValueError) as error:
            raise SitegenError(f"{path} is a damaged picture ({error}). Save it again.") from error
    raise SitegenError(
        f"{path} is linked from a write-up, and names cannot be removed from such a file. "
        "Remove the link, or use a picture or a text file."
    )


def names_in_file(path: Path, site: SiteMask) -> frozenset[str]:
    """Returns the identifying names that a text file gives away."""
    return names_in(path.name, _text(path, path.read_bytes()) or "", site)


def _text(path: Path, content: bytes) -> str | None:
    if path.suffix.lower() in (*_PICTURES, *_ONLY_SEEN, ".pdf"):
        return None
    is_binary = b"\0" in content and not content.startswith(_UTF_16_MARKS)
    return None if is_binary and path.suffix != ".md" else decode(content)

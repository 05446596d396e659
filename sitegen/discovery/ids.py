"""Ids, which links freeze: the same path must give the same id in every version."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

from sitegen.privacy.redact import redact_part
from sitegen.settings import Settings

_LONGEST_PART = 80
_HASH_DIGITS = 8
_PLAIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_RESERVED = re.compile(
    r"index|index\.html|index\.md|readme|readme\.md|run\.json|metrics\.parquet"
    r"|(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\..*)?|.*\.",
    re.IGNORECASE,
)


def safe_part(part: str) -> str:
    """The part itself if every system can hold it as a folder and in a URL, or else a slug."""
    if len(part) <= _LONGEST_PART and _PLAIN.fullmatch(part) and not _RESERVED.fullmatch(part):
        return part
    composed = unicodedata.normalize("NFC", part).encode(errors="surrogatepass")
    letters = unicodedata.normalize("NFKD", part).encode("ascii", "ignore").decode()
    slug = re.sub(r"[^a-z0-9]+", "-", letters.lower())[: _LONGEST_PART - _HASH_DIGITS - 1]
    return f"{slug.strip('-') or 'run'}-{hashlib.sha256(composed).hexdigest()[:_HASH_DIGITS]}"


def make_id(parts: Iterable[str], settings: Settings) -> str:
    """The id for these path parts, each masked and made safe."""
    return "/".join(safe_part(redact_part(part, settings)) for part in parts)


def spelling(parts: Iterable[str], run_id: str, settings: Settings) -> str | None:
    """The parts as they are spelled, if the id made of them slugs any."""
    spelled = "/".join(redact_part(unicodedata.normalize("NFC", part), settings) for part in parts)
    return None if spelled == run_id else spelled


def split_path(text: str) -> list[str]:
    """The parts of a path with forward slashes."""
    return [part for part in text.split("/") if part]


def matches_any(globs: Iterable[str], *paths: str) -> bool:
    """A glob that matches a folder matches every run inside it."""
    patterns = (glob.removeprefix("./").rstrip("/") for glob in globs)
    return any(
        fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
        for pattern in patterns
        for path in paths
    )


def is_selected(settings: Settings, *paths: str) -> bool:
    """`paths` are the names of one run: its id, and its path as it is spelled on disk."""
    included = not settings.include or matches_any(settings.include, *paths)
    return included and not matches_any(settings.exclude, *paths)

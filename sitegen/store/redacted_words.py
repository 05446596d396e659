"""Remembers that words were removed from stored runs, without giving the words away."""

import hashlib
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.privacy.words import chosen_words
from sitegen.settings import Settings

FILE_NAME = ".redacted-words"


def require_earlier_words(file: Path, settings: Settings) -> None:
    """Raise if a word that was removed from the stored runs is not given this time."""
    if missing := _stored(file) - _marks(settings):
        raise SitegenError(
            f"Nothing was changed, because {len(missing)} of the --redact words that were given "
            "before would now come back. They are not stored, so give them each time, or give "
            "them up with `--forget redact`."
        )


def remember_words(file: Path, settings: Settings) -> None:
    """Note which words were given, for the next time."""
    marks = _marks(settings)
    if not marks:
        file.unlink(missing_ok=True)
    elif marks != _stored(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(" ".join(sorted(marks)).encode() + b"\n")


def _stored(file: Path) -> set[str]:
    return set(file.read_text("ascii", "replace").split()) if file.exists() else set()


def _marks(settings: Settings) -> set[str]:
    """One word in 256 has a given mark: enough to notice a lapse, and too little to name it."""
    words = map(str.casefold, chosen_words(settings))
    return {hashlib.sha256(word.encode(errors="replace")).hexdigest()[:2] for word in words}

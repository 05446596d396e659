"""Masks the names that any run or write-up gave away from everything else on the site."""

import hashlib
from collections.abc import Collection, Iterable
from copy import copy

from sitegen.model import Run
from sitegen.privacy import paths
from sitegen.privacy.media_texts import mask_media_words
from sitegen.privacy.rewrite import Masks, rewrite
from sitegen.privacy.words import ID_MASK, Words, chosen_words, letters, unmarked
from sitegen.settings import Settings

# Stands for the text of a run with samples, which is too much to keep for a later search.
ANY_TEXT = "\0any text\0"


class SiteMask:
    """The names of a whole site. `ids` are those of its runs, which stay apart when masked.

    Ids and metric names lose these names only under `anonymous`. Otherwise a run's address and
    digest would depend on the runs beside it.
    """

    def __init__(self, settings: Settings, names: Collection[str] = (), ids: Iterable[str] = ()):
        self.settings = settings
        self.removes = bool(settings.anonymous or settings.redact)
        self.words = Words(unmarked(names, linked=True), chosen_words(settings))
        self._in_names = Words(unmarked(names, linked=False), self.words.fragments)
        # A reviewer could test a guess at a path against its plain hash.
        secret = "\n".join(sorted(self.words.names)) if settings.anonymous else ""
        self._salt = secret and hashlib.sha256(ascii(secret).encode()).hexdigest()
        self._stand_ins: dict[str, str] = {}
        distinct = sorted(set(ids)) if settings.anonymous else []
        if len(set(map(self.id, distinct))) < len(distinct):
            in_ids = dict.fromkeys(map(letters, self.words.find("\n".join(distinct))))
            self._stand_ins = {name: f"{ID_MASK}{n}" for n, name in enumerate(in_ids, 1)}

    def narrowed(self, text: str) -> "SiteMask | None":
        """Returns the part of this mask that a run with this text needs, if it needs any."""
        if ANY_TEXT in text:
            return self if self.words.names else None
        present = frozenset(self.words.find(text))
        if not present and not (self._salt and paths.TAG.search(text)):
            return None
        narrow = copy(self)
        narrow.words = Words(present, self.words.fragments)
        in_names = self._in_names.find("\n".join(present)) if self.settings.anonymous else ()
        narrow._in_names = Words(frozenset(in_names), self.words.fragments)
        return narrow

    def key(self) -> bytes:
        """Returns bytes that change whenever the mask's effect may."""
        names = sorted(self.words.names), sorted(self._in_names.names)
        return ascii((names, self._salt, self._stand_ins)).encode()

    def run(self, run: Run) -> Run:
        """Returns the run, which `mask_run` has masked, without the site's names."""
        name = self.metric if self.settings.anonymous else str
        masked = rewrite(run, Masks(self.without_names, self.without_names, name, self.id))
        if not self.settings.anonymous:
            masked.labels.path = run.labels.path
        return mask_media_words(masked, self.words, self._salted)

    def id(self, text: str) -> str:
        """Masks an id, a glob of ids or a file's path in the site, so that each still matches."""
        words = self.words if self.settings.anonymous else Words(fragments=self.words.fragments)
        return words.replace(text, lambda name: self._stand_ins.get(letters(name), ID_MASK))

    def without_names(self, text: str) -> str:
        """Masks the site's names in text that has been masked by shape."""
        return self.words.mask(self._salted(text))

    def metric(self, name: str) -> str:
        """Masks the site's names in the name of a metric or a setting."""
        return self._in_names.mask(self._salted(name))

    def _salted(self, text: str) -> str:
        return paths.salted(text, self._salt) if self._salt else text

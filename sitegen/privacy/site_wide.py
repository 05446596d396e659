"""Masks the names that any run or write-up gave away from everything else on the site."""

from collections.abc import Iterable

from sitegen.model import Run
from sitegen.privacy import paths
from sitegen.privacy.rewrite import Masks, rewrite
from sitegen.privacy.scan import Scan
from sitegen.privacy.words import ID_MASK, Words, chosen_words, distinctive, letters
from sitegen.settings import Settings


class SiteMask:
    """The names of a whole site. `ids` are those of its runs, which are kept apart when masked.

    Ids and metric names change only under `anonymous`. Otherwise a run's address and digest would
    depend on the runs beside it.
    """

    def __init__(self, settings: Settings, names: Iterable[str] = (), ids: Iterable[str] = ()):
        self.settings = settings
        self.words = Words(distinctive(names), chosen_words(settings))
        self._in_ids = self.words if settings.anonymous else Words(fragments=self.words.fragments)
        self._salt = "\n".join(sorted(self.words.names)) if settings.anonymous else ""
        self._stand_ins: dict[str, str] = {}
        distinct = set(ids)
        if len(set(map(self.id, distinct))) < len(distinct):
            spelled = self._in_ids.find("\n".join(sorted(distinct)))
            for number, name in enumerate(dict.fromkeys(map(letters, spelled)), 1):
                self._stand_ins[name] = f"{ID_MASK}{number}"

    def run(self, run: Run) -> Run:
        """Returns the run, which `mask_run` has masked, without the site's names."""
        if not self.words.names:
            return run
        name = self.words.mask if self.settings.anonymous else str
        masked = rewrite(run, Masks(self.without_names, self.without_names, name, self.id))
        if not self.settings.anonymous:
            masked.labels.path = run.labels.path
        return masked

    def id(self, text: str) -> str:
        """Masks an id, a glob of ids or a file's path in the site, so that each still matches."""
        return self._in_ids.replace(text, lambda name: self._stand_ins.get(letters(name), ID_MASK))

    def text(self, text: str) -> str:
        """Masks prose that belongs to no run, by shape and by the site's names."""
        scan = Scan(self.settings.anonymous)
        text = scan.text(text, "prose")
        return scan.found.words(self.settings).mask(self.without_names(text))

    def without_names(self, text: str) -> str:
        """Masks the site's names in text that has been masked by shape."""
        # A reviewer could test a guess at a path against its plain hash.
        return self.words.mask(paths.salted(text, self._salt) if self._salt else text)

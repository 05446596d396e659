"""Makes a run safe to publish. docs/privacy.md lists what goes and what stays.

The first pass masks by key and by shape, and so learns user names, host names and secrets.
The second masks those wherever else they stand.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from sitegen.model import Run
from sitegen.privacy.media_texts import mask_media_shapes, mask_media_words, text_files
from sitegen.privacy.rewrite import Masks, rewrite
from sitegen.privacy.scan import Scan
from sitegen.privacy.shapes import mask_shapes
from sitegen.privacy.site_wide import ANY_TEXT, SiteMask
from sitegen.privacy.words import (
    ID_MASK,
    MASK,
    Findings,
    Words,
    chosen_words,
    distinctive,
    unmarked,
    with_short_forms,
)
from sitegen.settings import Settings


@dataclass(frozen=True, slots=True)
class Masked:
    """A run that has been masked with what it gives away itself."""

    run: Run
    count: int  # of the values masked
    names: frozenset[str]  # the identifying names that it taught, for `SiteMask`; never publish
    text: str  # every text in it, to tell whether another run's names occur


def mask_run(run: Run, settings: Settings, *, stored: bool = False) -> Masked:
    """Masks a copy of the run, which shares its points. `SiteMask.run` finishes the work.

    A `stored` run comes from a record. Its metrics keep their names, which are part of its digest,
    unless the settings ask for removals.
    """
    scan = Scan(settings.anonymous)
    found = scan.found
    frozen = {*run.series, *run.summary} if stored and not settings.anonymous else set()
    scan.seen += frozen

    def scan_name(name: str) -> str:
        return name if name in frozen else scan.name(name)

    run = rewrite(run, Masks(scan.text, scan.prose, scan_name, settings=scan.settings))
    # A user name can come to light late, in a file written at exit, and must not move a link.
    host_like = {word for word in run.private_words if not word.isalpha()}
    hosts = Words(distinctive(with_short_forms(found.hosts | found.maybe_hosts | host_like)))
    found.hosts |= run.private_words
    chosen = Words(fragments=chosen_words(settings))
    seen = "\n".join(dict.fromkeys(scan.seen))
    in_text = found.words(settings).within(seen)
    in_names = found.words(settings, for_names=True).within(seen)
    in_ids = Words(fragments=chosen.fragments | found.unmistakable_secrets())

    def text(value: str) -> str:
        return in_text.mask(value, found)

    def name(value: str) -> str:
        return (chosen if value in frozen else in_names).mask(value, found)

    def address(value: str) -> str:
        if mask_shapes(value)[0].startswith("["):  # a path where an id was expected
            value = text(mask_shapes(value)[0])
        return "/".join(_mask_part(part, hosts, in_ids, found) for part in value.split("/"))

    if in_text:
        run = rewrite(run, Masks(text, text, name, address))
    else:
        run = rewrite(run, Masks(str, str, str, address, settings=dict))
    seen = in_text.mask(seen)
    if text_files(run):
        # What a model wrote teaches nothing about the rest, whose ids and names must not move.
        run, in_samples = mask_media_shapes(run, settings.anonymous)
        found.count += in_samples.found.count
        in_samples.found.maybe_users, in_samples.found.maybe_hosts = set(), set()
        in_samples.found.add(found)
        run, seen = mask_media_words(run, in_samples.found.words(settings)), ANY_TEXT
    private_words, run.private_words = run.private_words, set()
    if settings.anonymous:
        run.labels.aliases, run.earlier = [], []
    else:
        # A machine may be called hopper. That costs its own runs a word, but not all the others.
        found.hosts -= {host for host in found.hosts - private_words if host.isalpha()}
    names = found.names(guesses=settings.anonymous)
    return Masked(run, found.count, names, seen)


def redact(run: Run, settings: Settings, *, stored: bool = False) -> tuple[Run, int]:
    """Masks a run that stands alone, and counts the values masked."""
    masked = mask_run(run, settings, stored=stored)
    if not settings.anonymous:
        return masked.run, masked.count
    return SiteMask(settings, masked.names).run(masked.run), masked.count


def mask_texts(texts: Iterable[str], names: Iterable[str], settings: Settings) -> list[str]:
    """Masks many texts, such as logged samples, by shape and with a run's `Masked.names`."""
    scan = Scan(settings.anonymous)
    masked = [scan.text(text, "prose") for text in texts]
    scan.found.users.update(unmarked(names, linked=True))
    words = scan.found.words(settings).within("\n".join(masked))
    return [words.mask(text) for text in masked]


def redact_part(part: str, settings: Settings) -> str:
    """Masks one path part of an id: what looks private, and the chosen words."""
    return _mask_part(part, Words(), Words(fragments=chosen_words(settings)), Findings())


def _mask_part(part: str, hosts: Words, others: Words, found: Findings) -> str:
    shaped, in_shapes = mask_shapes(part)
    shaped = shaped.replace(MASK, ID_MASK)
    without_hosts = hosts.mask(shaped, found, ID_MASK)
    masked = others.mask(without_hosts, found, ID_MASK)
    found.count += in_shapes.count if in_shapes else 0
    if without_hosts != shaped or (in_shapes and in_shapes.hosts):
        # Jobs that start in one second differ by host alone. So few digits name no machine.
        masked += "-" + hashlib.sha256(part.encode(errors="replace")).hexdigest()[:4]
    return masked

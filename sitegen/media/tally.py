"""Counts what became of the runs' media, and words that for the terminal and the page."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sitegen.analysis.formatting import count_phrase, listing, size
from sitegen.discovery.media import kind_of_file
from sitegen.model import Run
from sitegen.settings import Settings

NOUNS = {"picture": "picture", "video": "video", "samples": "sample table"}
_MOST_OF_PAGES = 500 * 10**6  # samples are on a site twice
NOT_LOOKED_INSIDE = "Nobody has looked inside the pictures and videos"


def counted_media(counts: Mapping[str, int]) -> str:
    """Words counts by kind, as in "12 pictures and 1 video"."""
    phrases = [count_phrase(counts[kind], noun) for kind, noun in NOUNS.items() if counts.get(kind)]
    return listing(phrases) if phrases else ""


@dataclass(frozen=True, slots=True)
class MediaTally:
    """How many of a run's pictures, videos and sample tables went which way, by kind."""

    published: dict[str, int]
    over_budget: dict[str, int]
    withheld: dict[str, int]
    size: int  # the bytes of the record's media files

    @property
    def has_pictures(self) -> bool:
        """Whether anything is published that masking cannot read."""
        return any(map(self.published.get, ("picture", "video")))

    @classmethod
    def of(cls, run: Run) -> "MediaTally":
        """Counts the run's albums, and the pictures and videos in its notes."""
        linked = (one.file for one in run.attachments if not one.file.endswith(".txt"))
        published = Counter[str](map(kind_of_file, linked))
        over_budget: Counter[str] = Counter()
        for album in run.albums:
            published[album.kind] += len(album.items)
            over_budget[album.kind] += album.left_out
        total = sum(map(len, run.media_files.values()))
        return cls(dict(published), dict(over_budget), run.media_withheld, total)


def media_remark(tallies: Iterable[MediaTally], settings: Settings) -> str:
    """Says for a command's last line what became of the runs' media; empty if there are none."""
    tallies = list(tallies)
    published, over_budget, withheld = (
        sum((Counter(getattr(one, name)) for one in tallies), Counter[str]())
        for name in ("published", "over_budget", "withheld")
    )
    remarks = []
    if shown := counted_media(published):
        remarks.append(f"with {shown}")
    if rest := counted_media(over_budget):
        remarks.append(f"{rest} left out by --media-budget")
    if (total := sum(one.size for one in tallies)) > _MOST_OF_PAGES:
        advice = "and GitHub Pages serves at most 1 GB, so lower --media-budget"
        remarks.append(f"the media take {size(total)}, {advice}")
    if found := counted_media(withheld):
        remarks.append(f"{found} found, which --media would publish")
    if settings.anonymous and any(one.has_pictures for one in tallies):
        remarks.append(NOT_LOOKED_INSIDE.lower())
    return "; ".join(remarks)

"""The user's own Markdown pages, from `--docs`, and the files that they link to."""

import posixpath
import re
import unicodedata
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from sitegen.decode.text import decode
from sitegen.errors import SitegenError
from sitegen.pipeline import paths_of
from sitegen.privacy import files, links
from sitegen.privacy.documents import mask_document, names_in, names_in_address
from sitegen.privacy.site_wide import SiteMask
from sitegen.report.embeds import Embeds
from sitegen.report.prose import with_plain_maths
from sitegen.settings import Settings

INTRODUCTION = "index.md"  # stands above the table of runs
_OURS = re.compile(r"(runs|compare|search|assets/sitegen)/|(runs\.json|index\.html)$")
_NOT_SHOWN = re.compile(rf"{links.FENCE.pattern}|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE)
_HEADING = re.compile(r"^# +(.+)|^(\S.*)\n=+ *$", re.MULTILINE)


def names(settings: Settings) -> frozenset[str]:
    """Returns the identifying names that the write-ups and the site's address give away."""
    if not settings.anonymous:
        return frozenset()
    alone = SiteMask(settings)
    found = names_in(INTRODUCTION, settings.title or "", alone) | names_in_address(
        settings.site_url
    )
    return found.union(*(files.names_in_file(path, alone) for path in _files(settings).values()))


def write_up_sources(settings: Settings, site: SiteMask | None = None) -> dict[str, bytes]:
    """Returns the masked pages and linked files by their paths in the site.

    Without the `site` of the runs, they are masked with what they give away themselves.
    """
    site = site or SiteMask(settings, names(settings))
    paths: dict[str, Path] = {}
    for name, path in _files(settings).items():
        if (other := paths.setdefault(site.id(name), path)) != path:
            raise SitegenError(f"Once masked, {path} has the name of {other}. Rename one.")
        if _OURS.match(name):
            raise SitegenError(f"{path} would replace a generated page. Rename it.")
    sources = {name: files.mask_file(path, site) for name, path in paths.items()}
    if "README.md" in sources:
        sources[INTRODUCTION] = sources.get(INTRODUCTION, b"") + sources.pop("README.md")
    return sources


def _files(settings: Settings) -> dict[str, Path]:
    """The pages, and only those other files that a page links to: a stray log stays private."""
    if not settings.docs:
        return {}
    folder = Path(settings.docs)
    if not folder.is_dir():
        raise SitegenError(f"{folder} is not a folder. Give --docs the folder of your write-ups.")
    if any(path.resolve().is_relative_to(folder.resolve()) for path in paths_of(settings)):
        raise SitegenError(f"{folder} holds the runs too. Give the write-ups their own folder.")
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    visible = {name: p for name, p in paths.items() if p.is_file() and "/." not in f"/{name}"}
    pages = {name: path for name, path in visible.items() if name.endswith(".md")}
    linked = {
        _composed(target)
        for name, path in pages.items()
        for target in linked_files(name, decode(path.read_bytes()))
    }
    return pages | {name: path for name, path in visible.items() if _composed(name) in linked}


def _composed(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def linked_files(page: str, text: str) -> set[str]:
    """Returns what a page links to within the site, as paths from the root of the docs."""
    targets: set[str] = set()

    def note(target: str) -> str:
        targets.add(_resolved(page, target))
        return target

    links.map_links(text, note)
    return targets - {""}


def with_links_moved(page: str, text: str, moves: dict[str, str]) -> str:
    """Points a page's links at files that were renamed within their folders, as old to new path."""

    def move(target: str) -> str:
        if not (new := moves.get(_resolved(page, target))):
            return target
        path, rest = links.split_target(target)
        return posixpath.join(posixpath.dirname(path), quote(posixpath.basename(new))) + rest

    return links.map_links(text, move)


def _resolved(page: str, target: str) -> str:
    path = unquote(links.split_target(target)[0])
    if not path or not links.is_local(target):
        return ""
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path)).lstrip("/")


def with_public_title(settings: Settings, site: SiteMask | None = None) -> Settings:
    """Masks the site's title as a write-up is masked."""
    title = settings.title and mask_document("title.md", settings.title, site or SiteMask(settings))
    return replace(settings, title=title)


def titles(sources: dict[str, bytes]) -> list[tuple[str, str]]:
    """Returns each page's title and path, for the navigation."""
    return [
        (_title(content.decode()) or PurePosixPath(name).stem, name)
        for name, content in sources.items()
        if name.endswith(".md") and name != INTRODUCTION
    ]


def _title(page: str) -> str:
    """The title in the front matter, or else the first top heading outside code."""
    from mkdocs.utils import meta  # slow to import

    markdown, front_matter = meta.get_data(page)
    if front_matter.get("title"):
        return str(front_matter["title"])
    heading = _HEADING.search(_NOT_SHOWN.sub("", markdown))
    return re.sub(r" +(?:#+|\{[:#. ].*\}) *$", "", heading[1] or heading[2]) if heading else ""


def filled_in(sources: dict[str, bytes], embeds: Embeds) -> dict[str, bytes]:
    """Replaces each page's `sitegen` blocks with their plots and tables, and marks its maths."""
    return sources | {
        name: with_plain_maths(embeds.fill_in(content.decode(), name)).encode()
        for name, content in sources.items()
        if name.endswith(".md")
    }


def introduction(markdown: str) -> str:
    """Returns a page without its front matter, to stand above the table of runs."""
    return links.FRONT_MATTER.sub("", markdown)

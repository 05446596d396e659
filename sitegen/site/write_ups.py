"""The user's own Markdown pages, from `--docs`."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from sitegen.errors import SitegenError
from sitegen.pipeline import paths_of
from sitegen.privacy.redact import redact_text
from sitegen.report.embeds import Embeds
from sitegen.settings import Settings

INTRODUCTION = "index.md"  # stands above the table of runs
_OURS = re.compile(r"(runs|compare|search|assets/sitegen)/|(runs\.json|index\.html)$")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".mp4", ".webm")
_TEXTS = (
    *(".txt", ".log", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".cfg"),
    *(".py", ".sh", ".ipynb", ".tex", ".bib", ".html", ".css"),
)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


def write_up_sources(settings: Settings) -> dict[str, bytes]:
    """The pages, and only those other files that a page names: a stray log stays private."""
    if not settings.docs:
        return {}
    folder = Path(settings.docs)
    if not folder.is_dir():
        raise SitegenError(f"{folder} is not a folder. Give --docs the folder of your write-ups.")
    if any(path.resolve().is_relative_to(folder.resolve()) for path in paths_of(settings)):
        raise SitegenError(f"{folder} holds the runs too. Give the write-ups their own folder.")
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    visible: dict[str, Path] = {}
    for name, path in paths.items():
        if not path.is_file() or "/." in f"/{name}":
            continue
        if (other := visible.setdefault(_own_words(name, settings), path)) != path:
            raise SitegenError(f"Once masked, {path} has the name of {other}. Rename one.")
    pages = {name: _read(path, settings) for name, path in visible.items() if name.endswith(".md")}
    if "README.md" in pages:
        pages[INTRODUCTION] = pages.get(INTRODUCTION, "") + pages.pop("README.md")
    prose = "\n".join(pages.values())
    files = {name: text.encode() for name, text in pages.items()} | {
        name: _attachment(path, settings)
        for name, path in visible.items()
        if not name.endswith(".md") and _is_linked(PurePosixPath(name).name, prose)
    }
    for name in filter(_OURS.match, files):
        raise SitegenError(f"{folder / name} would replace a generated page. Rename it.")
    return files


def _read(path: Path, settings: Settings) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SitegenError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return _own_words(text, settings)


def _attachment(path: Path, settings: Settings) -> bytes:
    """Where removals were asked for, a linked file must not undo them."""
    if not (settings.anonymous or settings.redact) or path.suffix.lower() in _PICTURES:
        return path.read_bytes()
    if path.suffix.lower() == ".svg":  # it needs the URLs of its namespaces
        return _read(path, replace(settings, anonymous=False)).encode()
    if path.suffix.lower() in _TEXTS:
        return _read(path, settings).encode()
    raise SitegenError(
        f"{path} is linked from a write-up, and names cannot be removed from such a file. "
        "Remove the link, or use a picture or a text file."
    )


def with_public_title(settings: Settings) -> Settings:
    return replace(settings, title=settings.title and _own_words(settings.title, settings))


def _own_words(text: str, settings: Settings) -> str:
    """What users write for the site is published as written, unless they ask for removals."""
    return redact_text(text, settings) if settings.anonymous or settings.redact else text


def _is_linked(file_name: str, prose: str) -> bool:
    names = f"{re.escape(file_name)}|{re.escape(quote(file_name))}"
    return bool(
        re.search(rf"""(\]\(<?|\]: *|=["'])([^)"'\n]*/)?({names})[\s)>#?"']""", prose + "\n")
    )


def titles(sources: dict[str, bytes]) -> list[tuple[str, str]]:
    """Each page's title and path, for the navigation."""
    found = []
    for name, content in sources.items():
        if name.endswith(".md") and name != INTRODUCTION:
            heading = re.search(r"^(?:title: *|# +)(.+)", content.decode(), re.MULTILINE)
            found.append((heading[1].strip("\"' #") if heading else PurePosixPath(name).stem, name))
    return found


def filled_in(sources: dict[str, bytes], embeds: Embeds) -> dict[str, bytes]:
    return {
        name: embeds.fill_in(content.decode(), name).encode() if name.endswith(".md") else content
        for name, content in sources.items()
    }


def introduction(markdown: str) -> str:
    return _FRONT_MATTER.sub("", markdown)

"""All use of what MkDocs and Material do not document. theme/scripts/material.js has the rest.

MkDocs' own build converts one page after another, so that takes only the pages in the navigation.
Workers put each run's page through the same configuration and templates.
"""

import io
import json
import logging
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.commands.build import build, get_context
from mkdocs.config import load_config
from mkdocs.config.base import LegacyConfig
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation, get_navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import get_theme_dir
from mkdocs.utils.meta import get_data

from sitegen.errors import SitegenError
from sitegen.report.prose import EXTENSIONS
from sitegen.report.templating import THEME
from sitegen.site.frames import Fills

OVERRIDES = THEME / "overrides"
# Source maps and stemmers for other languages: 2.5 MB that the site never loads.
_UNUSED_ASSETS = (".map", "/lunr/", "/images/")
_ANY_FOLDER = "~folder~"  # no id has a tilde


@dataclass(frozen=True, slots=True)
class PageConverter:
    """Markdown to a whole HTML page. It can be sent to a worker, which sets MkDocs up once."""

    config_text: str  # as in mkdocs.yml

    def prepare(self, compiled: jinja2.BytecodeCache | None = None) -> None:
        """Compiles Material's templates, or takes them from `compiled`, before workers fork."""
        environment = _set_up(self.config_text)[1]
        environment.bytecode_cache = compiled
        self("runs/page/index.md", "---\ntemplate: sitegen/page.html\n---\n# A\n## B")
        environment.bytecode_cache = None

    def __call__(self, path: str, markdown: str) -> bytes:
        fills = Fills()
        body, meta = get_data(markdown)
        frame = fills.without_names(fills.without_html(body), meta)
        # Links to the site's root depend only on how deep the page lies.
        folder = posixpath.dirname(path).removeprefix("runs/")
        stand_in = "/".join([_ANY_FOLDER] * (folder.count("/") + 1))
        html = _converted(self.config_text, f"runs/{stand_in}/index.md", frame)
        return fills.put_into(html.replace(stand_in, folder)).encode()


@lru_cache(maxsize=256)
def _converted(config_text: str, path: str, markdown: str) -> str:
    config, environment, navigation = _set_up(config_text)
    file = _virtual_file(config, path)
    file.content_string = markdown
    files = Files([file])
    page = Page(None, file, config)
    page.read_source(config)
    page.render(config, files)
    template = environment.get_template(page.meta["template"])
    return template.render(get_context(navigation, files, config, page))


class _ThemeLoader(jinja2.FileSystemLoader):
    def list_templates(self) -> list[str]:
        """MkDocs asks this for the files to copy, and would sift Material's 14,000 icons."""
        found = [
            path.relative_to(folder).as_posix()
            for folder in self.searchpath
            for path in Path(folder).glob("assets/**/*.*")
        ]
        return sorted(name for name in found if not any(part in name for part in _UNUSED_ASSETS))


@lru_cache(maxsize=1)
def _set_up(config_text: str) -> tuple[MkDocsConfig, jinja2.Environment, Navigation]:
    config = _load(config_text, OVERRIDES, THEME.parent / "unused", has_prose=False)
    environment = config.theme.get_env()
    environment.loader = _ThemeLoader(config.theme.dirs)
    files = Files([_virtual_file(config, path) for path in _paths_in(config.nav)])
    return config, environment, get_navigation(files, config)


def _load(config_text: str, docs: Path, site: Path, *, has_prose: bool) -> MkDocsConfig:
    """Generated pages need no more extensions than their headings do, so none is imported."""
    config = load_config(
        io.StringIO(config_text),
        config_file_path=str(THEME / "none"),
        docs_dir=str(docs),
        site_dir=str(site),
        markdown_extensions=None if has_prose else ["attr_list", {"toc": EXTENSIONS["toc"]}],
    )
    config.theme.dirs[:0] = [str(OVERRIDES), str(THEME / "standalone")]
    return config


def _paths_in(nav: Any) -> Iterator[str]:
    for item in nav:
        for target in item.values():
            yield from [target] if isinstance(target, str) else _paths_in(target)


def _virtual_file(config: MkDocsConfig, path: str) -> File:
    return File(path, None, config.site_dir, config.use_directory_urls)


def forget_anchors(page: Page) -> None:
    """Stops MkDocs from checking links to this page against the anchors that it has seen there."""
    _require(hasattr(page, "present_anchor_ids"), "MkDocs' `Page.present_anchor_ids`")
    page.present_anchor_ids = None


def join_theme(config: MkDocsConfig, search_script: str) -> None:
    """Adds our templates behind the site's own, and a script that runs before Material's."""
    config.theme.dirs.insert(1 if config.theme.custom_dir else 0, str(OVERRIDES))
    config.extra["polyfills"] = [*config.extra.get("polyfills", []), search_script]


def search_script() -> bytes:
    """Returns theme/scripts/search-worker.js, with the worker of Material's that it wraps."""
    material = Path(get_theme_dir("material"))
    workers = list(material.glob("assets/javascripts/workers/search*.js"))
    _require(len(workers) == 1, "Material's search worker")
    _require(b"polyfills" in (material / "base.html").read_bytes(), "Material's `extra.polyfills`")
    source = workers[0].read_text("utf-8").partition("//# sourceMappingURL")[0]
    arguments = f"{json.dumps(workers[0].name)}, {json.dumps(source)}"
    script = (THEME / "dist/search-worker.js").read_text("utf-8")
    return f"{script}sitegenSearch.adoptSearchWorker({arguments});\n".encode()


def _require(is_there: bool, what: str) -> None:
    if not is_there:
        raise SitegenError(
            f"sitegen needs {what}, which the installed version does not have. "
            "Install mkdocs 1.6 and mkdocs-material 9."
        )


class _Join(BasePlugin[LegacyConfig]):
    """Tells MkDocs' build about the pages that the workers made."""

    def __init__(self, linked: list[str], listed: list[str]) -> None:
        self._linked, self._listed = linked, listed

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for path in self._linked:
            file = _virtual_file(config, path)
            file.inclusion = InclusionLevel.EXCLUDED
            files.append(file)

    def on_pre_page(self, page: Page, /, **_: Any) -> None:
        page.update_date = "2000-01-01"  # only stamps sitemap.xml.gz, which must not vary

    def on_template_context(self, context: Any, /, **_: Any) -> None:
        context["sitegen_pages"] = self._listed


def assemble(
    config_text: str,
    docs: Path,
    site: Path,
    *,
    linked: list[str],
    listed: list[str],
) -> list[str]:
    """Builds `docs` into `site`, and returns MkDocs' warnings, such as a write-up's dead links.

    `linked` holds further Markdown paths that write-ups may link to, if there are any;
    `listed` is for the sitemap.
    """
    config = _load(config_text, docs, site, has_prose=bool(linked))
    environment = _set_up(config_text)[1]
    config.theme.get_env = lambda: environment  # type: ignore[method-assign]
    config.plugins["sitegen/join"] = _Join(linked, listed)
    with _warnings_of_mkdocs() as warnings:
        build(config)
    return warnings


@contextmanager
def _warnings_of_mkdocs() -> Iterator[list[str]]:
    warnings: list[str] = []

    class Collect(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warnings.append(record.getMessage())

    handler = Collect(logging.WARNING)
    logging.getLogger("mkdocs").addHandler(handler)
    try:
        yield warnings
    finally:
        logging.getLogger("mkdocs").removeHandler(handler)

"""The MkDocs plugin: the same pages inside any Material site. The logic lives elsewhere."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mkdocs.config.base import LegacyConfig, ValidationError
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from sitegen import pipeline
from sitegen.errors import SitegenError
from sitegen.report import assets
from sitegen.report.overviews import compare_page, home_page
from sitegen.report.prose import with_plain_maths
from sitegen.settings import Settings
from sitegen.settings_file import project_settings, with_paths_from
from sitegen.site import host_site, write_ups
from sitegen.site.frames import Fills
from sitegen.site.generate import Generated, write_runs
from sitegen.site.mkdocs_internals import forget_anchors, join_theme
from sitegen.site.overviews import write_overviews
from sitegen.site.project import add_extensions
from sitegen.site.writer import Writer
from sitegen.store.guard import refuse_wiping_deploy

log = get_plugin_logger("sitegen")


class SitegenPlugin(BasePlugin[LegacyConfig]):
    settings: Settings
    prefix: str  # empty, or ends in a slash
    generated: Generated
    scratch: tempfile.TemporaryDirectory[str]
    command = "build"

    def load_config(self, options: dict[str, Any], config_file_path: str | None = None) -> Any:
        project = Path(config_file_path or "mkdocs.yml").absolute().parent
        given = dict(options)
        prefix = str(given.pop("prefix", "experiments") or "").strip("/")
        self.prefix = prefix and f"{prefix}/"
        try:
            if not re.fullmatch(r"(\w[\w.-]*/)*", self.prefix, re.ASCII):
                raise SitegenError("`prefix` must be a folder's name, such as `experiments`.")
            if "docs" in given:
                raise SitegenError("Leave out `docs`: write-ups go in the site's own `docs_dir`.")
            settings = with_paths_from(project, project_settings(given, project))
            self.settings = replace(settings, docs=None)
            if not settings.runs:
                raise SitegenError("Say where the runs are: set `runs` to a folder.")
        except SitegenError as error:
            raise ValidationError(f"sitegen: {error}") from error
        self.config = LegacyConfig(())
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.command = command

    def on_config(self, config: MkDocsConfig) -> None:
        if config.theme.name != "material":
            raise PluginError("sitegen needs `theme: {name: material}` in mkdocs.yml.")
        with _as_plugin_error():
            if self.command == "gh-deploy":
                project = Path(config.config_file_path).parent
                refuse_wiping_deploy(project, config.remote_name, config.remote_branch)
            for path in pipeline.paths_of(self.settings):
                if path.resolve().is_relative_to(Path(config.docs_dir).resolve()):
                    raise SitegenError(
                        f"Move {path} out of `docs_dir`: MkDocs would publish its raw files."
                    )
        join_theme(config, self.prefix + assets.SEARCH_WORKER)
        add_extensions(config.markdown_extensions, config.mdx_configs)
        config.extra_css.append(self.prefix + assets.STYLE)
        config.extra_javascript.append(self.prefix + assets.SCRIPT)
        if config.nav and f"'{self.prefix}index.md'" not in repr(config.nav):
            config.nav.append({"Runs": f"{self.prefix}index.md"})

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="sitegen-")
        root = Path(self.scratch.name, self.prefix)
        self.fills: dict[str, Fills] = {}
        with _as_plugin_error():
            names = host_site.names(files, config, self.settings)
            collection = pipeline.collect(self.settings, skip=[Path(config.site_dir)], names=names)
            host_site.mask_files(files, config, collection.mask)
            host_site.mask_config(config, collection.mask)
            site_url = self.settings.site_url or (config.site_url and config.site_url + self.prefix)
            settings = replace(self.settings, site_url=site_url)
            settings = write_ups.with_public_title(settings, collection.mask)
            writer = Writer(settings, root)
            self.generated = write_runs(writer, collection)
            write_overviews(writer, self.generated)
        for warning in self.generated.all_warnings():
            log.warning(warning)
        # The user's own page at the table's address becomes its introduction.
        introduction = ""
        if own := files.get_file_from_path(f"{self.prefix}index.md"):
            with _as_plugin_error():
                introduction = write_ups.introduction(self._filled_in(own.content_string, own))
            files.remove(own)
        home = home_page(self.generated.overview, settings, introduction, alone=False)
        writer.write({"index.md": home.encode(), "compare/index.md": compare_page().encode()})
        self._add_files(files, config)

    def _add_files(self, files: Files, config: MkDocsConfig) -> None:
        for folder, _, names in sorted(os.walk(self.scratch.name)):
            for name in sorted(names):
                path = os.path.relpath(os.path.join(folder, name), self.scratch.name)
                file = File(path, self.scratch.name, config.site_dir, config.use_directory_urls)
                if file.src_uri in files.src_uris:
                    raise PluginError(f"sitegen also writes {file.src_uri}. Set another `prefix`.")
                listed = file.src_uri == f"{self.prefix}index.md"
                file.inclusion = InclusionLevel.INCLUDED if listed else InclusionLevel.NOT_IN_NAV
                file.generated_by, file.edit_uri = "sitegen", None
                files.append(file)

    @event_priority(50)
    def on_page_markdown(self, markdown: str, /, *, page: Page, **_: Any) -> str:
        if page.file.generated_by == "sitegen":
            page.meta["search"] = {"exclude": True}  # runs have a search of their own
            if page.file.src_uri.startswith(f"{self.prefix}runs/"):
                return self.fills.setdefault(page.file.src_uri, Fills()).without_html(markdown)
            return markdown
        with _as_plugin_error():
            return self._filled_in(markdown, page.file)

    @event_priority(100)
    def on_page_content(self, html: str, /, *, page: Page, **_: Any) -> str:
        if fills := self.fills.pop(page.file.src_uri, None):
            forget_anchors(page)
            return fills.put_into(html)
        return html

    def _filled_in(self, markdown: str, file: File) -> str:
        # Line numbers in errors count the front matter, which MkDocs has taken off.
        skipped = max(0, file.content_string.count("\n") - markdown.count("\n"))
        warnings: list[str] = []
        embeds = replace(self.generated.embeds(self.prefix), warnings=warnings)
        filled = embeds.fill_in(markdown, file.src_uri, skipped, file.url)
        for warning in warnings:
            log.warning(warning)
        return with_plain_maths(filled)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        self.scratch.cleanup()

    def on_serve(self, server: LiveReloadServer, /, **_: Any) -> None:
        for path in pipeline.paths_of(self.settings):
            server.watch(str(path))


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    try:
        yield
    except SitegenError as error:
        raise PluginError(f"sitegen: {error}") from error

"""`sitegen build` and `sitegen pages`: a whole site, or the MkDocs project that makes it."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from sitegen import pipeline
from sitegen.pipeline import Collection, Progress
from sitegen.report.addresses import page_path
from sitegen.report.overviews import compare_page, home_page
from sitegen.report.templating import THEME
from sitegen.settings import Settings
from sitegen.site import mkdocs_internals, write_ups
from sitegen.site.compiling import compiling_templates
from sitegen.site.generate import Generated, write_runs
from sitegen.site.output import replacing
from sitegen.site.overviews import write_overviews
from sitegen.site.project import project_config
from sitegen.site.project_edits import note_checksums, refuse_edited
from sitegen.site.writer import Writer


def build_site(
    settings: Settings,
    output: Path,
    progress: Progress | None = None,
    *,
    former_groups: Mapping[str, Sequence[str]] | None = None,
    lenient_pages: Sequence[str] = (),
) -> Generated:
    """Builds the whole site, and swaps it in for the one at `output`. See `Generated`."""
    with (
        replacing(output, _inputs(settings)) as site,
        tempfile.TemporaryDirectory() as scratch,
        compiling_templates(settings, scratch) as compiled,
    ):
        collection = _collect(settings, output, progress)
        settings = _titled(collection)
        own_files = write_ups.write_up_sources(settings, collection.mask)
        config_text = _yaml(project_config(settings, write_ups.titles(own_files)))
        converter = mkdocs_internals.PageConverter(config_text)
        converter.prepare(compiled)
        writer = Writer(settings, site, converter)
        generated = write_runs(writer, collection)
        generated.former_groups, generated.lenient_pages = former_groups or {}, lenient_pages
        write_overviews(writer, generated)
        docs, built = Path(scratch, "docs"), Path(scratch, "site")
        Writer(settings, docs).write(_navigation_pages(generated, own_files, settings))
        ids = [*(card.id for card in generated.cards), *generated.folders]
        generated.warnings += mkdocs_internals.assemble(
            config_text,
            docs,
            built,
            linked=[page_path(name) for name in ids] if settings.docs else [],
            listed=[f"runs/{name}/" for name in ids],
        )
        shutil.copytree(built, site, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (site / ".nojekyll").touch()
    return generated


def write_project(settings: Settings, output: Path, progress: Progress | None = None) -> Generated:
    """Writes the plain MkDocs project that builds the same site."""
    refuse_edited(output)
    with replacing(output, _inputs(settings)) as project:
        collection = _collect(settings, output, progress)
        settings = _titled(collection)
        own_files = write_ups.write_up_sources(settings, collection.mask)
        config = project_config(settings, write_ups.titles(own_files))
        config["theme"]["custom_dir"] = "overrides"
        writer = Writer(settings, project / "docs")
        generated = write_runs(writer, collection)
        write_overviews(writer, generated)
        writer.write(_navigation_pages(generated, own_files, settings))
        shutil.copytree(THEME / "overrides", project / "overrides", copy_function=shutil.copyfile)
        (project / "mkdocs.yml").write_bytes(_yaml(config).encode())
        note_checksums(project)
    return generated


def _collect(settings: Settings, output: Path, progress: Progress | None) -> Collection:
    names = write_ups.names(settings)
    return pipeline.collect(settings, skip=[output], progress=progress, names=names)


def _titled(collection: Collection) -> Settings:
    """The settings with the site's title, which a sitegen.yml at the top of RUNS may give."""
    settings = collection.settings
    titled = replace(settings, title=settings.title or collection.title)
    return write_ups.with_public_title(titled, collection.mask)


def _navigation_pages(
    generated: Generated, own_files: dict[str, bytes], settings: Settings
) -> dict[str, bytes]:
    files = write_ups.filled_in(own_files, generated.embeds())
    introduction = write_ups.introduction(files.get(write_ups.INTRODUCTION, b"").decode())
    return files | {
        "index.md": home_page(generated.overview, settings, introduction, alone=True).encode(),
        "compare/index.md": compare_page().encode(),
    }


def _inputs(settings: Settings) -> Sequence[Path]:
    return [*pipeline.paths_of(settings), *([Path(settings.docs)] if settings.docs else [])]


def _yaml(config: dict[str, object]) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)

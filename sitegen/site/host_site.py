"""Masks the pages, files and configuration of the MkDocs site that the plugin runs in."""

from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from sitegen.decode.text import decode
from sitegen.errors import SitegenError
from sitegen.privacy import links
from sitegen.privacy.documents import mask_document, names_in, names_in_address
from sitegen.privacy.files import mask_file, names_in_file
from sitegen.privacy.keys import people
from sitegen.privacy.site_wide import SiteMask
from sitegen.settings import Settings

_REPOSITORY = ("repo_url", "repo_name", "edit_uri", "edit_uri_template")
_TEXTS = ("site_name", "site_description", "copyright")
_PERSONAL_EXTRAS = ("social", "analytics", "homepage")


def names(files: Files, config: MkDocsConfig, settings: Settings) -> frozenset[str]:
    """Returns the identifying names that the site's own files and mkdocs.yml give away."""
    if not settings.anonymous:
        return frozenset()
    alone = SiteMask(settings)
    stated = [*(config[key] for key in _TEXTS), config.extra]
    found = names_in("mkdocs.txt", "\n".join(map(str, stated)), alone)
    found = found.union(
        *map(names_in_address, (config.site_url, config.repo_url, settings.site_url))
    )
    in_files = (names_in_file(path, alone) for _, path in _own(files, config))
    return found.union(people(config.site_author or ""), *in_files)


def mask_files(files: Files, config: MkDocsConfig, site: SiteMask) -> None:
    """Masks the site's pages and, where removals were asked for, its other files and all names."""
    for file, path in _own(files, config):
        if not (site.removes or file.is_documentation_page()):
            continue
        content, name = mask_file(path, site), site.id(file.src_uri)
        if name != file.src_uri:
            if name in files.src_uris:
                raise SitegenError(f"Once masked, {path} has the name of another file. Rename it.")
            files.remove(file)
            files.append(File.generated(config, name, content=content, inclusion=file.inclusion))
            files.src_uris[name].generated_by = None
        elif not file.is_documentation_page():
            file.content_bytes = content
        elif content.decode() != decode(file.content_bytes):
            file.content_bytes = content  # only now, since other plugins need a page's file on disk


def mask_config(config: MkDocsConfig, site: SiteMask) -> None:
    """Removes the site's addresses and author, and masks its titles and navigation."""
    if not site.removes:
        return
    for keys in (["site_url"], ["site_author"], _REPOSITORY):
        if site.settings.anonymous or site.words.find(str([config[key] or "" for key in keys])):
            config.update(dict.fromkeys(keys))
    for key in _TEXTS:
        config[key] = config[key] and mask_document("title.md", config[key], site)
    for key in _PERSONAL_EXTRAS:
        if site.settings.anonymous or site.words.find(str(config.extra.get(key, ""))):
            config.extra.pop(key, None)
    config.nav = config.nav and _masked_navigation(config.nav, site)
    config.extra_css = list(map(site.id, config.extra_css))
    config.extra_javascript = [
        script if site.id(str(script)) == str(script) else site.id(str(script))
        for script in config.extra_javascript
    ]
    for key in ("logo", "favicon"):
        config.theme[key] = config.theme.get(key) and site.id(config.theme[key])


def _masked_navigation(entry: Any, site: SiteMask) -> Any:
    """An entry whose outside address is masked leads nowhere, and is left out."""
    if isinstance(entry, list):
        return [masked for item in entry if (masked := _masked_navigation(item, site))]
    if isinstance(entry, dict):
        return {
            mask_document("title.md", str(title), site): masked
            for title, item in entry.items()
            if (masked := _masked_navigation(item, site))
        }
    if not isinstance(entry, str):
        return entry
    if links.is_local(entry):
        return site.id(entry)
    return entry if mask_document("title.md", entry, site) == entry else None


def _own(files: Files, config: MkDocsConfig) -> list[tuple[File, Path]]:
    return [
        (file, Path(file.abs_src_path))
        for file in files
        if file.src_dir == config.docs_dir and file.abs_src_path and file.inclusion.is_included()
    ]

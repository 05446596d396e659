"""`sitegen init`: a MkDocs project and a workflow that publish a committed archive."""

import json
import os
import re
import shlex
from dataclasses import dataclass, replace
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from sitegen.errors import SitegenError
from sitegen.publishing.pages_url import pages_url
from sitegen.report.assets import STANDALONE_STYLE
from sitegen.settings import Settings
from sitegen.site.project import project_config
from sitegen.store.git import ask_git, push_url

SOURCE_VARIABLE = "SITEGEN_SOURCE"
# Not docs/, which may exist already and was never meant to be public.
WRITE_UPS = "write-ups"

_WORKFLOW = """\
# In the repository's Settings > Pages, set Source to "GitHub Actions".
name: Pages

on:
  push:
    branches: [{branch}]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          lfs: true # in case the project keeps its Parquet files there
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: |
          pip install "${{SITEGEN_SOURCE:?Set this repository variable to the git URL of sitegen}}"
        env:
          SITEGEN_SOURCE: {source}
      - run: mkdocs build --strict
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{{{ steps.deployment.outputs.page_url }}}}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
"""


@dataclass(frozen=True, slots=True)
class Starter:
    """What `sitegen init` wrote."""

    files: list[str]
    source_known: bool  # False: the workflow reads it from a repository variable


def write_starter(folder: Path, settings: Settings, source: str | None) -> Starter:
    """Write the project for the archive in `settings.runs`. The workflow installs `source`."""
    (archive,) = settings.runs
    if ask_git(folder, "rev-parse", "--show-prefix"):
        raise SitegenError("Run this in the repository's top folder, where GitHub finds workflows.")
    if not (folder / archive).resolve().is_relative_to(folder.resolve()):
        raise SitegenError(f"The workflow cannot see {archive}. Name a folder in this repository.")
    runs = (folder / archive).resolve().relative_to(folder.resolve()).as_posix()
    if runs == ".":
        raise SitegenError("Give the archive a folder of its own, such as `archive`.")
    if source and urlsplit(source).password:
        raise SitegenError("--install holds a password, which would be committed. Leave it out.")
    source = source or installed_from(distribution("mkdocs-sitegen").read_text("direct_url.json"))
    site_url = settings.site_url or pages_url(push_url(folder, "origin"))
    files = {
        "mkdocs.yml": _config(runs, replace(settings, site_url=site_url)),
        ".github/workflows/pages.yml": _WORKFLOW.format(
            branch=json.dumps(_default_branch(folder), ensure_ascii=False),
            source=json.dumps(source or f"${{{{ vars.{SOURCE_VARIABLE} }}}}", ensure_ascii=False),
        ),
        f"{WRITE_UPS}/.gitkeep": "",  # MkDocs needs the folder, and git keeps no empty one
    }
    for name in ("mkdocs.yml", "mkdocs.yaml", ".github/workflows/pages.yml"):
        path = folder / name
        if os.path.lexists(path) and path.read_bytes() != files.get(name, "").encode():
            raise SitegenError(
                f"{name} exists, so nothing was written. Move it away, or add "
                f"`- sitegen: {{runs: {shlex.quote(runs)}}}` to the `plugins` of your own site."
            )
    files = {name: text for name, text in files.items() if not (folder / name).exists()}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return Starter(list(files), source is not None)


def installed_from(direct_url: str | None) -> str | None:
    """Give what pip can install this same sitegen from elsewhere, if it recorded that."""
    origin = json.loads(direct_url or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme not in ("https", "ssh") or url.hostname in (None, "localhost", "127.0.0.1"):
        return None
    # A runner has no SSH key, and a login or a query may hold a credential.
    host = url.hostname if url.scheme == "ssh" else re.sub(".*@", "", url.netloc)
    address = f"https://{host}{url.path}"
    if vcs := origin.get("vcs_info"):
        address = f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
    return address + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def _default_branch(folder: Path) -> str:
    of_origin = ask_git(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    current = ask_git(folder, "symbolic-ref", "--short", "HEAD")
    return (of_origin or "").removeprefix("origin/") or current or "main"


def _config(runs: str, settings: Settings) -> str:
    """The look and the addresses of `sitegen build`, less what the plugin adds by itself."""
    standalone = project_config(settings, [])
    shared = ("site_name", "site_url", "use_directory_urls", "theme")
    config = {key: standalone[key] for key in shared if key in standalone}
    search = standalone["plugins"][0]
    config |= {
        "docs_dir": WRITE_UPS,
        "extra_css": [STANDALONE_STYLE],
        "plugins": [search, {"sitegen": {"runs": runs, "prefix": ""}}],
    }
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)

import re

import pytest
import yaml
from site_helpers import table_run, trainer_run, write

from sitegen.report.figures import figure_script
from sitegen.report.templating import THEME
from sitegen.settings import Settings
from sitegen.site import mkdocs_internals
from sitegen.site.build import build_site, write_project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    trainer_run(folder / "runs/a/b/sft", {"loss": [3, 2, 1]}, checkpoints=[20])
    for name in ("a/x", "a/y"):
        table_run(folder / "runs" / name, step=[1, 2], **{"@0@/loss": [ord(name[-1]), 1]})
    write(folder / "runs/a/x/sitegen.yml", "title: '@1@ <i>{ #run }'\naliases: [old]")
    write(folder / "runs/a/x/notes.md", "# Why\n\n@2@ and <div>@0@</div>")
    settings = Settings(runs=(str(folder / "runs"),), site_url="https://a.example/", jobs=1)
    build_site(settings, folder / "site")
    write_project(settings, folder / "project")
    return folder


@pytest.mark.parametrize("page", ["a", "a/x", "a/y", "a/b/sft", "old"])
def test_a_filled_frame_is_the_page_that_mkdocs_makes_of_the_whole(built, page):
    config = yaml.safe_load((built / "project/mkdocs.yml").read_text())
    del config["theme"]["custom_dir"]
    markdown = (built / f"project/docs/runs/{page}/index.md").read_text()
    whole = mkdocs_internals._converted(
        yaml.safe_dump(config, sort_keys=False), f"runs/{page}/index.md", markdown
    )
    filled = (built / f"site/runs/{page}/index.html").read_text()
    assert re.findall(r"\S+", filled) == re.findall(r"\S+", whole)


def test_the_committed_figures_are_current():
    committed = (THEME / "dist/figures.js").read_text()
    assert committed == figure_script(), "run `python -m sitegen.report.figures`"

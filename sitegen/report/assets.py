"""The styles and scripts that all pages share."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from sitegen.report.templating import THEME

FOLDER = "assets/sitegen"
STYLE = f"{FOLDER}/sitegen.css"
STANDALONE_STYLE = f"{FOLDER}/standalone.css"
SCRIPT = f"{FOLDER}/sitegen.js"
FIGURES = f"{FOLDER}/figures.js"
ICON = f"{FOLDER}/icon.svg"
BOARD = f"{FOLDER}/board.js"
# Material's offline plugin loads a polyfill from another host unless one has this name.
SEARCH_WORKER = f"{FOLDER}/iframe-worker.js"
ANY_VERSION = "BOKEH_VERSION"  # in the committed figures


def shared_files() -> dict[str, bytes]:
    """Returns the styles, scripts and icon of every site, by their paths in it."""
    styles = sorted((THEME / "styles").glob("[0-9]*.css"))
    return {
        STYLE: "\n".join(path.read_text("utf-8") for path in styles).encode(),
        STANDALONE_STYLE: (THEME / "styles/standalone.css").read_bytes(),
        SCRIPT: (THEME / "dist/sitegen.js").read_bytes(),
        f"{FOLDER}/bokeh.min.js": (
            _package("bokeh") / "server/static/js/bokeh.min.js"
        ).read_bytes(),
        f"{FOLDER}/parquet.js": (THEME / "dist/parquet.js").read_bytes(),
        f"{FOLDER}/katex.js": (THEME / "dist/katex.js").read_bytes(),
        FIGURES: _figures().encode(),
        ICON: (THEME / "icon.svg").read_bytes(),
    }


def _figures() -> str:
    """BokehJS warns of figures from another version, even if only the patch number differs."""
    return (THEME / "dist/figures.js").read_text("utf-8").replace(ANY_VERSION, version("bokeh"))


def _package(name: str) -> Path:
    """Finds a package's folder without importing it, which for Bokeh takes half a second."""
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent

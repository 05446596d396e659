"""The MkDocs configuration of a site that sitegen makes by itself."""

from typing import Any

from sitegen.report import assets, prose
from sitegen.report.search import SEPARATOR
from sitegen.report.templating import escape
from sitegen.settings import Settings

# Generated pages name their headings' anchors with `attr_list`.
MARKDOWN_EXTENSIONS: dict[str, dict[str, Any]] = {"attr_list": {}, **prose.EXTENSIONS}


def project_config(settings: Settings, write_ups: list[tuple[str, str]]) -> dict[str, Any]:
    """`write_ups` holds each one's title and path. Material escapes no title, so this does."""
    pages = [{str(escape(title)): path} for title, path in write_ups]
    config = {
        "site_name": str(escape(settings.title or "Training runs")),
        "site_url": None if settings.anonymous else settings.site_url,
        "use_directory_urls": False,
        "nav": [
            {"Runs": "index.md"},
            {"Compare": "compare/index.md"},
            *(pages if len(pages) < 4 else [{"Write-ups": pages}]),
        ],
        # With every run in the navigation, each page would grow with the number of runs.
        "not_in_nav": "/runs/",
        "theme": {
            "name": "material",
            "font": False,
            "favicon": assets.ICON,
            "icon": {"logo": "material/chart-timeline-variant"},
            "features": ["navigation.tabs"],
            "palette": [
                _palette("light", "default", "weather-night", "Switch to dark mode"),
                _palette("dark", "slate", "weather-sunny", "Switch to light mode"),
            ],
        },
        "plugins": [{"search": {"lang": "en", "separator": SEPARATOR, "pipeline": []}}, "offline"],
        "markdown_extensions": [
            {name: options} if options else name for name, options in MARKDOWN_EXTENSIONS.items()
        ],
        "extra": {"generator": False, "polyfills": [assets.SEARCH_WORKER]},
        "extra_css": [assets.STYLE, assets.STANDALONE_STYLE],
        "extra_javascript": [assets.SCRIPT],
    }
    return {key: value for key, value in config.items() if value is not None}


def add_extensions(names: list[str], options: dict[str, dict[str, Any]]) -> None:
    """Adds the Markdown extensions to another site's, whose own options hold."""
    for name, ours in MARKDOWN_EXTENSIONS.items():
        name = next((one for one in names if one == f"markdown.extensions.{name}"), name)
        if name not in names:
            names.append(name)
        elif name == "pymdownx.arithmatex":
            continue  # they are set up for the site's own typesetter
        theirs = options.get(name, {})
        lists = {key: theirs[key] + ours[key] for key in theirs if isinstance(ours.get(key), list)}
        options[name] = ours | theirs | lists


def _palette(preference: str, scheme: str, icon: str, action: str) -> dict[str, Any]:
    return {
        "media": f"(prefers-color-scheme: {preference})",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": f"material/{icon}", "name": action},
    }

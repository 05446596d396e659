"""Where pages are. Links are relative and name `index.html`, so they work from `file://` too."""


def page_path(run_id: str) -> str:
    """The Markdown file of a run or a folder, from the site's root."""
    return f"runs/{run_id}/index.md"


def to_root(run_id: str) -> str:
    return "../" * (run_id.count("/") + 2)


def breadcrumbs(path: str) -> list[tuple[str, str]]:
    """The name and link of each folder above a run or a folder, from the top."""
    folders = path.split("/")[:-1]
    return [(name, "../" * (len(folders) - i) + "index.html") for i, name in enumerate(folders)]

"""Where GitHub Pages serves a repository."""

import re

_GITHUB = re.compile(
    r"(?:^|[/@])(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?(?::\d+)?[:/]"
    r"(?P<owner>[\w-]+)/(?P<name>[\w.-]+?)(?:\.git)?/?$",
    re.IGNORECASE,
)


def pages_url(remote_url: str | None, cname: str = "") -> str | None:
    """Give the site's address from the text of a CNAME file, or else from a GitHub remote."""
    if domain := re.match(r"\s*([\w-]+(?:\.[\w-]+)+)", cname):
        return f"https://{domain[1].lower()}/"
    if not (repository := _GITHUB.search(remote_url or "")):
        return None
    host = f"{repository['owner'].lower()}.github.io"
    name = repository["name"]
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"

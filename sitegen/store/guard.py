"""Stops `mkdocs gh-deploy` from wiping a branch that may hold the only copy of its runs."""

from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.store.branch import Branch
from sitegen.store.git import push_url

# On the branch: what, beside the records, the next publisher needs to rebuild the site.
SOURCE = ".sitegen-source"
KEPT_SETTINGS = f"{SOURCE}/settings.json"


def refuse_wiping_deploy(project_dir: Path, remote: str, branch: str) -> None:
    """Raise if `sitegen publish` has written to the branch."""
    if push_url(project_dir, remote) is None:
        return  # MkDocs says so itself
    target = Branch(project_dir, remote, branch)
    if not (head := target.head()):
        return
    target.fetch()
    if target.holds(head, KEPT_SETTINGS):
        raise SitegenError(
            f"{target} holds runs added by `sitegen publish`, and gh-deploy would wipe them. "
            "Use `sitegen publish`, or set another `remote_branch` in mkdocs.yml."
        )

"""The limits that GitHub sets on the size of a file and of a site."""

from collections.abc import Collection
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.store.branch import Blob
from sitegen.store.media_files import is_media_file
from sitegen.store.transaction import RUNS

FILE_LIMIT = 100 * 2**20  # GitHub refuses a push with a larger file
SITE_LIMIT = 10**9  # of GitHub Pages
_WARN_AT = 0.8


def checked_size(written: dict[str, Path], kept: dict[str, Blob], warnings: list[str]) -> int:
    """Give the site's size in bytes, refuse a file that is too large, and warn near the limit."""
    sizes = {path: file.stat().st_size for path, file in written.items()}
    largest = max(sizes, key=sizes.__getitem__)
    if sizes[largest] > FILE_LIMIT:
        raise SitegenError(
            f"{largest} has {sizes[largest] / 2**20:.0f} MB, and git hosting refuses files over "
            f"{FILE_LIMIT / 2**20:.0f} MB. Leave it out; for a run, use --exclude."
        )
    size = sum(sizes.values()) + sum(blob.size for blob in kept.values())
    if size > SITE_LIMIT * _WARN_AT:
        warnings.append(
            f"The site has {size / 10**6:.0f} MB, and GitHub Pages serves at most 1 GB. "
            "Publish further runs from another repository."
        )
    return size


def refuse_too_many_media(size: int, written: dict[str, Path], run_ids: Collection[str]) -> None:
    """Stop where these runs' media take the site past its limit, and name a budget that fits.

    Pages would stop serving everybody's updates, and git would keep the files for good.
    """
    if size <= SITE_LIMIT:
        return
    folders = {f"{RUNS}/{run_id}" for run_id in run_ids}
    owners = {path: path.rsplit("/", 2)[0] for path in written if is_media_file(path)}
    own = [path for path, owner in owners.items() if owner in folders]
    if not own:
        return
    room = SITE_LIMIT - size + sum(written[path].stat().st_size for path in own)
    budget = room // len({owners[path] for path in own}) // 10**6
    fix = f"Add --media-budget {budget}" if budget > 0 else "Leave out --media"
    raise SitegenError(
        f"With these runs' media the site would have {size / 10**6:.0f} MB, and GitHub Pages "
        f"serves at most 1 GB. {fix}, or publish them from another repository."
    )

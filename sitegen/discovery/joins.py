"""Makes one run of the logs that one training left in several places."""

from collections.abc import Iterable

from sitegen.discovery import blanks
from sitegen.discovery.finds import Find
from sitegen.discovery.join_by_content import join_copies, join_repeats
from sitegen.discovery.join_by_name import join_by_name
from sitegen.discovery.join_by_settings import join_by_settings
from sitegen.discovery.join_by_twin import join_exports, join_stores
from sitegen.discovery.join_resumes import join_resumed_files, join_resumed_folders
from sitegen.discovery.source import RECORD
from sitegen.discovery.strays import remove_strays
from sitegen.discovery.walk import Skipped
from sitegen.readers.api import Claim, Format
from sitegen.readers.common.tree import Folder
from sitegen.settings_file import FILE_NAMES


def runs_of(claims: Iterable[tuple[Format, Claim]], skipped: list[Skipped]) -> list[Find]:
    """One find for each run, with the others as its guests. The surest evidence is used first."""
    finds = _by_place(list(claims))
    hosts = [find for find in finds if find.kind.name != RECORD]
    join_copies([find for find in hosts if not _is_database(find)])
    join_by_settings(hosts)
    hosts = [find for find in hosts if not _is_database(find)]
    join_resumed_files(hosts)
    made = join_by_name(hosts, {find.folder for find in finds if not find.key})
    join_exports(hosts)
    join_stores(hosts + made)
    for find, repeated in list(join_repeats(hosts + made)):
        others = " and ".join("/".join(run.lineage()[-1].path) for run in repeated)
        if not find.guests and not find.stands_alone:
            skipped.append(Skipped(find.files[0].path, f"it prints the curves of {others}"))
            finds.remove(find)
    standing = {find for find in finds + made if not find.host}
    join_resumed_folders([find for find in hosts + made if find in standing])
    runs = [find for find in finds + made if not find.host]
    skipped += remove_strays(runs)
    blank = set(blanks.blank_runs(runs))
    skipped += [Skipped(run.folder.path, blanks.REASON) for run in runs if run in blank]
    return [run for run in runs if run not in blank]


def _is_database(find: Find) -> bool:
    """It holds whole runs, so it is no log of another run, whatever its name and place."""
    return bool(find.key) and any(claim.several for _, claim in find.claims)


def _by_place(claims: list[tuple[Format, Claim]]) -> list[Find]:
    hosts = {claim.folder for _, claim in claims if not claim.key and not claim.joins}
    finds: dict[tuple[Folder, str], Find] = {}
    for kind, claim in claims:
        joined = claim.joins is not None and claim.joins in hosts
        place = (claim.joins, "") if claim.joins and joined else (claim.folder, claim.key)
        if place not in finds:
            finds[place] = Find(*place, stands_alone=_is_annotated(*place))
        finds[place].claims.append((kind, claim))
    return list(finds.values())


def _is_annotated(folder: Folder, key: str) -> bool:
    """Whether the user treats it as a run, by giving it a settings file or notes of its own."""
    stem = f"{key.rpartition('.')[0] or key}." if key else ""
    return any(stem + name in folder.names for name in (*FILE_NAMES, "notes.md"))

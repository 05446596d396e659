"""Finds the runs that left only their settings and final results."""

from sitegen.discovery.claims import take
from sitegen.discovery.finds import Find
from sitegen.discovery.names import is_project
from sitegen.readers import final_results
from sitegen.readers.common.tree import Folder


def runs_without_logs(folders: list[Folder], runs: list[Find]) -> list[Find]:
    """Where most runs have logs, such a folder is more often a part of one, or its evaluation."""
    claims = [claim for claim in map(final_results.claim_results, folders) if claim]
    taken = {find.folder for run in runs for find in run.everyone()} if claims else set()
    claims = [
        claim
        for claim in claims
        if not is_project(claim.folder)
        and claim.folder.up() not in taken
        and taken.isdisjoint(claim.folder.walk(depth=2))
    ]
    if len(claims) <= len(runs):
        return []
    for claim in claims:
        take(claim.files)
    return [Find(claim.folder, claims=[(final_results.FORMAT, claim)]) for claim in claims]

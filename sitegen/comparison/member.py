"""A run among the others."""

from dataclasses import dataclass

from sitegen.analysis.results import Card


@dataclass(slots=True, eq=False)
class Member:
    """A run, with what is known of it once it is seen beside the others."""

    card: Card
    task: str | None
    method: str | None  # the user's choice
    seed: str | None
    stem: str  # of its path
    title: str  # the stem of its title, if it has one
    label: str | None  # the group that the user put it in; empty to keep it out of any

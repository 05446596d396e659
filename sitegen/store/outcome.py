"""What an update did to an archive."""

from dataclasses import dataclass, field
from typing import Literal

Action = Literal["added", "updated", "replaced", "unchanged", "moved", "removed"]


@dataclass(slots=True)
class Outcome:
    """What happened to each run, and what the archive holds now."""

    actions: dict[str, Action] = field(default_factory=dict)  # by id
    moves: dict[str, list[str]] = field(default_factory=dict)  # where each moved id now leads
    warnings: list[str] = field(default_factory=list)
    digests: dict[str, str | None] = field(default_factory=dict)  # of every record, by id
    media: str = ""  # what became of the runs' pictures, videos and samples, in words

    def changes(self) -> list[tuple[str, str]]:
        """List what happened to each run that changed, and its id."""
        return [
            (action, f"{name} -> {', '.join(self.moves[name])}" if action == "moved" else name)
            for name, action in self.actions.items()
            if action != "unchanged"
        ]

"""The one model of a table, which every writer and page renders."""

from dataclasses import dataclass, field

from sitegen.comparison.results import Entry, Standing

# It follows a result within noise of the best, in every format. The best itself is bold.
TIED_MARK = "\N{DAGGER}"


@dataclass(slots=True, eq=False)
class Cell:
    """Plain text. Each writer escapes it."""

    text: str
    numeric: bool = False  # numbers that we formatted, with no user's text among them
    mark: Standing | None = None
    entry: Entry | None = None  # the runs that it leads to


@dataclass(slots=True, eq=False)
class Table:
    """A table with the notes that must travel with it."""

    title: str
    header: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)

    def numeric_columns(self) -> list[bool]:
        """Says for each column whether it is aligned as numbers."""
        return [any(row[at].numeric for row in self.rows) for at in range(len(self.header))]

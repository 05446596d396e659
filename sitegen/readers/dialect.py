"""What is known about one trainer's metric names, as data that analysis applies."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """The metrics of one trainer, where their names alone would mislead.

    A run speaks the dialect if it has every metric in `signs`, whichever files it was read from.
    So the trainer is also known through a tracker, and in a record that was written earlier.
    Names and globs match with or without the split: `reward` also stands for `eval/reward`.
    """

    name: str
    signs: tuple[str, ...]
    # Losses of different objectives are never compared. Plain supervised training has none.
    objective: str = ""
    # Globs for the metrics that its users judge a run by, the most telling first.
    leads: tuple[str, ...] = ()
    # For a glob, the name of a row in `sitegen.analysis.measures`. The first that matches counts.
    measures: Mapping[str, str] = field(default_factory=dict)
    held_out: tuple[str, ...] = ()  # globs for what is measured on validation data
    # A metric whose name ends in a key repeats, on another axis, the one that ends in the value.
    twins: Mapping[str, str] = field(default_factory=dict)

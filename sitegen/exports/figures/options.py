"""What a user may choose of a figure, under the names that a write-up's blocks use too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from sitegen.errors import SitegenError

Axis = Literal["step", "epoch", "time"]
Limits = tuple[float | None, float | None]  # None leaves that end to the data


@dataclass(frozen=True, slots=True)
class FigureOptions:
    """The choices that `sitegen figure` and `Runs.plot` share."""

    metrics: Sequence[str] = ()
    aggregate: bool | Literal["profile"] = False
    smooth: float | None = None  # None averages the long curves of a grid of tasks in bins
    log: bool = False
    x: Axis = "step"
    title: str | None = None
    width: float | None = None  # in inches
    columns: int | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    xlim: Limits | None = None
    ylim: Limits | None = None

    def __post_init__(self) -> None:
        if self.aggregate not in (True, False, "profile"):
            raise SitegenError("`aggregate` is True, False or 'profile'.")
        if self.aggregate and self.metrics:
            raise SitegenError("Aggregates are of the score. Choose its metric with --headline.")
        if self.aggregate and (self.smooth or self.log or self.columns or self.x != "step"):
            raise SitegenError(
                "--smooth, --log, --x and --columns are for curves, not for aggregates."
            )
        if self.x not in get_args(Axis):
            raise SitegenError("`x` is step, epoch or time.")
        if not 0 <= (self.smooth or 0) < 1:
            raise SitegenError("`smooth` is from 0 to under 1.")
        if self.width is not None and not 2 <= self.width <= 20:
            raise SitegenError("`width` is from 2 to 20 inches.")
        if self.columns is not None and self.columns < 1:
            raise SitegenError("`columns` is 1 or more.")
        _check_limits("xlim", self.xlim, -math.inf)
        _check_limits("ylim", self.ylim, 0 if self.log else -math.inf)


def _check_limits(name: str, limits: Limits | None, floor: float) -> None:
    if limits is None:
        return
    ends = [end for end in limits if end is not None]
    if len(limits) != 2 or not all(map(math.isfinite, ends)) or ends != sorted(set(ends)):
        raise SitegenError(f"`{name}` is two numbers, the lower first.")
    if any(end <= floor for end in ends):
        raise SitegenError(f"On a logarithmic axis, `{name}` must be above 0.")

"""Finds the fenced `sitegen` blocks of a write-up, and reads their keys."""

import hashlib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import yaml

from sitegen.analysis.formatting import nearest
from sitegen.errors import SitegenError
from sitegen.settings import check_score_rule

PAGE_INCHES = 6.75  # a paper's text width, of which `width` is a part
_SHARES = {"full": 1, "half": 1 / 2, "third": 1 / 3}
# A fence may follow the marks of a quote, and may be the first thing in an item of a list.
_OPENING = re.compile(
    r"(?P<lead>(?:[ \t>]|[-*+:] |\d+[.)] )*+)(?P<fence>`{3,}+|~{3,}+) *(?P<language>[^`]*)"
)
_CHOICES = {
    "x": "step, epoch or time",
    "smooth": "from 0 to under 1",
    "goal": "min or max",
    "width": "full, half, third, or inches from 2 to 20",
    "aggregate": "true, false or improvement",
    "id": "letters, digits, `-`, `_` and `.`, starting with a letter",
    "xlim": "two numbers, as in [0, 100] or [0, auto]",
    "ylim": "two numbers, as in [0, 100] or [0, auto]",
}

Names = str | list[str]
Limits = tuple[float | None, float | None]  # `auto` leaves an end to the data


class Block(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A block's keys. Those that `sitegen table` and `sitegen figure` have mean the same here."""

    runs: Names = "*"
    plot: Names | None = None
    table: Names | None = None
    title: str | None = None
    id: Annotated[str, msgspec.Meta(pattern=r"^[^\W\d_][\w.-]*\Z")] | None = None
    pin: str | None = None
    width: Annotated[float, msgspec.Meta(ge=2, le=20)] | Literal["full", "half", "third"] = "full"
    include: Names = []
    exclude: Names = []
    metric: Names = []
    setting: Names = []
    aggregate: bool | Literal["improvement"] = False
    profile: bool = False
    normalize: Literal["minmax", "none"] | None = None
    groups: bool = True
    group_by: Names = []
    headline: str | None = None
    goal: Literal["min", "max"] | None = None
    score: str | None = None
    until: Annotated[int, msgspec.Meta(ge=0)] | None = None
    task: str | None = None
    method: str | None = None
    smooth: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0
    log: bool = False
    x: Literal["step", "epoch", "time"] = "step"
    columns: Annotated[int, msgspec.Meta(ge=1, le=12)] | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    xlim: Limits | None = None
    ylim: Limits | None = None

    @property
    def share(self) -> float:
        """The part of the page's width that the block takes."""
        if isinstance(self.width, str):
            return _SHARES[self.width]
        return min(1, self.width / PAGE_INCHES)

    @property
    def judging(self) -> dict[str, Any]:
        """The settings by which this block's runs are analysed anew, if any."""
        names = ("headline", "goal", "score", "until", "task", "method")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def anchor(self) -> str:
        """Returns `id`, or else a name from what is shown, which no edit elsewhere changes."""
        kind, names = ("table", self.table) if self.plot is None else ("plot", self.plot)
        shown = [*listed(names), *listed(self.metric)]
        subject = repr([shown, sorted(listed(self.runs)), self.aggregate, self.profile]).encode()
        words = re.findall(r"[a-z0-9]+", " ".join(shown).lower())[:5]
        return self.id or "-".join([kind, *words, hashlib.sha256(subject).hexdigest()[:6]])


@dataclass(frozen=True, slots=True)
class Fence:
    """A block as it stands in a page's lines."""

    start: int
    end: int  # the line after its last
    lead: str  # what stands before its opening fence: indentation, and marks of quotes and lists
    body: str


def find_fences(lines: list[str]) -> Iterator[Fence]:
    """Yields each `sitegen` block. One that another fence only shows is passed over."""
    start = 0
    while start < len(lines):
        opening = _OPENING.fullmatch(lines[start])
        end = start + 1
        if opening:
            closing = re.compile(rf"[ \t>]*+{opening['fence']}[`~]*\s*")
            while end < len(lines) and not closing.fullmatch(lines[end]):
                end += 1
            if end == len(lines):
                end = start  # to Markdown, a fence that never closes is only text
            elif opening["language"].strip() == "sitegen":
                quotes = re.compile(rf"^(?:[ \t]*>){{0,{opening['lead'].count('>')}}}")
                body = "\n".join(quotes.sub("", line) for line in lines[start + 1 : end])
                yield Fence(start, end + 1, opening["lead"], textwrap.dedent(body))
            end += 1
        start = end


def parse_block(body: str) -> Block:
    """Returns a block's keys, or says what is wrong with them."""
    try:
        # As text, so that a run called `007` or `no` keeps its name.
        given = yaml.load(body, yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", error)
        hint = "Put a value that starts with `*` in quotes."
        raise SitegenError(f"The block is not YAML ({cause}). {hint}") from error
    block = _converted(given if isinstance(given, dict) else {})
    if (block.plot is None) == (block.table is None) or block.plot == []:
        raise SitegenError("A block needs either `plot: METRIC` or `table: [COLUMNS]`.")
    if block.profile and block.plot is None:
        raise SitegenError("`profile` goes with `plot: headline`.")
    if block.aggregate == "improvement" and block.table is None:
        raise SitegenError("`aggregate: improvement` goes with `table: headline`.")
    for name, (low, high) in (("xlim", block.xlim or (0, 1)), ("ylim", block.ylim or (0, 1))):
        if low is not None and high is not None and not low < high:
            raise SitegenError(f"`{name}` goes from low to high.")
    if block.score:
        check_score_rule(block.score)
    return block


def _converted(given: dict[str, Any]) -> Block:
    keys = {key.replace("-", "_"): value for key, value in given.items()}
    for key in keys.keys() - Block.__struct_fields__:
        hint = nearest(key, Block.__struct_fields__)
        known = ", ".join(Block.__struct_fields__)
        raise SitegenError(f"There is no key `{key}`. {hint} A block takes: {known}.")
    for key in keys.keys() & {"width", "aggregate"}:  # each is a word or else another kind of value
        keys[key] = (
            yaml.safe_load(keys[key]) if re.fullmatch(r"[\w.]+", str(keys[key])) else keys[key]
        )
    for key in keys.keys() & {"xlim", "ylim"}:
        ends = keys[key].split() if isinstance(keys[key], str) else keys[key]
        keys[key] = [None if end == "auto" else end for end in ends]
    try:
        return msgspec.convert(keys, Block, strict=False)
    except msgspec.ValidationError as error:
        key = "".join(re.findall(r"`\$\.(\w+)", str(error)))
        advice = (
            f"`{key}` is {_CHOICES[key]}." if key in _CHOICES else f"{error}.".replace("$.", "")
        )
        raise SitegenError(advice) from error


def listed(value: Names | None) -> list[str]:
    """Returns one name or several as a list."""
    return list(filter(None, [value] if isinstance(value, str) else value or []))

"""Numbers as people read them, the same in pages, findings and exports."""

import json
import math
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np

from sitegen.model import Unit
from sitegen.privacy.paths import end_of

MISSING = "\N{EN DASH}"


def number(value: float | None) -> str:
    """Returns four significant digits, or fewer where those are exact: 0.9, -9.370, 1e-04,
    1,157,200.
    """
    if value is None:
        return MISSING
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else f"{value}"
    scientific = f"{value:.3e}"
    rounded = float(scientific)
    if value and not 1e-3 <= abs(rounded) < 1e12:
        digits, exponent = scientific.split("e")
        return f"{float(digits):g}e{exponent}" if rounded == value else scientific
    if abs(rounded) >= 1000 or value == int(value):
        return f"{round(value):,}"
    digits_shown, shown = 4, rounded
    while digits_shown < 9 and shown in (1, 100) and value < shown:
        digits_shown += 1  # a score of 0.99997 is not a perfect one
        shown = rough(value, digits_shown)
    return f"{value:g}" if rounded == value else f"{value:#.{digits_shown}g}"


def rough(value: float, digits: int) -> float:
    """Rounds to so many significant digits, for a figure whose further ones are noise."""
    return float(f"{value:.{digits}g}")


@lru_cache(maxsize=1 << 14)
def as_typed(value: float) -> float:
    """Returns a setting without the noise of its storage: 0.003 for 0.003000000026077032."""
    if value.is_integer() or not 1e-37 < abs(value) < 1e37 or rough(value, 10) == value:
        return value
    single = np.float32(value)
    stored_single = math.isclose(float(single), value, rel_tol=1e-11)
    return float(str(single)) if stored_single else rough(value, 12)


def setting_text(value: Any) -> str:
    """Returns a setting with all its digits, since rounding could make two of them look alike."""
    if value is None:
        return MISSING
    if isinstance(value, list):
        return f"[{', '.join('null' if one is None else setting_text(one) for one in value)}]"
    if isinstance(value, float):
        return str(as_typed(float(value)))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def setting_texts(values: Sequence[Any]) -> list[str]:
    """Returns a column of settings, with paths cut to their ends if those still differ."""
    full = list(map(setting_text, values))
    ends = list(map(end_of, full))
    return ends if len(set(ends)) == len(set(full)) else full


def mean_and_sd(mean: float, sd: float | None) -> str:
    """Returns text such as "0.8100 ± 0.010", or "2 ± 1" where both are whole numbers.

    A deviation over seeds has two digits of meaning, but is not rounded to tens beside a mean that
    is not. Zeros are kept, so that a column is even.
    """
    if sd is None:
        return number(mean)
    sd = rough(sd, 4 if sd >= 1000 else 3 if sd >= 100 else 2)
    if mean % 1 == sd % 1 == 0:
        return f"{number(mean)} ± {number(sd)}"
    return f"{_with_zeros(mean, 4)} ± {_with_zeros(sd, 2)}"


def _with_zeros(value: float, digits: int) -> str:
    short = 1e-3 <= abs(value) < 10 ** (digits - 1) and rough(value, digits) == value
    return f"{value:#.{digits}g}" if short else number(value)


def interval(low: float, high: float) -> str:
    """Returns an interval as "[low, high]"."""
    return f"[{number(low)}, {number(high)}]"


def signed(value: float) -> str:
    """Returns a difference with its sign: +0.027."""
    return "+" * (value > 0) + number(rough(value, 4))


def percent(share: float) -> str:
    """Writes a share of 1 in percent, with a decimal only near 0% and 100%."""
    points = 100 * share
    if 0 < points < 0.05:
        return "under 0.1%"
    return f"{points:.0f}%" if 1 <= points <= 99 else f"{round(points, 1):g}%"


def duration(seconds: float | None) -> str:
    """Returns a length of time in its most readable unit, such as "2.5 h"."""
    if seconds is None or not math.isfinite(seconds):
        return MISSING
    for unit, length, shown_from in (
        ("days", 86400, 72 * 3600),
        ("h", 3600, 3600),
        ("min", 60, 60),
    ):
        if seconds >= shown_from:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.2g} s"


def size(count: int) -> str:
    """Bytes, in the decimal units that file hosts use."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale * 0.9995:
            return f"{count / scale:.3g} {unit}"
    return f"{count} B"


def step_word(unit: Unit) -> str:
    """Trainers call both updates and environment steps just steps, and so do sentences."""
    return "step" if unit in ("update", "environment step") else unit


def step_phrase(step: float | None, unit: Unit) -> str:
    """Returns text such as "step 4,710,000" or "epoch 3"."""
    return "an unknown step" if step is None else f"{step_word(unit)} {int(step):,}"


def count_phrase(count: float, noun: str) -> str:
    """Returns text such as "200 updates" or "1 epoch"."""
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def listing(names: Sequence[str], most: int = 3) -> str:
    """Returns text such as "a, b and c", or "a, b and 5 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def nearest(name: str, known: Iterable[str]) -> str:
    """Returns a sentence that offers the names closest to a mistyped one."""
    names = sorted(set(known))
    spelled_out = [other for other in names if _initials(other) == name.lower()]
    close = list(dict.fromkeys(spelled_out + get_close_matches(name, names, n=3, cutoff=0)))[:3]
    return f"Nearest: {', '.join(close)}." if close else "There are none."


def _initials(name: str) -> str:
    """Returns `lr` for `optim.learning_rate`."""
    return "".join(word[:1] for word in name.rpartition(".")[2].lower().split("_"))

"""Times as the model writes them, and as seconds."""

from datetime import datetime, timedelta

import numpy as np

from sitegen.model import Floats

_EPOCH = datetime(1970, 1, 1)


def iso_time(seconds: float, *, zone_known: bool = True) -> str | None:
    """Seconds as ISO 8601, or None for a time that no calendar holds."""
    try:
        text = (_EPOCH + timedelta(seconds=seconds)).isoformat(timespec="seconds")
    except (OverflowError, ValueError):
        return None
    return text + "Z" if zone_known else text


def seconds_of(text: str) -> float:
    """ISO 8601 as seconds. A time with no zone is on the "local" clock of `readers.api.Clock`."""
    moment = datetime.fromisoformat(text)
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def wall_clock(stamp: str) -> float | None:
    """As `seconds_of`, for a stamp in a console log, which may be garbled."""
    try:
        return seconds_of(stamp)
    except ValueError:
        return None


def calendar_seconds(*fields: Floats) -> Floats:
    """Seconds on the wall clock, from columns of year, month, day, hour, minute and second.

    With no year the times fall in 1972, a leap year. A date that is none gives NaN.
    """
    *years, month, day, hour, minute, second = fields
    year = years[0] if years else np.full(len(month), 1972.0)
    valid = (year >= 1970) & (year < 3000) & (month >= 1) & (month <= 12) & (day <= 31)
    valid &= (day >= 1) & (abs(hour) <= 24) & (abs(minute) <= 60) & (abs(second) <= 61)
    if not valid.all():
        known = calendar_seconds(*(column[valid] for column in fields))
        seconds = np.full(len(valid), np.nan)
        seconds[valid] = known
        return seconds
    months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    span = np.arange(1 + months.max(initial=0)).astype("datetime64[M]")
    days = span.astype("datetime64[D]").astype(np.int64)[months] + day - 1
    return np.asarray(((days * 24 + hour) * 60 + minute) * 60 + second)


def continued(elapsed: Floats) -> Floats:
    """A clock that counts from the launch goes back to 0 at every resume. This one goes on."""
    back = elapsed[1:] < elapsed[:-1]
    if not back.any():
        return elapsed
    lost: Floats = np.concatenate([[0.0], np.cumsum(np.where(back, elapsed[:-1], 0.0))])
    return elapsed + lost

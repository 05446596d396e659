"""The tables of results as data frames with exact numbers, in the columns of the CSV export."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import pandas as pd

from sitegen.comparison.aggregates import Aggregates
from sitegen.comparison.columns import spread_columns
from sitegen.comparison.results import Results, Study
from sitegen.exports.tables import telling_settings


def results_frame(
    results: Results, keys: Sequence[str] = (), metrics: Sequence[str] = ()
) -> pd.DataFrame:
    """Returns a row for each entry. `keys` chooses the settings, and `metrics` adds last values."""
    shown = keys or [key for study in results.studies for key in telling_settings(study)]
    shown = list(dict.fromkeys(shown))
    frame = results.table(shown).drop(columns="id")
    names = list(frame.columns)
    own, settings = names[: len(names) - len(shown)], names[len(names) - len(shown) :]
    for name, key in zip(settings, shown, strict=True):
        # As objects, so that a batch size of 32 is not written as 32.0 beside a missing one.
        frame[name] = pd.Series([entry.setting(key) for entry in results.entries], dtype=object)
    further = pd.DataFrame(
        {
            column: value
            for name in metrics
            for column, value in spread_columns(name, entry.last_of(name)).items()
        }
        for entry in results.entries
    ).rename(columns=lambda name: f"last.{name}" if name in names else name)
    # Programs may count on the order of the columns up to `left_out`.
    best, left_out = own.index("best"), own.index("left_out")
    order = [*own[:best], *settings, *own[best:left_out], *further.columns, *own[left_out:]]
    return frame.join(further)[order]


def aggregates_frame(by_study: Mapping[Study, Aggregates]) -> pd.DataFrame:
    """Returns a row for each method and statistic. With several studies, it says which."""
    frame = pd.DataFrame(
        asdict(estimate) | {"study": study.id}
        for study, found in by_study.items()
        for estimate in found.estimates
    )
    return frame if len(by_study) > 1 else frame.drop(columns="study")

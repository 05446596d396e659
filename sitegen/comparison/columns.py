"""The columns of the results table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from sitegen.analysis.results import Card
    from sitegen.comparison.results import Entry, Study
    from sitegen.comparison.spread import Spread


def frame_of(rows: Iterable[tuple[dict[str, Any], list[Any]]], keys: Sequence[str]) -> pd.DataFrame:
    """Joins results and settings. A setting with a result's name gets `config.` in front."""
    import pandas as pd

    records = [
        row | {"config." * (key in row) + key: one for key, one in zip(keys, values, strict=True)}
        for row, values in rows
    ]
    return pd.DataFrame(records).astype({"rank": "Int64", "step": "Int64"})


def _standing(study: Study, entry: Entry) -> dict[str, Any]:
    return {
        "study": study.id,
        "task": entry.task,
        "method": entry.method,
        "rank": entry.rank,
        "standing": entry.standing,
        "verdict": entry.verdict.word if entry.verdict else None,
    }


def spread_columns(name: str, value: Spread | None) -> dict[str, float | None]:
    """Returns a mean, its deviation and half its 95% interval, under the names that tables use."""
    numbers = (value.mean, value.sd, value.interval) if value else (None, None, None)
    return dict(zip((name, f"{name}_sd", f"{name}_ci95"), numbers, strict=True))


def entry_row(study: Study, entry: Entry) -> dict[str, Any]:
    """Returns the results of a group or a lone run, by column."""
    return {
        "id": entry.id,
        "run": entry.name,
        "status": entry.status,
        "metric": entry.metric,
        "goal": entry.goal,
        "n": len(entry.counted),
        **spread_columns("best", entry.best),
        **spread_columns("last", entry.last),
        "left_out": "; ".join(f"{run}: {why}" for run, why in entry.left_out.items()),
        **_standing(study, entry),
        **spread_columns("score", entry.score),
        "rule": entry.rule,
        "step": entry.step,
        "seeds": entry.seeds,
    }


def run_row(study: Study, entry: Entry, card: Card) -> dict[str, Any]:
    """Returns the results of one run, by column."""
    headline = card.headline
    return {
        "id": card.id,
        "name": card.name,
        "status": card.status,
        **_standing(study, entry),
        "seed": card.seed,
        "group": entry.name if entry.is_group else None,
        "metric": headline and headline.metric,
        "goal": headline and headline.goal,
        "rule": headline and headline.score.rule,
        "score": headline and headline.score.value,
        "best": headline and headline.best and headline.best.value,
        "last": headline and headline.last.value,
        "step": headline and headline.last.step,
    }

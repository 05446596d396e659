"""The leaderboard's data: a row for every run and seed group, and no curves."""

from typing import Any

from sitegen.analysis.formatting import duration
from sitegen.analysis.results import Card, Group
from sitegen.comparison.spread import t95
from sitegen.report.scripts import data_script
from sitegen.report.templating import show, spark_points


def board_script(cards: list[Card], groups: list[Group], varying: list[str]) -> bytes:
    # Runs repeat each other's settings, so a row only points into one list of key and value.
    pairs: dict[tuple[str, str], int] = {}
    rows = [_row(card, pairs) for card in cards]
    most_seeds = max((len(group.members) for group in groups), default=1)
    return data_script(
        {
            "runs": rows,
            "groups": groups,
            "pairs": list(pairs),
            "varying": varying,
            # By degrees of freedom, from 1; enough for the difference of two groups.
            "t95": [t95(n) for n in range(2, 2 * most_seeds + 1)],
        }
    )


def _row(card: Card, pairs: dict[tuple[str, str], int]) -> dict[str, Any]:
    headline, progress = card.headline, card.progress
    row = {
        "id": card.id,
        "path": card.path if card.path != card.id else None,
        "name": card.name,
        "trainer": card.trainer,
        "status": card.status,
        "tags": card.tags or None,
        "seed": card.seed,
        "started": card.started,
        "duration": card.duration,
        "took": duration(card.duration) if card.duration else None,
        "steps": progress.step if progress else None,
        "unit": progress.unit if progress else None,
        "findings": [[finding.level, finding.kind] for finding in card.findings] or None,
        "spark": spark_points(card.spark),
        "pairs": [pairs.setdefault((k, show(v)), len(pairs)) for k, v in card.config.items()],
    }
    if headline:
        row |= {
            "metric": headline.metric,
            "goal": headline.goal,
            "best": headline.best.value if headline.best else None,
            "last": None if headline.diverged else headline.last.value,
            "diverged": headline.diverged or None,
        }
    return {key: value for key, value in row.items() if value is not None}

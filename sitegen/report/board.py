"""The browser's catalogue: a row for every run, the site's studies, and no curves."""

from collections.abc import Mapping, Sequence
from typing import Any

from sitegen.analysis.formatting import duration, setting_text
from sitegen.analysis.results import Card
from sitegen.comparison.results import Results
from sitegen.report.scripts import data_script
from sitegen.report.studies import ShownStudy, without_blanks
from sitegen.report.templating import spark_points

_FILE_POINTS = 32_000  # about what one file of curves holds


def board_script(
    results: Results, studies: Sequence[ShownStudy], former_groups: Mapping[str, Sequence[str]]
) -> bytes:
    """Returns the script that `theme/scripts/data/catalogue.js` reads.

    `former_groups` gives the run ids of groups that earlier editions of the site had.
    """
    # Runs repeat each other's settings, so a row only points into one list of key and value.
    pairs: dict[tuple[str, str], int] = {}
    rows = [_row(card, pairs) for card in results.cards]
    present = {group.id for group in results.groups}
    return data_script(
        {
            "runs": rows,
            "pairs": list(pairs),
            "varying": results.varying,
            "studies": [study.data() for study in studies],
            "formerGroups": {
                name: list(runs) for name, runs in former_groups.items() if name not in present
            },
        }
    )


def _row(card: Card, pairs: dict[tuple[str, str], int]) -> dict[str, Any]:
    headline, progress = card.headline, card.progress
    settings = (
        (key, "null" if value is None else setting_text(value))
        for key, value in card.config.items()
    )
    row = {
        "id": card.id,
        "path": card.path if card.path != card.id else None,
        "aliases": card.aliases or None,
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
        "lr": card.learning_rate,
        "findings": [[finding.level, finding.kind] for finding in card.findings] or None,
        "spark": spark_points(card.spark),
        "size": _first_file_points(card),
        "pairs": [pairs.setdefault(pair, len(pairs)) for pair in settings],
    }
    if headline:
        row |= {
            "metric": headline.metric,
            "goal": headline.goal,
            "rule": headline.score.rule,
            "score": headline.score.value,
            "best": headline.best.value if headline.best else None,
            "last": None if headline.diverged_metric == headline.metric else headline.last.value,
            "diverged": headline.diverged or None,
        }
    return without_blanks(row)


def _first_file_points(card: Card) -> int:
    """Estimates what a plot of the run must load, by taking each curve as long as the headline."""
    points = len(card.score_history.steps) // 8
    return min(_FILE_POINTS, len(card.units) * max(points, 100))

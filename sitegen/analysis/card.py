"""Copies onto a run's card the facts that need no judgement."""

from collections.abc import Iterable

from sitegen.analysis.config import seed_in_name, stated_seed
from sitegen.analysis.curves import Curve
from sitegen.analysis.results import Card
from sitegen.model import Run
from sitegen.settings import Settings


def plain_card(run: Run, curves: dict[str, Curve], settings: Settings) -> Card:
    """Returns the run's card without a headline, findings or anything else that is concluded."""
    seed, labels = stated_seed(run), run.labels
    return Card(
        id=run.id,
        path=run.path,
        name=labels.title or run.path,
        formats=run.formats,
        trainer=run.trainer,
        status=run.end.status,
        headline=None,
        findings=[],
        progress=None,
        started=run.started,
        duration=run.duration,
        config=run.config,
        seed=seed or seed_in_name(run.path),
        tags=labels.tags,
        group="" if isinstance(labels.group, bool) else labels.group,
        spark=[],
        seed_stated=seed is not None,
        last={name: float(curve.trusted[-1]) for name, curve in curves.items()},
        units={name: curve.unit for name, curve in curves.items() if curve.logged},
        model=str(run.provenance.get("model", "")),
        notes=run.notes,
        aliases=labels.aliases,
        folder_titles=labels.folder_titles,
        task=settings.task or labels.task,
        method=settings.method or labels.method,
        learning_rate=_highest_learning_rate(curves.values()),
    )


def _highest_learning_rate(curves: Iterable[Curve]) -> float | None:
    rates = (curve.counted for curve in curves if curve.measures("learning rate"))
    return max((float(rate.max()) for rate in rates if len(rate)), default=None)

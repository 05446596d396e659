"""What a block shows of its runs: the tables of `sitegen table`, or the data of a plot."""

from dataclasses import replace
from typing import Any

from sitegen.analysis.formatting import listing, nearest
from sitegen.comparison.results import Results
from sitegen.errors import SitegenError
from sitegen.exports.table import Table
from sitegen.exports.tables import aggregates_of, check_columns, results_tables
from sitegen.report.blocks import Block, listed
from sitegen.report.studies import aggregate_data, improvement_table, study_data


def block_tables(block: Block, results: Results, normalize: str) -> list[Table]:
    """Returns a block's tables. Their notes name the runs that lack one of its metrics."""
    columns = [name for name in listed(block.table) if name != "headline"]
    known = {name for card in results.cards for name in card.last}
    settings = {key for card in results.cards for key in card.config}
    _check_known(columns, known | settings, "metric or setting")
    keys = [name for name in columns if name not in known] + listed(block.setting)
    metrics = [name for name in columns if name in known] + listed(block.metric)
    check_columns(results, keys, metrics)
    if block.aggregate == "improvement":
        found = map(improvement_table, aggregates_of(results, normalize).values())
        if tables := list(filter(None, found)):
            return tables
        raise SitegenError("This needs two methods, and a metric whose better direction is known.")
    tables = results_tables(results, keys, metrics, bool(block.aggregate), normalize)
    return [replace(table, notes=table.notes + _lacking(table, metrics)) for table in tables]


def _lacking(table: Table, metrics: list[str]) -> list[str]:
    entries = [row[0].entry for row in table.rows if row[0].entry]
    lacking = {
        metric: [e.method for e in entries if not any(metric in card.last for card in e.cards)]
        for metric in metrics
    }
    return [
        f"{listing(names, 6)} {'has' if len(names) == 1 else 'have'} no {metric}."
        for metric, names in lacking.items()
        if names
    ]


def block_plot(block: Block, results: Results, normalize: str) -> dict[str, Any]:
    """Returns what `theme/scripts/pages/embeds.js` draws."""
    metrics = [name for name in (*listed(block.plot), *listed(block.metric)) if name != "headline"]
    # A run's evaluations put it in further studies, which are not about its curves.
    own = [study for study in results.studies if not all(e.aside for e in study.entries)]
    judged = [study for study in own if study.metric]
    is_headline = not metrics
    across_tasks = block.aggregate or block.profile
    cut = None if across_tasks or block.until is None else (None, block.until)
    limits = {"xLimits": block.xlim or cut, "yLimits": block.ylim}
    plot: dict[str, Any] = {
        "metrics": metrics,
        "isHeadline": is_headline,
        "view": {"smooth": block.smooth or "", "log": "1" * block.log, "x": block.x},
        "options": {"xLabel": block.xlabel, "yLabel": block.ylabel, **limits},
    }
    if across_tasks:
        return plot | _across_tasks(block, results, normalize, plot)
    if is_headline:
        if len({study.quantity for study in judged}) != 1:
            raise SitegenError("These runs have no headline in common. Name the metric to plot.")
        metrics.append(str(judged[0].metric))
    spellings = [name for study in judged for name in study.metrics] if is_headline else metrics
    curves = {name for card in results.cards for name in card.units}
    _check_known(spellings[:1] if is_headline else metrics, curves, "curve")
    is_grid = any(study.kind == "benchmark" for study in own)
    units = {card.units.get(name) for card in results.cards for name in spellings} - {None, "step"}
    if len(units) > 1 and not is_grid and block.x == "step":
        counted = ", ".join(sorted(map(str, units)))
        raise SitegenError(
            f"These curves count different steps ({counted}). Split them, or set `x`."
        )
    studies = [study_data(study) for study in own]
    return plot | {"metrics": metrics, "kind": "grid" if is_grid else "curves", "studies": studies}


def _across_tasks(
    block: Block, results: Results, normalize: str, plot: dict[str, Any]
) -> dict[str, Any]:
    if not plot["isHeadline"]:
        raise SitegenError(
            "Aggregates are of the score. Write `plot: headline` and `headline: NAME`."
        )
    (study, found), *others = aggregates_of(results, normalize).items()
    if others:
        raise SitegenError("These runs are several studies. Choose the runs of one.")
    return {
        "metrics": [f"{found.metric} across tasks"],
        "kind": "profile" if block.profile else "intervals",
        "studies": [
            study_data(study) | {"aggregates": aggregate_data(found, normalize) | plot["options"]}
        ],
        "notes": found.notes,
    }


def _check_known(names: list[str], known: set[str], noun: str) -> None:
    for name in names:
        if name not in known:
            raise SitegenError(f"These runs have no {noun} {name!r}. {nearest(name, known)}")

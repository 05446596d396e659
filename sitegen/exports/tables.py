"""The tables of results: a task's ranking, methods by tasks, and aggregates across tasks."""

from collections.abc import Iterator, Sequence

from sitegen.analysis.formatting import (
    MISSING,
    mean_and_sd,
    nearest,
    number,
    setting_texts,
    step_word,
)
from sitegen.analysis.measures import PERCENT
from sitegen.analysis.score import rule_phrase
from sitegen.comparison.aggregates import Aggregates, Estimate, aggregate
from sitegen.comparison.compare import check_metrics
from sitegen.comparison.importance import importance
from sitegen.comparison.results import Entry, Ranking, Results, Study, notes_on
from sitegen.comparison.seeds import UNSTATED_SEEDS
from sitegen.comparison.spread import SD_NOTE, Spread
from sitegen.comparison.verdicts import alike_in_length, describe
from sitegen.errors import SitegenError
from sitegen.exports.table import TIED_MARK, Cell, Table
from sitegen.model import Goal

DIRECTION = {"min": "lower is better", "max": "higher is better", None: "better direction unknown"}
DEFAULT_SETTINGS = 3
_MOST_REMARKS = 12


def check_columns(results: Results, keys: Sequence[str], metrics: Sequence[str]) -> None:
    """Refuses a setting or a metric that no run has, and offers the nearest names."""
    check_metrics(results.cards, metrics)
    for key in keys:
        if not any(key in card.config for card in results.cards):
            known = (name for card in results.cards for name in card.config)
            raise SitegenError(f"No run has the setting {key!r}. {nearest(key, known)}")


def results_tables(
    results: Results,
    keys: Sequence[str] = (),
    metrics: Sequence[str] = (),
    across_tasks: bool = False,
    normalize: str = "minmax",
) -> list[Table]:
    """Returns what `sitegen table` prints. Where there are several studies, titles name theirs."""
    across = aggregates_of(results, normalize) if across_tasks else {}
    found = []
    for study in (study for study in results.studies if study in across or not across_tasks):
        own = [aggregate_table(across[study])] if across else study_tables(study, keys, metrics)
        name = study.title.removesuffix(f": {study.metric}")
        for table in own if len(results.studies) > 1 else ():
            if name == f"{study.metric}{PERCENT}":
                table.title = table.title.replace(str(study.metric), name, 1)
            elif study.metric not in (None, name):
                table.title = f"{name}: {table.title}"
        found += own
    return found


def aggregates_of(results: Results, normalize: str) -> dict[Study, Aggregates]:
    """Returns the aggregates of each benchmark, or of each study if none has several tasks."""
    studies = [s for s in results.studies if s.kind == "benchmark" and s.metric] or results.studies
    found = {study: own for study in studies if (own := aggregate(study, normalize))}
    if not found:
        raise SitegenError("These runs have no scores to aggregate. Name a metric with --headline.")
    return found


def study_tables(
    study: Study, keys: Sequence[str] = (), metrics: Sequence[str] = ()
) -> list[Table]:
    """Returns a benchmark's table, or a ranking for each task. Further columns need the latter."""
    if study.metric is None:
        return [ranking_table(study, Ranking(None, study.entries), keys, metrics)]
    recurs = len(study.methods) < len(study.entries)  # some method was tried on several tasks
    if recurs and not (keys or metrics):
        return [benchmark_table(study)]
    return [ranking_table(study, ranking, keys, metrics) for ranking in study.rankings]


def telling_settings(study: Study) -> list[str]:
    """Returns the few settings that a table shows by default: in a sweep, those that mattered."""
    if study.kind == "sweep":
        return [effect.setting for effect in importance(study)[:DEFAULT_SETTINGS]]
    return study.settings[:DEFAULT_SETTINGS]


def ranking_table(
    study: Study, ranking: Ranking, keys: Sequence[str] = (), metrics: Sequence[str] = ()
) -> Table:
    """Returns a row for each entry of one task. `keys` and `metrics` add columns."""
    entries = ranking.entries
    columns = [("Run", [Cell(e.method if study.metric else e.name, entry=e) for e in entries])]
    if any(entry.status not in ("finished", "unknown") for entry in entries):
        columns.append(("Status", [Cell(entry.status) for entry in entries]))
    for key in keys or telling_settings(study):
        texts = setting_texts([entry.setting(key) for entry in entries])
        if keys or texts != [entry.method for entry in entries]:
            columns.append((key, [*map(Cell, texts)]))
    if any(entry.is_group for entry in entries):
        columns.append(("n", [Cell(entry.count, numeric=True) for entry in entries]))
    if _lengths_differ(entries):
        steps = [Cell(number(entry.step), numeric=True) for entry in entries]
        columns.append((step_word(entries[0].unit).capitalize(), steps))
    rules = {entry.rule for entry in entries}
    ranked_by = str(study.rule) if rules in ({"best"}, {"last"}) else "score"
    names = dict.fromkeys([ranked_by, *["best"] * bool(study.goal), "last"])
    for name in names if study.metric else ():
        cells = [_mean(getattr(entry, name), entry) for entry in entries]
        for cell, entry in zip(cells, entries, strict=True):
            cell.mark = entry.standing if name == ranked_by else None
        columns.append((name.capitalize(), cells))
    columns += [(name, [_mean(e.last_of(name), e) for e in entries]) for name in metrics]
    rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
    heading = title_of(study.metric, study.goal, ranking.task)
    return Table(heading, [name for name, _ in columns], rows, table_notes(entries))


def benchmark_table(study: Study) -> Table:
    """Returns each method's score on each task. Whichever there are more of run down the side."""
    entries = study.entries
    counts = {entry.seeds for entry in entries}
    cells = {(entry.task, entry.method): _score(entry, len(counts) > 1) for entry in entries}
    tasks = [task or "(no task)" for task in study.tasks]
    grid = [
        [cells.get((task, method)) or Cell(MISSING, numeric=True) for method in study.methods]
        for task in study.tasks
    ]
    header, side = ["Task", *study.methods], tasks
    if len(study.methods) >= len(tasks):
        header, side = ["Method", *tasks], study.methods
        grid = [list(row) for row in zip(*grid, strict=True)]
    rows = [[Cell(name), *row] for name, row in zip(side, grid, strict=True)]
    found = table_notes(entries)
    if len(counts) == 1:
        found = [note.replace("n seeds", f"{max(counts)} seeds") for note in found[:2]] + found[2:]
    return Table(title_of(study.metric, study.goal), header, rows, found)


def aggregate_table(found: Aggregates) -> Table:
    """Returns each method's IQM, mean and median across tasks, the best IQM first."""
    rows = {method: [Cell(method)] for method in found.methods}
    largest = max(abs(estimate.value) for estimate in found.estimates)
    for estimate in found.estimates:
        rows[estimate.method].append(Cell(_estimate(estimate, largest), numeric=True))
    heading = title_of(f"{found.metric} across tasks", found.goal)
    return Table(heading, ["Method", "IQM", "Mean", "Median"], [*rows.values()], found.notes)


def table_notes(entries: Sequence[Entry]) -> list[str]:
    """Returns what the score, the ± and the marks mean, and what any mean lacks."""
    rules = sorted({entry.rule for entry in entries if entry.rule})
    found = [f"The score is the {' or '.join(map(rule_phrase, rules))}."] * bool(rules)
    found += [SD_NOTE] * any(entry.is_group for entry in entries)
    marks = {entry.standing for entry in entries}
    tied = [entry for entry in entries if entry.standing == "tied"]
    near = f"; {TIED_MARK} is within noise of it at 95%, {how_tested(tied)}" * bool(tied)
    found += [f"Bold is the best{near}."] * ("best" in marks)
    if any(entry.lost and entry.score for entry in entries):
        found.append("A group that lost seeds ranks after those that lost none.")
    if any(UNSTATED_SEEDS in entry.caveats for entry in entries):
        found.append("Runs with no stated seed are taken for repeats, where nothing else differs.")
    remarks = [*notes_on(entries), *(one for entry in entries for one in _at_shared_step(entry))]
    return found + at_most([remark for remark in remarks if UNSTATED_SEEDS not in remark])


def how_tested(entries: Sequence[Entry]) -> str:
    """Says where the intervals of these entries' verdicts come from."""
    ways = {"Welch's test" if e.is_group else "the evaluations' standard errors" for e in entries}
    return f"by {' or '.join(sorted(ways))}"


def at_most(remarks: list[str]) -> list[str]:
    """Returns as many remarks as fit below a table, and counts the rest."""
    if len(remarks) <= _MOST_REMARKS:
        return remarks
    rest = len(remarks) - _MOST_REMARKS + 1
    return [*remarks[: _MOST_REMARKS - 1], f"There are {rest:,} more remarks of these kinds."]


def _at_shared_step(entry: Entry) -> Iterator[str]:
    found = entry.verdict
    if found and found.step is not None and found.word in ("better", "within noise"):
        name = " on ".join(filter(None, [entry.method, entry.task]))
        yield f"At their shared step, {name} against the first: {describe(found, entry.unit)}."


def title_of(metric: str | None, goal: Goal | None, task: str | None = None) -> str:
    """Returns a table's title, such as "reward on Hopper (higher is better)"."""
    if metric is None:
        return "No results"
    return f"{metric}{f' on {task}' if task else ''} ({DIRECTION[goal]})"


def _lengths_differ(entries: Sequence[Entry]) -> bool:
    steps = [entry.step for entry in entries if entry.step is not None]
    return bool(steps) and not alike_in_length(min(steps), max(steps))


def _mean(value: Spread | None, entry: Entry) -> Cell:
    if value is None:
        return Cell(MISSING, numeric=True)
    fewer = f" (n = {value.n})" * (value.n != len(entry.counted))
    return Cell(mean_and_sd(value.mean, value.sd) + fewer, numeric=True)


def _score(entry: Entry, say_n: bool) -> Cell:
    text = mean_and_sd(entry.score.mean, entry.score.sd) if entry.score else entry.status
    if entry.is_group and (entry.lost or say_n):
        text += f" ({'n = ' * (not entry.lost)}{entry.count})"
    return Cell(text, numeric=True, mark=entry.standing, entry=entry)


def _estimate(found: Estimate, largest: float) -> str:
    """Writes an estimate and its interval with the decimals that the table's largest has."""

    def text(value: float) -> str:
        if not 0.1 <= largest < 1e12:
            return number(value)
        return f"{value:z,.{max(0, 4 - len(str(int(largest))))}f}"

    if found.low is None or found.high is None:
        return text(found.value)
    return f"{text(found.value)} [{text(found.low)}, {text(found.high)}]"

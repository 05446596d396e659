"""Stable-Baselines3's records of single episodes: monitor files and `evaluations.npz`."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sitegen.decode import limits
from sitegen.decode.documents import mapping, parse_json
from sitegen.decode.table import Table, TableBuilder, parse_table
from sitegen.decode.text import Unreadable, opened
from sitegen.decode.times import continued
from sitegen.readers.api import Files, Part, Points
from sitegen.readers.common.logged import finite, load_table
from sitegen.same_value import same_value

EVALUATED = "eval/mean_reward"
_COLUMN_NAMES = {"r": "episode reward (r)", "l": "episode length (l)"}
_OPENING = re.compile(r"^# ?(\{.*\})", re.MULTILINE)
_FACTS = "#"  # the opening line's JSON is kept as the text of this column


def is_monitor(head: bytes) -> bool:
    return bool(re.search(rb"# ?\{", head[:200])) and b'"t_start"' in head[:1000]


def read_monitors(files: Files, names: list[str]) -> Iterator[Part]:
    """Files that differ only in a number are parallel environments. `eval.monitor.csv` is not."""
    groups = defaultdict(list)
    for name in names:
        group = re.sub(r"monitor\.csv$|[\W\d_]", "", name)
        groups[group].append(load_table(files, name, _parse_monitor))
    for group, tables in groups.items():
        yield _episodes(tables, f"{group}/" if group and len(groups) > 1 else "")


def _parse_monitor(text: str) -> Table:
    opening = _OPENING.search(text)
    table = parse_table(text[opening.end() :] if opening else text)
    table.texts[_FACTS] = {0: parse_json(opening[1]) if opening else None}
    return table


def _episodes(tables: list[Table], prefix: str) -> Part:
    """One stream of episodes, in the order in which they ended."""
    facts = [mapping(table.texts.get(_FACTS, {}).get(0)) for table in tables]
    starts = [finite(fact.get("t_start")) or 0.0 for fact in facts]
    builder = TableBuilder()
    for start, table in zip(starts, tables, strict=True):
        for name, column in table.columns.items():
            values = continued(column.values) + start if name.lower() == "t" else column.values
            builder.add_numbers(name.lower(), column.rows + builder.table.length, values)
        builder.table.length += table.length
    episodes = builder.finish()
    part = Part(log=f"{prefix}monitor", started=min(starts) or None)
    if facts[0].get("env_id") not in (None, "None"):
        part.config["env"] = str(facts[0]["env_id"])
    time, lengths = episodes.pop("t"), episodes.find("l")
    if time is None or lengths is None:
        return part
    order = np.argsort(time, kind="stable")
    step, time = np.nancumsum(episodes.dense(lengths)[order]), time[order]
    for name, column in episodes.columns.items():
        points = Points(episodes.dense(name)[order], step, time=time)
        metric = prefix + _COLUMN_NAMES.get(name, name)
        part.series[metric] = points.only(np.isin(order, column.rows))
    return part


def read_evaluations(files: Files, name: str) -> Part:
    import zipfile  # slow to import, and only this file needs it

    part = Part(log="evaluations")
    with files.reading(name) as path, opened(path) as file:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if size > limits.TEXT_BYTES:
                raise Unreadable("It unpacks to more than the limit for one file.")
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                step = arrays["timesteps"].astype(float)
                for key, metric in (("results", EVALUATED), ("ep_lengths", "eval/mean_ep_length")):
                    means = arrays[key].reshape(len(step), -1).mean(axis=1, dtype=float)
                    part.series[metric] = Points(means, step)
        except Unreadable:
            raise
        except Exception as error:  # zipfile and NumPy raise a dozen types for a damaged archive
            raise Unreadable("It is not a whole NumPy archive of evaluations.") from error
    return part


def correct_late_steps(logged: Part, evaluations: Part) -> None:
    """Early releases log an evaluation with the next rollout, at a later step than its own."""
    for name in logged.series.keys() & evaluations.series.keys():
        late, exact = logged.series[name], evaluations.series[name]
        if late.step is None or exact.step is None or not len(exact.step):
            continue
        latest = (np.searchsorted(exact.step, late.step, "right") - 1).clip(0)
        if (np.diff(latest) > 0).all() and same_value(late.value, exact.value[latest], False).all():
            late.step = exact.step[latest]

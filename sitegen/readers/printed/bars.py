"""Progress within an epoch or an evaluation, of which only the closing state is a result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sitegen.readers.printed.rows import Group, latest, timeline

_NEARLY_DONE = 0.9  # a bar that is erased at its end may never be drawn full


def settle_bars(groups: Sequence[Group]) -> list[Group]:
    """Replace the groups of bars and of evaluation batches by the lines of theirs that count."""
    lone = (group for group in groups if group.step is None)
    summed_up = {name.rpartition(" ")[2] for group in lone for name in group.values}
    settled = [own for g in groups if not g.bar for own in _closing_batches(g, summed_up)]
    bars = [group for group in groups if group.bar and group.values]
    if any(group.has_result or group.epoch is not None for group in bars):
        settled += _closing_states(bars, [group for group in groups if group.epoch is not None])
    return sorted(filter(len, settled), key=lambda group: group.line[0])


def _closing_batches(group: Group, summed_up: set[str]) -> list[Group]:
    """`Test: [10/79] Loss 0.5 (0.6)` is one batch. Only the mean after the last is a result.

    `summed_up` has the names that lines with no step give, which say it better.
    """
    step, steps = group.step, group.steps
    if group.split not in ("val", "test") or step is None or steps is None:
        return [group]
    starts_over = np.count_nonzero(step[1:] <= step[:-1])
    if starts_over < 2 and group.step_word not in ("", "batch"):
        return [group]
    closing = step >= steps - (step.min() == 0)
    if closing.all():
        return [replace(group, step=None, steps=None)]
    means = {k: v for k, v in group.means.items() if k.rpartition(" ")[2] not in summed_up}
    # The lines stay as a heading, which tells the split of the summary that follows.
    heading = replace(group, step=None, steps=None, epoch=None, values={}, means={})
    return [heading, replace(heading, epoch=group.epoch, values=means).only(closing)]


def _closing_states(bars: list[Group], with_epochs: list[Group]) -> Iterator[Group]:
    line, done, total = timeline(bars, "step", "steps")
    epoch_line, epochs = timeline(with_epochs, "epoch")
    epoch = np.append(epochs, -1)[latest(epoch_line, line)]
    new_epoch, same_total = epoch[1:] != epoch[:-1], total[1:] == total[:-1]
    goes_on = same_total & (done[1:] >= done[:-1])
    is_drawn = bars[0].bar == "drawn"
    if not is_drawn and not (new_epoch & ~(goes_on & (done[1:] > done[:-1]))).any():
        last_at_step = line[np.append(~same_total | (done[1:] != done[:-1]), True)]
        for group in bars:  # one bar for the whole training
            yield replace(group, bar="", step_word="step").only(np.isin(group.line, last_at_step))
        return
    ends = np.flatnonzero(np.append(new_epoch | ~goes_on, True))
    needed = np.where(is_drawn | (ends == len(line) - 1), 1, _NEARLY_DONE) * total[ends]
    ends = ends[done[ends] >= needed]
    # A shorter bar after the training's, in the same epoch, runs over held-out data.
    is_second = np.append(False, (np.diff(epoch[ends]) == 0) & (np.diff(total[ends]) < 0))
    for group in bars:
        closed = replace(group, step=None, steps=None, bar="")
        yield closed.only(np.isin(group.line, line[ends[~is_second[: len(ends)]]]))
        second = closed.only(np.isin(group.line, line[ends[is_second[: len(ends)]]]))
        yield second if group.split in ("val", "test") else second.in_split("val", "eval")

"""The run's checkpoints, each with the attempt that saved it."""

from collections.abc import Sequence

from sitegen.assembly.attempts import Attempt
from sitegen.decode.times import seconds_of
from sitegen.model import Checkpoint, Run
from sitegen.readers.api import Part


def list_checkpoints(parts: Sequence[Part], attempts: list[Attempt], run: Run) -> list[Checkpoint]:
    reaches = [attempt.reach for attempt in attempts] if len(attempts) > 1 else []
    units = {series.unit for series in run.series.values() if series.step is not None}
    counted_in = units - {"epoch"}
    epochs = max(attempt.reach for attempt in attempts) + 1 if units == {"epoch"} else -1
    listed: dict[tuple[str, int | None, int], Checkpoint] = {}
    for part in parts:
        own = [number for number, attempt in enumerate(attempts) if part in attempt.parts]
        for save in part.checkpoints:
            if reaches:
                save.attempt = _attempt_of(save, own or range(len(attempts)), attempts, reaches)
            if not part.format and save.unit == "step":  # a number in a file's name says no more
                if len(counted_in) == 1:
                    save.unit = next(iter(counted_in))
                elif (save.step or 0) <= epochs:
                    save.unit = "epoch"
            # A later save overwrites an earlier one, but a log knows less than the disk.
            known = listed.setdefault(key := (save.name, save.step, save.attempt), save)
            if known.size is None and save.size is not None:
                listed[key] = save
    return sorted(
        listed.values(), key=lambda save: (save.attempt, save.step is None, save.step or 0)
    )


def _attempt_of(
    save: Checkpoint, numbers: Sequence[int], attempts: list[Attempt], reaches: list[float]
) -> int:
    """The last attempt that had begun by the save's time, or else that got as far as its step."""
    starts = [attempts[number].start for number in numbers]
    if save.time and None not in starts:
        saved = seconds_of(save.time) + 1  # it is written to the second
        begun = [n for n, start in zip(numbers, starts, strict=True) if (start or 0) <= saved]
        return begun[-1] if begun else numbers[0]
    far_enough = [number for number in numbers if reaches[number] >= (save.step or 0)]
    return far_enough[-1] if far_enough else max(numbers[::-1], key=reaches.__getitem__)

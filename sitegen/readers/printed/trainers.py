"""What the general reader cannot know about well-known trainers: their names and conventions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from sitegen.model import Goal, Unit
from sitegen.readers.api import Part
from sitegen.readers.dialect import Dialect


@dataclass(frozen=True, slots=True)
class _Trainer:
    title: str
    prints: tuple[str, ...]  # globs, each of which some metric's name matches
    unit: Unit = "update"
    goals: dict[str, Goal] = field(default_factory=dict)  # by glob


_TRAINERS = (
    _Trainer("verl", ("actor/*", "critic/score/mean")),
    _Trainer("OpenRLHF", ("reward", "kl", "timing/*"), goals={"val *_pass*": "max"}),
    _Trainer("torchtitan", ("loss", "tps", "tflops", "mfu")),
    _Trainer("Megatron-LM", ("lm loss", "consumed samples")),
    _Trainer("nanochat", ("loss", "lrm", "tok/sec"), goals={"CORE metric": "max"}),
    _Trainer("nanoGPT", ("train loss", "val loss", "mfu")),
    _Trainer("nanoGPT", ("train", "val"), goals={"train": "min", "val": "min", "hella": "max"}),
    _Trainer("rsl_rl", ("*urrogate*", "Co[lm]*tion*"), "iteration"),  # Collection, Computation
)
DIALECTS = (
    Dialect(
        "nanoGPT's log", ("train", "val"), measures={"train": "loss", "val": "loss"}, leads=("val",)
    ),
    Dialect("Megatron-LM's console", ("lm loss", "consumed samples"), leads=("lm loss value",)),
    Dialect("OpenRLHF's console", ("reward", "kl", "timing/generation"), leads=("*_pass1",)),
    Dialect("rsl_rl's console", ("Mean reward", "Mean episode length"), leads=("Mean reward",)),
)


def name_trainer(parts: Sequence[Part]) -> None:
    """Name the trainer whose metrics these are, if it is known, and apply what it means by them."""
    by_step = (name for part in parts for name, own in part.series.items() if own.unit != "epoch")
    names = list(dict.fromkeys(by_step))

    def matching(glob: str) -> list[str]:
        return [name for name in names if fnmatchcase(name, glob)]

    trainer = next((known for known in _TRAINERS if all(map(matching, known.prints))), None)
    if trainer is None:
        return
    goals = {name: goal for glob, goal in trainer.goals.items() for name in matching(glob)}
    for part in parts:
        part.trainer = trainer.title
        for name, points in part.series.items():
            points.goal = goals.get(name, points.goal)
        for counted in (*part.series.values(), part.plan, part.end):
            if counted and counted.unit != "epoch":
                counted.unit = trainer.unit

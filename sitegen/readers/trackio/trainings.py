"""Which of a project's launches are one training, and which trainer logged it."""

from dataclasses import dataclass
from typing import Any, Literal

from sitegen.readers.common.logged import finite
from sitegen.readers.trackio.store import Launch, readable

GLOBAL_STEP, EPOCH = "train/global_step", "train/epoch"
# A launch with other values of these is another training, wherever its first row stands.
_KEPT_ON_RESUME = (
    *("seed", "learning_rate", "per_device_train_batch_size", "logging_steps", "logging_strategy"),
    *("logging_first_step", "eval_on_start", "eval_steps", "eval_strategy"),
)


@dataclass(slots=True)
class Training:
    """One run of the site. It goes by its first launch's id, which later launches do not change."""

    launches: list[Launch]

    @property
    def key(self) -> str:
        """What it adds to the database's id."""
        return self.launches[0].id

    @property
    def config(self) -> dict[str, Any]:
        """The latest settings."""
        return self.launches[-1].config

    @property
    def output(self) -> str:
        """The trainer's own folder, as the training machine spelled it."""
        return str(self.config.get("output_dir") or "") if trainer_of(self.config) else ""


def trainer_of(config: dict[str, Any]) -> Literal["lerobot", "huggingface", ""]:
    """The format of the trainer whose settings these are."""
    if "per_device_train_batch_size" in config and "logging_strategy" in config:
        return "huggingface"
    is_lerobot = "dataset.repo_id" in config and not {"policy.type", "steps"}.isdisjoint(config)
    return "lerobot" if is_lerobot else ""


def trainings_of(launches: list[Launch]) -> list[Training]:
    """A resume gets a new run id if the run has no name, or if Trackio wrote to its inbox."""
    trainings: list[Training] = []
    latest: dict[str, Training] = {}
    for launch in launches:
        own = Training([launch])
        earlier = latest.get(own.output)
        if own.output and earlier and _continues(launch, earlier.launches[0]):
            earlier.launches.append(launch)
        else:
            latest[own.output] = own
            trainings.append(own)
    return trainings


def _continues(launch: Launch, first: Launch) -> bool:
    if trainer_of(launch.config) == "lerobot":
        return launch.name == first.name and launch.config.get("resume") is True
    if any(launch.config.get(key) != first.config.get(key) for key in _KEPT_ON_RESUME):
        return False
    # A fresh start would log its first row where the first launch did. A test has no step.
    now, then = (next(readable(one.rows), {}) for one in (launch, first))
    pairs = [(finite(now.get(key)), finite(then.get(key))) for key in (GLOBAL_STEP, EPOCH)]
    return all(new is None or (old is not None and new > old) for new, old in pairs)

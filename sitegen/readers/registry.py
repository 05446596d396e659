"""Every format, in the order in which they claim files.

Trainers come first, since they know what their event files and tables mean. Trackers follow,
and then the formats that anyone may have written. The same order settles whose facts win.
"""

from sitegen.readers import (
    dvclive,
    garage,
    huggingface,
    keras,
    lerobot,
    lightning,
    mlagents,
    mlflow,
    mmengine,
    ray,
    sacred,
    sb3,
    table_logs,
    tensorboard,
    timm,
    ultralytics,
    wandb,
)
from sitegen.readers.api import Format

FORMATS: tuple[Format, ...] = (
    mlflow.FORMAT,  # before all others, which would take the copies among its artifacts for runs
    huggingface.FORMAT,
    mlagents.FORMAT,
    garage.FORMAT,
    lerobot.FORMAT,
    lightning.FORMAT,
    sb3.FORMAT,
    ultralytics.FORMAT,
    ray.FORMAT,
    mmengine.FORMAT,
    timm.FORMAT,
    sacred.FORMAT,
    dvclive.FORMAT,
    wandb.FORMAT,
    tensorboard.FORMAT,
    keras.FORMAT,
    table_logs.FORMAT,
)

"""Every format: sitegen's own, and those that other packages add through an entry point."""

from importlib.metadata import EntryPoint, entry_points

from sitegen.errors import SitegenError
from sitegen.readers import (
    dvclive,
    evaluations,
    final_results,
    garage,
    huggingface,
    keras,
    lerobot,
    lightning,
    mlagents,
    mlflow,
    mmengine,
    optuna,
    printed,
    ray,
    sacred,
    sb3,
    table_logs,
    tensorboard,
    timm,
    trackio,
    ultralytics,
    wandb,
)
from sitegen.readers.api import Format

ENTRY_POINT_GROUP = "sitegen.formats"

_OWN = (
    dvclive.FORMAT,
    *evaluations.FORMATS,
    final_results.FORMAT,
    garage.FORMAT,
    huggingface.FORMAT,
    keras.FORMAT,
    lerobot.FORMAT,
    lightning.FORMAT,
    mlagents.FORMAT,
    mlflow.FORMAT,
    mmengine.FORMAT,
    optuna.FORMAT,
    printed.FORMAT,
    ray.FORMAT,
    sacred.FORMAT,
    sb3.FORMAT,
    table_logs.FORMAT,
    tensorboard.FORMAT,
    timm.FORMAT,
    trackio.FORMAT,
    ultralytics.FORMAT,
    wandb.FORMAT,
)


def all_formats() -> tuple[Format, ...]:
    """The formats from the highest priority to the lowest."""
    by_name = {kind.name: kind for kind in _OWN}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        kind = _load(entry)
        if by_name.setdefault(kind.name, kind) is not kind:
            raise SitegenError(f"{entry.value} adds the format {kind.name!r}, whose name is taken.")
    return tuple(sorted(by_name.values(), key=lambda kind: (-kind.priority, kind.name)))


def _load(entry: EntryPoint) -> Format:
    advice = "Upgrade or uninstall the package that adds it."
    try:
        kind = entry.load()
    except Exception as error:
        raise SitegenError(f"The format {entry.value} does not load ({error}). {advice}") from error
    if not isinstance(kind, Format):
        raise SitegenError(f"{entry.value} is not a `sitegen.readers.api.Format`. {advice}")
    return kind


FORMATS = all_formats()

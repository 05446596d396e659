"""Passes every text of a run through the function for its field's role."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Any

from sitegen.errors import SitegenError
from sitegen.model import Run
from sitegen.privacy.fields import ROLES, Role

Text = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Masks:
    """A function for each role. Without `settings`, keys count as names and values as text."""

    text: Text
    prose: Text
    name: Text
    id: Text = str
    settings: Callable[[dict[str, Any]], dict[str, Any]] | None = None


def rewrite(run: Run, masks: Masks) -> Run:
    """Returns a copy of the run, which shares its points, with all its texts masked."""
    metrics = renamed([*run.series, *run.summary], masks.name)

    def name(text: str) -> str:
        return metrics.get(text) or masks.name(text)

    def path(text: str) -> str:
        return "/".join(masks.text(part).replace("/", "") for part in text.split("/"))

    by_role: dict[Role, Text] = {
        "text": masks.text,
        "settings": masks.text,
        "prose": masks.prose,
        "name": name,
        "id": masks.id,
        "path": path,
    }

    def visit(value: Any, role: Role) -> Any:
        if isinstance(value, str):
            return by_role[role](value)
        if value is None or isinstance(value, float | int):
            return value
        if isinstance(value, list | tuple | set):
            return [visit(item, role) for item in value]
        if isinstance(value, dict):
            if role == "settings" and masks.settings:
                return masks.settings(value)
            return map_dict(value, name, lambda _, item: visit(item, role))
        if roles := _masked_fields(value.__class__):
            changes = {key: visit(getattr(value, key), role) for key, role in roles}
            return replace(value, **changes)
        return value

    masked: Run = visit(run, "nested")
    return masked


@cache
def _masked_fields(kind: type) -> list[tuple[str, Role]]:
    if not is_dataclass(kind):
        return []
    roles = ROLES.get(kind, {})
    if unknown := [field.name for field in fields(kind) if field.name not in roles]:
        raise SitegenError(
            f"Masking does not know {kind.__name__}.{unknown[-1]}, so it cannot be published. "
            "Give the field a role in sitegen/privacy/fields.py."
        )
    return [(name, role) for name, role in roles.items() if role != "keep"]


def renamed(names: Iterable[str], text: Text) -> dict[str, str]:
    """Maps each name to its masked form, numbering those that masking makes equal."""
    new_names = {name: text(name) for name in names}
    if list(new_names) == list(new_names.values()):
        return new_names
    taken = {name for name, masked in new_names.items() if name == masked}
    copies: dict[str, int] = {}
    for name, masked in new_names.items():
        if name != masked:
            while new_names[name] in taken:
                copies[masked] = copies.get(masked, 1) + 1
                new_names[name] = f"{masked} ({copies[masked]})"
            taken.add(new_names[name])
    return new_names


def map_dict(values: dict[Any, Any], name: Text, item: Callable[[str, Any], Any]) -> dict[str, Any]:
    """Masks the keys with `name`, and each value with `item`, which gets the unmasked key."""
    values = {str(key): value for key, value in values.items()}
    return {masked: item(key, values[key]) for key, masked in renamed(values, name).items()}

"""JSON that a browser accepts."""

import math
from typing import Any

import msgspec

_SETTLED = frozenset([str, int, bool, type(None)])


def strict_json(value: Any) -> bytes:
    """Compact UTF-8 JSON, with non-finite numbers as "nan", "inf" and "-inf"."""
    return msgspec.json.encode(plain(value))


def plain(value: Any) -> Any:
    """`value` as dicts, lists and finite scalars. It may hold dataclasses and NumPy values."""
    return _spell_non_finite(msgspec.to_builtins(value, enc_hook=lambda array: array.tolist()))


def _spell_non_finite(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        return {k: v if type(v) in _SETTLED else _spell_non_finite(v) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [item if type(item) in _SETTLED else _spell_non_finite(item) for item in value]
    return value

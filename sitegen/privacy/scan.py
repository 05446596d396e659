"""The first pass over a run or a page: masks by key and by shape, and notes what it found."""

import re
from typing import Any

from sitegen.privacy import anonymous
from sitegen.privacy.keys import is_private, kind_of, names_a_secret, secret_kind_of
from sitegen.privacy.paths import Form, comparable
from sitegen.privacy.rewrite import renamed
from sitegen.privacy.shapes import mask_shapes, mask_slips
from sitegen.privacy.tokens import without_unnamed_keys
from sitegen.privacy.words import MASK, Findings

# Whoever writes an HTML comment means it to be hidden, unless it stands in code.
_COMMENT = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`)|<!--.*?-->|(?P<unclosed><!--.*)", re.DOTALL
)
_NUMBER = (int, float, type(None))
_VERSION = re.compile(r"[\d.]+")
_VERSION_KEY = re.compile(r"ver(?:sion)?s?\b|version|cuda|cudnn|driver|opencv|nccl", re.IGNORECASE)


def without_comments(markdown: str) -> str:
    """Removes the HTML comments that stand outside code."""
    return _COMMENT.sub(r"\g<code>\g<unclosed>", markdown) if "<!--" in markdown else markdown


class Scan:
    """Masks texts one by one, and gathers in `found` the names and secrets that they gave away.

    `for_review` also masks what identifies the authors. `slips_only` masks no more than secrets
    and home folders.
    """

    def __init__(self, for_review: bool, *, slips_only: bool = False) -> None:
        self.slips_only = slips_only
        self.for_review = for_review
        self.found = Findings()
        self.seen: list[str] = []

    def text(self, text: str, form: Form = "value", key: str = "") -> str:
        """Masks what has a private shape. `key` names the setting that the text belongs to."""
        if self.slips_only:
            return mask_slips(text, self.found)
        text, found = mask_shapes(text, form, key)
        if found:
            self.found.add(found)
        if self.for_review:
            text = anonymous.mask_identity(text, self.found)
        self.seen.append(text)
        return text

    def name(self, text: str) -> str:
        """Masks the name of a metric or a setting, alike for one data set in two users' homes."""
        masked = self.text(text, "name")
        return masked if masked == text else comparable(masked)

    def prose(self, text: str) -> str:
        """Masks Markdown."""
        return self.text(without_comments(text), "prose")

    def settings(self, values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        """Masks each value by what its key says about it, and by its shape."""
        values = {str(key): value for key, value in values.items()}
        masked = {}
        for key, name in renamed(values, self.name).items():
            value = values[key]
            # Most settings are numbers, and only a password can be one.
            if not isinstance(value, _NUMBER) or kind_of(prefix + key) or key.endswith("alue"):
                value = self.setting(prefix + _key_of(key, values), value)
            masked[name] = value
        return masked

    def setting(self, key: str, value: Any) -> Any:
        """Masks one value of any type."""
        if isinstance(value, str):
            return self._text_setting(key, value)
        if isinstance(value, dict):
            return self.settings(value, f"{key}.")
        if isinstance(value, list | tuple):
            # In a list of arguments or overrides, a flag is the key of the item after it.
            keys = [key, *(item if _is_flag(item) else key for item in value)]
            return [
                self.setting(key if _is_flag(item) and item.startswith("-") else item_key, item)
                for item_key, item in zip(keys, value, strict=False)
            ]
        if type(value) is int and kind_of(key) == "password":
            return self._text_setting(key, str(value))
        return value

    def _text_setting(self, key: str, value: str) -> str:
        kind = secret_kind_of(key) if self.slips_only else kind_of(key)
        if kind and is_private(kind, value, self.found):
            return MASK
        if _VERSION.fullmatch(value) and _VERSION_KEY.search(key):
            return value  # 8.9.2.26 is no address
        if self.for_review:
            value = anonymous.mask_setting(key, value, self.found)
        masked = self.text(value, key=key)
        return masked if self.slips_only else without_unnamed_keys(key, masked, self.found)


def _is_flag(item: Any) -> bool:
    if not isinstance(item, str) or "=" in item:
        return False
    return item.startswith("--") or names_a_secret(item)


def _key_of(key: str, values: dict[str, Any]) -> str:
    """In `{name: API_KEY, value: abc}`, the name is the value's real key."""
    if key[-5:].lower() == "value":
        for label in ("name", "key", "Name", "Key"):
            if isinstance(name := values.get(key[:-5] + label), str):
                return f"{key}.{name}"
    return key

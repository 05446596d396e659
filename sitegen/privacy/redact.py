"""Make a run safe to publish. docs/privacy.md lists what goes and what stays.

The first pass masks by key and by shape, and so learns user names, host names and secrets.
The second masks those wherever else they stand.
"""

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from sitegen.model import Run
from sitegen.privacy import anonymous
from sitegen.privacy.keys import is_private, kind_of, names_a_secret
from sitegen.privacy.shapes import mask_shapes
from sitegen.privacy.words import ID_MASK, MASK, Findings, Words, distinctive, with_short_forms
from sitegen.settings import Settings

# Whoever writes an HTML comment means it to be hidden, unless it stands in code.
_COMMENT = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]*`|<!--(?!.*?-->).*)|<!--.*?-->", re.DOTALL
)
_VERSION = re.compile(r"[\d.]+")
_VERSION_KEY = re.compile(r"ver(?:sion)?s?\b|version|cuda|cudnn|driver|opencv|nccl", re.IGNORECASE)


def redact(run: Run, settings: Settings) -> tuple[Run, int]:
    """A masked copy of the run, which shares its points, and how many things were masked."""
    first = _FirstPass(settings.anonymous)
    run = _rewrite(run, first.text, first.settings, first.prose)
    found = first.found
    names = distinctive(with_short_forms(found.hosts | run.private_words) | found.users)
    secrets = {secret for secret in distinctive(found.secrets) if _is_unmistakable(secret)}
    fragments = chosen_words(settings) | secrets
    words = Words(frozenset(names), fragments).within("\n".join(first.seen))

    def text(value: str) -> str:
        value, count = words.mask(value)
        found.count += count
        return value

    if words:
        run = _rewrite(run, text, lambda values: _map_value(values, text), text)

    # A user name can come to light late, in a file written at exit, and must not move a link.
    host_like = found.hosts | {word for word in run.private_words if not word.isalpha()}
    hosts = Words(frozenset(distinctive(with_short_forms(host_like))))
    others = Words(frozenset(names if settings.anonymous else ()), fragments)
    run_id, *aliases = (
        "/".join(_mask_part(part, hosts, others, found) for part in name.split("/"))
        for name in (run.id, *run.labels.aliases)
    )
    labels = replace(run.labels, aliases=[] if settings.anonymous else aliases)
    earlier = [] if settings.anonymous else run.earlier
    return replace(run, id=run_id, labels=labels, earlier=earlier, private_words=set()), found.count


def redact_part(part: str, settings: Settings) -> str:
    """One path part of an id, without what looks private and without the chosen words."""
    return _mask_part(part, Words(), Words(fragments=chosen_words(settings)), Findings())


def redact_text(text: str, settings: Settings) -> str:
    """Prose that belongs to no run, such as a write-up, masked as a run's notes are."""
    return redact(Run("", notes=text), settings)[0].notes


def _mask_part(part: str, hosts: Words, others: Words, found: Findings) -> str:
    masked, in_shapes = mask_shapes(part)
    masked, host_count = hosts.mask(masked.replace(MASK, ID_MASK), ID_MASK)
    masked, other_count = others.mask(masked, ID_MASK)
    found.count += host_count + other_count + (in_shapes.count if in_shapes else 0)
    if host_count or (in_shapes and in_shapes.hosts):
        # Jobs that start in one second differ by host alone. So few digits name no machine.
        masked += "-" + hashlib.sha256(part.encode(errors="replace")).hexdigest()[:4]
    return masked


def chosen_words(settings: Settings) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, settings.redact)))


def _is_unmistakable(secret: str) -> bool:
    """A secret such as "basic" is masked under its key only."""
    return len(secret) >= (12 if secret.isalpha() else 6)


class _FirstPass:
    def __init__(self, for_review: bool) -> None:
        self.for_review = for_review
        self.found = Findings()
        self.seen: list[str] = []

    def text(self, text: str, prose: bool = False) -> str:
        text, found = mask_shapes(text, prose)
        if found:
            self.found.add(found)
        if self.for_review:
            text = anonymous.mask_identity(text, self.found)
        self.seen.append(text)
        return text

    def prose(self, text: str) -> str:
        return self.text(_COMMENT.sub(r"\g<code>", text), prose=True)

    def settings(self, values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        return _map_dict(
            values, self.text, lambda key, item: self.setting(prefix + _key_of(key, values), item)
        )

    def setting(self, key: str, value: Any) -> Any:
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
        if (kind := kind_of(key)) and is_private(kind, value, self.found):
            return MASK
        if _VERSION.fullmatch(value) and _VERSION_KEY.search(key):
            return value  # 8.9.2.26 is no address
        if self.for_review:
            value = anonymous.mask_setting(key, value, self.found)
        return self.text(value)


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


Text = Callable[[str], str]
Setting = Callable[[str, Any], Any]
Section = Callable[[dict[str, Any]], dict[str, Any]]


def _rewrite(run: Run, text: Text, section: Section, prose: Text) -> Run:
    """The run with every text but its ids passed through the given functions."""
    metrics = _rename(run.series, text)
    labels = run.labels
    return replace(
        run,
        trainer=text(run.trainer),
        series={metrics[name]: series for name, series in run.series.items()},
        summary=_map_dict(run.summary, text),
        checkpoints=[
            replace(
                saved,
                name=text(saved.name),
                note=text(saved.note),
                values=_map_dict(saved.values, lambda name: metrics.get(name) or text(name)),
            )
            for saved in run.checkpoints
        ],
        config=section(run.config),
        optimizer=list(map(section, run.optimizer)),
        provenance=section(run.provenance),
        end=replace(run.end, evidence=text(run.end.evidence)),
        notes=prose(run.notes),
        labels=replace(
            labels,
            title=labels.title and text(labels.title),
            path=labels.path and "/".join(text(p).replace("/", "") for p in labels.path.split("/")),
            tags=[text(tag) for tag in labels.tags],
            headline=labels.headline and (metrics.get(labels.headline) or text(labels.headline)),
            group=text(labels.group) if isinstance(labels.group, str) else labels.group,
        ),
        sources=[replace(source, path=text(source.path)) for source in run.sources],
        problems=[
            replace(problem, file=text(problem.file), message=text(problem.message))
            for problem in run.problems
        ],
    )


def _rename(names: Iterable[str], text: Text) -> dict[str, str]:
    """Names that masking makes equal are numbered, so that no metric or setting is lost."""
    renamed = {name: text(name) for name in names}
    taken = {name for name, masked in renamed.items() if name == masked}
    copies: dict[str, int] = {}
    for name, masked in renamed.items():
        if name != masked:
            while renamed[name] in taken:
                copies[masked] = copies.get(masked, 1) + 1
                renamed[name] = f"{masked} ({copies[masked]})"
            taken.add(renamed[name])
    return renamed


def _map_dict(
    values: dict[str, Any], text: Text, setting: Setting = lambda key, value: value
) -> dict[str, Any]:
    values = {str(key): value for key, value in values.items()}
    return {masked: setting(key, values[key]) for key, masked in _rename(values, text).items()}


def _map_value(value: Any, text: Text) -> Any:
    if isinstance(value, str):
        return text(value)
    if isinstance(value, dict):
        return _map_dict(value, text, lambda key, item: _map_value(item, text))
    if isinstance(value, list):
        return [_map_value(item, text) for item in value]
    return value

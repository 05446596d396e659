"""Short names for what a study compares: unique within a task, and the same on every task."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sitegen.analysis.config import same_form, varying_settings
from sitegen.analysis.formatting import rough, setting_text, setting_texts
from sitegen.comparison.leftovers import SHORT_NAME, leftovers, without_task
from sitegen.comparison.member import Member
from sitegen.comparison.stems import ENDING, stems
from sitegen.comparison.tasks import naming_keys, stated_settings

_METHOD = ("algo", "algorithm", "alg", "method", "agent")
_EXPERIMENT = ("exp", "experiment")
# The value of such a setting speaks for itself: `resnet18`, and not `model=resnet18`.
_SELF_EVIDENT = (*_METHOD, "model", "arch", "architecture", "backbone", "optimizer", "policy")
_LONG_ID = re.compile(r"\b([0-9a-f]{8})[0-9a-f]{24}\b")


@dataclass(slots=True, eq=False)
class _Named:
    seeds: Sequence[Member]
    leftover: str  # of its name, without the task and what all the others have too
    method: str = ""

    @property
    def first(self) -> Member:
        return self.seeds[0]


def stated_method(member: Member) -> str | None:
    """Returns the method that the user chose, or that a setting names."""
    return member.method or member.label or _value(member, _METHOD)


def name_methods(entries: Sequence[Sequence[Member]], mattered: Sequence[str]) -> list[str]:
    """Returns the method of each of a study's entries. Settings that `mattered` are used first."""
    named = [_Named(*pair) for pair in zip(entries, leftovers(entries), strict=True)]
    firsts = [one.first for one in named]
    given = stems([_value(one, _EXPERIMENT) or "" for one in firsts], [m.seed for m in firsts])
    given = [without_task(*pair) for pair in zip(given, firsts, strict=True)]
    usable = all(given) and max(map(len, given)) <= SHORT_NAME and _tells_apart(named, given)
    families = defaultdict(list)
    for one, experiment, own in zip(named, given, _own_words(named), strict=True):
        one.method = stated_method(one.first) or (experiment if usable else own)
        families[one.method].append(one)
    for method, family in families.items():
        if len(family) > len({one.first.task for one in family}) or not method:
            _add_details(family, mattered)
    _fall_back_on_paths(named)
    return [one.method for one in named]


def _own_words(named: Sequence[_Named]) -> list[str]:
    """Returns the leftovers, without what the settings say more briefly: `ppo` for `ppo_lr=0.1`."""
    if not _varying_within_tasks(named):
        return [one.leftover for one in named]
    leads = [_before_settings(one) for one in named]
    return [
        lead if lead == one.leftover or len(set(leads)) > 1 else ""
        for one, lead in zip(named, leads, strict=True)
    ]


def _before_settings(one: _Named) -> str:
    name = one.leftover
    if one.first.title:
        return name
    if "=" in name:
        head = name.partition("=")[0]
        keys = (key.rpartition(".")[2] for key in one.first.card.config)
        key = max(filter(head.endswith, keys), key=len, default=head)
        name = re.sub(r"(?:\w+\.)+$", "", head.removesuffix(key)).strip("-_/,+ ")
    return name if len(name) <= SHORT_NAME else ""


def _value(member: Member, subjects: tuple[str, ...]) -> str | None:
    settings = stated_settings(member.card)
    for _, key in naming_keys(tuple(settings), subjects):
        value = settings[key]
        if isinstance(value, str) and re.fullmatch(r"[^\W\d][\w+./ -]*", value):
            is_class = re.fullmatch(r"[a-z_][\w.]*\.[A-Z]\w*", value)
            return value.rpartition(".")[2] if is_class else value
    return None


def _tells_apart(named: Sequence[_Named], labels: Sequence[object]) -> bool:
    return _distinct(named, labels) == len(named)


def _distinct(named: Sequence[_Named], labels: Sequence[object]) -> int:
    return len({(one.first.task, label) for one, label in zip(named, labels, strict=True)})


def _varying_within_tasks(named: Sequence[_Named]) -> list[str]:
    by_task = defaultdict(list)
    for one in named:
        by_task[one.first.task].append(one.first.card)
    return list(dict.fromkeys(key for cards in by_task.values() for key in varying_settings(cards)))


def _add_details(family: list[_Named], mattered: Sequence[str]) -> None:
    """Tells apart the entries of one method on one task, by their names or by their settings."""
    method = family[0].method
    details = [one.leftover for one in family]
    plain = all(len(detail) <= SHORT_NAME and "=" not in detail for detail in details)
    if not (plain and _tells_apart(family, details)):
        by_settings = _setting_details(family, mattered)
        details = by_settings if any(by_settings) or not plain else details
    crowd = Counter(one.first.task for one in family)
    pairs = list(zip(family, details, strict=True))
    # What the method is on the tasks that have only one of it keeps the plain name everywhere.
    usual = Counter(detail for one, detail in pairs if crowd[one.first.task] == 1).most_common(1)
    for one, detail in pairs:
        if method and (crowd[one.first.task] == 1 or (usual and detail == usual[0][0])):
            continue
        says_it = method.lower() in detail.lower() and "=" not in detail
        one.method = detail if says_it else f"{method} {detail}".strip()


def _setting_details(family: list[_Named], mattered: Sequence[str]) -> list[str]:
    """Returns for each entry the fewest settings that tell it from the others."""
    columns: list[list[str]] = []
    forms: list[tuple[object, ...]] = [()] * len(family)
    reached = _distinct(family, forms)
    keys = list(dict.fromkeys([*mattered, *_varying_within_tasks(family)]))
    leaves = Counter(key.rpartition(".")[2] for key in keys)
    for key in keys:
        values = [one.first.card.config.get(key) for one in family]
        longer = [(*form, same_form(value)) for form, value in zip(forms, values, strict=True)]
        if (count := _distinct(family, longer)) > reached:
            leaf = key.rpartition(".")[2]
            name = leaf if leaves[leaf] == 1 and len(leaf) > 1 and leaf != "name" else key
            evident = naming_keys((key,), _SELF_EVIDENT) and all(
                type(v) is str for v in values if v
            )
            texts = (text if evident else f"{name}={text}" for text in _texts(values))
            stated = (key in one.first.card.config for one in family)
            columns.append([text * has for text, has in zip(texts, stated, strict=True)])
            forms, reached = longer, count
        if reached == len(family):
            break
    return [", ".join(filter(None, row)) for row in zip(*columns, strict=True)] or [""] * len(
        family
    )


def _texts(values: list[object]) -> list[str]:
    """Returns the values with as few digits, from three up, as keep them apart."""
    texts = setting_texts(values)
    full = [
        "none" if v is None else t.removeprefix("./") for v, t in zip(values, texts, strict=True)
    ]
    for digits in (3, 4, 6):
        short = [
            setting_text(rough(value, digits))
            if isinstance(value, float) and len(text) > 8
            else text
            for value, text in zip(values, full, strict=True)
        ]
        if len(set(short)) == len(set(full)):
            return short
    return full


def _fall_back_on_paths(named: list[_Named]) -> None:
    """Tells entries apart by their own names where nothing else differs, as between retries."""
    namesakes = defaultdict(list)
    for one in named:
        namesakes[one.first.task, one.method].append(one)
    only_tasks_differ = len(named) > 1 and _tells_apart(named, [None] * len(named))
    for (_, method), some in namesakes.items():
        if len(some) == 1 and (method or only_tasks_differ):
            some[0].method = method or "all"
            continue
        # Beside a stray retry, the group of seeds is the method itself.
        second = sorted([0, *(len(one.seeds) for one in some)])[-2]
        for one, end in zip(some, _own_names(some), strict=True):
            if not method or len(one.seeds) <= second:
                one.method = end if method in end else f"{method} ({end})"


def _own_names(some: list[_Named]) -> list[str]:
    """Returns a different name for each entry: its title if it can, else what is its path's own."""
    cards = [one.first.card for one in some]
    names = [
        one.first.stem or "seeds" if len(one.seeds) > 1 else one.first.card.name for one in some
    ]
    names = [without_task(ENDING.sub("", name), some[0].first) or name for name in names]
    paths = [card.path for card in cards]
    for choice in ([_LONG_ID.sub(r"\1", name) for name in each] for each in (names, paths)):
        parts = [name.split("/") for name in choice]
        common = set(parts[0]).intersection(*parts)
        own = ["/".join([part for part in one if part not in common] or one[-1:]) for one in parts]
        if len(set(own)) == len(some):
            return own
    return [card.id for card in cards]

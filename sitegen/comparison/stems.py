"""The stem of a name: the part that a person chose, without seeds, times, counters and ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from sitegen.analysis.config import SEED_IN_NAME, TIME_IN_NAME

_MADE_BY_TOOLS = re.compile(
    r"(?<![^/])(?:offline-)?run-(?:\d{8}_\d{6}-[a-z0-9]{8}|(?=[a-z]*\d)[a-z0-9]{8})(?![^/])"  # W&B
    r"|(?<=wandb/)(?:[a-z0-9]{8}|latest-run)$|_\d{4}--s-\d+"  # W&B's ids, and rlkit's
    r"|(?<![a-z0-9])(?:"
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|[0-9a-f]{5}_\d{5}_\d+|(?=[a-f]*\d)[0-9a-f]{8}_\d+(?=_\w+=)"  # Ray Tune's trials
    r"|(?=[a-f]*\d)(?=\d*[a-f])(?!\d+e\d+(?![0-9a-f]))[0-9a-f]{7,}"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\d\d_\d\d-\d\d-\d\d"  # TensorBoard
    r")(?![a-z0-9])"
    rf"|{TIME_IN_NAME.pattern}(?:[-_.]\d{{6}}(?!\d))?"
    r"|(?<![\d.-])[0-2]\d[-:][0-5]\d[-:][0-5]\d(?![\d.])"
    r"|(?<![^-_/])\d{3,}(?!000)\d{3}(?![^-_/])"  # a scheduler's job number
)
_COUNTER = re.compile(
    r"(?<![a-z])(?:run|rep|repeat|replica|trial|version|job)[-_= ]?\d+(?![^-_/.])"
    r"|(?<![^/])(?:r|exp|train)[-_]?\d+(?![^/])"
    r"|(?<=-v\d)_\d+(?![^/])",  # rl-zoo: `CartPole-v1_2`
    re.IGNORECASE,
)
# A whole number that is no version and no part of a decimal, with the mark of a seed before it.
_WHOLE_NUMBER = re.compile(r"((?:(?<![A-Za-z])sd?)?(?<![\dv])(?<!\d\.)(?<!\de-)\d+)(?![\de]|\.\d)")
ENDING = re.compile(r"\.(?:csv|tsv|jsonl?|log|txt|out)$")
# W&B and MLflow make up names such as `dainty-river-12`.
_MADE_UP = re.compile(r"(?<![^/])([a-z]+-[a-z]+)-(\d+)$")
_INTRODUCTION = r"(?:(?:env|task|data(?:set)?)(?:_id|_name)?[-_=]|[A-Za-z.]+=)?"
_GAP = "\0"


def stems(names: Sequence[str], seeds: Sequence[str | None], made_up: bool = False) -> list[str]:
    """Returns the stem of each name, given the seed of its run.

    A bare number is only known for a seed or a counter beside its siblings, so names are taken
    together. `made_up` says that a tracker may have invented them.
    """
    if made_up:
        names = _without_made_up(names, seeds)
    pieces, families = [], defaultdict(list)
    for place, name in enumerate(names):
        bare = _MADE_BY_TOOLS.sub(_GAP, ENDING.sub("", name))
        bare, marked = SEED_IN_NAME.subn(_GAP, bare)
        bare, counted = _COUNTER.subn(_GAP, bare)
        pieces.append(_WHOLE_NUMBER.split(bare))  # the numbers are at the odd places
        families[bool(marked), bool(counted), *pieces[-1][::2]].append(place)
    counted_words = set()  # such as `log_`, where `log_0` and `log_1` follow one another
    for (has_seed, has_counter, *texts), places in families.items():
        family = [pieces[place] for place in places]
        if len(texts) == 1:
            continue
        slot = None if has_seed else _seed_slot(family, [seeds[place] for place in places])
        if slot is None:
            slot = _counter_slot(family, numbered=bool(has_seed or has_counter))
        if slot is not None:
            for one in family:
                one[slot] = _GAP
            if slot == len(family[0]) - 2 and not (has_seed or has_counter):
                counted_words.add(_last_word(family[0]))
    for one in pieces:  # the only run of its series is named as the others are
        if one[-2:] in (["0", ""], ["1", ""]) and _last_word(one) in counted_words - {""}:
            one[-2] = _GAP
    return [tidy("".join(one)) for one in pieces]


@lru_cache(maxsize=1 << 12)
def without(name: str, word: str) -> str:
    """Returns the name without a word, however its case and separators are spelled there."""
    pieces = re.findall(r"[^\W_]+", word.lower()) or [word]
    if pieces[0] not in name.lower():
        return name
    spelled = r"[-_/. ]?".join(map(re.escape, pieces))
    pattern = rf"(?<![^\W_]){_INTRODUCTION}{spelled}(?![^\W_])"
    return tidy(re.sub(pattern, _GAP, name, flags=re.IGNORECASE))


def tidy(name: str) -> str:
    """Closes the gaps that cuts have left, and drops the folders that they emptied."""
    parts = (re.sub(r"([-_., ]*)\0[-_., \0]*", r"\1", part) for part in name.split("/"))
    return "/".join(filter(None, (part.strip("-_., ") for part in parts)))


def _without_made_up(names: Sequence[str], seeds: Sequence[str | None]) -> list[str]:
    """Returns the names without the words that a tracker made up.

    A name of that form is a person's if its words recur, or its number is the seed.
    """
    found = [_MADE_UP.search(name) for name in names]
    uses = Counter(match[1] for match in found if match)
    numbered = [match[2] == seed for match, seed in zip(found, seeds, strict=True) if match]
    repeated = sum(count for words, count in uses.items() if count > 1 and "-sweep" not in words)
    if numbered and all(numbered) and 2 * repeated >= len(numbered):
        return list(names)
    return [
        name[: match.start()] if match and (uses[match[1]] == 1 or "-sweep" in match[1]) else name
        for name, match in zip(names, found, strict=True)
    ]


def _last_word(pieces: list[str]) -> str:
    """Returns the word before a name's last number, with the mark between them."""
    return "".join(re.findall(r"(?<![^\W_])[^\W\d_]{2,20}[-_]$", pieces[-3]))


def _number(piece: str) -> int:
    return int(piece.lstrip("sd")[:18])


def _seed_slot(family: list[list[str]], seeds: list[str | None]) -> int | None:
    """Returns the place of the number that is the seed in every name."""
    known = [(one, int(seed[:18])) for one, seed in zip(family, seeds, strict=True) if seed]
    several = len({seed for _, seed in known}) > 1
    for slot in range(len(family[0]) - 2, 0, -2):
        marked = family[0][slot].startswith("s") or family[0][slot - 1].endswith("__")
        if known and (several or marked) and all(_number(one[slot]) == s for one, s in known):
            return slot
    return None


def _counter_slot(family: list[list[str]], numbered: bool) -> int | None:
    """Returns the place of a folder that is only a number, or of a suffix that counts 1, 2, 3.

    Where the names are `numbered` in another way, only a last folder can be a counter too.
    """
    first = family[0]
    for slot in range(len(first) - 2, 0, -2):
        before, after = "/" + first[slot - 1], first[slot + 1] + "/"
        is_last = slot == len(first) - 2 and after == "/"
        whole = before.endswith("/") and after.startswith("/") and first[slot].isdigit()
        if whole and (is_last or not numbered or before.endswith(f"{_GAP}/")):
            return slot
    if numbered or first[-1].strip(f"{_GAP}/-_") or not first[-3].endswith(("_", "-")):
        return None
    series = defaultdict(list)
    for one in family:
        series[*one[:-2]].append(_number(one[-2]))
    counts = (
        sorted(numbers) == list(range(min(*numbers, 1), min(*numbers, 1) + len(numbers)))
        for numbers in series.values()
    )
    return len(first) - 2 if len(series) < len(family) and all(counts) else None

"""Cutting the shape of a printed line into phrases, each some words and perhaps a number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Each number of a shape becomes a character of a private plane that tells its position, so that
# text can be cut out without losing count.
_FIRST_MARK = 0xF0000
MOST_NUMBERS = 60_000
N = "[\U000f0000-\U000ffffd]"
MARK = re.compile(N)

_LEVEL = re.compile(rf"^.{{0,160}}?\b(?:INFO|DEBUG|WARNING)\b(?::[\w.]+:(?! ?{N}))?")
_WRAPPER = re.compile(
    rf"(?:np\.\w+{N}?|tensor|Tensor|[Aa]rray)\(\[? *({N}|-?nan|-?inf)"
    r"\.?\]?(?:, (?:[^()]|\([^()]*\))*)?\)"
)
_NOISE = re.compile(
    rf"{N}[-/]{N}(?:[-/]{N})?[ T_,]+{N}:{N}(?::{N})?(?:,{N})?"  # a date and a time
    rf"|{N}:{N}:{N}(?:,{N})?|(?<![\w@./-]){N}:{N}(?: [AP]M)?"  # a time of day, or a duration
    rf"|{N}[dhms](?: ?{N}(?:ms|[hms])(?![a-z]))+|{N} days?,|(?<=output) #{N}|v_num=\w*{N}?"
    rf"|(?<!\w)\w++\.(?:py|cpp|cc|cu)(?::|\[line:| line:? ?){N}"
    rf"|^\[(?!(?i:epoch|step|iter|batch|episode))[^\s:\[\]]{{1,80}}[^\s:\[\]]:{N}\](?= )"
    rf"|^(?:[^\s:]{{1,80}}):{N}:{N} \[{N}\]"  # these two name a host, as MPI and NCCL print it
    rf"|\([^()]{{0,60}}pid={N}[^()]{{0,60}}\)"
    rf"|(?<![^\s'\"=(])(?:[a-z]+:/|\.{{0,2}})/[^\W\d][^\s/]*/\S*"  # a path or an address
)
_NUMBER = rf"(?:{N}(?:,{N})*+|[-+]?(?ai:nan|inf)\b)"
_TOKEN = re.compile(
    rf"(?P<value>{_NUMBER})(?P<unit>\.e|[^\W\d]+(?:/\w+)?|/[a-z]+| ?%)?"
    rf"(?:\]? ?(?:/| of ) *\[?(?P<total>{_NUMBER}))?"
    rf"(?:(?: *\( *| ?= ?)(?P<aside>{_NUMBER})(?:%?\)|(?<!\({N})(?![^\s,])))?"
    rf"|(?P<word>[^\W\d](?:[\w@∑]|{N}|[-/.+](?=\w|{N})|(?<=@{N}):(?={N}(?: ?[:=]| +{N})))*+"
    r"(?: ?\([^\W\d][\w/]*\)|\(%\)| \(%\))?)"
    r"|(?P<assign>[:=\uff1a](?!=))"
    r"|(?P<gap>  |\t)"
    r"|(?P<open>[\[(])"
    r"|(?P<pause>[^\s'\"#.*+$])"
)
_GLUED_COUNTER = re.compile(rf"(?i)\b(epoch|step|iter|iteration|batch|episode)[-_]?(?={N})")
_TOP_K = re.compile(rf"(?i)\b(top) (?={N} ?[^\W\d]|{N}:)")
_ON_A_SPLIT = re.compile(  # the sentence of PyTorch's tutorial, which many scripts keep
    rf"(?i)(accuracy|loss) of (?:the )?\w+ on (?:the )?(?:{N} )?(test|val\w*|train\w*) \w+"
)
_COCO = re.compile(
    rf"Average \w+ +\((A[PR])\) @\[ IoU=({N}(?::{N})?) *\| area= *(\w+) \| maxDets= *({N}) \]"
)
_CHINESE_EPOCH = re.compile(rf"第 ?({N}(?:/{N})?) ?(?:轮|个?epoch)")
_FILLER = re.compile(r"^(?:and|with) |(?: (?:so far|is|was|of|are))+$", re.IGNORECASE)


@dataclass(slots=True)
class Phrase:
    """The numbers are marks, which `positions` resolves, or the word `nan` or `inf`."""

    words: str = ""
    value: str = ""
    unit: str = ""
    total: str = ""  # the 10 of `3/10`
    aside: str = ""  # the 0.6 of `0.5 (0.6)` or of `3/5=0.6`
    assigned: bool = False  # a colon or an equals sign stands after the words
    bracket: str = ""  # the opening bracket that the value follows
    joined: bool = False  # only a space parts it from the value before


def marked(shape: str) -> str:
    """The shape with a mark in the place of each number."""
    first, *rest = MARK.sub(" ", shape).split("0")
    return first + "".join(chr(_FIRST_MARK + at) + text for at, text in enumerate(rest))


def positions(text: str) -> tuple[int, ...]:
    """The positions in the line of the numbers whose marks are in this text."""
    return tuple(ord(mark) - _FIRST_MARK for mark in MARK.findall(text))


def without_prefix(line: str) -> str:
    """A marked line from after its logger's level, such as `INFO`."""
    return _LEVEL.sub("", line)


def message_of(line: str) -> str:
    """A marked line without its times, paths and wrappers such as `tensor()`."""
    line = _CHINESE_EPOCH.sub(r" epoch \1 |", _COCO.sub(_coco_name, line))
    line = _NOISE.sub("|", _WRAPPER.sub(r"\1", line))
    line = _ON_A_SPLIT.sub(r"\2 \1", line)
    return _TOP_K.sub(r"\1-", _GLUED_COUNTER.sub(r"\1 ", line))


def _coco_name(line: re.Match[str]) -> str:
    """A name such as `AP@0.50:0.95`, `AP_small@0.50:0.95` or `AR@100`."""
    kind, overlap, area, detections = line.groups()
    return f"{kind}{'' if area == 'all' else '_' + area}@{overlap if kind == 'AP' else detections}"


def phrases(message: str) -> Iterator[Phrase]:
    """Take a message apart. Words that no number follows are a phrase with no value."""
    phrase, parted = Phrase(), False
    for token in _TOKEN.finditer(message):
        if token["value"]:
            phrase.words = _FILLER.sub("", phrase.words)
            phrase.value, phrase.unit = token["value"], (token["unit"] or "").strip()
            phrase.total, phrase.aside = token["total"] or "", token["aside"] or ""
            yield phrase
            phrase, parted = Phrase(joined=True), False
        elif token["word"]:
            if phrase.words and (parted or phrase.assigned):
                yield phrase
                phrase = Phrase()
            phrase.words = f"{phrase.words} {token['word']}".lstrip()
            phrase.assigned, phrase.bracket, parted = False, "", False
        elif token["pause"]:
            if phrase.words:
                yield phrase
            phrase, parted = Phrase(), False
        else:
            phrase.assigned |= bool(token["assign"])
            phrase.bracket = token["open"] or phrase.bracket
            phrase.joined &= bool(phrase.words)
            parted = True
    if phrase.words:
        yield phrase

"""The settings that a script prints before it trains: a `Namespace`, a dict, or one a line."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sitegen.decode.documents import plain_value

_Settings = dict[str, Any]

# Other output has names and values too, so a dump must have several of these.
_USUAL = re.compile(
    r"(?<![a-z])(?:lr|learning.?rate|batch.?size|epochs|n(?:um)?.?epoch|max.?(?:epoch|iter|step)s?"
    r"|weight.?decay|seed|optimi[sz]er|momentum|dropout|gamma|warmup)(?![a-z])"
)
_FEWEST_USUAL = 2
_MOST_SETTINGS, _DEEPEST = 2_000, 8
_OPENING = re.compile(r"""(?:Namespace|Arguments|Args|Config)\((?=\s*\w+=)|\{(?=\s*["']\w+["']:)""")
_TEXT = r"""'[^'\n]*'|"[^"\n]*\""""
_TOKEN = re.compile(
    rf"""(?:["'](?P<quoted>[\w./-]++)["']:\s*|\b(?P<bare>\w++)=)
    (?P<value>(?:{_TEXT}|[\[(][^\[\](){{}}=]*+[\])]|[^\s,\[\](){{}}<>]++)(?=\s*[,)}}]))?
    |{_TEXT}|(?P<open>[\[({{])|(?P<close>[\])}}])""",
    re.VERBOSE,
)
_PREFIX = re.compile(
    r"^.{0,120}?\b(?:INFO|DEBUG)\b(?::[\w.]+:|\](?: -)?| *[-:|](?: [\w.]+ - )?)?"
    r"|^\[?[\d/-]{5,}[ T][\d:,.]+\]?"
)
_OF_A_WORKER = re.compile(r"^(?:\(\w+ pid=[^()]*\)|\[(?:rank|default)\d+\]:?) ?", re.MULTILINE)
_LINE = re.compile(
    r"(?P<indent>\s*)(?:[-*] )?(?P<key>[A-Za-z][\w.-]*?(?: [A-Za-z]\w*){0,3}) *(?:[:=]|\.{3,})"
    r"\s*(?P<value>.*?)(?:\s+\[default: .*)?\s*"
)
_ASSIGNED = re.compile(r"(?<!\S)([A-Za-z][\w.]*)(?:=|: ?)([^\s,;|]+)(?=[,;|]? |$)")
_LONGEST_LINE = 1_000
# A printed program shows its defaults, not the values in use.
_PROGRAM = re.compile(r"^(?:import \w|def \w+\(|Overriding)", re.MULTILINE)
_OF_THE_SHELL = frozenset(("PATH", "HOME", "PWD", "SHELL", "USER"))
_OF_THE_JOB = re.compile(r"(?:SLURM|PBS|LSB|CUDA|NCCL)_")
_LABEL = re.compile(r"[A-Z][^.]*$|.* ")
_CHOICE = re.compile(r"(?i)model|arch|backbone|optim|sched|data.?set|env|algo|loss|activ|precision")
_ACCOUNT = re.compile(r"(?:[Ll]ogged in as:? |[/\\](?:home|Users)[/\\])(\w[\w.-]{1,30}\w)(?![\w-])")
_WORD = re.compile(r"[\w./\\~+:-]{0,200}")


def settings_in(output: str) -> _Settings:
    """The settings in the output that comes before a training. A later dump wins.

    Numbers, single words and lists of them are kept. Sentences are not, so no line is published.
    """
    if len(set(_USUAL.findall(output.lower()))) < _FEWEST_USUAL:
        return {}
    output = _OF_A_WORKER.sub("", output)
    by_line = () if _PROGRAM.search(output) else _by_line(output)
    settings: _Settings = {}
    for dump in (*by_line, *_in_brackets(output)):
        usual = {word for key in dump for word in _USUAL.findall(key.lower())}
        if len(usual) >= _FEWEST_USUAL and _OF_THE_SHELL.isdisjoint(dump):
            values = {key: _value(text) for key, text in dump.items()}
            settings |= {key: value for key, value in values.items() if _is_kept(key, value)}
    return settings if len(settings) <= _MOST_SETTINGS else {}


def accounts_in(output: str) -> set[str]:
    """The user names that the output shows, which its settings may hold too."""
    return set(_ACCOUNT.findall(output))


def _in_brackets(output: str) -> Iterator[dict[str, str]]:
    """Each object or dict as Python prints it, with dotted keys for those within it."""
    end = 0
    while opening := _OPENING.search(output, end):
        dump, path, key, end = {}, [""], "", len(output)
        for token in _TOKEN.finditer(output, opening.end()):
            if token["open"]:
                path.append(key)
            elif token["close"]:
                path.pop()
            key = token["quoted"] or token["bare"] or ""
            if token["value"] and all(path[1:]):
                dump[".".join([*path[1:], key])], key = token["value"], ""
            if not 0 < len(path) <= _DEEPEST:
                end = token.end()
                break
        if not path:
            yield dump


def _by_line(output: str) -> Iterator[dict[str, str]]:
    """Each stretch of `key: value` lines, and each line of several such pairs."""
    lines = [_PREFIX.sub("", line) for line in output.split("\n") if 0 < len(line) < _LONGEST_LINE]
    pairs = [_ASSIGNED.findall(line) for line in lines]
    rows = (
        _LINE.fullmatch(line) if len(own) < 3 else None
        for line, own in zip(lines, pairs, strict=True)
    )
    yield from (dict(own) for own in pairs if len(own) > 2)
    for _, stretch in groupby(rows, bool):
        dump: dict[str, str] = {}
        sections: list[tuple[int, str]] = []
        for row in filter(None, stretch):
            indent = len(row["indent"])
            sections = [section for section in sections if section[0] < indent]
            if row["value"]:
                dump[".".join([*(name for _, name in sections), row["key"]])] = row["value"]
            elif dump or sections or row["key"].isupper():  # else it is the dump's title
                sections.append((indent, row["key"]))
        yield dump


def _value(text: str) -> Any:
    text = text.rstrip(",")
    if text[:1] + text[-1:] in ("[]", "()"):
        return [_scalar(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    return _scalar(text)


def _scalar(text: str) -> Any:
    return text[1:-1] if text[:1] + text[-1:] in ("''", '""') else plain_value(text)


def _is_kept(key: str, value: Any) -> bool:
    """After a label such as `Running on`, a word may name a machine, a person or an account."""
    if _OF_THE_JOB.match(key):
        return False
    has_word = any(isinstance(one, str) for one in (value if isinstance(value, list) else [value]))
    return _is_plain(value) and not (has_word and _LABEL.match(key) and not _CHOICE.search(key))


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return bool(_WORD.fullmatch(value)) if isinstance(value, str) else not isinstance(value, dict)

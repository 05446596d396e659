"""Absolute paths, which show only the end that names the thing.

The folders before it become a tag of their hash, so that different paths stay different:
`/vast/jdoe/c4` gives `[dir-1a2b3c4d]/c4`. Below a home folder the hash starts from the home, and
four more digits stand for the home itself: `[dir-1a2b3c4d-5e6f]/c4`.
"""

import hashlib
import re
from typing import Literal

from sitegen.privacy.words import MASK, PLACEHOLDERS, Findings, is_nobody, word_set

Form = Literal["value", "name", "prose"]

TAG = re.compile(r"\[dir-(?P<folders>[0-9a-f]{8})(?:-(?P<home>[0-9a-f]{4}))?\]")
_SLASH = r"(?:\\?/|%2[Ff])"
_ANY_SLASH = r"(?:[/\\]|%2[Ff]|%5[Cc])"
_WORD = (
    r"(?:[^\s/\\\"'`<>|;,=:&%()\[\]{}]++|[,=:&](?![/\\~\s]|[A-Za-z]:[/\\])|%(?!2[Ff]|5[Cc])"
    r"|\[redacted\]|\{[\w.:,]{0,60}\}|(?<=\w)'(?=\w))++"
)
# A folder's name goes on after a space only up to a slash, and never into a flag or a sentence.
_MORE = r"(?<![.,:])(?<!\.py)(?<!\.sh) (?:- )?(?![-~.$]|\S{0,80}?[=:])"


def _parts(slash: str, next_word: str) -> str:
    folder = rf"{_WORD}(?:{_MORE}(?:{next_word}{_WORD}|\(\w{{1,20}}\))){{0,4}}{slash}++"
    return rf"(?:{folder}){{0,64}}+(?:{_WORD})?"


_START = r"(?:(?<![\w/\\~.\]})*<>%])|(?<=[^\W_]_)|(?<=\.\.)|(?<=\s-[A-Za-z])|(?<=\w/)|(?<=\\[nt])"
_START += r"|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)|(?<=[\s\d\"'\w]>)|(?<=\s\*)|(?<=\s\*\*)|(?<=^\*\*))"
_BUCKETS = re.compile(r"s3a?|gcs|gs|az|abfss?|oss")
_STORES = f"{_BUCKETS.pattern}|hdfs|ssh|sftp|scp|rsync|smb|nfs"
_PATH = re.compile(
    rf"(?=[/\\~%]|[A-Za-z]:|{_STORES}|file|sqlite)(?:"
    rf"(?<![\w\\])(?P<windows>[A-Za-z]:(?!//){_ANY_SLASH}++|\\\\(?:\\\\)?(?=[\w.-]{{3,60}}\\))"
    rf"{_parts(_ANY_SLASH, '')}"
    rf"|(?<![\w+])(?P<url>(?:{_STORES})://(?!git@|\[dir-)[^\s/]{{0,200}}+(?=/)|file://|sqlite:///)"
    rf"/{_parts(_SLASH, '(?=[A-Z])')}"
    rf"|(?:\A|(?<=[\"']))(?:~(?:[a-z][\w.-]{{0,32}})?)?{_SLASH}(?=[\w.]){_parts(_SLASH, '')}"
    rf"|{_START}(?<!:/)(?<!\bruns:)(?<!\bmodels:)(?!(?<=:)//)"
    rf"(?:~(?:[a-z][\w.-]{{0,32}})?)?{_SLASH}{{1,2}}(?=[\w.]){_parts(_SLASH, '(?=[A-Z])')})"
)
_SEPARATOR = re.compile(rf"{_ANY_SLASH}+")
_SURNAME = re.compile(r"(?: [A-Z][\w.'-]{0,30}+){1,3}(?=[\"']|\Z)")
_MATHS = re.compile(r"\$\$.+?\$\$|\$(?!\s)[^$\n]+(?<!\s)\$|\\\(.+?\\\)|\\\[.+?\\\]", re.DOTALL)
_LINK_BEFORE = ("](", "]: ", 'href="', 'src="')
_HOMES = re.compile(r"homes?\d*|users\d*|u\d?|documents and settings", re.IGNORECASE)
_TOP_HOMES = re.compile(r"\w{1,8}homes?\d*|user", re.IGNORECASE)
_FILE = re.compile(r".*\.(?:csv|tsv|json|jsonl|txt|parquet|npy|pkl|pth?|ya?ml|dat|py|sh|bin|log)")
_SYSTEM = re.compile(r"/(?:dev|bin|usr/bin|usr/local/bin)/[^/]*$|/(?:api|v\d)/")
# `/train/loss` is a metric and `/blog/post` a page, so there only a disk's name starts a path.
_DISKS = re.compile(
    r"\w*(?:home|scratch)\w*|(?:users|u|data|datasets|mnt|media|volumes|work|workspace|raid|nfs|nas"
    r"|gpfs|lustre|fsx|vast|storage|projects?|cluster|net|afs|vol|export|tmp|var|root|global|n"
    r"|checkpoint|nobackup|local|ssd|nvme|disk|ceph|weka|beegfs)\d*",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"[a-z]{2,16}\d{0,5}(?:[._][a-z]{2,16})?", re.IGNORECASE)
_LABEL_BEFORE = re.compile(r"[\w.-]+(?=[\"'=: ]{1,5}$)")
_ONLY_A_PLACE = re.compile(r"cache|te?mp(?![a-z])|scratch|home|user", re.IGNORECASE)
_DATA_OR_MODEL = re.compile(r"data|corpus|model|weights|tokenizer|pretrained", re.IGNORECASE)
_NUMBERED_SAVE = re.compile(r"(?:checkpoint|ckpt|(?:global_?)?step|epoch|iter)[-_=]?\d+")
_SAVE = re.compile(
    rf"{_NUMBERED_SAVE.pattern}.*|(?:final|best|last|latest|merged)(?:[-_]\w+)?(?:\.\w+)?"
    r"|(?:adapter_|pytorch_|pretrained_)?model(?:\.(?:pth?|bin|safetensors|ckpt|zip))?"
)
_SPLIT = re.compile(r"(?:train|training|val|valid|validation|dev|test)\d*(?:\.(?!py$|sh$)[\w.]+)?")
_INSIDE_A_THING = re.compile(r"weights|checkpoints|snapshots|\d+|[0-9a-f]{40}")
_COLLECTIONS = word_set("datasets models out output outputs runs results saves experiments hub")
_LONGEST_END = 5


def shorten(
    text: str, found: Findings, form: Form = "value", key: str = "", *, homes_only: bool = False
) -> str:
    """Shortens each absolute path in the text, and learns the owners of home folders.

    `key` is the name of the setting that the text is the value of.
    """
    if "/" not in text and "\\" not in text and "%" not in text:
        return text
    pieces, done = [], 0
    for match in _PATH.finditer(text):
        if match.start() >= done and (short := _shortened(match, found, form, key, homes_only)):
            pieces += [text[done : match.start()], short[0]]
            done = short[1]
            found.count += 1
    return "".join([*pieces, text[done:]])


def _shortened(
    match: re.Match[str], found: Findings, form: Form, key: str, homes_only: bool
) -> tuple[str, int] | None:
    """The path's short form and where the path ends, or None for what only looks like one."""
    scheme = match["url"] or ""
    path = match[0][len(scheme) :].rstrip(".,:*")
    stop = match.start() + len(scheme) + len(path)
    parts = [part for part in _SEPARATOR.split(path) if part]
    protocol = scheme.partition(":")[0]
    in_bucket = bool(_BUCKETS.fullmatch(protocol))
    if not parts:
        return None
    depth = _home_depth(parts)
    if depth == len(parts) and (surname := _SURNAME.match(match.string, stop)):
        parts[-1], stop = parts[-1] + surname[0], surname.end()
    owner = parts[depth - 1].lstrip("~") if depth else ""
    if homes_only and (not owner or owner.lower() in PLACEHOLDERS):
        return None
    if owner:
        at_the_top = depth <= 2 or (depth == 3 and bool(match["windows"]))
        (found.users if at_the_top else found.maybe_users).update([owner, *owner.split()])
    elif len(parts) + in_bucket < 2 or not _is_a_path(match, parts, form):
        return None
    if path.startswith("\\\\"):
        found.hosts.add(parts[0])
    label = _LABEL_BEFORE.search(match.string, max(0, match.start() - 60), match.start())
    is_personal = _may_end_at_a_person(parts, depth, label[0] if label else key)
    start = len(parts) if is_personal else _start_of_the_end(parts, depth)
    if form == "prose" and not (owner or in_bucket) and start == depth:
        return None  # ~/.bashrc
    # A bucket is one of the folders that lead to the thing. A host is masked as a host.
    lead = f"{protocol}://" if in_bucket else scheme + "/" * bool(scheme and scheme[-1] != "/")
    folders = _hash("/".join([scheme, "~" * bool(depth), *parts[depth:start]]), 8)
    home = f"-{_hash('/'.join(parts[:depth]), 4)}" if owner else ""
    return "/".join([f"{lead}[dir-{folders}{home}]", *parts[start:]]), stop


def _home_depth(parts: list[str]) -> int:
    """How many parts make up the home folder that the path lies in, or 0."""
    if parts[0].startswith("~"):
        return 1
    for place, part in enumerate(parts[:-1][:7]):
        if _HOMES.fullmatch(part) or (place == 0 and _TOP_HOMES.fullmatch(part)):
            name, below = parts[place + 1], "".join(parts[place + 2 : place + 3])
            # Large machines sort their homes: /home/j/jdoe, /home1/01234/jdoe, /home/users/jdoe.
            sorts = name == "users" or name.isdigit() or (len(name) < 3 and below.startswith(name))
            if not _FILE.fullmatch(name):
                return place + 2 + bool(sorts and below)
    return 0


def _is_a_path(match: re.Match[str], parts: list[str], form: Form) -> bool:
    text, start = match.string, match.start()
    if match["url"]:
        return True
    if _SYSTEM.match(match[0]) or text.endswith("..", 0, start):
        return False
    if not match["windows"]:
        may_be_metric = form == "name" and text[start - 1 : start] in ("", "/")
        may_be_other = may_be_metric or text.endswith(_LINK_BEFORE, 0, start)
        return not may_be_other or (len(parts) > 2 and bool(_DISKS.fullmatch(parts[0])))
    left = max(0, start - 300)
    formulas = _MATHS.finditer(text, left, match.end() + 300) if form == "prose" else ()
    return not any(formula.start() < start < formula.end() for formula in formulas)


def _may_end_at_a_person(parts: list[str], home_depth: int, label: str) -> bool:
    """Tells whether the last part is spelled like a login, and nothing shows it to be a thing."""
    *folders, last = parts
    words = re.split("[._]", last)
    if not _LOGIN.fullmatch(last) or _FILE.fullmatch(last) or any(map(is_nobody, words)):
        return False
    if _ONLY_A_PLACE.search(label):
        return True
    # Scratch disks are divided among people, whatever a setting keeps there.
    disk = "/".join(folders)
    if home_depth or _DATA_OR_MODEL.search(disk if "scratch" in disk else f"{label} {disk}"):
        return False
    return all(len(one) < 3 or one.isdigit() or _DISKS.fullmatch(one) for one in folders)


def _start_of_the_end(parts: list[str], home_depth: int) -> int:
    """A split or a checkpoint is named by its folder, if that is sure not to be a person's."""
    start = max(len(parts) - 1, home_depth)
    while start > max(home_depth, 1, len(parts) - _LONGEST_END):
        part, folder = parts[start], parts[start - 1]
        inside = _INSIDE_A_THING.fullmatch(part) and (start < len(parts) - 1 or len(part) == 40)
        if not (inside or _SAVE.fullmatch(part) or _SPLIT.fullmatch(part)):
            break
        is_a_thing = (
            # A group's home holds its members' folders: /home/lab/jdoe, /home/lab/j/jdoe.
            (0 < home_depth <= start - 2 and len(parts[start - 2]) > 2)
            or parts[start - 2] in _COLLECTIONS
            or _INSIDE_A_THING.fullmatch(folder)
            or _NUMBERED_SAVE.fullmatch(folder)
            or (start > 2 and _NUMBERED_SAVE.fullmatch(part))  # the run's output folder
            or is_nobody(folder)
        )
        if not is_a_thing:
            break
        start -= 1
    return start


def _hash(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:digits]


def salted(text: str, salt: str) -> str:
    """Gives each tag other digits, which only someone who knows the salt can work out."""

    def replace(tag: re.Match[str]) -> str:
        digits = (_hash(salt + part, len(part)) for part in tag.groups() if part)
        return f"[dir-{'-'.join(digits)}]"

    return TAG.sub(replace, text) if "[dir-" in text else text


def end_of(value: str) -> str:
    """Returns the text without its tags, as for a label: `sft/checkpoint-200`."""
    return re.sub(f"{TAG.pattern}/", "", value)


def comparable(value: str) -> str:
    """Returns a form that is equal for one data set or model at one place in two users' homes.

    Two people's checkpoints, or their files called `data/train.json`, stay different.
    """

    def replace(path: re.Match[str]) -> str:
        parts = path["end"].split("/")
        words = re.findall(r"[a-z]+", parts[0].lower())
        is_own = any(map(_SAVE.fullmatch, parts)) or all(word in _GENERIC for word in words)
        return path[0] if is_own or MASK in path[0] else f"[dir-{path['folders']}]/{path['end']}"

    return re.sub(rf"{TAG.pattern}/(?P<end>[^\s,'\"]+)", replace, value)


_GENERIC = _COLLECTIONS | word_set(
    """
    data dataset model weights checkpoints config train val valid test my new v run exp tmp
    json jsonl csv txt parquet pt pth bin yaml yml
    """
)

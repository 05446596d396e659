"""User names in the paths of the training machine."""

import re

from sitegen.privacy.words import MASK, Findings, is_ordinary

_SLASH = r"(?:[/\\]|%2[Ff]|%5[Cc])"
_PART = r"[\w.@$+-]{1,64}+"
# Only absolute paths count: "eval/users/count" is a metric, and "https://x.org/home/y" a page.
_START = r"(?:(?<![\w/\\~.\]}])(?<!http:)(?<!https:)|(?<=\.\.)|(?<=\s-[A-Za-z])|(?<=\w/)(?=/))"
HOME = re.compile(
    rf"{_START}(?:[A-Za-z]:)?{_SLASH}{{1,4}}+(?:{_PART}{_SLASH}{{1,4}}+){{0,6}}?"
    rf"(?:(?i:\w{{0,8}}homes?\d*|users\d*|u\d?|Documents and Settings)|(?<!\w/)user)"
    rf"{_SLASH}{{1,4}}+"
    rf"(?:(?:users|\d+|(?P<initial>[a-z]{{1,2}})(?=/(?P=initial)))/(?=\w))?"
    rf"(?P<name>{_PART}(?:(?: [A-Z][\w.'-]{{0,30}}+){{1,3}}(?={_SLASH}|$))?)"
)
OWN_FOLDER = re.compile(r"(?:(?<![\w~])~(?=[a-z][\w.-]{0,32}/)|pytest-of-)(?P<private>[\w.-]+)")
STORAGE = re.compile(
    rf"{_START}/(?:scratch|data|mnt|media|work|raid|nfs|nas|gpfs|lustre|fsx|storage|projects?|"
    rf"cluster|net|afs|vol|export|local|ssd|disk|share|shared|checkpoints?|tmp)\w{{0,10}}/"
    rf"(?P<folders>(?:(?:{_PART}|{re.escape(MASK)})/){{1,3}}|[\w-]{{1,64}}+(?![\w-]|\.\w))"
)
_ACCOUNT = re.compile(r"[a-z]{2,16}(?:[._-][a-z]{2,16})?\d{0,6}")
# As universities issue them: zq18jdoe, ab1g12, s1234567. A data set's size ends in k, m or b.
_ISSUED_ACCOUNT = re.compile(r"[a-z]{1,8}\d{1,8}(?![kmb]$)[a-z]{1,12}\d{0,4}|[a-z]\d{5,9}")
_FILE = re.compile(r".*\.(?:csv|tsv|json|jsonl|txt|parquet|npy|pkl|pt|yaml|dat)")


def mask_home(match: re.Match[str], found: Findings) -> str:
    name = match["name"].rstrip(".")
    if not name or _FILE.fullmatch(name):
        return match[0]
    found.count += 1
    found.add_user(name)
    return "~" + match["name"][len(name) :]


def mask_storage(match: re.Match[str], found: Findings) -> str:
    """Shared disks hold a folder for each user, near the top: /scratch/jdoe/run1.

    It may be a data set's name instead, so it is masked here and nowhere else.
    """
    folders = match["folders"].split("/")
    for index, folder in enumerate(folders):
        if folder == MASK:
            break
        if _may_be_account(folder):
            folders[index] = MASK
            found.count += 1
            break
    return match[0].removesuffix(match["folders"]) + "/".join(folders)


def _may_be_account(folder: str) -> bool:
    if _ISSUED_ACCOUNT.fullmatch(folder):
        return not any(map(is_ordinary, re.findall("[a-z]{3,}", folder)))
    return bool(_ACCOUNT.fullmatch(folder)) and not any(map(is_ordinary, re.split("[._-]", folder)))

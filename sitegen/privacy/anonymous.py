"""What else must go for double-blind review: accounts, repositories, commits and addresses."""

import re

from sitegen.privacy.keys import key_words
from sitegen.privacy.shapes import Rule, apply
from sitegen.privacy.words import ID_MASK, MASK, Findings, is_ordinary, word_set

# Their models and data sets are everybody's, and say nothing about the authors.
_PUBLISHERS = word_set(
    """
    qwen meta-llama mistralai google google-bert google-t5 facebook facebookai microsoft openai
    openai-community deepseek-ai eleutherai huggingface huggingfacetb huggingfaceh4 allenai
    bigscience bigcode tiiuae stabilityai nvidia unsloth lerobot trl-lib timm distilbert
    sentence-transformers stanfordnlp pytorch ultralytics ale
    """
)
_IDENTIFYING_KEY = re.compile(
    r"(?:^|_)(?:(?P<owner>entity|organi[sz]ation|org|owner|authors?|account|team|affiliation|"
    r"institution)|(?P<repository>repository|repo|remote|git_url)|project|branch|hub_model_id|"
    r"(?P<commit>commit|githash|sha|revision|git_hash|digest))(?:_(?:name|url|id|hash))?$"
)
_HUB_KEY = re.compile(r"model|dataset|data|repo|path|tokenizer|adapter|policy|checkpoint")
_HUB_NAME = re.compile(r"(?P<owner>[A-Za-z0-9][\w.-]*)/[\w.-]+")
_URL = re.compile(
    r"(?:(?<![a-z0-9+])[a-z][a-z0-9+]{1,20}://|git@|\bwww\.|"
    r"\b(?=(?:github\.com|gitlab\.com|huggingface\.co|hf\.co|wandb\.ai)/))"
    r"(?:\[redacted\]|[^\s\"'`<>()\[\]])+"
)
_HOSTED = re.compile(
    r"(?:(?:github|gitlab)\.com|bitbucket\.org|huggingface\.co|hf\.co|wandb\.ai|\[redacted\])[:/]"
    r"(?:datasets/|spaces/)?(?P<owner>[\w.-]+)(?:/(?P<name>[\w-]+))?|//(?P<site>[\w-]+)\.github\.io"
)
_HASH = re.compile(
    r"(?<![0-9A-Za-z])[0-9a-f]{40}(?:[0-9a-f]{24})?(?![0-9A-Za-z])"
    r"|(?:(?<=commit )|(?<=\+g)|(?<=\+git)|(?<=@))[0-9a-f]{7,39}\b"
)
_HANDLE = re.compile(r"(?<![\w@\]])@(?P<name>[A-Za-z][\w-]+)(?![\w{-])")
_HUB_NAME_IN_TEXT = re.compile(
    r"(?P<flag>(?<![\w.-])[\w.-]{1,80}+[= ])(?P<name>[A-Za-z0-9][\w.-]*+/[\w.-]++)(?!/)"
)


def mask_identity(text: str, found: Findings) -> str:
    return apply(_RULES, text, found)


def mask_setting(key: str, value: str, found: Findings) -> str:
    """The value without what its key shows to be an account, a repository or a commit."""
    words = key_words(key)
    hub_name = _HUB_NAME.fullmatch(value)
    if hub_name and hub_name["owner"].lower() in _PUBLISHERS:
        return value
    if (role := _IDENTIFYING_KEY.search(words)) and value not in ("", MASK, "main"):
        mask_identity(value, found)
        if role["commit"] and re.fullmatch("[0-9a-f]{7,64}", value):
            _note_commit(value, found)
        elif hub_name:
            found.users.update([hub_name["owner"], value])
        elif role["owner"] or role["repository"]:
            found.users.add(value)
    elif hub_name and _HUB_KEY.search(words) and _is_account(hub_name["owner"]):
        found.users.update([hub_name["owner"], value])
    else:
        return value
    found.count += 1
    return MASK


def _is_account(owner: str) -> bool:
    """Not the first folder of a relative path, such as data/train.json."""
    return owner != ID_MASK and not is_ordinary(owner)


def _note_commit(commit: str, found: Findings) -> None:
    found.secrets.update(commit[:length] for length in (7, 8, 9, 10, 12, len(commit)))


def _mask_url(match: re.Match[str], found: Findings) -> str:
    hosted = _HOSTED.search(match[0])
    if hosted and (hosted["owner"] or "").lower() not in _PUBLISHERS:
        found.users.update(filter(None, hosted.groups()))
    found.count += 1
    return MASK


def _mask_hash(match: re.Match[str], found: Findings) -> str:
    _note_commit(match[0], found)
    found.count += 1
    return MASK


def _mask_handle(match: re.Match[str], found: Findings) -> str:
    found.users.add(match["name"])
    found.count += 1
    return MASK


def _mask_argument(match: re.Match[str], found: Findings) -> str:
    flag = match["flag"]
    if not (flag.startswith("-") or flag.endswith("=")):
        return match[0]
    return flag + mask_setting(flag, match["name"], found)


_RULES: list[Rule] = [
    ("", _URL, _mask_url),
    ("", _HASH, _mask_hash),
    ("@", _HANDLE, _mask_handle),
    ("/", _HUB_NAME_IN_TEXT, _mask_argument),
]

"""What else must go for double-blind review: accounts, repositories, commits and addresses."""

import re

from sitegen.privacy.keys import key_words, people
from sitegen.privacy.shapes import Rule, apply
from sitegen.privacy.words import ID_MASK, MASK, Findings, is_ordinary, word_set

# Their models, data sets and code are everybody's, and say nothing about the authors.
_PUBLISHERS = word_set(
    """
    qwen meta-llama mistralai google google-bert google-t5 facebook facebookai microsoft openai
    openai-community deepseek-ai eleutherai huggingface huggingfacetb huggingfaceh4 allenai
    bigscience bigcode tiiuae stabilityai nvidia unsloth lerobot trl-lib timm distilbert
    sentence-transformers stanfordnlp pytorch ultralytics ale facebookresearch google-research
    google-deepmind tensorflow lightning-ai dlr-rm farama-foundation open-mmlab
    docs papers library blog site authorize ref
    """
)
_IDENTIFYING_KEY = re.compile(
    r"(?:^|_)(?:(?P<people>authors?|maintainers?)|entity|organi[sz]ation|org|owner|account|team|"
    r"affiliations?|institution|repository|repo|remote|git_url|project|hub_model_id|space_id|"
    r"(?P<branch>branch)|(?P<commit>commit|githash|sha|revision|git_hash|digest))"
    r"(?:_(?:name|url|id|hash))?$"
)
_HUB_KEY = re.compile(r"model|dataset|data|repo|path|tokenizer|adapter|policy|checkpoint")
_HUB_NAME = re.compile(r"(?P<owner>[A-Za-z0-9][\w.-]*)/(?P<name>[\w.-]+)")
_URL = re.compile(
    r"(?:(?<![a-z0-9+])[a-z][a-z0-9+]{1,20}://|git@|\bwww\.|"
    r"\b(?=(?:github\.com|gitlab\.com|huggingface\.co|hf\.co|wandb\.ai|\w{2,9}\.io|[\w-]{1,40}"
    r"\.github\.io)/))(?:\[redacted\]|\[dir-[\w-]+\]|[^\s\"'`<>()\[\]{}|\\])+(?<![.,;:*])"
)
# Papers and manuals are cited by everybody. A Zenodo deposit is mostly one's own.
_REFERENCE = re.compile(
    r"(?:https?://)?(?:www\.)?(?:arxiv\.org/(?:abs|pdf|html)/|(?:dx\.)?doi\.org/(?!10\.5281)"
    r"|openreview\.net/(?:forum|pdf)|aclanthology\.org/(?!people)|(?:proceedings\.mlr\.press"
    r"|(?:papers|proceedings)\.(?:nips|neurips)\.cc|jmlr\.org|openaccess\.thecvf\.com|nature\.com"
    r"|dl\.acm\.org|ieeexplore\.ieee\.org|\w+\.wikipedia\.org|(?:docs\.)?(?:python|pytorch)\.org"
    r"|(?:tensorflow|numpy|scikit-learn|matplotlib|creativecommons|w3)\.org)(?:/|$))"
)
_HOSTED = re.compile(
    r"(?:(?:github|gitlab)\.com|bitbucket\.org|huggingface\.co|hf\.co|wandb\.ai|"
    r"(?:ghcr|docker|quay|gcr|nvcr)\.io|(?<=git@)\[redacted\]|^\[redacted\])[:/]"
    r"(?:datasets/|spaces/)?(?P<owner>[\w.-]+)(?:/(?P<name>[\w-]+))?"
    r"|(?P<site>[\w-]{1,40})\.github\.io(?:/(?P<page>[\w-]+))?"
)
_HASH = re.compile(
    r"(?<![0-9A-Za-z])[0-9a-f]{40}(?:[0-9a-f]{24})?(?![0-9A-Za-z])"
    r"|(?:(?<=commit )|(?<=\+g)|(?<=\+git)|(?<=@))[0-9a-f]{7,39}\b"
)
# Not a decorator, a BibTeX entry or a citation such as [@smith20].
_HANDLE = re.compile(
    r"(?<![\w@\])\[}])@(?P<name>[A-Za-z][\w-]++)(?![{(]|\.\w|[ \t]*\n\s*(?:@|def |class |async ))"
)
_ASSIGNED = re.compile(
    r"(?<![\w.-])(?P<flag>(?:--[\w.-]{1,80}+ |[\w.-]{1,80}+(?:=|\"?: (?=\S{1,200}$)| = (?=[\"'])))"
    r"[\"']?)(?P<name>[A-Za-z0-9][\w.-]*+(?:/[\w.-]++)?)(?![/(\[:])",
    re.MULTILINE,
)


def mask_identity(text: str, found: Findings) -> str:
    """Masks the addresses, commits, handles and accounts in a text."""
    return apply(_RULES, text, found)


def mask_setting(key: str, value: str, found: Findings) -> str:
    """Masks a value whose key shows it to be an account, a project, a repository or a commit."""
    words = key_words(key)
    hub_name = _HUB_NAME.fullmatch(value)
    if hub_name and hub_name["owner"].lower() in _PUBLISHERS:
        return value
    if (role := _IDENTIFYING_KEY.search(words)) and value not in ("", MASK, ID_MASK, "main"):
        mask_identity(value, own := Findings())
        own.users |= own.linked
        found.add(own)
        if role["commit"] and re.fullmatch("[0-9a-f]{7,64}", value):
            _note_commit(value, found)
        elif hub_name and not role["branch"]:
            _note_hub_name(hub_name, found)
        elif role["people"]:
            found.users.update(people(value))
        elif not (role["commit"] or role["branch"]):
            found.users.add(value)
    elif hub_name and _HUB_KEY.search(words) and _is_account(hub_name["owner"]):
        _note_hub_name(hub_name, found)
    else:
        return value
    found.count += 1
    return MASK


def _is_account(owner: str) -> bool:
    """Not the first folder of a relative path, such as data/train.json."""
    return owner != ID_MASK and not is_ordinary(owner)


def _note_hub_name(name: re.Match[str], found: Findings) -> None:
    """As a folder's name, `owner/model` is written `owner__model`."""
    found.users.update([name["owner"], name[0], name[0].replace("/", "__")])


def _note_commit(commit: str, found: Findings) -> None:
    found.secrets.update(commit[:length] for length in (7, 8, 9, 10, 12, len(commit)))
    found.users.update(commit[:length] for length in (7, 8, 9, 10, 12))  # for the other runs


def _mask_url(match: re.Match[str], found: Findings) -> str:
    hosted = _HOSTED.search(match[0], 0, 400)
    if _REFERENCE.match(match[0]) or (hosted and (hosted["owner"] or "").lower() in _PUBLISHERS):
        return match[0]
    if hosted:
        found.users.update(filter(None, hosted.group("owner", "site")))
        found.linked.update(filter(None, hosted.group("name", "page")))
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


def _mask_assigned(match: re.Match[str], found: Findings) -> str:
    return match["flag"] + mask_setting(match["flag"], match["name"], found)


_RULES: list[Rule] = [
    ("", _URL, _mask_url),
    ("", _HASH, _mask_hash),
    ("@", _HANDLE, _mask_handle),
    ("", _ASSIGNED, _mask_assigned),
]

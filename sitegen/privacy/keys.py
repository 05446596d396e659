"""What a setting's name says about its value, in a config file or on a command line."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Literal

from sitegen.privacy.words import ID_MASK, PLACEHOLDERS, Findings

Kind = Literal[
    "password",
    "token",
    "maybe token",
    "maybe key",
    "user",
    "maybe user",
    "host",
    "maybe host",
    "endpoint",
]
Judge = Callable[[str], Kind | None]

_SERVICES = (
    "api|access|auth|oauth|bearer|refresh|session|secret|private|client|app|account|bot|hub|hf|"
    "huggingface|wandb|comet|neptune|mlflow|clearml|github|gh|gitlab|slack|telegram|openai|"
    "anthropic|aws|azure|gcp|s3|sas|kaggle|roboflow|ssh|license|signing|encryption|subscription|"
    "cohere|mistral|gemini|groq|together|replicate|openrouter|datadog|discord|sentry|cloudflare"
)
_VOCABULARY = (
    "eos|bos|pad|padding|unk|sep|cls|mask|eot|eod|start|end|stop|special|image|video|audio|"
    "placeholder|initializer|class|instance|blank|delimiter|prefix|suffix|per|next|last|first"
)
_ABOUT_A_SECRET = (
    "file|path|dir|name|env|var|type|kind|mode|method|format|header|prefix|len|length|size|ids?"
)
# Tried in order on the key's words, joined by "_".
_ENDINGS: list[tuple[Kind | None, str]] = [
    ("password", r"[a-z]*(?:password|passwd|passphrase)s?(?:_(?:hash|\d+))?"),
    ("password", r"(?:db|sql|mysql|redis|smtp|mail|ftp|ssh|proxy|user|admin)_(?:pass|pwd?)"),
    ("token", "^pwd?"),
    (
        "token",
        r"[a-z]*secrets?|credentials?|creds|auth|authorization|cookies?|webhook(?:_url)?",
    ),
    ("token", rf"(?:secrets|credentials|passwords|api_keys)_(?!(?:{_ABOUT_A_SECRET})$)\w+"),
    ("token", "connection_string"),
    ("token", rf"(?:{_SERVICES})_?(?:token|key|pat)s?(?:_\d+)?|access_key_id|^token|^pass"),
    ("token", rf"(?:auth|tokens?|keys?)_(?:{_SERVICES})"),
    (None, rf"(?:{_VOCABULARY})_token"),
    ("maybe token", "token"),
    ("maybe key", "key|sig|signature"),
    ("user", r"user_?name|logname|wandb_entity|mlflow_user|slurm_job_user"),
    ("maybe user", r"user|user_id|login|^entity"),
    ("maybe user", r"authors?|owner|creator|(?:created|launched|submitted)_by"),
    ("host", r"hosts?|host_?names?|(?:node|computer|machine|server)_?name|node_?list|fqdn"),
    ("host", r"master_addr(?:ess)?|rdzv_endpoint"),
    ("endpoint", "endpoint"),  # with no port, it mostly names a hosted model
    ("maybe host", r"node|servers?|machines?|addr|address|^workers?"),
    ("maybe host", r"^nodes|(?:slurm|cluster|compute|gpu|dist|ray|worker)_nodes"),
]
# The telling word need not come last, as in `HF_TOKEN_WRITE` and `api_key.value`. These are less
# sure, and are tried only once no ending fits.
_INSIDE: list[tuple[Kind | None, str]] = [
    (None, _ABOUT_A_SECRET),
    ("token", rf"(?:password|passwd|(?:{_SERVICES})_?(?:token|key))s?_\w+"),
    ("maybe token", r"(?:secrets?|credentials?|creds|auth)_\w+|token_(?:value|str|string)"),
    ("maybe key", rf"(?:tokens?|keys?)_\w+|{_SERVICES}"),
]
_TIERS = [
    [(kind, re.compile(f"(?:^|_)(?:{ending})$")) for kind, ending in rules]
    for rules in (_ENDINGS, _INSIDE)
]
_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
# "<HUB_TOKEN>", "[PAD]", "${oc.env:TOKEN}", "$TOKEN", "***" and "YOUR_KEY" stand in for a value.
_STAND_IN = re.compile(
    r"<[^<>]*>|\[[A-Z_]*\]|\$?\{[^\"']*\}|\$[A-Z_]+|\*+|[a-z_-]{0,6}\.\.\.|str|"
    r"(?i:\[?your(?:[ _-][a-z]+)*\]?)|"
)
_NUMBER = re.compile(r"[-+]?[\d.]{1,12}(?:e[-+]?\d+)?%?")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[A-Za-z0-9+/=%_-]*[A-Za-z0-9]{16}[\w+/=%-]*")
ACCOUNT = re.compile(r"[^\W\d][\w.@\\'-]*+(?:(?:,| and)? [^\W\da-z][\w.'-]*+){0,20}")
# `user: user_id` names a column.
_COLUMN = re.compile(r"uid|\w+_(?:ids?|idx|index|name|col|column|field|key)|userid")
_NAME = re.compile(r"[A-Za-z_][\w. -]{2,60}")
# Not a list of layer sizes, such as 128,64.
_LIKE_A_HOST = re.compile(r"(?!\d+(?:,\d+)+$)(?:.*[\d:]|\w+-.*(?:pc|box)$)")
_HOSTS = re.compile(r"[A-Za-z0-9][\w.,:\[\]-]*")


@lru_cache(maxsize=8192)
def key_words(key: str) -> str:
    """Joins a key's words in lower case: `wandb.apiKey` gives `wandb_api_key`."""
    return "_".join(_KEY_WORD.findall(key[-200:])).lower()


@lru_cache(maxsize=8192)
def kind_of(key: str) -> Kind | None:
    """Tells what kind of private value the key may hold."""
    for rules, words in product(_TIERS, (key_words(key), key_words(key.rpartition(".")[2]))):
        for kind, pattern in rules:
            if pattern.search(words):
                return kind
    return None


def secret_kind_of(key: str) -> Kind | None:
    """Is `kind_of` for secrets alone. In people's own text, a bare `token` is mostly a word."""
    kind = kind_of(key)
    if kind in ("token", "maybe token") and not (names_a_secret(key) or key.startswith("-")):
        return "maybe token" if "secret" in key.lower() else "maybe key"
    return kind if kind in ("password", "token", "maybe token", "maybe key") else None


def names_a_secret(text: str) -> bool:
    """Tells whether text that may be no key at all, such as a list's item, names a secret."""
    if not _NAME.fullmatch(text):
        return False
    kind = kind_of(text)
    return kind == "password" or (kind == "token" and "_" in key_words(text))


def is_private(kind: Kind, value: str, found: Findings) -> bool:
    """Tells whether a value under a key of this kind must go, and if so notes it in `found`."""
    if _STAND_IN.fullmatch(value) or value.lower() in ("none", "null", "true", "false"):
        return False
    if value.strip("[]") == ID_MASK or not _fits(kind, value):
        return False
    found.count += 1
    if kind in ("user", "maybe user"):
        (found.users if kind == "user" else found.maybe_users).update(people(value))
    elif kind in ("host", "maybe host", "endpoint"):
        hosts = (host.partition(":")[0] for host in value.split(","))
        (found.maybe_hosts if kind == "maybe host" else found.hosts).update(hosts)
    else:
        found.secrets.add(value)
    return True


def people(value: str) -> set[str]:
    """Splits a list of people into their names. Either half of `Jane Doe` gives her away."""
    names = re.split(r",? and |[,;&] *", value)
    return {part.strip(" .") for name in names for part in (name, *name.split())}


def _fits(kind: Kind, value: str) -> bool:
    if kind == "password":
        return True
    if _NUMBER.fullmatch(value) and value.count(".") < 3:
        return False
    if kind == "token":
        return value.lower() not in ("bearer", "basic", "token")  # a scheme; the secret follows
    if kind == "maybe token":
        return len(value) >= 8 and " " not in value and not (value.isalpha() and len(value) < 16)
    if kind == "maybe key":
        return len(value) < 300 and bool(_RANDOM.fullmatch(value))
    if value.partition(":")[0].lower() in PLACEHOLDERS or value.startswith(("127.", "0.0.0.0")):
        return False
    if kind in ("user", "maybe user"):
        return bool(ACCOUNT.fullmatch(value)) and not _COLUMN.fullmatch(key_words(value))
    if not _HOSTS.fullmatch(value):
        return False
    if kind == "endpoint":
        return bool(re.search(r":\d{2,5}$", value))
    return kind == "host" or bool(_LIKE_A_HOST.match(value))

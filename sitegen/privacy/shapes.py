"""Private text, found by its shape.

Every repetition is bounded, possessive or anchored by a look-behind, so that time stays linear.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from sitegen.privacy import network, paths, tables
from sitegen.privacy.keys import Kind, is_private, kind_of, names_a_secret
from sitegen.privacy.paths import Form
from sitegen.privacy.words import MASK, Findings

Replace = Callable[[re.Match[str], Findings], str]
# The first item is text that every match holds; testing for it is far quicker than a search.
Rule = tuple[str, re.Pattern[str], Replace]

_PRIVATE_KEY = re.compile(
    r"(?P<private>-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    re.DOTALL,
)
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?P<private>"
    r"(?:hf|api_org|gh[pousr]|gsk|r8|npm|[sr]k_(?:live|test))_[A-Za-z0-9]{20,}"
    r"|(?:github_pat_|wandb_v1_|glpat-|nvapi-|pypi-AgE|AIza|ya29\.|xox[abeprs]-)[\w-]{16,}"
    r"|sk-(?:(?:proj|ant|svcacct|or)-[\w-]{16,}|[A-Za-z0-9]{20,}[\w-]*)"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16,}|dapi[0-9a-f]{32}|(?:bot)?\d{8,10}:AA[\w-]{30,}"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"
    r")"
)
_AFTER_A_CUE = re.compile(
    r"(?:\b[Aa]uthorization\W{1,4}(?i:basic|token|bearer) +|\bBearer +(?![a-z]{1,15}\b)"
    r"|wandb login +(?:--\w+ +)?(?=[\w-]{20})|sshpass -p ?"
    r"|\blogin (?:\S+ ){0,6}?-p[ =]|\bmysql\w* (?:\S+ ){0,6}?-p"
    r"|curl (?:\S+ ){0,6}?(?:-u|--user) (?=\S+:)"
    r"|hooks\.slack\.com/\w+/|/api/webhooks/"
    r"|\b(?i:password|token|api key|secret) (?:is |was )?(?=[\w!#$%&*+/@-]{8})"
    r"(?:(?<=is )|(?<=was )|(?=[A-Za-z0-9]{16}))(?=[\w!#$%&*+/@-]{0,40}\d))"
    r"(?P<private>[^\s\"'`<>\[\]()]+)"
)
_USER_AFTER_A_CUE = re.compile(
    r"(?:(?i:logged in as):? |\blogin (?:\S+ ){0,6}?-u[ =])(?P<private>\w[\w.-]*\w)"
)
_KEY = re.compile(
    r"(?<![\w.-])(?P<key>[\w.-]{2,120}+)(?:\\?[\"'`]\]?|\*\*)?"
    r"(?:(?P<beside>[ \t]{0,40}\|[ \t]{0,40}|:[ \t]{0,8}\n\s{0,16}(?=\S*[^\s:]$)|, ?(?=[\"']))"
    r"|(?P<joint>[ \t]{0,8}[=:](?!//)(?:\*\* )?[ \t]{0,8})|,? {1,8}(?!-))",
    re.MULTILINE,
)
_VALUE = re.compile(
    r"\\?\"(?P<double>[^\"\n]{0,4000}?)\\?\"|'(?P<single>[^'\n]{0,4000})'"
    r"|`(?P<code>[^`\n]{0,4000})`|(?P<bare>(?:(?![&;,][\w.-]{1,40}=)[^\s\"'`])+)"
)
_LONGEST_NAME = 300


def _rules(mask_url_host: Replace) -> list[Rule]:
    return [
        ("://", network.URL_HOST, mask_url_host),
        ("pytest-of-", network.TEST_FOLDER, network.mask_user),
        ("@", network.EMAIL, network.mask_email),
        ("%40", network.EMAIL, network.mask_email),
        (" ", _USER_AFTER_A_CUE, network.mask_user),
        ("-", network.CLOUD_HOST, network.mask_host),
        (".", network.DOMAIN, network.mask_domain),
        (".", network.IPV4, network.mask_address),
        (":", network.IPV6, network.mask_address),
    ]


# These need the path as it was written.
_HOSTS_IN_PATHS: list[Rule] = [
    ("tfevents", network.EVENT_FILE, network.mask_host),
    ("-", network.LAUNCH_FOLDER, network.mask_host),
    (":/", network.EXPORT, network.mask_host),
]
_SECRET_RULES: list[Rule] = [
    ("PRIVATE KEY", _PRIVATE_KEY, network.mask_secret),
    ("://", network.URL_LOGIN, network.mask_login),
    ("", _TOKEN, network.mask_secret),
    ("", _AFTER_A_CUE, network.mask_secret),
    ("|", tables.TABLE, tables.mask_columns),
]
_SETTING_RULES = _rules(network.mask_server)
_PROSE_RULES = _rules(network.mask_link)
# Most names and values are a few plain words, which no rule can match.
_PLAIN = re.compile(r"[a-z]{1,15}\d{0,4}(?:[_/][a-z]{1,15}\d{0,4})*")


@lru_cache(maxsize=8192)
def mask_shapes(text: str, form: Form = "value") -> tuple[str, Findings | None]:
    """The text without what looks private. The findings are shared, so never change them."""
    if len(text) < 24 and _PLAIN.fullmatch(text):
        return text, None
    found = Findings()
    text = text.encode(errors="replace").decode()  # a file name may hold lone surrogates
    text = _mask_assignments(apply(_SECRET_RULES, text, found), found)
    text = paths.shorten(apply(_HOSTS_IN_PATHS, text, found), found, form)
    text = apply(_PROSE_RULES if form == "prose" else _SETTING_RULES, text, found)
    return text, found if found.count else None


def mask_secrets(text: str) -> str:
    """For the user's own terminal or CI log, where paths and hosts should stay readable."""
    return apply(_SECRET_RULES, text, Findings())


def apply(rules: list[Rule], text: str, found: Findings) -> str:
    for cue, pattern, replace in rules:
        if cue in text:
            text = pattern.sub(lambda match: replace(match, found), text)  # noqa: B023
    return text


def _kind_assigned(match: re.Match[str]) -> Kind | None:
    """The looser a key is joined to what follows it, the plainer it must be about a secret."""
    key = match["key"]
    if match["joint"] or key.startswith("-"):
        return kind_of(key)
    if match["beside"]:  # in the next cell, line or argument
        if "|" in match["beside"] and tables.REST_OF_A_HEADER.match(match.string, match.end()):
            return None
        return kind_of(key) if names_a_secret(key) else None
    return "maybe key" if key.isupper() and names_a_secret(key) else None  # ENV API_KEY abc


def _mask_assignments(text: str, found: Findings) -> str:
    """`key=value`, `"key": "value"` and `--key value`, judged as a setting would be."""
    pieces, done = [], 0
    for match in _KEY.finditer(text):
        key, joint = match["key"], (match["joint"] or "").strip()
        if match.start() < done or not (kind := _kind_assigned(match)):
            continue
        end = (
            len(text)
            if kind in ("password", "token", "maybe token")
            else match.end() + _LONGEST_NAME
        )
        if not (given := _VALUE.match(text, match.end(), end)):
            continue
        quoting = given.lastgroup or "bare"
        value = given[quoting]
        if quoting == "bare":
            value = value.rstrip(",;.)}")
            # "Loss per token: lower" is a sentence.
            in_sentence = joint == ":" and value.isalpha() and len(value) < 16
            if value.startswith(MASK) or (in_sentence and key.lower() in ("token", "pass", "user")):
                continue
        if is_private(kind, value, found):
            pieces += [text[done : given.start(quoting)], MASK]
            done = given.start(quoting) + len(value)
    return "".join([*pieces, text[done:]])

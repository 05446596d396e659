"""Private text, found by its shape.

Every repetition is bounded, possessive or anchored by a look-behind, so that time stays linear.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from sitegen.privacy import network, paths, tables, tokens
from sitegen.privacy.assignments import mask_assignments
from sitegen.privacy.keys import Judge, kind_of, secret_kind_of
from sitegen.privacy.paths import Form
from sitegen.privacy.words import Findings

Replace = Callable[[re.Match[str], Findings], str]
# The first item is a text or a short pattern that every match holds, and is far quicker to seek.
Rule = tuple[str | re.Pattern[str], re.Pattern[str], Replace]

_USER_AFTER_A_CUE = re.compile(
    r"(?:[Ll]ogged in as:? |\blogin (?:\S{1,200} ){0,6}?-u[ =])(?P<private>\w[\w.-]*\w)"
)
_SECRETS: list[Rule] = [
    ("PRIVATE KEY", tokens.PRIVATE_KEY, network.mask_secret),
    ("://", network.URL_LOGIN, network.mask_login),
    ("", tokens.TOKEN, network.mask_secret),
    (re.compile("[0-9a-f][0-9a-f]{39}"), tokens.WANDB_KEY, network.mask_secret),
    *((mark, shape, network.mask_secret) for mark, shape in tokens.MARKED_INSIDE),
    *((mark, shape, network.mask_secret) for mark, shape in tokens.AFTER_A_CUE),
]
# These need a path as it was written.
_HOSTS_IN_PATHS: list[Rule] = [
    ("tfevents", network.EVENT_FILE, network.mask_host),
    ("-", network.LAUNCH_FOLDER, network.mask_host),
    (":/", network.EXPORT, network.mask_host),
]
_ADDRESSES: list[Rule] = [
    ("pytest-of-", network.TEST_FOLDER, network.mask_user),
    ("@", network.EMAIL, network.mask_email),
    ("%40", network.EMAIL, network.mask_email),
    ("og", _USER_AFTER_A_CUE, network.mask_user),
    ("-", network.CLOUD_HOST, network.mask_host),
    (re.compile(r"\.[a-z]{2}"), network.DOMAIN, network.mask_domain),
    (re.compile(r"\.\d{1,3}\.\d"), network.IPV4, network.mask_address),
    (re.compile(":[0-9A-Fa-f]{0,4}:"), network.IPV6, network.mask_address),
]
_SETTING_RULES: list[Rule] = [("://", network.URL_HOST, network.mask_server), *_ADDRESSES]
_PROSE_RULES: list[Rule] = [("://", network.URL_HOST, network.mask_link), *_ADDRESSES]
# Most names and values are a few plain words, which no rule can match.
_PLAIN = re.compile(r"[a-z]{1,15}\d{0,4}(?:[_/][a-z]{1,15}\d{0,4})*")


@lru_cache(maxsize=8192)
def mask_shapes(text: str, form: Form = "value", key: str = "") -> tuple[str, Findings | None]:
    """Masks what looks private. The findings are shared between calls, so never change them."""
    if len(text) < 24 and _PLAIN.fullmatch(text):
        return text, None
    found = Findings()
    text = text.encode(errors="replace").decode()  # a file name may hold lone surrogates
    text = _mask_by_key(apply(_SECRETS, text, found), found, kind_of)
    text = paths.shorten(apply(_HOSTS_IN_PATHS, text, found), found, form, key)
    text = apply(_PROSE_RULES if form == "prose" else _SETTING_RULES, text, found)
    return text, found if found.count else None


def mask_slips(text: str, found: Findings) -> str:
    """Masks what nobody means to publish, even in their own words: secrets and home folders."""
    text = _mask_by_key(apply(_SECRETS, text, found), found, secret_kind_of)
    return paths.shorten(text, found, "prose", homes_only=True)


def mask_secrets(text: str) -> str:
    """Masks secrets alone, for a terminal or CI log in which paths and hosts must be readable."""
    return apply(_SECRETS, text, Findings())


def apply(rules: list[Rule], text: str, found: Findings) -> str:
    """Runs the rules over the text in order."""
    for cue, pattern, replace in rules:
        if cue in text if isinstance(cue, str) else cue.search(text):
            text = pattern.sub(lambda match: replace(match, found), text)  # noqa: B023
    return text


def _mask_by_key(text: str, found: Findings, judge: Judge) -> str:
    return mask_assignments(tables.mask_columns(text, found, judge), found, judge)

"""Masks `key=value`, `"key": "value"` and `--key value` in a text, as a setting would be."""

import re

from sitegen.privacy import tables
from sitegen.privacy.keys import ACCOUNT, Judge, Kind, is_private, kind_of, names_a_secret
from sitegen.privacy.words import MASK, Findings

_KEY = re.compile(
    r"(?<![\w.-])(?![A-Z]?[a-z]++[,.]? \w)"  # a word amid prose is no key, and most words are such
    r"(?=[\d.-]{0,40}+[^\W\d])(?P<key>[\w.-]{2,120}+)(?:\\?[\"'`]\]?|\*\*)?"
    r"(?:(?P<beside>[ \t]{0,40}\|[ \t]{0,40}|:[ \t]{0,8}\n\s{0,16}(?=\S*[^\s:]$)|, ?(?=[\"']))"
    r"|(?P<joint>[^\S\n]{0,8}(?:=>|=(?!=)|:(?!//))(?:\*\* )?[^\S\n]{0,8})|,?[ \xa0]{1,8}(?!-))",
    re.MULTILINE,
)
_VALUE = re.compile(
    r"\\?\"(?P<double>[^\"\n]{0,4000}?)\\?\"|'(?P<single>[^'\n]{0,4000})'"
    r"|`(?P<code>[^`\n]{0,4000})`|(?P<bare>(?:(?![&;,][\w.-]{1,40}=)[^\s\"'`])+)"
)
_CALL = re.compile(r"(?:[A-Z]\w{0,60}\.)?[a-z_][a-z_.]*(?:\(|\[(?:$|-?\d+\]|[a-z]\]))|\$\(")
_VARIABLE = re.compile(r"[A-Za-z]+(?:[_.][A-Za-z]+)+")
_LONGEST_NAME = 300


def mask_assignments(text: str, found: Findings, judge: Judge = kind_of) -> str:
    """Masks each value whose key `judge` finds to be private."""
    pieces, done = [], 0
    for match in _KEY.finditer(text):
        if match.start() < done or not (kind := _kind_assigned(match, judge)):
            continue
        is_secret = kind in ("password", "token", "maybe token")
        end = len(text) if is_secret else match.end() + _LONGEST_NAME
        if not (given := _VALUE.match(text, match.end(), end)):
            continue
        quoting = given.lastgroup or "bare"
        value, start = given[quoting], given.start(quoting)
        if quoting == "bare":
            value = value.rstrip(",;.)}")
            if value.startswith(MASK) or _is_code_or_prose(match, kind, value):
                continue
            if kind in ("user", "maybe user") and (name := ACCOUNT.match(text, start, end)):
                value = max(value, name[0].rstrip("."), key=len)  # author: Ann Lee
        if is_private(kind, value, found):
            pieces += [text[done:start], MASK]
            done = start + len(value)
    return "".join([*pieces, text[done:]])


def _kind_assigned(match: re.Match[str], judge: Judge) -> Kind | None:
    """The looser a key is joined to what follows it, the plainer it must be about a secret."""
    key = match["key"]
    if match["joint"] or key.startswith("-"):
        return judge(key)
    if match["beside"]:  # in the next cell, line or argument
        if not names_a_secret(key):
            return None
        is_header = tables.REST_OF_A_HEADER.match(match.string, match.end())
        return None if "|" in match["beside"] and is_header else judge(key)
    return "maybe key" if key.isupper() and names_a_secret(key) else None  # ENV API_KEY abc


def _is_code_or_prose(match: re.Match[str], kind: Kind, value: str) -> bool:
    """`token=args.hf_token` and `key = load(...)` are code, and "per token: lower" is prose."""
    key = match["key"].lower()
    if (match["joint"] or "").strip() == ":" and key in ("token", "pass", "user"):
        return value.isalpha() and len(value) < 16
    is_variable = kind != "password" and _VARIABLE.fullmatch(value) and kind_of(value) == kind
    return bool(is_variable or _CALL.match(value))

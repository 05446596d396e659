"""Secrets that show what they are by a vendor's prefix, or by the words before them."""

import re

from sitegen.privacy.words import MASK, Findings

# Each is a prefix, then at least so many characters of a class. The lengths are set low, since a
# token that is cut short in a log is still worth hiding.
_LETTERS, _WORD, _HEX, _BASE64 = "[A-Za-z0-9]", r"[\w-]", "[0-9a-fA-F]", r"[\w+/=-]"
_SHAPES = [
    (r"(?:hf|api_org|gh[pousr]|gsk|r8|npm|pnu|lin_api|ntn|rdme|CLOJARS|fw|rpa)_", _LETTERS, 20),
    (r"[sr]k_(?:live|test|prod)_|sm_[aps]at_|FLW(?:SEC|PUB)K(?:_TEST)?-", _LETTERS, 10),
    (r"sk-|ico-|pplx-|xai-|p8e-|AGE-SECRET-KEY-1|dp\.(?:pt|st|sa|ct)\.|glsa_", _LETTERS, 20),
    (r"sk-(?:proj|ant|svcacct|admin|or|lf)-|github_pat_|wandb_v1_|nvapi-|pypi-AgE", _WORD, 16),
    (r"AIza|ya29\.|GOCSPX-|lsv2_(?:pt|sk)_|KGAT_", _WORD, 16),
    (r"(?:xoxe\.)?xox[abeoprs]-|xapp-\d-", _WORD, 8),
    (r"gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)-|GR1348941", r"(?:[\w-]|\.(?=\w))", 20),
    (r"hv[sb]\.|HRKU-|PMAK-|sha256~|tgp_v1_|fo1_|tk-us-|sq0(?:atp|csp)-|EAAA", _WORD, 22),
    (
        r"duffel_(?:test|live)_|xkeysib-|fio-u-|bedrock-api-key-|sntry[su]_|ops_eyJ|glc_",
        _BASE64,
        28,
    ),
    (r"pscale_(?:tkn|oauth|pw)_|dt0c01\.|SG\.(?=[\w.=-]{66})", r"(?:[\w=-]|\.(?=[\w.=-]))", 32),
    (r"do[opr]_v1_|pul-|rubygems_|shp(?:at|ca|pa|ss)_|shippo_(?:live|test)_|dapi|SK", _HEX, 32),
    (r"s-s4t2(?:ud|af)-|sgp_(?:local_|[0-9a-fA-F]{16}_)?|v1\.0-[0-9a-f]{24}-", _HEX, 40),
    (r"AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9]|API-(?=[A-Z0-9]{26})", "[A-Z0-9]", 16),
    (r"AKCp|cmVmd|EZ[AT]K|EAA[MC]|eyJrIjoi", _LETTERS, 50),
    (r"ABSK|fm[12][ar]?_|ZXlK", _BASE64, 100),
    (r"LTAI(?=\w{20}\b)|4b1d(?=\w{38}\b)(?=\w*[G-Z])|s\.(?=\w{24}\b)(?=\w*\d)", _LETTERS, 20),
]
_WHOLE = [
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",  # a JSON web token
    r"\d{15,16}[|%](?=\w{0,26}[a-z])[\w-]{27,40}",  # Facebook
    r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",  # 1Password
    r"pat\w{14}\.[0-9a-f]{64}",  # Airtable
    r"[ps]at\.[\w-]{22}\.\w{24}\.\w{20}",  # Harness
    r"(?:sc|ext|scauth|authress)_\w{5,30}\.\w{4,6}\.acc[\w-]{10,33}\.[\w+/=-]{30,}",  # Authress
]
# A few plain words in a row are a name, whatever they begin with.
TOKEN = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=\dm)|(?<=\\[nt]))"  # also after a colour code or a written \n
    r"(?=[\w.~+/=:-]{12})(?!(?:[a-z]{1,15}+\d?[_-]){3,30}+[a-z]{1,15}+\d?\b)"
    r"(?P<private>(?:"
    + "|".join([*(f"(?:{prefix}){rest}{{{least},}}" for prefix, rest, least in _SHAPES), *_WHOLE])
    + r")[\w-]*)",
    re.ASCII,
)
# These have their mark in the middle or at the end, so each comes with text that it must hold.
MARKED_INSIDE = [
    (mark, re.compile(rf"(?<![\w~.])(?P<private>{shape})", re.ASCII))
    for mark, shape in [
        ("Q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),  # Microsoft Entra
        (".atlasv1.", r"\w{14}\.atlasv1\.[\w=-]{60,}"),  # Terraform
        ("_mmk", r"\w{36}_mmk"),  # MaxMind
    ]
]
PRIVATE_KEY = re.compile(
    r"(?P<private>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z))",
    re.DOTALL,
)
# A W&B key and a commit are both 40 hex digits, so only the words before them tell which it is.
_FORTY_DIGITS = r"(?<![\w/@+])[0-9a-f]{40}(?![\w/])"
_OF_A_HASH = r"(?i:commit|git|(?<![a-z])(?:sha|rev|ref)(?![a-z])|revision|hash|checksum|version)"
_HASH_OR_KEY = re.compile(rf"{_OF_A_HASH}.{{0,30}}?{_FORTY_DIGITS}|(?P<bare>{_FORTY_DIGITS})")
WANDB_KEY = re.compile(
    rf"(?i:w(?:and|&|&amp;)b|(?<![a-z])(?:key|token|login)(?![a-z]))(?:(?!{_OF_A_HASH}).){{0,80}}?"
    rf"(?P<private>(?:local-)?{_FORTY_DIGITS})"
)
_CUES = {
    "uthorization": r"\b[Aa]uthorization\W{1,4}(?i:basic|token|bearer|api-?key)[ \t]+",
    "Bearer": r"\bBearer +(?![a-z]{1,15}\b)",
    "login": r"wandb login +(?:--\w+ +)?(?=[\w-]{20})|\blogin (?:\S{1,200} ){0,6}?-p[ =]",
    "sshpass": r"sshpass -p ?",
    "mysql": r"\bmysql\w* (?:\S{1,200} ){0,6}?-p",
    "curl": r"curl (?:\S{1,200} ){0,12}?(?:-u|--user)[ =][\"']?(?=[^\s:]{0,200}:)",
    "hook": r"hooks\.slack\.com/\w+/|/api/webhooks/|\.webhook\.office\.com/webhookb2/",
    'Password"': r'key="\w{0,20}Password"\s{1,40}value="',
    "_gitlab_session": "_gitlab_session=",
    " ": r"\b(?=[PpTtAaSs])(?i:password|token|api key|secret) (?:is |was )?(?=[\w!#$%&*+/@-]{8})"
    r"(?:(?<=is )|(?<=was )|(?=[A-Za-z0-9]{16}))(?=[\w!#$%&*+/@-]{0,40}\d)",
}
# `Bearer $TOKEN` and `Bearer {token}` show where a secret goes, and are none.
AFTER_A_CUE = [
    (mark, re.compile(rf"(?:{cue})(?P<private>(?!\$[A-Z{{(]|\{{)[^\s\"'`<>\[\]()]+)"))
    for mark, cue in _CUES.items()
]


def without_unnamed_keys(key: str, value: str, found: Findings) -> str:
    """Cuts 40 hex digits within a value, such as a command, to 8 unless they are called a hash.

    So few still name a commit, and open nothing.
    """

    def cut(match: re.Match[str]) -> str:
        found.count += bool(match["bare"])
        return match[0][:8] + MASK if match["bare"] else match[0]

    return value if len(value) <= 40 or re.search(_OF_A_HASH, key) else _HASH_OR_KEY.sub(cut, value)

"""Host names, IP addresses and e-mail addresses, told from their many look-alikes."""

import ipaddress
import re

from sitegen.privacy.words import ID_MASK, MASK, PLACEHOLDERS, Findings, word_set

EVENT_FILE = re.compile(
    r"tfevents\.\d+\.(?P<private>(?:\d{1,3}\.){3}\d{1,3}(?=\.\d+\.\d|$)|[\w-]++"
    r"(?:\.(?!\d+\b|v2\b|profile-empty)[\w-]++)*)"
)
LAUNCH_FOLDER = re.compile(
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\d\d_\d\d-\d\d-\d\d_"
    r"(?P<private>[^\W_]++(?:[.-][^\W_]++)*)"
)
CLOUD_HOST = re.compile(r"(?<![a-z])(?P<private>(?:ip|ec2)(?:-\d{1,3}){4}(?:\.[a-z][\w-]*)*)")
URL_LOGIN = re.compile(
    r"://(?P<private>[^\s/:@]{0,100}:(?!\d+/)[^\s,;]{1,200}(?=@[\w-]+\.[a-z]{2})"
    r"|[^\s/\"'<>]{1,500}|[^\s/:@]{0,100}:(?!\d+/)[^\s@]{1,200})@(?=[\w\[])"
)
URL_HOST = re.compile(
    r"(?<![a-z])(?P<scheme>[a-z][a-z0-9+]{1,20})://(?P<login>\[redacted\]@|git@)?"
    r"(?P<private>[A-Za-z][\w-]*+(?:\.[\w-]++)*+)(?P<port>:\d+)?"
)
EMAIL = re.compile(
    r"(?<![\w.+%-])(?P<name>(?:[\w.+-]|%(?!40)){1,64}+)(?:@|%40)"
    r"(?P<domain>[\w-]{1,63}+(?:\.[\w-]{1,63}+){0,8})"
)
# MLflow's `runs:/` and `models:/` are not machines.
EXPORT = re.compile(
    r"(?<![\w./@:-])(?P<private>(?=[\w.-]{0,60}\d|[\w.-]{1,60}:/export)[A-Za-z][\w.-]{3,60}+)"
    r":/(?=[\w~])"
)
TEST_FOLDER = re.compile(r"pytest-of-(?P<private>[\w.-]+)")
DOMAIN = re.compile(
    r"(?<![\w.-])(?<!://)(?P<private>(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
    r"(?:edu|gov|com|org|net|(?:ac|edu)\.[a-z]{2}|internal|local|localdomain|lan|corp|cluster))"
    r"(?![\w-]|\.\w)"
)
IPV4 = re.compile(r"(?<![A-Za-z\d.])(?:\d{1,3}\.){3}\d{1,3}(?![A-Za-z\d]|\.\d)")
IPV6 = re.compile(r"(?<![\w:])[0-9A-Fa-f]{4}:(?:[0-9A-Fa-f]{0,4}:){1,6}[0-9A-Fa-f]{1,4}(?![\w:])")

_PUBLIC = re.compile(
    r"www\..*|(?:.*\.)?(?:github\.(?:com|io)|githubusercontent\.com|gitlab\.com|bitbucket\.org|"
    r"huggingface\.co|hf\.co|arxiv\.org|doi\.org|openreview\.net|wandb\.ai|pytorch\.org|"
    r"tensorflow\.org|python\.org|pypi\.org|kaggle\.com|zenodo\.org|ultralytics\.com|"
    r"openmmlab\.com|openai\.com|anthropic\.com|google\.com|googleapis\.com|wikipedia\.org|"
    r"cocodataset\.org|fbaipublicfiles\.com|readthedocs\.io|slack\.com|discord\.com)"
)
_INTERNAL = (".internal", ".local", ".localdomain", ".lan", ".corp", ".cluster", ".svc", ".intra")
_NETWORK_SCHEMES = re.compile(
    r"https?|wss?|tcp|udp|grpcs?|s?ftps?|ssh|git|ray|hdfs|nfs|smb|rediss?|amqps?|mongodb|"
    r"postgres|postgresql|mysql|mssql|spark|etcd|socks5h?"
)
# What follows the last dot of "recall@10.mean" or "logo@2x.png".
_NOT_A_DOMAIN = word_set("mean std min max avg val test train png jpg json csv ckpt pth")
# A remote path, or the rest of a shell's prompt.
_AFTER_A_LOGIN = re.compile(
    r":[~/]|:\[dir-|(?: [^\]\n]{1,80})?\][$#]|(?::\S{1,80})?\$ | ~\S{0,80} [%$] "
)
_VERSION_BEFORE = re.compile(
    r"(?:version|cuda|cudnn|cublas|nccl|driver|opencv|tensorrt|python|nvidia|release)[\w-]*\W{0,4}$"
    r"|[=~<>]=$",
    re.IGNORECASE,
)


def _masked(match: re.Match[str], found: Findings) -> str:
    found.count += 1
    start, end = (position - match.start() for position in match.span("private"))
    return match[0][:start] + MASK + match[0][end:]


def mask_host(match: re.Match[str], found: Findings) -> str:
    """Masks a host's name and learns it."""
    host = match["private"]
    if host.lower() in PLACEHOLDERS or host.startswith(ID_MASK):
        return match[0]
    found.hosts.add(host)
    return _masked(match, found)


def mask_user(match: re.Match[str], found: Findings) -> str:
    """Masks a user's name and learns it."""
    if match["private"] == ID_MASK:
        return match[0]
    found.users.add(match["private"])
    return _masked(match, found)


def mask_secret(match: re.Match[str], found: Findings) -> str:
    """Masks a secret and learns it."""
    found.secrets.add(match["private"])
    return _masked(match, found)


def mask_login(match: re.Match[str], found: Findings) -> str:
    """Masks the user and password of a URL, and learns the password."""
    if match["private"] in (MASK, "git"):
        return match[0]
    user, colon, password = match["private"].partition(":")
    found.secrets.add(password if colon else user)
    return _masked(match, found)


def mask_server(match: re.Match[str], found: Findings) -> str:
    """Masks the host of a URL in a setting, unless it is a well-known one."""
    is_network = any(_NETWORK_SCHEMES.fullmatch(part) for part in match["scheme"].split("+"))
    if not is_network or _PUBLIC.fullmatch(match["private"].lower()):
        return match[0]
    return mask_host(match, found)


def mask_link(match: re.Match[str], found: Findings) -> str:
    """Masks the host of a link in prose only if it lies in a private network."""
    host = match["private"].lower()
    on_the_web = match["scheme"] in ("http", "https") and "." in host
    if on_the_web and not (match["port"] or match["login"] or host.endswith(_INTERNAL)):
        return match[0]
    return mask_server(match, found)


def mask_email(match: re.Match[str], found: Findings) -> str:
    """Masks an e-mail address or a login such as `jdoe@node7:~`, but not `pass@1`."""
    name, domain = match["name"], match["domain"]
    *labels, last = domain.lower().split(".")
    before = match.string[max(0, match.start() - 40) : match.start()]
    is_login = _AFTER_A_LOGIN.match(match.string, match.end()) or re.search(
        r"\b(?:ssh|scp|sftp) ", before
    )
    is_mail = labels and last.isalpha() and len(last) > 1 and last not in _NOT_A_DOMAIN
    if name == "git" and _PUBLIC.fullmatch(domain):
        return match[0]
    if is_login or IPV4.fullmatch(domain):
        found.users.add(name)
        found.hosts.add(domain)
    elif not is_mail or (last == "pt" and len(labels) == 1 and labels[0][-1].isdigit()):
        return match[0]
    found.count += 1
    return MASK


def mask_domain(match: re.Match[str], found: Findings) -> str:
    """Masks a machine such as `gpu7.example.org`, but not a setting like `model.encoder.net`."""
    host = match["private"]
    labels = host.split(".")
    numbered = not labels[0].isalpha() and not labels[0].isdigit()
    if labels[-1] in ("net", "local", "cluster", "internal"):
        is_host = numbered and ("-" in host or len(labels) > 2 or labels[-1] != "net")
        is_host |= labels[-1] == "internal" and len(labels) > 2
    else:
        is_host = len(labels) > 2 or host.endswith(_INTERNAL)
    return mask_host(match, found) if is_host and not _PUBLIC.fullmatch(host) else match[0]


def mask_address(match: re.Match[str], found: Findings) -> str:
    """Masks an IP address, but not a version number or the machine's own loopback."""
    try:
        address = ipaddress.ip_address(match[0])
    except ValueError:
        return match[0]
    before = match.string[max(0, match.start() - 40) : match.start()]
    if address.is_loopback or match[0].startswith("0.") or _VERSION_BEFORE.search(before):
        return match[0]
    found.count += 1
    return MASK

"""Names that are private wherever they stand, and the words too ordinary to treat so."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from os.path import commonprefix

from sitegen.settings import Settings

MASK = "[redacted]"
ID_MASK = "redacted"  # brackets would not survive in a link
LINKED = "link:"
_FEW_WORDS = 64  # up to here, a plain search for each is quicker than one pattern for all


def word_set(text: str) -> frozenset[str]:
    """Splits a list of words that is written as text."""
    return frozenset(text.split())


# Stock accounts and machines, which identify nobody.
PLACEHOLDERS = word_set(
    """
    host hostname localhost redacted none null unknown default auto user username users root admin
    administrator ubuntu debian ec2-user azureuser jovyan jupyter runner docker guest public shared
    human assistant system local true false x86_64 amd64 arm64 aarch64
    """
)
# A user may well be called adam or max. Masking those everywhere would wreck the settings.
_ALSO_PEOPLE = word_set(
    """
    adam ada max sophia albert roberta bart gemma sam will mark bill grant rob art van don ben tim
    lin sin tan len gen sim ray dino ema lars mini phi pos sem dim
    """
)
_ORDINARY = PLACEHOLDERS | word_set(
    """
    the and for not new old all any one two run runs job jobs log logs out output outputs tmp temp
    data dataset datasets model models code src work workspace project projects experiment
    experiments exp exps results result checkpoint checkpoints ckpt ckpts weights cache config
    configs save saved saves train training trainer test tests eval val valid validation dev demo
    main master base best last final small large tiny nano medium big fast deep learning research
    lab team group server node worker client cluster cloud desktop laptop machine gpu cpu tpu cuda
    nvidia linux python conda miniconda anaconda env envs venv bin lib opt home scratch storage
    store disk drive ssd hdd nfs nas share common raw processed images image labels video videos
    audio text input inputs pretrained hub huggingface torch pytorch tensorflow keras jax lightning
    wandb mlflow tensorboard tune unity lerobot garage ultralytics sacred mujoco gym isaac robot
    agent policy actor critic student teacher loss reward score value step steps epoch time rate
    seed batch size mean min sum std norm alpha beta gamma delta lambda sigma tau epsilon eta adamw
    lion muon sgd lamb lora amp elo dice bleu rouge bert gpt llama mistral qwen falcon clip vit
    swin resnet unet yolo mamba whisper ppo dqn sac dpo grpo sft rnn cnn gan vae mlp llm nlp net
    imagenet coco voc mnist cifar celeba kitti cityscapes nuscenes laion pile wiki wikitext squad
    glue librispeech atari kinetics accuracy acc return error metric metrics baseline ablation
    sweep debug paper latest
    post posts blog site page pages a10 a40 a100 h100 h200 v100 l40 dgx
    """
)


@dataclass(slots=True)
class Findings:
    """How much was masked, and which names it gave away.

    The `maybe_` names are guesses, as under the key `user`, so they change the name of a metric or
    a setting only on an anonymous site. `linked` holds the names of repositories that a text links
    to. Most are other people's tools, such as vllm, so they never change one.
    """

    count: int = 0
    users: set[str] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    maybe_users: set[str] = field(default_factory=set)
    maybe_hosts: set[str] = field(default_factory=set)
    linked: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)

    def add(self, other: "Findings") -> None:
        """Takes in what was found in another text."""
        self.count += other.count
        self.users |= other.users
        self.hosts |= other.hosts
        self.maybe_users |= other.maybe_users
        self.maybe_hosts |= other.maybe_hosts
        self.linked |= other.linked
        self.secrets |= other.secrets

    def names(self, *, guesses: bool = True) -> frozenset[str]:
        """Returns the names that can be masked anywhere, with LINKED before each linked one."""
        unsure = self.maybe_users | with_short_forms(self.maybe_hosts) if guesses else set()
        names = distinctive(with_short_forms(self.hosts) | self.users | unsure)
        return names | {LINKED + name for name in distinctive(self.linked)}

    def unmistakable_secrets(self) -> frozenset[str]:
        """Returns the secrets to mask anywhere. One such as "basic" goes under its key only."""
        return distinctive(s for s in self.secrets if len(s) >= (12 if s.isalpha() else 6))

    def words(self, settings: Settings, *, for_names: bool = False) -> "Words":
        """Returns what to mask in text, or else in the names of metrics and settings."""
        names = self.names(guesses=settings.anonymous or not for_names)
        fragments = chosen_words(settings) | self.unmistakable_secrets()
        return Words(unmarked(names, linked=not for_names), fragments)


def unmarked(names: Iterable[str], *, linked: bool) -> frozenset[str]:
    """Turns `Findings.names` into plain words, with or without the linked ones."""
    return distinctive(n.removeprefix(LINKED) for n in names if linked or not n.startswith(LINKED))


def chosen_words(settings: Settings) -> frozenset[str]:
    """Returns the words of `--redact`."""
    return frozenset(filter(None, map(str.strip, settings.redact)))


def is_ordinary(word: str) -> bool:
    """Tells whether a word is too short or too common to identify anybody."""
    return len(word) < 3 or word.lower() in _ALSO_PEOPLE or is_nobody(word)


def is_nobody(word: str) -> bool:
    """Tells whether a word is known not to be a person's name."""
    word = word.lower()
    return word in _ORDINARY or word.isdigit() or word.rstrip("0123456789") in _STEMS


# "data2" and "gpu0" are ordinary too, but "node17" and "user42" are somebody's.
_STEMS = word_set("data disk ssd hdd nvme store run exp seed gpu cuda cifar coco resnet")


def distinctive(names: Iterable[str]) -> frozenset[str]:
    """Keeps the names that can be masked anywhere without hitting ordinary text."""
    return frozenset(
        name for name in names if len(name) < 256 and MASK not in name and not is_ordinary(name)
    )


def with_short_forms(hosts: Iterable[str]) -> set[str]:
    """Adds each host's short name: `gpu-7.example.edu` also goes by `gpu-7`."""
    short = (host.partition(".")[0] for host in hosts)
    return {*hosts, *(name for name in short if not name.isalpha())}


@dataclass(frozen=True, slots=True)
class Words:
    """`names` are masked as whole words, `fragments` inside longer words too."""

    names: frozenset[str] = frozenset()
    fragments: frozenset[str] = frozenset()

    def within(self, text: str) -> "Words":
        """Keeps those that may occur in the text. Mostly none do, and no pattern is compiled."""
        if not self or len(self.names) + len(self.fragments) > _FEW_WORDS:
            return self
        present = letters(text)
        names, fragments = (
            frozenset(word for word in words if letters(word) in present)
            for words in (self.names, self.fragments)
        )
        return Words(names, fragments)

    def __bool__(self) -> bool:
        return bool(self.names or self.fragments)

    def mask(self, text: str, found: Findings | None = None, mask: str = MASK) -> str:
        """Masks the words in the text, and counts them in `found`."""

        def counted(_: str) -> str:
            if found:
                found.count += 1
            return mask

        return self.replace(text, counted)

    def replace(self, text: str, stand_in: Callable[[str], str]) -> str:
        """Replaces each of the words, as it is spelled in the text, with its stand-in."""
        if not self or not (present := self.within(text)):
            return text
        return _pattern(present).sub(lambda match: match["masked"] or stand_in(match[0]), text)

    def find(self, text: str) -> list[str]:
        """Lists the words as they are spelled in the text."""
        if not (present := self.within(text)):
            return []
        return [match[0] for match in _pattern(present).finditer(text) if not match["masked"]]


def letters(text: str) -> str:
    """Returns what all spellings of a name have in common."""
    return text.casefold().replace(" ", "").replace(".", "").replace("-", "").replace("_", "")


@lru_cache(maxsize=256)
def _pattern(words: Words) -> re.Pattern[str]:
    whole = words.names | words.fragments
    # A name of hex letters, such as "abe", would otherwise be found inside hashes.
    hex_like = {word for word in whole if re.fullmatch("[0-9a-f]+", word, re.IGNORECASE)}
    hump = "(?-i:(?<=[a-z])(?=[A-Z]))"
    choices = [
        rf"(?P<masked>{ID_MASK}|\[dir-[0-9a-f-]{{8,13}}\])",
        rf"(?:(?<![a-z])|{hump}){_any_of(whole - hex_like)}(?:(?![a-z\d])|(?<!\d)(?=\d)|{hump})",
        rf"(?:(?<![a-z\d])|{hump}){_any_of(hex_like)}(?:(?![a-z\d])|{hump})",
        _any_of(word for word in words.fragments if len(word) > 3),
    ]
    return re.compile("|".join(c for c in choices if _NOTHING not in c), re.IGNORECASE)


_NOTHING = "(?!)"


def _any_of(words: Iterable[str]) -> str:
    """Shared beginnings are written once, so that a search does not slow with each word."""
    # `Jane Doe` is also written `jane_doe` and `JaneDoe`.
    spellings = {re.sub(r"(?<=\w)[ ._-](?=\w)", "\0", _lower(word)) for word in words}
    return _tree(sorted(spellings)) if spellings else _NOTHING


def _lower(word: str) -> str:
    """A Turkish İ has no lower case of one letter, and must stay to be matched."""
    return "".join(letter if len(letter.lower()) > 1 else letter.lower() for letter in word)


def _tree(words: list[str]) -> str:
    shared = commonprefix(words)  # noqa: RUF071 (these are words, not paths)
    rests = [word[len(shared) :] for word in words if word != shared]
    branches = [_tree(list(group)) for _, group in groupby(rests, lambda rest: rest[0])]
    ending = f"(?:{'|'.join(branches)}){'?' * (len(rests) < len(words))}" if rests else ""
    return re.escape(shared).replace("\0", "[ ._-]?") + ending

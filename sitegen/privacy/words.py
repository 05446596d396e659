"""Names that are private wherever they stand, and the words too ordinary to treat so."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

MASK = "[redacted]"
ID_MASK = "redacted"  # brackets would not survive in a link


def word_set(text: str) -> frozenset[str]:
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
_ORDINARY = PLACEHOLDERS | word_set(
    """
    the and for not new old all any one two run runs job jobs log logs out output outputs tmp temp
    data dataset datasets model models code src work workspace project projects experiment
    experiments exp exps results result checkpoint checkpoints ckpt ckpts weights cache config
    configs save saved saves train training trainer test tests eval val valid validation dev demo
    main master base best last final small large tiny mini nano medium big fast deep learning
    research lab team group server node worker client cluster cloud desktop laptop machine gpu cpu
    tpu cuda nvidia linux python conda miniconda anaconda env envs venv bin lib opt home scratch
    storage store disk drive ssd hdd nfs nas share common raw processed images image labels video
    videos audio text input inputs pretrained hub huggingface torch pytorch tensorflow keras jax
    lightning wandb mlflow tensorboard ray tune unity lerobot garage ultralytics sacred mujoco gym
    isaac robot agent policy actor critic student teacher loss reward score value step steps epoch
    time rate seed batch size mean max min sum std norm alpha beta gamma delta lambda sigma tau
    epsilon eta phi adam adamw ada lion sophia muon sgd lamb lars lora ema amp elo dice bleu rouge
    bert albert roberta bart gpt llama gemma mistral qwen falcon dino clip sam vit swin resnet unet
    yolo mamba whisper ppo dqn sac dpo grpo sft rnn cnn gan vae mlp llm nlp net will mark bill
    grant rob art van don ben tim lin sin tan len gen sim sem pos dim imagenet coco voc mnist cifar
    celeba kitti cityscapes nuscenes laion pile wiki wikitext squad glue librispeech atari kinetics
    a10 a40 a100 h100 h200 v100 l40 dgx
    """
)


@dataclass(slots=True)
class Findings:
    """How much was masked, and which names it gave away."""

    count: int = 0
    users: set[str] = field(default_factory=set)
    hosts: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)

    def add(self, other: "Findings") -> None:
        self.count += other.count
        self.users |= other.users
        self.hosts |= other.hosts
        self.secrets |= other.secrets

    def add_user(self, name: str) -> None:
        """Either half of `Jane Doe` gives her away."""
        self.users.update([name, *name.split()])


def is_ordinary(word: str) -> bool:
    word = word.lower()
    return (
        len(word) < 3 or word in _ORDINARY or word.isdigit() or word.rstrip("0123456789") in _STEMS
    )


# "data2" and "gpu0" are ordinary too, but "node17" and "user42" are somebody's.
_STEMS = word_set("data disk ssd hdd nvme store run exp seed gpu cuda cifar coco resnet")


def distinctive(names: Iterable[str]) -> set[str]:
    """The names that can be masked anywhere without hitting ordinary text."""
    return {
        name for name in names if len(name) < 256 and MASK not in name and not is_ordinary(name)
    }


def with_short_forms(hosts: Iterable[str]) -> set[str]:
    """`gpu-7.example.edu` also goes by `gpu-7`."""
    short = (host.partition(".")[0] for host in hosts)
    return {*hosts, *(name for name in short if not name.isalpha())}


@dataclass(frozen=True, slots=True)
class Words:
    """`names` are masked as whole words, `fragments` inside longer words too."""

    names: frozenset[str] = frozenset()
    fragments: frozenset[str] = frozenset()

    def within(self, text: str) -> "Words":
        """Those that may occur in the text. Mostly none do, and no pattern need be compiled."""
        letters = _letters(text)
        names, fragments = (
            frozenset(word for word in words if _letters(word) in letters)
            for words in (self.names, self.fragments)
        )
        return Words(names, fragments)

    def __bool__(self) -> bool:
        return bool(self.names or self.fragments)

    def mask(self, text: str, mask: str = MASK) -> tuple[str, int]:
        if not (present := self and self.within(text)):
            return text, 0
        count = 0

        def replace(match: re.Match[str]) -> str:
            nonlocal count
            count += not match["masked"]
            return match["masked"] or mask

        return _pattern(present).sub(replace, text), count


def _letters(text: str) -> str:
    return text.casefold().replace(" ", "").replace(".", "").replace("-", "").replace("_", "")


@lru_cache(maxsize=256)
def _pattern(words: Words) -> re.Pattern[str]:
    choices = [
        _spelling(word) if word in words.fragments and len(word) > 3 else _whole_word(word)
        for word in sorted(words.names | words.fragments, key=lambda word: (-len(word), word))
    ]
    return re.compile("|".join([f"(?P<masked>{ID_MASK})", *choices]), re.IGNORECASE)


def _spelling(word: str) -> str:
    """`Jane Doe` is also written `jane_doe` and `JaneDoe`."""
    return re.sub(r"(?<=\w)(?:\\[ .-]|_)(?=\w)", "[ ._-]?", re.escape(word))


def _whole_word(word: str) -> str:
    # A name of hex letters, such as "abe", would otherwise be found inside hashes.
    in_hashes = re.fullmatch("[0-9a-f]+", word, re.IGNORECASE)
    before = "a-z0-9" if in_hashes else "a-z"
    after = "a-z0-9" if in_hashes or word[-1].isdigit() else "a-z"
    hump = "(?-i:(?<=[a-z])(?=[A-Z]))"
    return f"(?:(?<![{before}])|{hump}){_spelling(word)}(?:(?![{after}])|{hump})"

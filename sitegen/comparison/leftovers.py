"""What is left of runs' names without the task, the tools' folders and what they all share."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from sitegen.analysis.names import vocabulary
from sitegen.comparison.member import Member
from sitegen.comparison.stems import without

TOOLS_FOLDERS = vocabulary(
    "lightning_logs csv_logs tb_logs wandb mlflow mlruns runs logs log outputs output multirun "
    "results tensorboard tb train_dir metrics progress experiments data train exp"
)
SHORT_NAME = 40
_FOLDERS_TRIED = 24


def without_task(name: str, member: Member) -> str:
    """Returns the name without the run's task."""
    task = member.task
    # Names often leave out the version or the owner: `ppo_hopper` for `Hopper-v4`.
    for word in (task, re.sub(r"-v\d+$|^.*/", "", task)) if task else ():
        name = without(name, word)
    return name


def leftovers(entries: Sequence[Sequence[Member]]) -> list[str]:
    """Returns each entry's title, or the folders of its path that not all the others have."""
    firsts = [seeds[0] for seeds in entries]
    paths = [list(dict.fromkeys(without_task(m.stem, m).split("/"))) for m in firsts]
    paths = [[part for part in path if part and part not in TOOLS_FOLDERS] for path in paths]
    common = set(paths[0]).intersection(*paths)
    several_tasks = len({member.task for member in firsts}) > 1
    alone = len({member.task for member in firsts}) == len(firsts)
    found = []
    for seeds, path in zip(entries, paths, strict=True):
        first = seeds[0]
        own = [part for part in path if part not in common] or path[-1:] * alone
        # `ppo/ppo_lr0.1` says `ppo` twice.
        own = [part for place, part in enumerate(own) if part not in "/".join(own[place + 1 :])]
        title = first.title if len(seeds) > 1 or several_tasks else first.card.name
        title = without_task(title, first) if several_tasks else title
        found.append(title if first.title and title else "/".join(own))
    ends = {name.rpartition("_")[2] if "_" in name else "" for name in found}
    if len(ends) == 1 and ends <= TOOLS_FOLDERS:  # `ppo_log`
        found = [name.rpartition("_")[0] for name in found]
    return _without_shared_words(_without_needless_folders(found))


def _without_needless_folders(names: list[str]) -> list[str]:
    """Drops the folders that several long names have, as long as the names stay different."""
    paths = {name: name.split("/") for name in names}
    uses = Counter(part for path in paths.values() for part in path[:-1])
    uses.update(path[-1] for path in paths.values() if len(path) > 1)
    for part, count in uses.most_common(_FOLDERS_TRIED):
        if count < 2 or max(len("/".join(path)) for path in paths.values()) <= SHORT_NAME // 2:
            break
        fewer = {name: [p for p in path if p != part] or path for name, path in paths.items()}
        if len({*map(tuple, fewer.values())}) == len(paths):
            paths = fewer
    return ["/".join(paths[name]) for name in names]


def _without_shared_words(names: list[str]) -> list[str]:
    """Drops the words that all long names end in, and then those that they start with."""
    for order in (-1, 1):
        if len(set(names)) < 2 or max(map(len, names)) <= SHORT_NAME // 2:
            break
        split = [name.split("_")[::order] for name in names]
        levels = zip(*(words[:-1] for words in split), strict=False)
        shared = sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, levels))
        # A number says nothing without the word before it.
        shared -= order == 1 and shared > 0 and any(words[shared][:1].isdigit() for words in split)
        names = ["_".join(words[shared:][::order]) for words in split]
    return names

"""Finds the run that a path means, where the path may be of another machine."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")


class RunPaths(Generic[Item]):
    """Runs by the folders that they lie in. One run may have several."""

    def __init__(self, folders: Iterable[tuple[Sequence[str], Item]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[tuple[Sequence[str], Item]]] = defaultdict(list)
        for parts, item in folders:
            for start in range(len(parts)):
                self._by_ending[tuple(parts[start:])].append((parts, item))

    def meant_by(self, path: Sequence[str], near: Sequence[str], *, whole: bool) -> list[Item]:
        """Returns the runs whose folders end most like the path. Several mean that it is unclear.

        A relative path starts from a working folder, so one above `near` decides a tie. Unless
        `whole` is set, the folders before the common ending may differ, as after a copy.
        """
        for start in range(1 if whole else len(path)):
            if found := self._by_ending.get(tuple(path[start:])):
                break
        else:
            return []
        alike = len(path) - start
        if start:
            found = [one for one in found if not _is_namesake(one[0], path, alike)]
        elif len(found) > 1:
            for depth in reversed(range(len(near) + 1)):
                if exact := self._by_ending.get((*near[:depth], *path) if depth else ()):
                    found = exact
                    break
        return list({id(item): item for _, item in found}.values())


def _is_namesake(folder: Sequence[str], path: Sequence[str], alike: int) -> bool:
    """Says whether the path means another folder that only ends alike.

    `seed2/sft` is not `seed1/sft`, and nor is `old/sft` `new/sft` if both are there.
    """
    if alike >= len(folder):
        return False
    own, named = folder[-alike - 1], path[-alike - 1]
    sibling = os.path.join(os.sep, *folder[: -alike - 1], *path[-alike - 1 :])
    return re.sub(r"\d+", "0", own) == re.sub(r"\d+", "0", named) or (
        os.path.isdir(sibling) and not re.search("eval|result|score|bench", named)
    )

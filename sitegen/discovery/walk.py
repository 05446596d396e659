"""Listing the folders below RUNS: each once, however many links lead to it."""

import os
from collections import deque
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from sitegen.readers.common.tree import Folder
from sitegen.readers.registry import FORMATS

SITE_MARKER = ".sitegen"
_TOOL_FOLDERS = {"node_modules", "__pycache__", "site-packages", "__MACOSX", "lost+found"}
_LOG_ENDINGS = (".csv", ".jsonl", ".log", ".out", ".wandb", "trainer_state.json")
_HIDDEN_BUT_READ = {".hydra", *(name for kind in FORMATS for name in kind.hidden_folders)}


class Skipped(NamedTuple):
    """A file or folder that is in no run."""

    path: str
    reason: str
    is_loss: bool = False  # it may be a run, so every command reports it


class _Link(NamedTuple):
    parent: Folder
    name: str


def is_never_entered(name: str, siblings: Collection[str]) -> bool:
    """Whether the walk passes over a sub-folder of this name, among these other entries."""
    return _is_hidden(name) or name in _TOOL_FOLDERS or _is_environment(siblings)


def _is_hidden(name: str) -> bool:
    return name[0] == "." and name not in _HIDDEN_BUT_READ


def _is_environment(names: Collection[str]) -> bool:
    return "pyvenv.cfg" in names or "conda-meta" in names


class Walker:
    """Links are followed last, so that a run is named by its real path where it has one."""

    def __init__(self, outputs: Sequence[Path]) -> None:
        self.skipped: list[Skipped] = []
        self._outputs = {os.path.realpath(path) for path in outputs}
        self._seen: set[str] = set()
        self._links: deque[_Link] = deque()

    def walk(self, path: str) -> Folder:
        root = Folder(path, os.path.basename(os.path.abspath(path)))
        real_root = os.path.realpath(path)
        if real_root in self._seen:
            self.skipped.append(Skipped(path, "an earlier RUNS argument covers it"))
            return root
        self._descend(root, real_root)
        linking = set()
        while self._links:
            linking.add(self._links[0].parent)
            self._follow(self._links.popleft(), real_root)
        for folder in linking:
            folder.names = frozenset(folder.free)
            folder.children = dict(sorted(folder.children.items()))
        return root

    def _descend(self, top: Folder, real_path: str) -> None:
        stack = [(top, real_path)]
        while stack:
            folder, real_path = stack.pop()
            try:
                with os.scandir(folder.path) as listing:
                    entries = {entry.name: entry for entry in listing}
                reason = self._reason_to_leave(real_path, entries) if folder.parent else None
            except OSError as error:
                reason = f"it cannot be listed: {error.strerror}"
                self.skipped.append(Skipped(folder.path, reason, is_loss=True))
                continue
            if reason:
                self.skipped.append(Skipped(folder.path, reason))
                continue
            self._seen.add(real_path)
            if folder.parent:
                folder.parent.children[folder.name] = folder
            for name in reversed(self._sort_entries(folder, entries)):
                child = Folder(entries[name].path, name, folder)
                stack.append((child, os.path.join(real_path, name)))

    def _reason_to_leave(self, real_path: str, names: Collection[str]) -> str | None:
        if real_path in self._seen:
            return "it is read under another path"
        if real_path in self._outputs:
            return "it is the output folder"
        if SITE_MARKER in names:
            return "it is a site that sitegen built; give it as RUNS to read its records"
        if _is_environment(names):
            return "it is a Python environment"
        return None

    def _sort_entries(self, folder: Folder, entries: dict[str, os.DirEntry[str]]) -> list[str]:
        """Note the folder's files and links, and return the sub-folders to enter."""
        folders = []
        for name in sorted(entries):
            entry = entries[name]
            if _is_hidden(name):
                self.skipped.append(Skipped(entry.path, "it is hidden"))
            elif entry.is_symlink():
                self._links.append(_Link(folder, name))
            elif entry.is_file():
                folder.free.add(name)
            elif not entry.is_dir():
                self.skipped.append(Skipped(entry.path, "it is not a regular file"))
            elif name in _TOOL_FOLDERS:
                self.skipped.append(Skipped(entry.path, "it belongs to a tool"))
            else:
                folders.append(name)
        folder.names = frozenset(folder.free)
        return folders

    def _follow(self, link: _Link, real_root: str) -> None:
        parent, name = link
        path = os.path.join(parent.path, name)
        target = os.path.realpath(path)
        if real_root.startswith(os.path.join(target, "")):
            self.skipped.append(Skipped(path, "it is a link to a folder that holds RUNS"))
        elif os.path.isdir(target):
            self._descend(Folder(path, name, parent), target)
        elif not os.path.isfile(target):
            is_log = name.endswith(_LOG_ENDINGS) and "debug" not in name  # W&B links its own
            self.skipped.append(Skipped(path, "it is a link that leads to no file", is_log))
        elif self._is_listed(target, name):
            self.skipped.append(Skipped(path, "it is read under another path"))
        else:
            parent.free.add(name)

    def _is_listed(self, target: str, link_name: str) -> bool:
        """A link into a store of nameless blobs, as in a model cache, is the file's only name."""
        same_kind = os.path.splitext(target)[1] == os.path.splitext(link_name)[1]
        return same_kind and os.path.dirname(target) in self._seen

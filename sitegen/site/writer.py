"""Writes generated files below one folder, converting pages to HTML on the way if asked."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sitegen.settings import Settings

Convert = Callable[[str, str], bytes]  # a page's path and Markdown, to its HTML


@dataclass(frozen=True, slots=True)
class Writer:
    """Where the files go. It can be sent to a worker."""

    settings: Settings
    root: Path
    convert: Convert | None = None  # None leaves the pages as Markdown

    def write_page(self, path: str, markdown: str) -> None:
        if self.convert is None:
            self.write({path: markdown.encode()})
            return
        self.write({path.removesuffix(".md") + ".html": self.convert(path, markdown)})

    def write(self, files: dict[str, bytes]) -> None:
        for folder in {os.path.dirname(name) for name in files}:
            os.makedirs(os.path.join(self.root, folder), exist_ok=True)
        for name, data in files.items():
            with open(os.path.join(self.root, name), "wb") as file:
                file.write(data)

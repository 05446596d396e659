"""YAML to JSON-like values, built from the parser's events.

PyYAML's safe loader refuses Python tags and the cycles in dumped objects, and it sets no limit
on depth or on aliases that multiply.
"""

import base64
import re
from typing import Any

import numpy as np
import yaml

from sitegen.decode import limits
from sitegen.decode.documents import TOO_DEEP, mapping
from sitegen.decode.text import Unreadable

_STANDARD = "tag:yaml.org,2002:"
_TYPED = {_STANDARD + name for name in ("null", "bool", "int", "float")}
# YAML 1.1 takes 1e-4 for text and 12:30 for 750. People mean a number and a time.
_EXPONENT = re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d{1,3}")
_NUMPY_NUMBER = re.compile(r"[fiu][248]|[biu]1")


def load(text: str) -> Any:
    try:
        return _Builder(text).document()
    except yaml.MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Unreadable(f"It is not valid YAML{place}: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise Unreadable("It is not valid YAML: it holds control characters.") from error


class _Builder:
    def __init__(self, text: str) -> None:
        self.parser: Any = yaml.CSafeLoader(text)
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # the value, its size and its height
        self.size = 0
        self.deepest = 0

    def document(self) -> Any:
        self.parser.get_event()
        if isinstance(self.parser.get_event(), yaml.StreamEndEvent):
            return None
        return self.value(0)

    def value(self, depth: int) -> Any:
        event = self.parser.get_event()
        if isinstance(event, yaml.AliasEvent):
            # An anchor that is still open is a reference to a parent, which says nothing new.
            value, size, height = self.anchors.get(event.anchor or "", (None, 1, 0))
            self.grow(size, depth + height)
            return value
        size_before, deepest_before, self.deepest = self.size, self.deepest, depth
        if isinstance(event, yaml.ScalarEvent):
            self.grow(1 + len(event.value) // 100, depth)
            value = self.scalar(event)
        else:
            self.grow(1, depth)
            value = self.collection(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - size_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return value

    def grow(self, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        if self.size > limits.YAML_VALUES:
            raise Unreadable(f"It expands to more than the limit of {limits.YAML_VALUES:,} values.")

    def scalar(self, event: yaml.ScalarEvent) -> Any:
        text: str = event.value
        tag = event.tag or self.parser.resolve(yaml.ScalarNode, text, event.implicit)
        if event.implicit[0] and _EXPONENT.fullmatch(text):
            return float(text)
        if tag in _TYPED and ":" not in text:
            try:
                return self.parser.yaml_constructors[tag](self.parser, yaml.ScalarNode(tag, text))
            except (ValueError, LookupError):
                return text
        return text or (tag.rpartition(":")[2] if "python/" in tag else "")

    def collection(self, start: Any, depth: int) -> Any:
        items = []
        while not isinstance(self.parser.peek_event(), yaml.CollectionEndEvent):
            items.append(self.value(depth))
        self.parser.get_event()
        value = _pairs(items) if isinstance(start, yaml.MappingStartEvent) else items
        tag = start.tag or ""
        if "python/object" in tag or tag == _STANDARD + "omap":
            return _python_object(tag.rpartition(":")[2], value)
        return list(value) if tag == _STANDARD + "set" else value


def _pairs(items: list[Any]) -> dict[str, Any]:
    own = {str(key): value for key, value in zip(items[::2], items[1::2], strict=True)}
    bases = own.pop("<<", [])
    merged: dict[str, Any] = {}
    for base in reversed(bases) if isinstance(bases, list) else [bases]:
        merged |= mapping(base)
    return merged | own


def _python_object(name: str, state: Any) -> Any:
    """What a person would call the value of a dumped object."""
    match name.rpartition(".")[2], state:
        case "OrderedDict", [list(pairs)] if all(
            isinstance(p, list) and len(p) == 2 for p in pairs
        ):
            return {str(key): value for key, value in pairs}
        case "omap", list(entries):
            return {key: value for entry in entries for key, value in mapping(entry).items()}
        case "PosixPath" | "WindowsPath" | "PurePosixPath" | "Path", list(parts):
            return re.sub(r"(?<=[/\\])/", "", "/".join(map(str, parts)))
        case "dtype", {"args": [code, *_]}:
            return code
        case "scalar", [str(code), str(content)] if _NUMPY_NUMBER.fullmatch(code):
            try:
                return np.frombuffer(base64.b64decode(content), "<" + code).item()
            except ValueError:
                return name
        case "_reconstruct", _:
            return "numpy.ndarray"
        case _, {"dictitems": content} | {"listitems": content}:
            return content
        case _, {"_content": content} | {"_val": content}:  # OmegaConf's containers and leaves
            return content
        case _, {"state": dict(content)}:
            return _python_object(name, content)
        case _, [only]:  # an enum member, a torch.device
            return only
        case _, dict(attributes):
            return {key: value for key, value in attributes.items() if key[:1] != "_"} or name
    return state or name

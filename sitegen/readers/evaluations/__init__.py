"""The results files of tools that evaluate a saved model."""

from sitegen.readers.evaluations import harness, inspect_ai, lerobot, lighteval, scores
from sitegen.readers.evaluations.tool import Tool

_MODULES = (harness, inspect_ai, lerobot, lighteval, scores)
TOOLS: dict[str, Tool] = {module.TOOL.name: module.TOOL for module in _MODULES}
FORMATS = tuple(tool.as_format() for tool in TOOLS.values())

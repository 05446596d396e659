"""Compiles the page templates in another process, while this one reads the runs."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import jinja2
import yaml

from sitegen.report.templating import environment
from sitegen.settings import Settings
from sitegen.site.mkdocs_internals import PageConverter
from sitegen.site.project import project_config
from sitegen.workers import process_context


@contextmanager
def compiling_templates(settings: Settings, folder: str) -> Iterator[jinja2.BytecodeCache | None]:
    """Gives the cache, in `folder`, that the other process fills. Our own templates use it."""
    # A process that is not forked would take longer to start than the work takes.
    if settings.jobs == 1 or process_context().get_start_method() != "fork":
        yield None
        return
    compiled = environment().bytecode_cache = jinja2.FileSystemBytecodeCache(folder)
    helper = multiprocessing.Process(target=_compile, args=[compiled], daemon=True)
    helper.start()
    try:
        yield compiled
    finally:
        helper.kill()
        helper.join()
        environment().bytecode_cache = None


def _compile(compiled: jinja2.BytecodeCache) -> None:
    with suppress(BaseException):  # the build then compiles them itself, and reports the cause
        PageConverter(yaml.safe_dump(project_config(Settings(), []))).prepare(compiled)
        for name in sorted(environment().list_templates(), key=lambda name: name != "run.md.jinja"):
            environment().get_template(name)

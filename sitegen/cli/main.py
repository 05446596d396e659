"""The `sitegen` command."""

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from sitegen.errors import SitegenError

# Each is a module here with a `command`, imported only when it is needed.
_COMMANDS = (
    *("build", "serve", "list", "pages"),
    *("archive", "publish", "init"),
    *("summary", "table", "figure", "check"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            ctx.fail(f"There is no command {cmd_name!r}. Use one of: {', '.join(_COMMANDS)}.")
        command: click.Command = import_module(f"sitegen.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SitegenError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mkdocs-sitegen")
def main() -> None:
    """Turn a folder of ML training runs into a searchable static site.

    RUNS is a folder or a log file. NAME=PATH puts the runs in PATH below NAME.
    """
    # Nothing here multiplies matrices, and these threads take time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and parsers make objects by the million, and hardly any of them are garbage cycles.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

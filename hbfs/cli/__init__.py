"""The command line. Each command is a module here, imported only when it is called."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from hbfs import __version__
from hbfs.errors import HbfsError
from hbfs.messages import printable
from hbfs.names import match_name

COMMANDS = {
    "run": "Run, store and summarise a study of optimizers on datasets.",
    "report": "Print a study's tables, and write its tables and figures.",
    "verify": "Recompute a stored study, and fail if it differs.",
    "import": "Add results computed elsewhere to a study.",
    "splits": "Write a study's data and splits for another program.",
    "select": "Select the features of your own table.",
    "apply": "Reduce a new file to the columns of a saved selection.",
    "inspect": "Show how a file is read.",
    "list": "List the algorithms, datasets and configs.",
    "check": "Test your own optimizer against the contract.",
}
INTERRUPTED = 130  # as shells report SIGINT


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        try:
            name = match_name(cmd_name, COMMANDS, "command")
        except HbfsError as error:
            ctx.fail(str(error))
        return import_module(f"hbfs.cli.{name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except HbfsError as error:
            raise click.ClickException(printable(str(error))) from None
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(printable(f"{error.strerror or error}{place}")) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory for this.") from None
        except KeyboardInterrupt as interruption:
            click.echo(" ".join(["\nInterrupted.", *map(str, interruption.args)]), err=True)
            ctx.exit(INTERRUPTED)


def echo(text: str = "", err: bool = False) -> None:
    """For anything that may hold a user's text."""
    click.echo(printable(text), err=err)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hbfs")
def main() -> None:
    """Wrapper feature selection with metaheuristics.

    \b
    Try: hbfs run --algo hbcssdbo --dataset zoo
         hbfs select my_table.csv --target outcome
    """
    # Importing Numba makes a great many lasting objects, which the collector would sweep
    # again and again, and once more on exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names and symbols in any locale

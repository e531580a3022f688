"""The options of every command that reads a table, and the lines that say how it was read."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from hbfs.cli import printable
from hbfs.data.options import DATE_ORDERS, DECIMALS, TASKS, ReadOptions

if TYPE_CHECKING:
    from hbfs.data.reading import Reading


def _columns(flag: str, help: str) -> Callable[..., Any]:
    return click.option(flag, multiple=True, metavar="COLS", help=help)


def _choice(flag: str, choices: tuple[str, ...], help: str) -> Callable[..., Any]:
    return click.option(flag, type=click.Choice(choices, case_sensitive=False), help=help)


_OPTIONS = (
    click.option(
        "--target", metavar="COL", help="The column to predict: a name, a number, first or last."
    ),
    _choice("--task", TASKS, "Whether the target holds classes or amounts."),
    click.option(
        "--groups", metavar="COL", help="Rows with one value here are never split up; or none."
    ),
    click.option(
        "--time",
        metavar="COL",
        help="Hold out the latest rows by this column, or by their order (rows); or none.",
    ),
    click.option("--weights", metavar="COL", help="How much each row counts."),
    click.option("--test", metavar="FILE", help="Hold out the rows of this second file."),
    click.option("--labels", metavar="FILE", help="A second file that holds the target."),
    click.option("--transpose/--no-transpose", default=None, help="Whether features are in rows."),
    _columns("--drop", "Leave these columns out (separate them with commas)."),
    _columns("--categorical", "Read these columns as unordered levels."),
    _columns("--numeric", "Read these columns as numbers."),
    click.option("--missing", multiple=True, metavar="VALUE", help="A value that marks a gap."),
    _columns("--as-is", "Look for no gap marks, outliers or typos in these columns; or all."),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--delimiter", metavar="CHAR", help="The separator: a character, tab or space."),
    _choice("--decimal", DECIMALS, "The decimal mark, where 1.234 could be either."),
    _choice("--dates", DATE_ORDERS, "Day or month first, where 01/02/2024 could be either."),
    click.option("--encoding", metavar="NAME", help="The text's encoding, such as cp1252."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet: a name or a number."),
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags. Those given reach the command as `reading`, keywords for `read_source`.

    `--keep` is not among them: a command that has it passes it on itself.
    """

    @wraps(command)
    def gathered(*arguments: Any, **flags: Any) -> Any:
        names = [field.name for field in fields(ReadOptions) if field.name != "keep"]
        values = {name: flags.pop(name) for name in names}
        given = {name: value for name, value in values.items() if value not in (None, ())}
        return command(*arguments, reading=given, **flags)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered


def echo_notes(reading: "Reading", err: bool = False) -> None:
    for note in reading.notes:
        click.echo(printable(note), err=err)

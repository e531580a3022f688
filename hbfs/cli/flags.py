"""Flags that several commands share. Most derive from a declaration that configs use too."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from hbfs.data.options import READ_OPTIONS

if TYPE_CHECKING:
    from hbfs.spec.settings import Option

jobs_flag = click.option(
    "--jobs", "-j", type=int, metavar="N", help="Processes.  [default: every core]"
)
scheduler_flag = click.option(
    "--scheduler", metavar="ADDRESS", help="Compute on Dask, as in tcp://HOST:8786."
)


def setting_flags(options: Mapping[str, "Option"]) -> Callable[[Any], Any]:
    """Their values are checked later, where a config's are, so that the two agree."""

    def add_flags(command: Any) -> Any:
        for name, option in reversed(list(options.items())):
            default = "" if option.default in (None, ()) else f"  [default: {option.default}]"
            command = click.option(
                f"--{name.replace('_', '-')}",
                metavar=option.metavar,
                multiple=option.metavar in ("A[,B]", "COLS"),
                help=option.help + default,
            )(command)
        return command

    return add_flags


def reading_flag(name: str) -> Callable[[Any], Any]:
    option, flag = READ_OPTIONS[name], name.replace("_", "-")
    if option.is_switch:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=option.help)
    kind = click.Choice(option.choices, case_sensitive=False) if option.choices else None
    return click.option(
        f"--{flag}", type=kind, metavar=option.metavar, multiple=option.several, help=option.help
    )


def reading_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Those that are given reach the command as `reading`, keywords for `read_source`.

    `--keep` is not among them, since its meaning differs from command to command.
    """
    names = [name for name in READ_OPTIONS if name != "keep"]

    @wraps(command)
    def gathered(**flags: Any) -> Any:
        reading = given({name: flags.pop(name) for name in names})
        return command(reading=reading, **flags)

    for name in reversed(names):
        gathered = reading_flag(name)(gathered)
    return gathered


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the user has typed."""
    return {name: value for name, value in flags.items() if value not in (None, ())}

"""Flags for declared options. Their values are checked where a config's are, so the two agree."""

from collections.abc import Callable, Mapping
from typing import Any

import click

from hbfs.spec.settings import Option


def declared_options(options: Mapping[str, Option]) -> Callable[[Any], Any]:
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

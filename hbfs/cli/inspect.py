"""`hbfs inspect`."""

import json
from typing import Any

import click

from hbfs.cli import echo
from hbfs.cli.flags import reading_flag, reading_flags
from hbfs.messages import listed, printable, quoted

_MOST_SHOWN = 40


@click.command("inspect")
@click.argument("source", metavar="FILE")
@reading_flags
@reading_flag("keep")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every column.")
def command(source: str, reading: dict[str, Any], keep: tuple[str, ...], as_json: bool) -> None:
    """Show how a file is read.

    FILE is delimited text (also compressed), Excel, Parquet, ARFF, MATLAB, HDF5, NumPy, Stata,
    SPSS or libsvm; or a bundled dataset's name, asu:NAME, uci:ID or openml:ID.
    """
    from tabulate import tabulate

    from hbfs.data.facts import facts_of
    from hbfs.data.load import read_source

    result = read_source(source, keep=keep, **reading)
    facts = facts_of(result)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    echo("\n".join(result.notes))
    if facts["class_counts"]:
        shares = (f"{quoted(label)} {rows:,}" for label, rows in facts["class_counts"].items())
        echo(f"Rows of each class: {listed(shares, 12)}.")
    columns = facts["columns"]
    rows = [{**column, "name": printable(column["name"])} for column in columns[:_MOST_SHOWN]]
    echo("\n" + tabulate(rows, headers="keys", intfmt=",", floatfmt=".10g", disable_numparse=[0]))
    if len(columns) > _MOST_SHOWN:
        echo(f"... and {len(columns) - _MOST_SHOWN:,} more, which --json lists.")

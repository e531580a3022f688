"""`hbfs apply`."""

from pathlib import Path
from typing import Any

import click

from hbfs.cli import echo
from hbfs.cli.flags import reading_flags
from hbfs.data.load import user_path
from hbfs.messages import counted, quoted


@click.command("apply")
@click.argument("selection", metavar="SELECTION.json", type=user_path)
@click.argument("source", metavar="FILE")
@click.option(
    "-o",
    "--out",
    "--output",
    type=user_path,
    required=True,
    metavar="FILE",
    help="The reduced table: .csv, .tsv or .parquet.",
)
@click.option("--keep", multiple=True, metavar="COLS", help="Write these too, such as an ID.")
@reading_flags
def command(
    selection: Path, source: str, out: Path, keep: tuple[str, ...], reading: dict[str, Any]
) -> None:
    """Reduce a new file to the columns of a saved selection.

    SELECTION.json is what `hbfs select --json` printed. FILE need not have the target.
    """
    from hbfs.data.options import ReadOptions
    from hbfs.report.select.output_paths import check_outputs
    from hbfs.report.select.reduced_table import write_columns
    from hbfs.select.saved import read_selection, selected_columns

    options = ReadOptions.parse({**reading, "keep": keep})
    check_outputs(user_path(source), out, None, [selection, options.labels, options.test])
    saved = read_selection(selection)
    table, columns = selected_columns(saved, source, options)
    names = {table.names[index].casefold() for index in columns}
    write_columns(table, columns, options, out, typed=[*saved.features, saved.target])
    has_target = options.target is not None or saved.target.casefold() in names
    echo(
        f"Read {source} as {', '.join(table.how)}.\n"
        f"Wrote {counted(len(table), 'row')} of the "
        f"{counted(len(saved.features), 'selected column')} to {out}, "
        f"{'with' if has_target else 'without'} the target {quoted(saved.target)}."
    )


# They are accepted, so that a `select` command's flags can be repeated, but have no part here.
_IDLE = ("task", "groups", "time", "weights", "test", "drop", "as_is")
for _option in command.params:
    if isinstance(_option, click.Option) and _option.name in _IDLE:
        _option.hidden = True

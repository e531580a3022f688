"""`hbfs splits`."""

from pathlib import Path

import click

from hbfs.cli import echo


@click.command()
@click.argument("directory", type=Path, metavar="DIR")
@click.option("--out", "-o", type=Path, metavar="DIR", help="For the files.  [default: DIR/splits]")
def command(directory: Path, out: Path | None) -> None:
    """Write a study's data and splits for another program, as MATLAB and CSV files.

    `hbfs import` then scores the subsets that the program finds.
    """
    from hbfs.study.export_splits import export_splits

    files = export_splits(directory, out)
    echo(f"Wrote {len(files)} files to {files[0].parent}.")

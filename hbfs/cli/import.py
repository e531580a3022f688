"""`hbfs import`."""

import shlex
from pathlib import Path
from typing import Any

import click

from hbfs.cli import echo
from hbfs.messages import counted, listed, named

_NOUNS = {"means": "mean", "runs": "run", "rescored": "rescored run"}


@click.command("import")
@click.argument("file", type=Path)
@click.option("--out", type=Path, required=True, metavar="DIR", help="The study that they join.")
@click.option(
    "--metric", metavar="NAME", help="What FILE holds, if it has a column for each algorithm."
)
@click.option("--protocol", metavar="NAME", help="Which of the study's they belong to.")
@click.option("--setting", type=int, metavar="N", help="Likewise, by its number in the report.")
@click.option(
    "--numbered-from",
    type=click.IntRange(0, 1),
    metavar="0|1",
    help="The first feature's number in the column selected.",
)
@click.option(
    "--rescore/--no-rescore",
    default=None,
    help="Whether its subsets were found on hbfs's splits, if FILE has scores too.",
)
@click.option("--run-stored-code", is_flag=True, help="Rescore with an estimator that DIR stores.")
def command(file: Path, out: Path, **options: Any) -> None:
    """Add results computed elsewhere to a study.

    FILE has the columns algorithm and dataset, and results such as accuracy, size and fitness.
    With a column run its rows are runs, and otherwise published means. With run and a column mask,
    features or selected, hbfs scores those subsets itself, on the splits of `hbfs splits`.
    """
    from hbfs.study.import_results import import_results

    done = import_results(file, out, **options)
    lines = [f"Imported {counted(done.results, _NOUNS[done.kind])} of {listed(done.algorithms)}."]
    if done.ignored:
        lines.append(f"Ignored the columns {named(done.ignored)}.")
    lines.append(f"For the tables: hbfs report {shlex.quote(str(out))}")
    echo("\n".join(lines))

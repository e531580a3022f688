"""`hbfs select`."""

import json
import os
from pathlib import Path
from typing import Any

import click

from hbfs.cli import printable
from hbfs.cli.progress import progress_bar
from hbfs.cli.reading import echo_notes, reading_options

_COUNT = click.IntRange(min=1)


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own fails on "~$book.xlsx"


@click.command("select")
@click.argument("source", metavar="FILE")
@click.option("--max-features", type=_COUNT, metavar="N", help="Select at most N columns.")
@click.option("--keep", multiple=True, metavar="COLS", help="Always select these columns.")
@click.option("--algo", "algorithm", default="auto", metavar="NAME", help="The search [auto].")
@click.option(
    "--estimator",
    metavar="NAME",
    help="The model: knn (the default), linear, svm, tree, forest, boosting, or any scikit-learn "
    "class, as in 'SVC(C=10)'.",
)
@click.option(
    "--scoring",
    metavar="NAME",
    help="Any scikit-learn scorer [balanced_accuracy; r2 for a regression].",
)
@click.option("--k", type=_COUNT, default=5, metavar="N", help="The neighbours of knn [5].")
@click.option("--scaling", metavar="NAME", help="minmax (the default), standard or none.")
@click.option("--seed", type=int, default=0, help="Decides the folds and the searches [0].")
@click.option(
    "--max-evaluations",
    type=_COUNT,
    metavar="N",
    help="The budget of each of the six searches [suited to the table and the model].",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Cut the searches short, to end in about this time.",
)
@click.option("--jobs", type=_COUNT, metavar="N", help="Cores to use [all]; results are the same.")
@click.option(
    "-o",
    "--out",
    "--output",
    type=_path,
    metavar="FILE",
    help="Write the reduced table: .csv, .tsv or .parquet.",
)
@click.option("--html", type=_path, metavar="FILE", help="Write a page with plots.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
@reading_options
def command(
    source: str,
    reading: dict[str, Any],
    keep: tuple[str, ...],
    out: Path | None,
    html: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Select the features of your own table, and score the selection on held-out rows.

    FILE is anything that `hbfs inspect` reads.
    """
    from hbfs.data.load import read_source
    from hbfs.data.options import ReadOptions
    from hbfs.report.render.terminal import print_document
    from hbfs.report.select.answer import selection_document, verdict
    from hbfs.report.select.outputs import check_outputs, write_reduced_table
    from hbfs.select.assessment import select_features

    check_outputs(_path(source), out, html)
    read = read_source(source, keep=keep, **reading)
    echo_notes(read, err=as_json)
    kept = [read.dataset.feature_names[feature] for feature in read.features(keep)]
    with progress_bar("Searching") as progress:
        selection = select_features(read.dataset, keep=kept, progress=progress, **options)

    # Files first: a closed pipe must not cost them. A failed write must not cost the answer.
    try:
        if out is not None:
            write_reduced_table(read, ReadOptions.parse(reading), selection.features, out)
        if html is not None:
            from hbfs.report.render.html import render_html

            page = selection_document(selection, read.summary, read.warnings)
            html.write_text(render_html(page), "utf-8")
    finally:
        if as_json:
            about = {"target": read.target, "verdict": verdict(selection), "notes": read.notes}
            click.echo(json.dumps(selection.to_json() | about, indent=2))
        else:
            click.echo()
            print_document(selection_document(selection))
    if written := [str(path) for path in (out, html) if path is not None]:
        click.echo(printable(f"\nWrote {' and '.join(written)}."), err=as_json)

"""`hbfs select`."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from hbfs.atomic import write_whole
from hbfs.cli import echo
from hbfs.cli.flags import reading_flags, setting_flags
from hbfs.cli.progress import progress_bar
from hbfs.data.load import read_source, user_path
from hbfs.spec.protocol import SPLITTINGS
from hbfs.spec.settings import JUDGE, settings_of

_COUNT = click.IntRange(min=1)


@click.command("select")
@click.argument("source", metavar="FILE")
@click.option("--algo", "algorithm", metavar="NAME", help="The search.  [default: portfolio]")
@setting_flags(settings_of("select"))
@click.option(
    "--protocol", metavar="NAME", help="paper, heldout or nested.  [default: 5 × 5 folds]"
)
@setting_flags(SPLITTINGS | {"judge": JUDGE})
@click.option("--jobs", type=_COUNT, metavar="N", help="Cores to use [all]; results are the same.")
@click.option(
    "-o",
    "--out",
    "--output",
    type=user_path,
    metavar="FILE",
    help="Write the reduced table: .csv, .tsv or .parquet.",
)
@click.option("--html", type=user_path, metavar="FILE", help="Write a page with plots.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
@reading_flags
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
    from joblib import cpu_count

    from hbfs.data.options import ReadOptions
    from hbfs.report.render.terminal import print_document
    from hbfs.report.select.answer import selection_document
    from hbfs.report.select.output_paths import check_outputs
    from hbfs.report.select.reduced_table import reduced_columns, write_reduced_table
    from hbfs.report.select.verdict import verdict
    from hbfs.scoring.compile_ahead import compiling_ahead
    from hbfs.select.api import select_features

    check_outputs(user_path(source), out, html, [reading.get("test"), reading.get("labels")])
    read = read_source(source, keep=keep, **reading)
    # The dataset's own notes come with the verdict.
    remarks = [note for note in read.notes if note not in read.dataset.notes]
    for note in read.notes if as_json else remarks:
        echo(note, err=as_json)
    kept = [read.dataset.feature_names[feature] for feature in read.features(keep)]
    # The default search needs its additive model last, so another core has time to compile it.
    spare_core = options["algorithm"] is None and (options["jobs"] or cpu_count()) > 1
    ahead = compiling_ahead("additive", read.dataset.regression) if spare_core else nullcontext()
    with ahead, progress_bar("Searching") as progress:
        selection = select_features(read.dataset, keep=kept, progress=progress, **options)

    # Files first: a closed pipe must not cost them. A failed write must not cost the answer.
    try:
        if out is not None:
            write_reduced_table(read, ReadOptions.parse(reading), selection.features, out)
        if html is not None:
            from hbfs.report.render.html import render_html

            page = selection_document(selection, remarks, whole=True)
            write_whole(html, render_html(page).encode())
    finally:
        if as_json:
            about: dict[str, Any] = {
                "target": read.target,
                "verdict": verdict(selection),
                "notes": list(dict.fromkeys([*read.notes, *selection.notes])),
            }
            about["columns"] = reduced_columns(read, selection.features)
            about["source_columns"] = len(read.table.names)
            click.echo(json.dumps(selection.to_json() | about, indent=2))
        else:
            echo()
            print_document(selection_document(selection))
    if written := [str(path) for path in (out, html) if path is not None]:
        echo(f"\nWrote {' and '.join(written)}.", err=as_json)

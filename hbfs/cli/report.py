"""`hbfs report`."""

import shlex
from pathlib import Path

import click

from hbfs.cli import echo
from hbfs.cli.flags import jobs_flag
from hbfs.cli.run import carry_out, raise_failures

DEFAULT_STUDY = "liu2024"


@click.command()
@click.argument("directory", metavar="[DIR]", required=False, type=Path)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="F[,G]",
    help="md, latex, csv or html.  [default: all four]",
)
@click.option("--out", type=Path, metavar="DIR", help="For the files.  [default: DIR/report]")
@click.option(
    "--algo", "algorithms", multiple=True, metavar="A[,B]", help="Show only these, in this order."
)
@click.option("--dataset", "datasets", multiple=True, metavar="D[,E]", help="Show only these.")
@click.option("--control", metavar="A", help="The algorithm to test against.  [default: the first]")
@click.option(
    "--metric",
    metavar="NAME",
    help="What is tested, as in auc, fitness, size or hypervolume.  "
    "[default: heldout_score, or search_score where no rows are held out]",
)
@jobs_flag
def command(
    directory: Path | None,
    formats: tuple[str, ...],
    out: Path | None,
    algorithms: tuple[str, ...],
    datasets: tuple[str, ...],
    control: str | None,
    metric: str | None,
    jobs: int | None,
) -> None:
    """Print a study's conclusion and main tables, and write its whole report.

    With DIR, this only reads the study stored there. Without, it gives the tables of Liu & Ren
    2024 from results/liu2024, first running whatever is missing there.

    \b
    hbfs report
    hbfs report results/adhoc --control bssa --metric fitness --format latex
    hbfs report results/adhoc --algo hbcssdbo,bssa --dataset zoo,wine
    """
    from hbfs.analysis.metrics import find_metric
    from hbfs.report.render.terminal import print_document
    from hbfs.report.render.write import FORMATS, parse_formats, write_report
    from hbfs.report.study import report_folder, study_document
    from hbfs.study.results import open_study

    # A misspelt option is refused before any run.
    wanted = parse_formats(formats or FORMATS)
    if metric is not None and directory is None:
        find_metric(metric)
    study = open_study(_finished_default(control, jobs) if directory is None else directory)
    document = study_document(study, control, metric, algorithms, datasets)
    folder = report_folder(study, out)
    try:
        print_document(document)
    finally:  # a reader that stops early, such as head, does not cost the files
        files = write_report(document, folder, wanted)
    entries = sorted({path.relative_to(folder).parts[0] for path in files})
    echo("\nThe files also hold the figures, the methods and an appendix of further tables.")
    echo(f"Wrote {len(files)} files to {folder}:\n  {'  '.join(entries)}")


def _finished_default(control: str | None, jobs: int | None) -> Path:
    from hbfs.report.narrow import find_algorithm
    from hbfs.study.folders import RESULTS
    from hbfs.study.runner import prepare_study
    from hbfs.study.store import MANIFEST

    study = prepare_study(DEFAULT_STUDY)
    folder, missing = study.store.directory, len(study.missing)
    if control is not None:
        find_algorithm(
            control, {cell.algorithm.label: cell.algorithm.title for cell in study.cells}
        )
    lines = [f"No study was named, so this reports {DEFAULT_STUDY} (Liu & Ren 2024) from {folder}."]
    if missing:
        lines.append(
            f"{missing} of its {study.total} runs are missing there, and are run first. "
            "Ctrl-C stops, and the same command resumes."
        )
    found = sorted(path.parent for path in RESULTS.glob(f"**/{MANIFEST}"))
    if others := [path for path in found if path != folder]:
        lines += ["Other studies here:", *(f"  hbfs report {shlex.quote(str(p))}" for p in others)]
    echo("\n".join(lines))
    carry_out(study, jobs)
    raise_failures(study)
    echo()
    return folder

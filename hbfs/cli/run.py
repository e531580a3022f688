"""`hbfs run`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hbfs.cli import printable
from hbfs.cli.options import declared_options
from hbfs.cli.progress import progress_bar
from hbfs.cli.reading import reading_options
from hbfs.study.grid_options import OPTIONS

if TYPE_CHECKING:
    from hbfs.study.runner import PlannedStudy

MOST_TRACEBACKS = 5

jobs_option = click.option(
    "--jobs", "-j", type=int, metavar="N", help="Processes.  [default: every core]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Compute on Dask, as in tcp://HOST:8786."
)


@click.command()
@click.option("--config", metavar="NAME|FILE", help="A TOML file, or one that `hbfs list` shows.")
@click.option(
    "--algo",
    "algorithms",
    multiple=True,
    metavar="A[,B]",
    help="Names, variants (bssa:k=3) or plug-ins (my.py:Class).",
)
@click.option("--add", multiple=True, metavar="A[,B]", help="Algorithms to add to a config's.")
@click.option(
    "--dataset", "datasets", multiple=True, metavar="D[,E]", help="Names, files, or 'all'."
)
@click.option(
    "--protocol",
    "protocols",
    multiple=True,
    metavar="P[,Q]",
    help="paper, heldout or nested.  [default: paper,heldout]",
)
@declared_options(OPTIONS)
@jobs_option
@scheduler_option
@click.option(
    "--reuse", multiple=True, metavar="DIR", help="Take matching runs from another study."
)
@click.option("--out", type=Path, metavar="DIR", help="The study's folder.  [default: in results/]")
@reading_options
def command(jobs: int | None, scheduler: str | None, reading: dict[str, Any], **given: Any) -> None:
    """Run, store and summarise a study of optimizers on datasets.

    Flags override a config. Each run is stored as it finishes, and the same command resumes.

    \b
    hbfs run --algo hbcssdbo,bssa --dataset zoo,wine
    hbfs run --config liu2024
    hbfs run --config audit --add my.py:Mine
    """
    from hbfs.report.run_summary import summarise
    from hbfs.study.runner import prepare_study

    given["protocols"] = ",".join(given["protocols"]) or None
    with progress_bar("Preparing"):  # reads files, and compiles optimizers on their first use
        study = prepare_study(**{k: v for k, v in given.items() if v not in (None, ())}, **reading)
    for note in study.plan.notes:
        click.echo(printable(note))
    carry_out(study, jobs, scheduler)
    for paragraph in summarise(study.cells, study.stored):
        click.echo(f"\n{printable(paragraph)}")
    if len(study.failures) < study.total:
        folder = shlex.quote(str(study.store.directory))
        click.echo(printable(f"\nFor tables, statistics and figures: hbfs report {folder}"))
    raise_failures(study)


def carry_out(study: "PlannedStudy", jobs: int | None = None, scheduler: str | None = None) -> None:
    """Computes what a study lacks, behind a progress bar, and says what it did."""
    from hbfs.study.execute import Executor

    missing, folder = len(study.missing), study.store.directory
    judged = len(study.searched.keys() & study.missing)
    borrowed = {donor: len(lent.records) for donor, lent in study.borrowed.items()}
    try:
        with progress_bar("Running") as update:
            study.run(Executor(jobs, scheduler, update))
    except KeyboardInterrupt:
        done = study.total - len(study.missing)
        raise KeyboardInterrupt(
            f"{done} of {study.total} runs are stored in {folder}; the same command resumes."
        ) from None
    failed = len(study.failures)
    counts = (
        f"{max(0, missing - judged - failed)} computed, {study.total - missing + judged} reused"
    )
    counts += f", {judged} of them judged anew" if judged else ""
    lines = [f"Runs in {folder}: {counts}" + (f", {failed} failed." if failed else ".")]
    for donor, count in borrowed.items():
        lines.append(f"{count} come from {donor}, with the times that were measured there.")
    if study.set_aside:
        lines.append(
            f"{study.set_aside} earlier runs are superseded. They stay on disk, and count again "
            "for any command that matches them."
        )
    click.echo(printable("\n".join(lines)))


def raise_failures(study: "PlannedStudy") -> None:
    """Each distinct traceback once."""
    kinds: dict[tuple[str, str], list[str]] = {}
    for cell, failure in study.failures:
        runs = kinds.setdefault((cell.algorithm.label, failure.origin), [failure.error])
        runs.append(cell.describe(failure.run, failure.fold))
    for error, first, *others in list(kinds.values())[:MOST_TRACEBACKS]:
        more = f", and {len(others)} more like it" if others else ""
        click.echo(printable(f"\nFailed: {first}{more}\n{error.rstrip()}"), err=True)
    if kinds:
        labels = ", ".join(dict.fromkeys(label for label, _ in kinds))
        raise click.ClickException(
            printable(
                f"{len(study.failures)} of {study.total} runs failed ({labels}). "
                "The same command tries them again."
            )
        )

"""`hbfs run`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hbfs.cli import echo
from hbfs.cli.flags import given, jobs_flag, reading_flags, scheduler_flag, setting_flags
from hbfs.cli.progress import progress_bar
from hbfs.errors import HbfsError
from hbfs.study.grid_options import OPTIONS

if TYPE_CHECKING:
    from hbfs.study.runner import PlannedStudy

MOST_TRACEBACKS = 5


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
@setting_flags(OPTIONS)
@jobs_flag
@scheduler_flag
@click.option(
    "--reuse", multiple=True, metavar="DIR", help="Take matching runs from another study."
)
@click.option("--out", type=Path, metavar="DIR", help="The study's folder.  [default: in results/]")
@reading_flags
def command(jobs: int | None, scheduler: str | None, reading: dict[str, Any], **flags: Any) -> None:
    """Run, store and summarise a study of optimizers on datasets.

    Flags override a config. Each run is stored as it finishes, and the same command resumes.

    \b
    hbfs run --algo hbcssdbo,bssa --dataset zoo,wine
    hbfs run --config liu2024
    hbfs run --config audit --add my.py:Mine
    """
    from hbfs.report.run_summary import summarise
    from hbfs.study.runner import prepare_study

    flags["protocols"] = ",".join(flags["protocols"]) or None
    with progress_bar("Preparing"):  # reads files, and compiles optimizers on their first use
        study = prepare_study(**given(flags), **reading)
    for note in study.plan.notes:
        echo(note)
    carry_out(study, jobs, scheduler)
    for paragraph in summarise(study.cells, study.stored):
        echo(f"\n{paragraph}")
    if len(study.failures) < study.total:
        folder = shlex.quote(str(study.store.directory))
        echo(f"\nFor tables, statistics and figures: hbfs report {folder}")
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
    echo("\n".join(lines))


def raise_failures(study: "PlannedStudy") -> None:
    """Each distinct traceback once."""
    kinds: dict[tuple[str, str], list[str]] = {}
    for cell, failure in study.failures:
        runs = kinds.setdefault((cell.algorithm.label, failure.origin), [failure.error])
        runs.append(cell.describe(failure.run, failure.fold))
    for error, first, *others in list(kinds.values())[:MOST_TRACEBACKS]:
        more = f", and {len(others)} more like it" if others else ""
        echo(f"\nFailed: {first}{more}\n{error.rstrip()}", err=True)
    if kinds:
        labels = ", ".join(dict.fromkeys(label for label, _ in kinds))
        raise HbfsError(
            f"{len(study.failures)} of {study.total} runs failed ({labels}). "
            "The same command tries them again."
        )

"""`hbfs verify`."""

from pathlib import Path

import click

from hbfs.cli import echo
from hbfs.cli.flags import jobs_flag, scheduler_flag
from hbfs.cli.progress import progress_bar
from hbfs.errors import HbfsError

MOST_PROBLEMS = 20


@click.command()
@click.argument("directory", type=Path, metavar="DIR")
@click.option(
    "--sample",
    type=click.IntRange(min=1),
    metavar="N",
    help="Recompute N runs, always the same ones, spread over the algorithms and protocols.",
)
@click.option(
    "--run-stored-code",
    "trusted",
    is_flag=True,
    help="Run the plug-ins stored in the study, even those of which you have no copy.",
)
@jobs_flag
@scheduler_flag
def command(
    directory: Path, sample: int | None, trusted: bool, jobs: int | None, scheduler: str | None
) -> None:
    """Recompute a stored study, and fail if it differs.

    A subset, score, evaluation count or curve that differs is a failure, and so is a missing run.
    Times and library versions are not compared.
    """
    from hbfs.study.execute import Executor
    from hbfs.study.verify import verify_study

    with progress_bar("Verifying") as update:
        verdict = verify_study(directory, Executor(jobs, scheduler, update), sample, trusted)
    scope = f"all {verdict.total} runs"
    if verdict.recomputed < verdict.total:
        scope = f"{verdict.recomputed} of the {verdict.total} runs"
    if not verdict.problems:
        echo(f"Recomputed {scope} in {directory}: no difference.")
        return
    for problem in verdict.problems[:MOST_PROBLEMS]:
        echo(problem)
    if unlisted := verdict.problems[MOST_PROBLEMS:]:
        echo(f"... and {len(unlisted)} more")
    raise HbfsError(
        f"{directory} does not verify. Recomputed {scope}; "
        f"different or absent: {len(verdict.problems)}."
    )

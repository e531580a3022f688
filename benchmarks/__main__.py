"""Runs the parts that are named, and prints Markdown."""

import os
import time
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

import click

# Each part is the function of that name in its module.
PARTS = {
    "kernel": "kernels",
    "shapes": "kernels",
    "tall": "kernels",
    "folds": "kernels",
    "peak": "peak",
    "scorers": "scorers",
    "runs": "runs",
    "wide": "runs",
    "swarms": "runs",
    "comparators": "comparators",
    "fronts": "fronts",
    "nsga2": "fronts",
    "nsga2_speed": "fronts",
    "selector": "interfaces",
    "selection": "selection",
    "planted_columns": "selection",
    "commands": "interfaces",
    "startup": "interfaces",
    "reading": "reading",
    "growth": "growth",
    "grid": "interfaces",
    "verdicts": "verdicts",
}


@click.command(epilog=f"PARTS: {' '.join(PARTS)}. Without any, all of them run.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PARTS]...")
@click.option("--quick", is_flag=True, help="Tiny cases, only to see that the parts run.")
@click.option(
    "--mafese",
    type=click.Path(path_type=Path),
    default=Path(__file__).parent.parent / ".venv-mafese",
    envvar="HBFS_MAFESE",
    show_envvar=True,
    help="mafese's own environment; it is created if missing.  [default: .venv-mafese]",
)
@click.option(
    "--older",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="An older checkout of hbfs, to compare `folds` and `grid` with.",
)
@click.option(
    "--tables",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="A table with its target last, or a folder of them, for `selection`.  "
    "[default: two bundled sets]",
)
@click.option(
    "--apart",
    type=click.Path(exists=True, path_type=Path),
    multiple=True,
    help="The same, but left out of the means.",
)
def main(parts: tuple[str, ...], quick: bool, mafese: Path, **paths: Any) -> None:
    """Time hbfs beside its peers, on one thread unless a part says otherwise."""
    for library in ("OMP", "OPENBLAS", "MKL"):  # before NumPy loads; child processes inherit it
        os.environ[f"{library}_NUM_THREADS"] = "1"
    from benchmarks.bench import Bench

    bench = Bench(quick, mafese, **paths)
    bench.introduce()
    failed = []
    for part in parts or PARTS:
        started = time.perf_counter()
        try:
            getattr(import_module(f"benchmarks.{PARTS[part]}"), part)(bench)
        except Exception:  # the other parts' minutes are still worth having
            traceback.print_exc()
            failed.append(part)
        click.echo(f"[{part} took {time.perf_counter() - started:.0f} s]", err=True)
    bench.conclude()
    if failed:
        raise click.ClickException(f"These parts failed: {', '.join(failed)}.")


main()

"""`hbfs check`."""

import click

from hbfs.cli import echo
from hbfs.errors import HbfsError


@click.command()
@click.argument("algorithms", nargs=-1, required=True, metavar="ALGO...")
def command(algorithms: tuple[str, ...]) -> None:
    """Test your own optimizer against the contract, on small made-up problems.

    ALGO is anything that `hbfs run --algo` takes.

    \b
    hbfs check my_optimizer.py:MyOptimizer
    """
    from hbfs.search.contract import check_optimizer
    from hbfs.search.registry import resolve_algorithms

    faults = []
    for algorithm in resolve_algorithms(algorithms):
        try:
            promises = check_optimizer(algorithm.build())
        except HbfsError as fault:
            faults.append(f"{algorithm.label}: {fault}")
        else:
            lines = [f"{algorithm.label} keeps the contract. It", *(f"  {p}" for p in promises)]
            echo("\n".join(lines))
    if faults:
        raise HbfsError("\n".join(faults))

"""The portfolio itself: which paths are tried on a table, and the model that goes with each."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hbfs.search.portfolio.linear import linear_path
from hbfs.search.portfolio.margins import margin_path
from hbfs.search.portfolio.neighbours import relief_path, voted_path
from hbfs.search.portfolio.path import Path, TableFold
from hbfs.search.portfolio.table import Table
from hbfs.search.portfolio.trees import tree_path

LINEAR, NEIGHBOURS = "robust-linear", "robust-knn"
MARGIN_ROWS = 300  # its cost grows with their square
FLEXIBLE_ROWS = 60  # fewer can neither find a curve or an interaction, nor confirm one


class Route(NamedTuple):
    name: str
    model: str  # an estimator's name
    path: Callable[[TableFold], Path]
    quick: bool = True  # all of its prefixes come at the cost of one
    handicap: float = 0.0  # the lead that it needs, in units of the loss's noise
    # Favours large subsets, which average out noise: a size k is charged this times noise / k.
    averaging: float = 0.0


def routes(table: Table, own_models: bool) -> list[Route]:
    """The simplest first. Without `own_models`, the user's estimator judges them all."""
    # Among more features than rows, a lead is often luck, and averaging many is the safe course.
    wide = table.features > table.effective_rows
    extra, averaging = (0.5, 4 if own_models else 12) if wide else (0, 0)
    found = [
        Route("sparse", LINEAR, partial(linear_path, ridge=1e-5), handicap=extra),
        Route("shrunk", LINEAR, partial(linear_path, ridge=0.1), handicap=extra),
        Route("broad", LINEAR, partial(linear_path, ridge=2), averaging=averaging),
    ]
    if wide and not (own_models or table.regression) and table.rows <= MARGIN_ROWS:
        found.append(Route("margins", NEIGHBOURS, margin_path, quick=False, averaging=averaging))
    if table.rows >= FLEXIBLE_ROWS:
        curves = partial(linear_path, ridge=0.003, curved=True)
        found += [
            Route("additive", "additive", curves, handicap=extra + 0.25),
            Route("trees", "trees", tree_path, quick=False, handicap=extra + 0.4),
            Route("relief", NEIGHBOURS, relief_path, quick=False, handicap=extra + 0.4),
        ]
        if own_models:
            found.append(Route("voted", NEIGHBOURS, voted_path, quick=False, handicap=extra + 0.4))
    return found

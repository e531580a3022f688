"""The portfolio itself: which paths are tried on a table, and the model that goes with each."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hbfs.search.portfolio.linear import linear_path
from hbfs.search.portfolio.margins import margin_path
from hbfs.search.portfolio.neighbours import relief_path, voted_path
from hbfs.search.portfolio.path import Path, Sample
from hbfs.search.portfolio.table import Table
from hbfs.search.portfolio.trees import tree_path

LINEAR, NEIGHBOURS = "robust-linear", "robust-knn"
MARGIN_ROWS = 300  # its cost grows with their square
FLEXIBLE_ROWS = 60  # fewer can neither find a curve or an interaction, nor confirm one


class Route(NamedTuple):
    name: str
    model: str  # an estimator's name
    path: Callable[[Sample], Path]
    quick: bool = True  # all of its prefixes come at the cost of one
    handicap: float = 0.0  # the lead that it needs, in units of the loss's noise
    # Its features are alike, and averaging them is presumed to leave this much noise over the size.
    averaging: float = 0.0


def routes(table: Table, free: bool) -> list[Route]:
    """The simplest first. `free` is whether each is judged by its own model."""
    # Among more features than rows, a lead is often luck, and averaging many is the safe course.
    wide = table.features > table.effective_rows
    doubt, averaging = (0.5, 4 if free else 12) if wide else (0, 0)
    found = [
        Route("sparse", LINEAR, partial(linear_path, ridge=1e-5), handicap=doubt),
        Route("shrunk", LINEAR, partial(linear_path, ridge=0.1), handicap=doubt),
        Route("broad", LINEAR, partial(linear_path, ridge=2), averaging=averaging),
    ]
    if wide and not (free or table.regression) and table.rows <= MARGIN_ROWS:
        found.append(Route("margins", NEIGHBOURS, margin_path, quick=False, averaging=averaging))
    if table.rows >= FLEXIBLE_ROWS:
        curves = partial(linear_path, ridge=0.003, curved=True)
        found += [
            Route("additive", "additive", curves, handicap=doubt + 0.25),
            Route("trees", "trees", tree_path, quick=False, handicap=doubt + 0.4),
            Route("relief", NEIGHBOURS, relief_path, quick=False, handicap=doubt + 0.4),
        ]
        if free:
            found.append(Route("voted", NEIGHBOURS, voted_path, quick=False, handicap=doubt + 0.4))
    return found

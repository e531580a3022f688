"""The portfolio itself: which paths are tried on a table, and the model that goes with each."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hbfs.search.portfolio.linear import linear_path
from hbfs.search.portfolio.neighbours import neighbour_path
from hbfs.search.portfolio.path import Path, Sample
from hbfs.search.portfolio.table import Table
from hbfs.search.portfolio.trees import tree_path

FLEXIBLE_ROWS = 60  # fewer can neither find a curve or an interaction, nor confirm one


class Route(NamedTuple):
    name: str
    model: str  # an estimator's name
    path: Callable[[Sample], Path]
    quick: bool = True  # all of its prefixes come at the cost of one
    handicap: float = 0.0  # the lead that it needs, in units of the loss's noise
    averages: bool = False  # it takes many like features, to average their noise away


def routes(table: Table) -> list[Route]:
    """The simplest first."""
    wide = table.features > table.rows
    linear = [
        Route("sparse", "robust-linear", partial(linear_path, ridge=1e-5), handicap=0.5 * wide),
        Route("shrunk", "robust-linear", partial(linear_path, ridge=0.1), handicap=0.5 * wide),
        Route("broad", "robust-linear", partial(linear_path, ridge=2), averages=wide),
    ]
    if table.rows < FLEXIBLE_ROWS:
        return linear
    return [
        *linear,
        Route(
            "additive",
            "additive",
            partial(linear_path, ridge=0.003, curved=True),
            handicap=0.1 + 0.9 * wide,
        ),
        Route("trees", "trees", tree_path, quick=False, handicap=0.25 + 0.75 * wide),
        Route("neighbours", "robust-knn", neighbour_path, quick=False, handicap=0.25 + 0.75 * wide),
    ]

"""Robnik-Šikonja & Kononenko 2003, doi:10.1023/A:1025667309714, cut where the fitness is best."""

from hbfs.arrays import Indices
from hbfs.search.filters.ranks import best_first
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.filter import Filter


class ReliefF(Filter):
    """Baseline: the best prefix of the order by ReliefF."""

    title = "ReliefF"

    def order(self, problem: Problem) -> Indices:
        return best_first(problem.scores("relieff"))

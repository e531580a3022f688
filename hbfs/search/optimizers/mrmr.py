"""Peng, Long & Ding 2005, doi:10.1109/TPAMI.2005.159, cut where the fitness is best."""

from hbfs.arrays import Indices
from hbfs.search.filters.ranks import best_first
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.filter import Filter


class MRMR(Filter):
    """Baseline: the best prefix of the minimum-redundancy, maximum-relevance order."""

    title = "mRMR"

    def order(self, problem: Problem) -> Indices:
        return best_first(problem.scores("mrmr"))

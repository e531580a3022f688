"""auto's search where every subset fits in a table: scored subsets vote for their neighbours.

A subset's vote is higher the better it ranks, and goes to all that differ from it in one feature
or two. Each round scores the open subsets with the highest mean vote. Poor subsets dilute the mean,
so the search leaves a region once its promise is spent.
"""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.moves.pareto import gaps
from hbfs.search.optimizer import Problem, Search
from hbfs.search.subsets import decode, largest_contender

MOST_FEATURES = 20
ROUNDS = 48  # that a budget is divided into
NEAR_WEIGHT = 8  # of a vote from one feature away, against 1 from two away
PRIOR_WEIGHT = 3  # of a first vote of 0, so that a lone voter is not believed outright
GRADES = 8
SIZE_WEIGHT = 0.02  # of all features, against the gap to a front


def follow_votes(
    problem: Problem, starts: list[int], batch: int, rng: np.random.Generator
) -> Search:
    """`starts` are the codes of the subsets to score first."""
    ballot = _Ballot(problem)
    per_round = min(max(8, problem.budget // ROUNDS), 2 * batch)
    # Of every density, since small tables' best subsets come in all sizes.
    shares = rng.uniform(0.1, 0.9, (per_round, 1)) * problem.max_features / problem.features
    drawn = (rng.random((per_round, problem.features)) < shares) @ ballot.one_apart
    codes = np.concatenate([starts, np.setdiff1d(drawn, starts)])
    while True:
        for start in range(0, len(codes), batch):
            part = ballot.still_open(codes[start : start + batch])
            if len(part):
                ballot.record(part, (yield decode(part.tolist(), problem.features)))
        # Rounds lengthen on a large budget, since each ranks all that went before.
        codes = ballot.elect(max(per_round, len(ballot.votes) // ROUNDS), rng)
        if not len(codes):
            return


class _Ballot:
    """Tables indexed by a subset's code. They hold small whole numbers, so sums are exact."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.one_apart = 1 << np.arange(problem.features)
        pairs = self.one_apart[:, None] | self.one_apart
        self.moves = np.concatenate([self.one_apart, pairs[np.triu_indices(problem.features, 1)]])
        self.weights = np.where(np.bitwise_count(self.moves) == 1, NEAR_WEIGHT, 1).astype("f4")
        self.sizes = np.bitwise_count(np.arange(1 << problem.features, dtype=np.uint32))
        self.largest = problem.max_features
        # A subset that is scored or ruled out is closed: its total is minus infinity.
        self.totals = np.zeros(len(self.sizes), np.float32)
        self.totals[(self.sizes == 0) | (self.sizes > self.largest)] = -np.inf
        self.voters = np.full(len(self.sizes), PRIOR_WEIGHT, np.float32)
        self.batches: list[tuple[Indices, Floats]] = []
        self.votes = np.empty(0, np.intp)  # as last cast, in the order of scoring

    def still_open(self, codes: Indices) -> Indices:
        return codes[self.totals[codes] >= 0]

    def record(self, codes: Indices, fitness: Floats) -> None:
        self.totals[codes] = -np.inf
        self._spread(self.voters, codes, np.ones_like(codes))
        self.batches.append((codes, fitness))
        if (largest := largest_contender(fitness, self.problem)) < self.largest:
            self.largest = largest
            self.totals[self.sizes > largest] = -np.inf

    def elect(self, count: int, rng: np.random.Generator) -> Indices:
        """The open subsets with the highest mean vote; lots settle ties."""
        self._recast()
        means = self.totals / self.voters
        # The best of each stripe bound the winners from below, for less than a full selection.
        tops = means.reshape(-1, min(len(means), 1024)).max(axis=0)
        bar = np.sort(tops)[-count] if count <= len(tops) else 0
        leaders = rng.permutation(np.flatnonzero(means >= max(bar, 0)))
        return leaders[np.argsort(-means[leaders], kind="stable")[:count]]

    def _recast(self) -> None:
        codes, fitness = map(np.concatenate, zip(*self.batches, strict=True))
        if fitness.ndim == 2:  # (error, size): the nearer the front, the better
            fitness = gaps(fitness) + SIZE_WEIGHT / self.problem.features * fitness[:, 1]
        grades, sizes = _grades(fitness), self.sizes[codes]
        # Graded among its own size too, so that the search does not settle on one size.
        for size in np.unique(sizes):
            peers = np.flatnonzero(sizes == size)
            grades[peers] += _grades(fitness[peers])
        # The root keeps the few best from drawing the whole budget.
        votes = np.rint(np.sqrt(25 * grades)).astype(np.intp)
        change = votes.copy()
        change[: len(self.votes)] -= self.votes
        self._spread(self.totals, codes[change != 0], change[change != 0])
        self.votes = votes

    def _spread(self, table: np.ndarray, codes: Indices, votes: Indices) -> None:
        amounts = votes.astype(np.float32)[:, None] * self.weights
        np.add.at(table, (codes[:, None] ^ self.moves).ravel(), amounts.ravel())


def _grades(fitness: Floats) -> Indices:
    """1 in the better half, 2 in the best quarter, and so on.

    Equals take their worst place, so that a wide plateau draws little of the budget.
    """
    bars = np.sort(fitness)[len(fitness) >> np.arange(1, GRADES + 1)]
    return (fitness < bars[:, None]).sum(axis=0)

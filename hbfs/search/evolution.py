"""auto's search on wide tables: small changes to the best subsets, never scoring one twice.

A subset is its code, a whole number, so that a move costs little however many features there are.
"""

import math
import random
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves.pareto import gaps
from hbfs.search.optimizer import Problem, Search
from hbfs.search.subsets import count_subsets, decode, enumerate_subsets, largest_contender

FIRST_POOL = 0.1  # parents come from this many of the best subsets, as a share of the budget
SAMPLING = 0.04  # of the budget goes on starts
LARGEST_START = 64
CROSSOVER = 0.4
ANOTHER_MOVE = 0.3
BORROWING = 0.5  # of added features come from another good subset, the rest from the ranking
TRIES = 30  # for each new subset
MOST_RANKED = 10_000  # so that insertion stays cheap on a huge budget
SIZE_WEIGHT = 0.05  # of all features, against the error, in ranking parents for a front


def evolve(breeder: "Breeder", starts: list[int], batch: int) -> Search:
    """`starts` are the codes of the subsets to score first."""
    problem = breeder.problem
    batch = min(batch, max(4, problem.budget // 64))  # a small budget still needs generations
    for start in range(0, len(starts), batch):
        part = [code for code in starts[start:][:batch] if code.bit_count() <= breeder.largest]
        if part:
            breeder.record(part, (yield decode(part, problem.features)))
    while not breeder.can_enumerate():
        sampling = len(breeder.scored) < SAMPLING * problem.budget
        codes = breeder.unscored(breeder.sample if sampling else breeder.child, batch)
        if not codes:
            break
        breeder.record(codes, (yield decode(codes, problem.features)))
    yield from enumerate_subsets(problem, batch, breeder.largest, breeder.scored)


class Breeder:
    last_pool = 10  # the number that the pool of parents shrinks to

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem = problem
        self.ranking = problem.ranking().tolist()
        # Python's generator gives single numbers and long runs of bits far faster than NumPy's.
        generator = random.Random(int(rng.integers(2**63)))
        self.uniform, self.random_bits = generator.random, generator.getrandbits
        self.scored: set[int] = set()
        self.ranked: list[int] = []  # best first
        self.keys: list[tuple[float, float]] = []  # their fitness, and a lot for ties
        self.largest = problem.max_features
        self.pool = 0

    def record(self, codes: list[int], answers: Floats) -> None:
        self.scored.update(codes)
        self.rank(codes, answers)
        self.largest = min(self.largest, largest_contender(answers, self.problem))
        first = max(self.last_pool, FIRST_POOL * self.problem.budget)
        pool = first * (self.last_pool / first) ** (len(self.scored) / self.problem.budget)
        self.pool = min(round(pool), len(self.ranked))

    def rank(self, codes: list[int], answers: Floats) -> None:
        for code, value in zip(codes, answers.tolist(), strict=True):
            place = bisect_left(self.keys, key := (value, self.uniform()))
            self.keys.insert(place, key)
            self.ranked.insert(place, code)
        del self.keys[MOST_RANKED:], self.ranked[MOST_RANKED:]

    def can_enumerate(self) -> bool:
        """Whether the rest of the budget covers every subset that could still win."""
        left = self.problem.budget - len(self.scored)
        # Counting past this size is needless: its subsets already outnumber what is left.
        return count_subsets(self.problem.features, min(self.largest, left.bit_length())) <= left

    def unscored(self, propose: Callable[[], int], count: int) -> list[int]:
        found: dict[int, None] = {}
        for _ in range(count * TRIES):
            code = self._trimmed(propose())
            if code and code not in self.scored:
                found[code] = None
                if len(found) == count:
                    break
        return list(found)

    def sample(self) -> int:
        """A few features or a few dozen, most from high in the ranking."""
        code = 0
        for _ in range(math.ceil(min(2 * self.largest, LARGEST_START) ** self.uniform())):
            code |= self._ranked_feature()
        return code

    def child(self) -> int:
        code = self._good_subset(self.pool)
        if self.uniform() < CROSSOVER:
            code ^= (code ^ self._good_subset(self.pool)) & self.random_bits(self.problem.features)
            if code not in self.scored:
                return code
        code = self._moved(code)
        while self.uniform() < ANOTHER_MOVE:
            code = self._moved(code)
        return code

    def _moved(self, code: int) -> int:
        """Drops a feature, swaps one or adds one, with equal chances."""
        move = self.uniform()
        if move < 2 / 3 and code:
            code ^= self._member(code)
        if move > 1 / 3:
            lent = self.uniform() < BORROWING and self._good_subset(len(self.ranked)) & ~code
            code |= self._member(lent) if lent else self._ranked_feature()
        return code

    def _trimmed(self, code: int) -> int:
        while (excess := code.bit_count() - self.largest) > 0:
            if excess > 8:  # a quarter at a stroke, since thousands may have to go
                code &= self.random_bits(code.bit_length()) | self.random_bits(code.bit_length())
            else:
                code ^= self._member(code)
        return code

    def _good_subset(self, among: int) -> int:
        return self.ranked[int(among * self.uniform() ** 2)]

    def _ranked_feature(self) -> int:
        return 1 << self.ranking[int(len(self.ranking) * self.uniform() ** 2)]

    def _member(self, code: int) -> int:
        """One of the set bits, each as likely."""
        above = int(code.bit_count() * self.uniform())
        places = range(1, code.bit_length() + 1)
        return 1 << bisect_left(places, -above, key=lambda place: -(code >> place).bit_count())


class FrontBreeder(Breeder):
    """Each generation ranks subsets anew, somewhere between by error and by gap to the front.

    The first deepens the front's far end, which holds most of its area; the second fills it in.
    """

    last_pool = 30  # a front has more to improve than one subset

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self.rng = rng
        self.codes, self.points = np.empty(0, object), np.empty((0, 2))

    def rank(self, codes: list[int], answers: Floats) -> None:
        self.codes = np.concatenate((self.codes, np.array(codes, object)))
        self.points = np.concatenate((self.points, answers))
        if len(self.codes) > MOST_RANKED:
            kept = gaps(self.points).argsort(kind="stable")[: MOST_RANKED // 2]
            self.codes, self.points = self.codes[kept], self.points[kept]
        (errors, sizes), share = self.points.T, self.uniform()
        standing = (1 - share) * errors + share * gaps(self.points)
        standing += SIZE_WEIGHT / self.problem.features * sizes
        lots = self.rng.permutation(len(standing))
        self.ranked = self.codes[lots[standing[lots].argsort(kind="stable")]].tolist()

"""Runs an optimizer beside a reference written number by number from the papers' equations.

The two share a seed and the layout of their draws, and nothing else. A reference works on plain
lists and passes each position that it reaches to `Run.evaluate`.
"""

import math
from contextlib import closing, suppress
from unittest.mock import patch

import numpy as np

from hbfs.search.moves.swarm import BitSwarm
from hbfs.search.optimizer import Problem


def sigmoid(x):
    return 1 / (1 + math.exp(-10 * (x - 0.5)))


def clip(row):
    return [min(max(x, 0.0), 1.0) for x in row]


def half_up(x):
    return math.floor(x + 0.5 + 1e-9)


def fitness_of(mask):
    """Rugged, and coarse enough to tie often."""
    wrong = sum(bool(bit) != (d % 3 == 0) for d, bit in enumerate(mask))
    ripple = sum(d * bool(bit) for d, bit in enumerate(mask)) % 3
    return (2 * wrong + ripple) / 32 if any(mask) else 1.0


def ranked(fitness):
    return sorted(range(len(fitness)), key=fitness.__getitem__)


class Run:
    """A reference's draws, its log, and the best position so far."""

    def __init__(self, agents, features, iterations, seed, stochastic, overwrite):
        self.N, self.D, self.T = agents, features, iterations
        self.agents, self.dims, self.steps = (
            range(agents),
            range(features),
            range(1, 1 + iterations),
        )
        self.rng = np.random.default_rng(seed)
        self.stochastic, self.overwrite = stochastic, overwrite
        self.masks, self.positions = [], []
        self.best, self.best_fitness = None, math.inf

    def u(self, *shape):
        return self.rng.random(shape).tolist()

    def z(self, *shape):
        return self.rng.standard_normal(shape).tolist()

    def coarse(self, rows):
        words = self.rng.integers(2**64, size=math.ceil(rows * self.D / 4), dtype=np.uint64)
        parts = (int(word) >> shift & 0xFFFF for word in words for shift in (0, 16, 32, 48))
        return [[(next(parts) + 0.5) / 65536 for _ in self.dims] for _ in range(rows)]

    def thresholds(self, rows):
        """The r of P1 Eq. 11; P2 Eq. 14 has 0.5 in its place."""
        return self.u(rows, self.D) if self.stochastic else [[0.5] * self.D] * rows

    def settle(self, x, r):
        mask = [sigmoid(x[d]) >= r[d] for d in self.dims]
        return mask, [float(bit) for bit in mask] if self.overwrite else list(x)

    def score(self, mask, position=None):
        self.masks.append([bool(bit) for bit in mask])
        fitness = fitness_of(mask)
        if fitness < self.best_fitness:
            self.best, self.best_fitness = list(position or map(float, mask)), fitness
        return fitness

    def evaluate(self, moved, thresholds=None):
        self.positions += [list(x) for x in moved]
        thresholds = thresholds or self.thresholds(len(moved))
        settled = [self.settle(x, r) for x, r in zip(moved, thresholds, strict=True)]
        return [x for _, x in settled], [self.score(mask, x) for mask, x in settled]

    def start(self):
        return self.evaluate(self.u(self.N, self.D))

    def start_from_bits(self):
        x = [[float(u < 0.5) for u in row] for row in self.u(self.N, self.D)]
        return x, [self.score(row) for row in x]


def assert_follows(optimizer, reference, agents=9, features=13, iterations=12, **readings):
    """Every mask is equal, and every position that the reference logs agrees to rounding."""
    stochastic = getattr(optimizer, "transfer", None) == "s2"
    overwrite = getattr(optimizer, "positions", "bits") == "bits"
    for seed in range(4):
        run = Run(agents, features, iterations, seed, stochastic, overwrite)
        reference(run, **readings)
        problem = Problem(features, agents, iterations, len(run.masks), 0.99, features, None)
        masks, positions = _record(optimizer, problem, seed)
        assert masks == run.masks
        if run.positions:
            np.testing.assert_allclose(positions, run.positions, rtol=0, atol=1e-9)


def _record(optimizer, problem, seed):
    masks, positions, binarise = [], [], BitSwarm.binarise

    def recording(self, moved, cuts):
        positions.extend(moved.tolist())
        return binarise(self, moved, cuts)

    search = optimizer.search(problem, np.random.default_rng(seed))
    with patch.object(BitSwarm, "binarise", recording), closing(search), suppress(StopIteration):
        batch = next(search)
        while len(masks := masks + batch.tolist()) < problem.budget:
            batch = search.send(np.array([fitness_of(mask) for mask in batch]))
    return masks, positions

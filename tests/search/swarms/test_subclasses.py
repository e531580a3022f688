"""A user's subclass of a built-in swarm must not notice that its parent's moves are compiled."""

import copy

import numpy as np
import pytest

from hbfs.search.driver import drive
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers.bdbo import BDBO
from hbfs.search.optimizers.hbcssdbo import HBCSSDBO

PROBLEM = Problem(12, 10, 8, 90, 0.99, 12, lambda: np.arange(12))


def scored_by(optimizer):
    scored = []

    def errors(masks):
        scored.extend(masks.tolist())
        return masks @ np.arange(12) % 11 / 11

    drive(optimizer, PROBLEM, errors, np.random.default_rng(0))
    return scored


def starting_at(positions):
    class Seeded(BDBO):
        def first_positions(self, problem, rng):
            return positions

    return Seeded()


def test_a_subclass_may_copy_its_generator_and_searches_as_its_parent():
    pairs = []

    class Peeking(HBCSSDBO):
        def mutate(self, thieves, t, iterations, rng):
            pairs.append((copy.deepcopy(rng).bit_generator.state, rng.bit_generator.state))
            super().mutate(thieves, t, iterations, rng)

    assert scored_by(Peeking()) == scored_by(HBCSSDBO())
    assert len(pairs) == 8
    assert all(copied == own for copied, own in pairs)


@pytest.mark.parametrize("dtype", [bool, int, float])
def test_first_positions_may_be_of_any_type_and_are_not_overwritten(dtype):
    bits = np.random.default_rng(1).random(PROBLEM.shape) < 0.5
    given = bits.astype(dtype)
    assert scored_by(starting_at(given)) == scored_by(starting_at(bits.astype(float)))
    assert (given == bits).all()


def test_too_few_first_positions_never_reach_compiled_code():
    with pytest.raises(ValueError, match="shape"):
        scored_by(starting_at(np.ones((3, 12))))

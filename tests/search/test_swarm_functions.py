import numpy as np
import pytest

from hbfs import HbfsError
from hbfs.search.transfer import draw_levels
from hbfs.swarm import binarise, probability


@pytest.mark.parametrize("transfer", [kind + number for kind in "sv" for number in "1234"])
def test_the_probability_is_how_often_the_built_in_swarms_set_or_flip_a_bit(transfer):
    velocities = np.array([-2, -0.3, 0.7, 3])
    levels = draw_levels(transfer, (40_000, 1), np.random.default_rng(0))
    acting = (np.abs(velocities) if transfer[0] == "v" else velocities) > levels
    assert probability(transfer, velocities) == pytest.approx(acting.mean(axis=0), abs=0.01)


def test_positions_become_bits_by_the_papers_steep_sigmoid():
    rng, moved = np.random.default_rng(0), np.full((40_000, 1), 0.6)
    assert binarise("S2", moved, moved, rng).mean() == pytest.approx(1 / (1 + np.exp(-1)), abs=0.01)
    with pytest.raises(HbfsError, match="Unknown transfer"):
        binarise("v9", moved, moved, rng)

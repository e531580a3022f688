"""The tape must give NumPy's own numbers, or every stored run would change."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hbfs.search.moves.loops.stream import Stream, reading_ahead
from hbfs.swarm import binarise

DRAWS = {
    "one uniform": lambda rng, _: rng.random(),
    "uniforms": lambda rng, n: rng.random((n, 3)),
    "uniforms in place": lambda rng, n: rng.random(out=np.empty((n, 2), order="F")),
    "single precision": lambda rng, n: rng.random(n, np.float32),
    "one normal": lambda rng, _: rng.standard_normal(),
    "normals": lambda rng, n: rng.standard_normal(n),
    "half words": lambda rng, n: rng.integers(7, size=n, dtype=np.uint32),
    "a permutation": lambda rng, n: rng.permutation(n),
    "a weighted choice": lambda rng, n: rng.choice(2, n, p=[0.3, 0.7]),
    "raw words": lambda rng, n: rng.bit_generator.random_raw(n),
}
STEPS = st.tuples(st.sampled_from(list(DRAWS)), st.sampled_from([0, 1, 3, 255, 256, 257, 5001]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 2**128), st.lists(st.tuples(STEPS, st.booleans()), max_size=8))
def test_any_sequence_of_draws_equals_numpys(seed, steps):
    plain, ours = np.random.default_rng(seed), np.random.default_rng(seed)
    with reading_ahead(ours) as stream:
        for (name, count), taped in steps:
            if taped and stream.tape is None:
                stream.start_tape()
            drawn, expected = DRAWS[name](stream, count), DRAWS[name](plain, count)
            assert type(drawn) is type(expected)
            np.testing.assert_array_equal(drawn, expected, strict=True)
    for name in ("half words", "uniforms"):
        np.testing.assert_array_equal(DRAWS[name](ours, 3), DRAWS[name](plain, 3))


def test_normal_draws_equal_numpys_far_into_the_tails():
    expected = np.random.default_rng(5).standard_normal(2_000_000)
    assert (np.abs(expected) > 3.66).sum() > 100  # where the ziggurat's last layer ends
    np.testing.assert_array_equal(Stream(np.random.PCG64(5)).standard_normal(2_000_000), expected)


def test_another_kind_of_generator_serves_too():
    rng, moved = np.random.Generator(np.random.MT19937(0)), np.full((200, 100), 0.6)
    first, second = (binarise("s2", moved, moved, rng) for _ in range(2))
    assert first.mean() == pytest.approx(1 / (1 + np.exp(-1)), abs=0.01)
    assert (first != second).any()

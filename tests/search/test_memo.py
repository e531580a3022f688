import numpy as np
import pytest

from hbfs.search.memo import Memo


@pytest.mark.parametrize("features", [1, 7, 64, 65, 200])
@pytest.mark.parametrize("expected", [1, 3030])
def test_subsets_are_numbered_and_scored_as_by_a_dictionary(features, expected):
    rng, memo = np.random.default_rng(features), Memo(features, expected, (0.9, 0.25))
    known, scored = {(False,) * features: 0}, []

    def score(masks):
        scored.extend(map(tuple, masks.tolist()))
        return masks.mean(axis=1)

    for _ in range(60):
        masks = rng.random((rng.integers(1, 200), features)) < 2 / max(features, 4)
        fitness, _ = memo.evaluate(masks, score, np.zeros(features + 1))
        numbers = memo.numbers[: len(masks)]
        assert numbers.tolist() == [known.setdefault(tuple(m), len(known)) for m in masks.tolist()]
        assert memo.sizes(numbers).tolist() == masks.sum(axis=1).tolist()
        errors = np.where(masks.any(axis=1), masks.mean(axis=1), 1)
        assert memo.errors[numbers].tolist() == errors.tolist()
        weighed = np.where(masks.any(axis=1), 0.9 * errors + 0.25 * masks.sum(axis=1), 1)
        assert fitness.tolist() == weighed.tolist()
    assert scored == list(known)[1:]

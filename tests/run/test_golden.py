import pytest

from tests.run.golden import CASES, compute, recorded


@pytest.mark.parametrize("case", CASES)
def test_results_change_only_with_a_revision(case):
    key, results = compute(case)
    known_key, known_results = recorded().get(case, (None, None))
    assert key == known_key, "Record the new revision: python -m tests.run.golden"
    assert results == known_results, "Raise the revision of the part that changed these results."

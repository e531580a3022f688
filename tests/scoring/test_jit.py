import math

import numba
import numpy as np
import pytest

from hbfs.scoring.elementary import exp, log
from hbfs.scoring.jit import compiled


def fresh_function():
    def double(x):
        return 2 * x

    return compiled(double)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", ["empty", "torn", "foreign", "blocked"])
def test_a_broken_cache_is_compiled_again(tmp_path, monkeypatch, suffix, damage):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    fresh_function()(1)
    (path,) = tmp_path.rglob(f"*.{suffix}")
    if damage == "blocked":
        path.unlink()
        path.mkdir()
    else:
        path.write_bytes({"empty": b"", "torn": path.read_bytes()[:40], "foreign": b"text"}[damage])
    assert fresh_function()(2) == 4
    later = fresh_function()
    assert later(3) == 6
    assert bool(later.stats.cache_hits) == (damage != "blocked")


def test_exp_and_log_are_right_to_the_last_bits():
    for x in np.random.default_rng(0).normal(size=300) * np.repeat([0.01, 1, 100], 100):
        assert exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)
        assert log(math.exp(x)) == pytest.approx(math.log(math.exp(x)), rel=1e-15, abs=0)

import ast
import math

import numba
import numpy as np
import pytest

from hbfs.resources import PACKAGE
from hbfs.scoring.elementary import exp, log
from hbfs.scoring.jit import SHARED_SOURCES, compiled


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


def compiled_names(tree):
    """What a module's compiled functions use, and what its constants are made from."""
    compilers = ("compiled", "inlined", "drawing", "operation", "overload")
    functions = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
        and any(ast.unparse(decorator).startswith(compilers) for decorator in node.decorator_list)
    ]
    parts = [statement for function in functions for statement in function.body]
    parts += [node for node in tree.body if functions and isinstance(node, ast.Assign)]
    return {node.id for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)}


def test_the_cache_watches_just_the_files_that_compiled_code_takes_from():
    sources = {"scoring/jit.py"}
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        used = compiled_names(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("hbfs."):
                origin = node.module.removeprefix("hbfs.").replace(".", "/")
                sources |= {
                    f"{origin}/{alias.name}.py" if (PACKAGE / origin).is_dir() else f"{origin}.py"
                    for alias in node.names
                    if (alias.asname or alias.name) in used
                }
    assert sources - {"arrays.py"} == set(SHARED_SOURCES)  # arrays.py holds only annotations

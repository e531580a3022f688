"""The moves that are sequential, pairwise or too small for NumPy's calls, compiled.

They add in a fixed order, so the width of a CPU's vectors changes no result. A module is imported
when it is first used, as `loops.salp`, since listing the optimizers should not load Numba.
"""

from importlib import import_module
from typing import Any

from hbfs import clock


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    with clock.paused():
        return import_module(f"{__name__}.{name}")
